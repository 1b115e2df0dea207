/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-scheduler-private.h"

/* What a pool's thread does. All of these are called on that thread. */

/* The thread's whole life. */
void xex_worker_run (XexWorker *worker);

/* The same from within an XexWrapper. */
void xex_worker_serve (XexWorker *worker);

/* Whether the nesting so far, and the stack that is left, allow the next. */
gboolean xex_worker_may_run_request (XexWorker *worker);

/* Runs a request for which no room will come: OK or NO_MEMORY. */
XexStatus xex_worker_run_request (XexWorker *worker, XexRequest *request);

/* Runs @task now, if the calling thread is a worker and the task is queued in its pool. Gives
 * whether it did. */
gboolean xex_worker_run_awaited (XexFuture *task);

/* In xex-worker-pick.c: takes the job that the worker should run next. */
gboolean xex_worker_pick (XexWorker *worker, XexJob *job);

/* Notes that the worker has pushed @n_jobs to its own queue, the first at @position. */
static inline void
xex_worker_note_own (XexWorker *worker, XexPosition position, guint n_jobs)
{
  if (worker->generations == NULL)
    return;

  if (worker->own_top <= worker->own_floor)
    {
      worker->own_floor = position;
      worker->n_own = 0;
    }

  for (guint i = 0; i < n_jobs; i++)
    {
      worker->generations[position & worker->queue->mask] = worker->generation + 1;
      position = xex_queue_advance (worker->queue, position, 1);
    }

  worker->own_top = position;
  worker->n_own += n_jobs;
}
