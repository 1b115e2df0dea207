/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <gio/gio.h>
#include <xexec/xex-error.h>

/* How an operation went. Mechanisms pass these around, and only the public call makes a GError,
 * if its caller wants one. */
typedef enum
{
  XEX_STATUS_OK,

  /* Steps of a wait, which no caller sees. */
  XEX_STATUS_NOT_YET,  /* keep waiting, and so must everybody further back in the list */
  XEX_STATUS_NOT_ME,   /* keep waiting, but somebody further back may be in luck */
  XEX_STATUS_RUN_HERE, /* no room will come: the worker must run the job itself */

  XEX_STATUS_REPORTED, /* failed, and the GError has been set already */

  XEX_STATUS_CANCELLED,
  XEX_STATUS_JOB_CANCELLED,
  XEX_STATUS_NO_FUNCTION,
  XEX_STATUS_NO_JOBS,
  XEX_STATUS_NO_ITEMS,
  XEX_STATUS_FULL,
  XEX_STATUS_BATCH_TOO_LARGE,
  XEX_STATUS_CLOSED,
  XEX_STATUS_TIMED_OUT,
  XEX_STATUS_OWNER_CANNOT_WAIT,
  XEX_STATUS_NOT_OWNER,
  XEX_STATUS_ALREADY_PUMPING,
  XEX_STATUS_ALREADY_WAITED,
  XEX_STATUS_NOT_RUNNING,
  XEX_STATUS_NOT_CLOSED,
  XEX_STATUS_WAITS_FOR_ITSELF,
  XEX_STATUS_NO_MEMORY,
  XEX_STATUS_FORKED,
  XEX_STATUS_JAVASCRIPT,
} XexStatus;

#define _(text) xex_translate (text)
#define N_(text) text

const char *xex_translate (const char *text) G_GNUC_FORMAT (1);

/* Sets an XEX_ERROR whose message is "@subject: " and the rest. Gives XEX_STATUS_REPORTED. */
XexStatus
xex_set_error (GError **error, XexError code, const char *subject, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/* Sets a copy of @source. Gives XEX_STATUS_REPORTED. */
XexStatus xex_copy_error (GError **error, const GError *source);

void xex_status_set_error (XexStatus status, const char *subject, GError **error);

/* The last step of a public call. */
static inline gboolean
xex_status_report (XexStatus status, const char *subject, GError **error)
{
  if (G_LIKELY (status == XEX_STATUS_OK))
    return TRUE;

  if (error != NULL && status != XEX_STATUS_REPORTED)
    xex_status_set_error (status, subject, error);

  return FALSE;
}

static inline gboolean
xex_status_is_waiting (XexStatus status)
{
  return status == XEX_STATUS_NOT_YET || status == XEX_STATUS_NOT_ME;
}

/* Whether a job that ended with @error, which may be NULL, has failed. */
static inline gboolean
xex_is_failure (const GError *error)
{
  return error != NULL && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

/* For a failure that nobody else will hear of. */
void xex_log_failure (const char *subject, const GError *error);
