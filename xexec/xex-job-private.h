/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-task-private.h"

/* A queued job is an XexJob. One with no function stands for a task, which is its data. */

/* An XexJobFreeFunc whose context is a GDestroyNotify. */
void xex_job_call_destroy (gpointer data, gpointer destroy);

static inline XexJob
xex_job_make (XexJobFunc func, gpointer data, GDestroyNotify destroy)
{
  return (XexJob){ func, data, destroy != NULL ? xex_job_call_destroy : NULL, (gpointer) destroy };
}

static inline void
xex_job_destroy (const XexJob *job)
{
  if (job->free_func != NULL)
    job->free_func (job->data, job->free_context);
}

/* Runs and destroys a job that is not a task, and gives its error. */
static inline GError *
xex_job_run (const XexJob *job)
{
  GError *error = NULL;

  job->func (job->data, &error);
  xex_job_destroy (job);

  return error;
}

/* Discarding takes two passes, so that no waiter is held up by another job's destructor: the first
 * cancels futures and runs no user code, the second destroys. */
void xex_job_cancel_span (XexQueue *queue, XexSpan span);
guint xex_job_discard_span (XexQueue *queue, XexSpan span);

/* Checks a batch as given by the user: OK, NO_JOBS or NO_FUNCTION. */
XexStatus xex_job_check_batch (const XexJob *jobs, gsize n_jobs);
