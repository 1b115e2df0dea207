/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-status-private.h"

#include <libintl.h>

/* In place of an XexError: the status is G_IO_ERROR_CANCELLED. */
#define CANCELLED (-1)

/* clang-format off */
static const struct
{
  int code;
  const char *text;
} statuses[] = {
  [XEX_STATUS_CANCELLED] = { CANCELLED, N_("the call was cancelled") },
  [XEX_STATUS_JOB_CANCELLED] = { CANCELLED, N_("the job was cancelled before it started") },
  [XEX_STATUS_NO_FUNCTION] = { XEX_ERROR_INVALID_ARGUMENT, N_("the function is NULL") },
  [XEX_STATUS_NO_JOBS] = { XEX_ERROR_INVALID_ARGUMENT, N_("the batch is empty") },
  [XEX_STATUS_NO_ITEMS] = { XEX_ERROR_INVALID_ARGUMENT, N_("the array of items is NULL") },
  [XEX_STATUS_FULL] = { XEX_ERROR_FULL, N_("queue is full") },
  [XEX_STATUS_BATCH_TOO_LARGE] = { XEX_ERROR_TOO_LARGE, N_("the batch is larger than a queue") },
  [XEX_STATUS_CLOSED] = { XEX_ERROR_CLOSED, N_("closed to new jobs") },
  [XEX_STATUS_TIMED_OUT] = { XEX_ERROR_TIMED_OUT, N_("timed out") },
  [XEX_STATUS_OWNER_CANNOT_WAIT] =
    { XEX_ERROR_OWNER_CANNOT_WAIT, N_("owner thread cannot wait for queue capacity") },
  [XEX_STATUS_NOT_OWNER] = { XEX_ERROR_NOT_OWNER, N_("this is not the owner thread") },
  [XEX_STATUS_ALREADY_PUMPING] = { XEX_ERROR_ALREADY_PUMPING, N_("another pump is active") },
  [XEX_STATUS_ALREADY_WAITED] = { XEX_ERROR_ALREADY_WAITED, N_("already waited for") },
  [XEX_STATUS_NOT_RUNNING] =
    { XEX_ERROR_NOT_RUNNING, N_("no pump is running that could end the wait") },
  [XEX_STATUS_NOT_CLOSED] = { XEX_ERROR_NOT_CLOSED, N_("must be closed before it is waited for") },
  [XEX_STATUS_WAITS_FOR_ITSELF] =
    { XEX_ERROR_WOULD_DEADLOCK, N_("a thread that runs its jobs cannot wait for them") },
  [XEX_STATUS_NO_MEMORY] = { XEX_ERROR_NO_MEMORY, N_("out of memory") },
  [XEX_STATUS_FORKED] =
    { XEX_ERROR_NOT_SUPPORTED,
      N_("the workers did not survive fork(); make a new pool in the child") },
  [XEX_STATUS_JAVASCRIPT] =
    { XEX_ERROR_NOT_SUPPORTED,
      N_("JavaScript cannot run on a worker thread; give run_async() a "
         "Xex.Runnable written in C or Vala, or use an Xex.OwnerExecutor") },
};
/* clang-format on */

const char *
xex_translate (const char *text)
{
  static gsize bound;

  if (g_once_init_enter (&bound))
    {
      bindtextdomain (GETTEXT_PACKAGE, LOCALEDIR);
      bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
      g_once_init_leave (&bound, TRUE);
    }

  return g_dgettext (GETTEXT_PACKAGE, text);
}

static void
set_message (GError **error, GQuark domain, int code, const char *subject, const char *text)
{
  g_autofree char *message = g_strconcat (subject, ": ", text, NULL);

  g_set_error_literal (error, domain, code, message);
}

XexStatus
xex_set_error (GError **error, XexError code, const char *subject, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list args;

  if (error == NULL)
    return XEX_STATUS_REPORTED;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);
  set_message (error, XEX_ERROR, code, subject, text);

  return XEX_STATUS_REPORTED;
}

XexStatus
xex_copy_error (GError **error, const GError *source)
{
  if (error != NULL)
    g_propagate_error (error, g_error_copy (source));

  return XEX_STATUS_REPORTED;
}

void
xex_status_set_error (XexStatus status, const char *subject, GError **error)
{
  const char *text = _(statuses[status].text);

  if (statuses[status].code == CANCELLED)
    set_message (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, subject, text);
  else
    set_message (error, XEX_ERROR, statuses[status].code, subject, text);
}

void
xex_log_failure (const char *subject, const GError *error)
{
  g_warning ("%s: a job failed and nobody was told: %s", subject, error->message);
}
