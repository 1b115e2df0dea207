/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-job-private.h"

void
xex_job_call_destroy (gpointer data, gpointer destroy)
{
  ((GDestroyNotify) destroy) (data);
}

void
xex_job_cancel_span (XexQueue *queue, XexSpan span)
{
  XexJob job;

  while (xex_queue_read_span (queue, &span, &job))
    if (job.func == NULL)
      xex_task_cancel (job.data);
}

guint
xex_job_discard_span (XexQueue *queue, XexSpan span)
{
  guint n_jobs = 0;
  XexJob job;

  for (; xex_queue_read_span (queue, &span, &job); n_jobs++)
    if (job.func == NULL)
      xex_task_discard (job.data);
    else
      xex_job_destroy (&job);

  return n_jobs;
}

XexStatus
xex_job_check_batch (const XexJob *jobs, gsize n_jobs)
{
  if (jobs == NULL || n_jobs == 0)
    return XEX_STATUS_NO_JOBS;

  /* A count that no queue could hold is refused later, and is too suspect to read up to. */
  for (gsize i = 0; i < n_jobs && n_jobs <= XEX_MAX_SLOTS; i++)
    if (jobs[i].func == NULL)
      return XEX_STATUS_NO_FUNCTION;

  return XEX_STATUS_OK;
}
