/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-worker-private.h"

/* Which job a work-stealing worker takes next: the newest that it submitted itself, else the oldest
 * in its queue, else the oldest in another's.
 *
 * That alone could starve a job, so now and then there is a fair turn. It must not take the
 * worker's own oldest job without need: in a tree of jobs that is the largest subtree, and starting
 * those early fills the queue. A finite tree is shallow, though, while work that never ends has to
 * form a long chain of jobs submitting jobs. So own jobs only get the turn after such a chain. */

#define FAIR_INTERVAL 128
#define LONG_CHAIN 64

/* The more own jobs are queued, the rarer the fair turn: an old job may add as many again. */
#define BACKLOG_PER_DOUBLING 8
#define MAX_DOUBLINGS 16

static inline gboolean
take_own (XexWorker *worker, XexJob *job)
{
  if (worker->own_top <= worker->own_floor)
    return FALSE;

  if (G_UNLIKELY (!xex_queue_take_newest (worker->queue, worker->own_floor, &worker->own_top, job)))
    {
      worker->own_top = worker->own_floor;
      return FALSE;
    }

  worker->n_own--;
  worker->generation = worker->generations[worker->own_top & worker->queue->mask];
  if (G_UNLIKELY (worker->generation >= LONG_CHAIN))
    {
      worker->generation = 0;
      worker->in_long_chain = TRUE;
    }

  return TRUE;
}

static gboolean
steal_from (XexWorker *worker, guint victim, XexJob *job)
{
  if (victim == worker->index ||
      !xex_queue_take_oldest (&worker->scheduler->intake.queues[victim], job))
    return FALSE;

  xex_atomic_count (&worker->n_stolen);

  return TRUE;
}

static guint
next_worker (XexWorker *worker, guint index)
{
  return index + 1 < worker->scheduler->n_workers ? index + 1 : 0;
}

static gboolean
steal (XexWorker *worker, XexJob *job)
{
  for (guint i = 0; i < worker->scheduler->n_workers; i++)
    {
      if (steal_from (worker, worker->victim, job))
        return TRUE;
      worker->victim = next_worker (worker, worker->victim);
    }

  return FALSE;
}

/* Takes from one other worker, if that has finished no job since the last look. The counts are
 * only hints: relaxed. */
static gboolean
relieve_stalled (XexWorker *worker, XexJob *job)
{
  XexWorker *workers = worker->scheduler->workers;
  guint watched = worker->watched;
  gboolean stalled =
      xex_atomic_load (&workers[watched].n_executed, relaxed) == worker->watched_executed;

  worker->watched = next_worker (worker, watched);
  worker->watched_executed = xex_atomic_load (&workers[worker->watched].n_executed, relaxed);

  return stalled && steal_from (worker, watched, job);
}

/* Takes the oldest job in the worker's queue, if it is an outsider's or the chain has grown long.
 */
static gboolean
take_passed_over (XexWorker *worker, XexJob *job)
{
  gboolean due = worker->in_long_chain || xex_queue_get_head (worker->queue) < worker->own_floor;

  worker->in_long_chain = FALSE;

  return due && xex_queue_take_oldest (worker->queue, job);
}

static gboolean
take_fair_turn (XexWorker *worker, XexJob *job)
{
  guint backlog = worker->own_top > worker->own_floor ? worker->n_own : 0;

  if (backlog >= BACKLOG_PER_DOUBLING && !worker->in_long_chain)
    {
      /* Thieves have not told it how many they took. */
      guint length = xex_queue_get_length (worker->queue);
      guint doublings = MIN (MIN (backlog, length) / BACKLOG_PER_DOUBLING, MAX_DOUBLINGS);

      if (worker->n_unfair_takes < (guint) FAIR_INTERVAL << doublings)
        return FALSE;
    }

  worker->n_unfair_takes = 0;
  if (worker->n_fair_turns++ % 2 == 0)
    return take_passed_over (worker, job) || relieve_stalled (worker, job);

  return relieve_stalled (worker, job) || take_passed_over (worker, job);
}

gboolean
xex_worker_pick (XexWorker *worker, XexJob *job)
{
  if (worker->generations == NULL)
    return xex_queue_take_oldest (worker->queue, job);

  worker->generation = 0;
  if (G_UNLIKELY (++worker->n_unfair_takes % FAIR_INTERVAL == 0) && take_fair_turn (worker, job))
    return TRUE;

  return take_own (worker, job) || xex_queue_take_oldest (worker->queue, job) ||
         steal (worker, job);
}
