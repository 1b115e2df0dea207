/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#if !defined(XEX_INSIDE) && !defined(XEX_COMPILATION)
#error "Only <xexec/xexec.h> can be included directly."
#endif

#include <gio/gio.h>
#include <xexec/xex-version-macros.h>

G_BEGIN_DECLS

typedef struct _XexFuture XexFuture;

/**
 * SECTION:xex-types
 * @title: Jobs
 * @short_description: What executors and pools run
 *
 * A job is a function with its data. One that is “posted” is an #XexJobFunc and has no result. One
 * that is “submitted” or “called” is an #XexTaskFunc, and gives its result to an #XexFuture. See
 * [Ownership and errors][ownership] for who frees the data, and where a failure goes.
 */

/**
 * XexJobFunc:
 * @user_data: (closure): the job's data
 * @error: return location for the job's error, never %NULL
 *
 * A job without a result. It fails if and only if it sets @error. Ending with
 * %G_IO_ERROR_CANCELLED is not a failure.
 *
 * Since: 1.0
 */
typedef void (*XexJobFunc) (gpointer user_data, GError **error);

/**
 * XexTaskFunc:
 * @future: the job's future, or in xex_future_on_done() the one that has settled
 * @user_data: (closure): the job's data
 * @error: return location for the job's error, never %NULL
 *
 * A job with a future. It gives its result to xex_future_return_value() or a sibling, and fails if
 * and only if it sets @error.
 *
 * Since: 1.0
 */
typedef void (*XexTaskFunc) (XexFuture *future, gpointer user_data, GError **error);

/**
 * XexJobFreeFunc: (skip)
 * @data: the job's data
 * @context: the job's `free_context`
 *
 * Destroys the data of an #XexJob, once the job has run or has been discarded.
 *
 * Since: 1.0
 */
typedef void (*XexJobFreeFunc) (gpointer data, gpointer context);

/**
 * XexJob: (skip)
 * @func: what to run
 * @data: passed to @func and to @free_func
 * @free_func: (nullable): destroys @data
 * @free_context: passed to @free_func
 *
 * A job for xex_owner_executor_offer() and xex_pool_offer(), which copy it.
 *
 * Since: 1.0
 */
typedef struct _XexJob XexJob;

struct _XexJob
{
  XexJobFunc func;
  gpointer data;
  XexJobFreeFunc free_func;
  gpointer free_context;
};

G_END_DECLS
