/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <xexec/xex-pool.h>

#include "xexec/xex-board-private.h"
#include "xexec/xex-idle-private.h"
#include "xexec/xex-intake-private.h"

/* A pool without its GObject: the queues, the workers, and their way from open to joined.
 *
 * 1. Closing closes each queue, and turns away those in line.
 * 2. The workers drain the queues. Idle ones stay, to help the draining jobs' bulk calls.
 * 3. Whoever finds the pool closed and idle dismisses the workers.
 * 4. The last of them to exit sets @exited.
 * 5. One thread joins them all, unless the pool was orphaned and they are detached. */

#define XEX_MAX_THREADS 256

typedef struct XexScheduler XexScheduler;

struct XexWorker
{
  /* Constant. */
  XexScheduler *scheduler;
  XexQueue *queue;
  pthread_t thread;
  gsize stack_size;
  guint index;

  /* For the wait graph, whose lock orders them for a sleeping worker: relaxed. */
  _Atomic XexThreadId id;
  _Atomic (XexNotice *) helping;

  /* Only the worker writes these. */
  _Atomic guint64 n_executed;
  _Atomic guint64 n_failed;
  _Atomic guint64 n_stolen;
  _Atomic guint64 n_inlined;  /* accepted without ever being queued */
  _Atomic guint64 n_settling; /* counted as executed, with futures still to settle */

  /* Private to the worker. */
  gsize stack_base;
  guint inline_depth;
  gboolean wrapped;
  gboolean dismissed;

  /* Private too, and only hints for xex_worker_pick(). The jobs that it submitted itself lie in
   * [own_floor, own_top) of its queue. */
  XexPosition own_floor;
  XexPosition own_top;
  guint n_own;
  guint8 *generations; /* per slot, how many own jobs led up to this one; NULL in a FIFO pool */
  guint8 generation;   /* of the running job */
  gboolean in_long_chain;

  guint victim;  /* whose queue it last stole from */
  guint watched; /* who is checked for progress at the next fair turn */
  guint64 watched_executed;
  guint n_unfair_takes;
  guint n_fair_turns;
  XEX_CACHE_GAP;
};

/* Lets a binding run each worker's whole loop inside one call into its interpreter. */
typedef struct
{
  GDestroyNotify func; /* calls xex_worker_serve(), on the worker, before its next job */
  gpointer data;
  GDestroyNotify destroy; /* called by the last worker to exit */
} XexWrapper;

struct XexScheduler
{
  /* Constant, or seldom written. */
  XexIntake intake;
  XexWorker *workers;
  guint n_workers;
  const char *name;
  void (*release) (XexScheduler *scheduler); /* see xex_scheduler_orphan() */
  XexWrapper wrapper;
  atomic_bool wrapper_claimed;
  atomic_bool has_wrapper; /* publishes it */

  atomic_bool closed; /* every queue is */
  atomic_bool cancelling;
  atomic_bool exited;
  XexWaitList waiters;  /* for idleness or the exit */
  XexWaitList watchers; /* for a worker to get busy, or the statistics to change without one */
  XEX_CACHE_GAP;

  XexIdle idle;
  XEX_CACHE_GAP;
  XexBoard board;
  XEX_CACHE_GAP;

  _Atomic guint64 n_cancelled;
  _Atomic guint64 n_rejected;
  atomic_uint n_alive; /* workers that have not exited */
  atomic_uint n_users; /* the workers, and the owner until it orphans them */

  /* Threads that have taken jobs to discard, and not yet told the waiters. Guarded by the wait
   * graph's lock. */
  guint n_seizing;

  GMutex discard_lock;
  GQueue discarders; /* the ids of threads that are running the destructors of discarded jobs */

  GMutex join_lock;
  guint n_joinable; /* guarded by @join_lock once all the workers have started */
};

typedef struct
{
  guint n_workers;
  guint queue_limit;
  gboolean fifo;
  gsize stack_size; /* 0 for the system's */
  const char *name; /* borrowed; may be NULL */
} XexSchedulerConfig;

/* @scheduler is zeroed. If this fails no worker is left, and it is only good for clearing. */
XexStatus
xex_scheduler_start (XexScheduler *scheduler, const XexSchedulerConfig *config, GError **error);
void xex_scheduler_clear (XexScheduler *scheduler);

/* Gives FALSE if it has a wrapper already, or no workers. If they exit meanwhile, this
 * destroys the wrapper. */
gboolean xex_scheduler_wrap (XexScheduler *scheduler, XexWrapper wrapper);

void xex_scheduler_close (XexScheduler *scheduler);

/* Call after anything that may have made the pool idle. */
void xex_scheduler_review (XexScheduler *scheduler);

/* For the list @waiters, with the scheduler as the data. */
XexStatus xex_scheduler_poll_idle (XexWaiter *waiter);
XexStatus xex_scheduler_poll_exited (XexWaiter *waiter);

/* Sleeps until one of those two polls succeeds. */
XexStatus xex_scheduler_wait (XexScheduler *scheduler,
                              XexPollFunc poll,
                              XexRank rank,
                              gint64 timeout_us,
                              GCancellable *cancellable,
                              GError **error);

/* Once the workers have exited. */
void xex_scheduler_join (XexScheduler *scheduler);

/* Instead of joining: leaves the closed pool to its workers. @release is called when the last has
 * gone, which may be at once. */
void xex_scheduler_orphan (XexScheduler *scheduler, void (*release) (XexScheduler *scheduler));

/* In xex-scheduler-census.c. */

/* Whether there was an instant during the call when nothing was queued or running. */
gboolean xex_scheduler_is_idle (XexScheduler *scheduler);

void xex_scheduler_count_rejected (XexScheduler *scheduler, gsize n_jobs);

/* Fills in all but @threads and @queue_limit. */
void xex_scheduler_get_stats (XexScheduler *scheduler, XexPoolStats *stats);

/* In xex-scheduler-discard.c. */

/* Closes the pool, and discards its queued jobs. */
void xex_scheduler_cancel (XexScheduler *scheduler);

/* Discards the jobs that are queued now, and gives their number. */
guint xex_scheduler_cancel_pending (XexScheduler *scheduler);

/* Whether the caller is running such jobs' destructors, and whether any thread that is, is stuck.
 */
gboolean xex_scheduler_is_discarding_here (XexScheduler *scheduler);
gboolean xex_scheduler_probe_discarders (XexScheduler *scheduler, XexProbe *probe);

static inline gboolean
xex_scheduler_is_closed (XexScheduler *scheduler)
{
  return xex_atomic_load (&scheduler->closed, seq_cst);
}

/* Whether this is a forked child, where there are no workers and any lock may be held for ever. */
static inline gboolean
xex_scheduler_is_inherited (XexScheduler *scheduler)
{
  return scheduler->intake.fork_generation != xex_fork_generation;
}

/* Counts jobs that are still being written, like xex_queue_is_empty(). */
static inline gboolean
xex_scheduler_has_queued_jobs (XexScheduler *scheduler)
{
  for (guint i = 0; i < scheduler->intake.n_queues; i++)
    if (!xex_queue_is_empty (&scheduler->intake.queues[i]))
      return TRUE;

  return FALSE;
}

/* Whether @worker is stuck. */
static inline gboolean
xex_probe_worker (XexProbe *probe, XexWorker *worker)
{
  return xex_probe_thread (probe, xex_atomic_load (&worker->id, relaxed));
}

/* The calling thread, if it is one of the pool's. */
static inline XexWorker *
xex_scheduler_get_worker (XexScheduler *scheduler)
{
  XexWorker *worker = xex_thread.worker;

  return worker != NULL && worker->scheduler == scheduler ? worker : NULL;
}

/* The queue to try first for a job from outside. A thread sticks to one, whose lines it has. Its
 * hint is a fraction of 2^32, so that it suits pools of any size. */
static inline guint
xex_scheduler_get_usual_queue (XexScheduler *scheduler)
{
  /* A thread gets its first hint with its id. */
  xex_thread_get_id ();

  return ((guint64) xex_thread.queue_hint * scheduler->intake.n_queues) >> 32;
}
