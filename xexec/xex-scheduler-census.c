/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-scheduler-private.h"

/* Counting a pool's jobs. Posting and taking keep no totals: what was submitted is read off the
 * queues' positions, and each worker counts for itself what it has executed. */

static guint64
add_up (XexScheduler *scheduler, gsize offset)
{
  guint64 total = 0;

  /* Pairs with xex_atomic_count(). */
  for (guint i = 0; i < scheduler->n_workers; i++)
    total += xex_atomic_load (&G_STRUCT_MEMBER (_Atomic guint64, &scheduler->workers[i], offset),
                              acquire);

  return total;
}

#define ADD_UP(scheduler, counter) add_up (scheduler, G_STRUCT_OFFSET (XexWorker, counter))

static void
count_accepted (XexScheduler *scheduler, guint64 *n_submitted, guint *n_queued)
{
  *n_submitted = ADD_UP (scheduler, n_inlined);
  *n_queued = 0;

  for (guint i = 0; i < scheduler->intake.n_queues; i++)
    {
      guint64 n_pushed;
      guint length;

      if (xex_scheduler_is_inherited (scheduler))
        xex_queue_force_thaw (&scheduler->intake.queues[i]);

      xex_queue_measure (&scheduler->intake.queues[i], &n_pushed, &length);
      *n_submitted += n_pushed;
      *n_queued += length;
    }
}

gboolean
xex_scheduler_is_idle (XexScheduler *scheduler)
{
  guint64 n_completed, n_submitted;
  guint n_queued;

  /* A worker counts its last job, starts searching, and then looks for waiters. If it saw none,
   * this load comes after that start, and so acquires the count. Its value is of no use. */
  xex_idle_count (&scheduler->idle);

  if (xex_scheduler_has_queued_jobs (scheduler))
    return FALSE;

  /* Both only grow, and the smaller is read first. If they are equal, they were so in between. */
  n_completed = xex_atomic_load (&scheduler->n_cancelled, seq_cst) + ADD_UP (scheduler, n_executed);
  if (ADD_UP (scheduler, n_settling) > 0)
    return FALSE;

  count_accepted (scheduler, &n_submitted, &n_queued);

  return n_completed == n_submitted && !xex_board_has_helpers (&scheduler->board);
}

void
xex_scheduler_count_rejected (XexScheduler *scheduler, gsize n_jobs)
{
  xex_atomic_add (&scheduler->n_rejected, MIN (n_jobs, G_MAXUINT32));
  xex_wait_list_update (&scheduler->watchers);
}

void
xex_scheduler_get_stats (XexScheduler *scheduler, XexPoolStats *stats)
{
  guint64 executed_before, executed_after, n_taken, n_busy;

  stats->cancelling = xex_atomic_load (&scheduler->cancelling, seq_cst);
  stats->closed = xex_scheduler_is_closed (scheduler);
  stats->rejected = xex_atomic_load (&scheduler->n_rejected, seq_cst);
  stats->cancelled = xex_atomic_load (&scheduler->n_cancelled, seq_cst);
  stats->stolen = ADD_UP (scheduler, n_stolen);
  executed_before = ADD_UP (scheduler, n_executed);
  count_accepted (scheduler, &stats->submitted, &stats->queued);
  executed_after = ADD_UP (scheduler, n_executed);

  /* By the first count, every job that ended meanwhile seems to be running. By the second, jobs
   * that came later hide those that really are. The busy workers say where the truth lies, and
   * staying between the two counts means that the total never goes down. */
  n_taken = stats->submitted - stats->queued - stats->cancelled;
  n_busy = scheduler->n_workers - xex_idle_count (&scheduler->idle);
  stats->executed = CLAMP (n_taken - MIN (n_busy, n_taken), executed_before, executed_after);
  stats->failed = ADD_UP (scheduler, n_failed);
  stats->failed = MIN (stats->failed, stats->executed);

  stats->running = n_taken - stats->executed;
  stats->completed = stats->executed + stats->cancelled;
}
