/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-worker-private.h"

#include "xexec/xex-pace-private.h"

#define MAX_INLINE_DEPTH 64

/* Nested jobs leave this much stack for the last of them, and for logging its refusal. */
#define MIN_STACK_RESERVE ((gsize) 16 * 1024)
#define STACK_RESERVE_FRACTION 8

/* Not the address of a variable, which a sanitizer may move to the heap. */
#define STACK_POSITION GPOINTER_TO_SIZE (__builtin_frame_address (0))

/* Whoever sees the future settled must find the job counted, yet the pool is not idle until the
 * waiters have been told. The count publishes the rise of n_settling. */
static void
count_and_settle (XexWorker *worker, XexFuture *task)
{
  guint64 n_settling = xex_atomic_load (&worker->n_settling, relaxed);

  xex_atomic_store (&worker->n_settling, n_settling + 1, relaxed);
  xex_atomic_count (&worker->n_executed);
  xex_task_settle (task);
  xex_atomic_store (&worker->n_settling, n_settling, release);
}

static void
run_task (XexWorker *worker, XexFuture *task)
{
  XexScheduler *scheduler = worker->scheduler;

  if (G_UNLIKELY (!xex_task_start (task)))
    {
      xex_task_discard (task);
      xex_atomic_add (&scheduler->n_cancelled, 1);
      return;
    }

  xex_task_invoke (task);
  if (G_UNLIKELY (xex_is_failure (task->error)))
    xex_atomic_count (&worker->n_failed);

  if (!xex_task_is_dropped (task))
    {
      count_and_settle (worker, task);
      return;
    }

  /* The result's destructor counts as running. */
  xex_task_settle (task);
  xex_atomic_count (&worker->n_executed);
}

/* A job is counted last, so that an idle pool has nothing left to do for it. */
static inline void
run_job (XexWorker *worker, const XexJob *job)
{
  GError *error;

  if (job->func == NULL)
    {
      run_task (worker, job->data);
      return;
    }

  error = xex_job_run (job);
  if (G_UNLIKELY (error != NULL))
    {
      if (xex_is_failure (error))
        {
          xex_log_failure ("pool", error);
          xex_atomic_count (&worker->n_failed);
        }
      g_error_free (error);
    }

  xex_atomic_count (&worker->n_executed);
}

gboolean
xex_worker_may_run_request (XexWorker *worker)
{
  gsize here = STACK_POSITION;
  gsize used = MAX (here, worker->stack_base) - MIN (here, worker->stack_base);
  gsize reserve = MAX (worker->stack_size / STACK_RESERVE_FRACTION, MIN_STACK_RESERVE);

  return worker->inline_depth == 0 ||
         (worker->inline_depth < MAX_INLINE_DEPTH && used + reserve < worker->stack_size);
}

XexStatus
xex_worker_run_request (XexWorker *worker, XexRequest *request)
{
  XexJob storage;
  const XexJob *jobs = xex_request_get_jobs (request, &storage);

  if (jobs == NULL)
    return XEX_STATUS_NO_MEMORY;

  worker->inline_depth++;
  for (gsize i = 0; i < request->n_jobs; i++)
    {
      xex_atomic_count (&worker->n_inlined);
      run_job (worker, &jobs[i]);
    }
  worker->inline_depth--;

  return XEX_STATUS_OK;
}

gboolean
xex_worker_run_awaited (XexFuture *task)
{
  XexWorker *worker = xex_thread.worker;
  XexQueue *queue;

  /* While it is pending its pool is alive, so no other can have the same address. */
  if (worker == NULL || xex_task_get_state (task) != XEX_FUTURE_STATE_PENDING ||
      task->intake != &worker->scheduler->intake)
    return FALSE;

  queue = &task->intake->queues[task->queue_index];
  if (!xex_queue_take_matching (queue, task))
    return FALSE;

  if (queue != worker->queue)
    xex_atomic_count (&worker->n_stolen);
  xex_wait_list_update (&worker->scheduler->intake.line);
  run_task (worker, task);

  return TRUE;
}

/* Counts jobs that are still being written, so a wake-up may depend on it. */
static gboolean
has_work (XexScheduler *scheduler)
{
  return xex_scheduler_has_queued_jobs (scheduler) || xex_board_has_vacancy (&scheduler->board);
}

/* Counts only jobs that can be taken now, and keeps off the posters' cache lines. */
static gboolean
sees_work (XexScheduler *scheduler)
{
  for (guint i = 0; i < scheduler->intake.n_queues; i++)
    if (xex_queue_is_ready (&scheduler->intake.queues[i]))
      return TRUE;

  return xex_board_has_vacancy (&scheduler->board);
}

/* Posters wake nobody while a worker is searching. So one that has stopped, and taken its share,
 * must wake another for what is left. */
static void
pass_on_search (XexScheduler *scheduler)
{
  if (xex_idle_needs_waking (&scheduler->idle) && has_work (scheduler))
    xex_idle_wake_sleeper (&scheduler->idle);
}

static gboolean
spin_for_work (XexScheduler *scheduler, XexSpin *spin, guint gap_ns)
{
  guint64 n_taken = xex_intake_count_taken (&scheduler->intake);
  gboolean found = FALSE;

  while (!found && !xex_idle_is_dismissed (&scheduler->idle) && xex_spin_again (spin, gap_ns))
    found = sees_work (scheduler);

  if (spin->n_yields > 0)
    xex_pace_note_progress (xex_intake_count_taken (&scheduler->intake) - n_taken,
                            xex_intake_get_capacity (&scheduler->intake));
  if (found)
    xex_spin_learn (spin, spin->now);

  return found;
}

/* Searches and sleeps until there seems to be work. Gives FALSE when the worker is dismissed. */
static gboolean
seek (XexWorker *worker, gboolean may_spin, guint gap_ns)
{
  XexScheduler *scheduler = worker->scheduler;
  guint attempts = 0;

  do
    {
      XexSpin spin;

      xex_spin_begin (&spin, XEX_SPIN_WORK);
      if (may_spin && spin_for_work (scheduler, &spin, gap_ns))
        return TRUE;

      /* Work that it cannot see yet is a few instructions from ready. */
      while (has_work (scheduler))
        {
          if (sees_work (scheduler))
            return TRUE;
          xex_back_off (&attempts);
        }

      xex_idle_prepare_sleep (&scheduler->idle);
      pass_on_search (scheduler);
      if (!xex_idle_sleep (&scheduler->idle, &spin))
        return FALSE;

      may_spin = TRUE;
      gap_ns = 0;
    }
  while (!sees_work (scheduler));

  return TRUE;
}

static gboolean
help_bulk_call (XexWorker *worker)
{
  XexBoard *board = &worker->scheduler->board;
  guint helper;
  XexNotice *notice = xex_board_join (board, &helper);
  XexChore *chore;

  if (notice == NULL)
    return FALSE;

  pass_on_search (worker->scheduler);

  /* Joining has acquired it. */
  chore = xex_atomic_load (&notice->chore, relaxed);
  xex_atomic_store (&worker->helping, notice, relaxed);
  chore->help (chore, helper);
  xex_atomic_store (&worker->helping, NULL, relaxed);
  xex_board_leave (board, notice);

  return TRUE;
}

static inline gboolean
needs_wrapping (XexWorker *worker)
{
  return !worker->wrapped && xex_atomic_load (&worker->scheduler->has_wrapper, seq_cst);
}

/* From the end of one search until nothing is left. Gives whether to keep off the queues for a
 * moment: it has caught up with a stream of jobs, or lost a race for one. */
static gboolean
work (XexWorker *worker)
{
  XexScheduler *scheduler = worker->scheduler;
  guint64 n_jobs = 0;
  gboolean helped = FALSE;
  XexJob job;

  /* A job that has forked returns here in the child too, which must not go on with the queue. */
  while (G_LIKELY (!xex_scheduler_is_inherited (scheduler)))
    if (G_LIKELY (xex_worker_pick (worker, &job)))
      {
        xex_wait_list_update (&scheduler->intake.line);
        if (G_UNLIKELY (n_jobs++ == 0))
          pass_on_search (scheduler);
        run_job (worker, &job);
      }
    else if (help_bulk_call (worker))
      helped = TRUE;
    else
      break;

  return n_jobs > 1 || (n_jobs == 0 && !helped);
}

void
xex_worker_serve (XexWorker *worker)
{
  XexScheduler *scheduler = worker->scheduler;

  while (!worker->dismissed)
    {
      gboolean stand_back, may_spin;

      if (G_UNLIKELY (needs_wrapping (worker)))
        {
          worker->wrapped = TRUE;
          scheduler->wrapper.func (scheduler->wrapper.data);
          continue;
        }

      xex_idle_end_search (&scheduler->idle);
      xex_wait_list_update (&scheduler->watchers);

      stand_back = work (worker);
      if (G_UNLIKELY (xex_scheduler_is_inherited (scheduler)))
        {
          worker->dismissed = TRUE;
          break;
        }

      may_spin = xex_idle_begin_search (&scheduler->idle);
      xex_scheduler_review (scheduler);
      worker->dismissed = !seek (worker, may_spin, stand_back ? scheduler->intake.gap_ns : 0);
    }
}

void
xex_worker_run (XexWorker *worker)
{
  worker->stack_base = STACK_POSITION;
  worker->dismissed = !seek (worker, FALSE, 0);
  xex_worker_serve (worker);
}
