/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "../support/pool.h"

/* A round is one pool and one executor, with tiny queues, and threads that make random calls on
 * both. So do the jobs. No cycle of waits is possible, so every WOULD_DEADLOCK is a false one.
 *
 * The bookkeeping is relaxed wherever it can be. It must not order the threads, or ThreadSanitizer
 * would miss an ordering that the library lacks. */

#define MAX_WORKERS 8
#define MAX_PRODUCERS 6
#define MAX_OWNERS 2
#define MAX_THREADS (MAX_WORKERS + MAX_PRODUCERS + MAX_OWNERS)
#define MAX_BATCH 6
#define MAX_DEPTH 3
#define STEPS_PER_CANCELLABLE 8

#define peek(word) atomic_load_explicit (word, memory_order_relaxed)
#define poke(word, value) atomic_store_explicit (word, value, memory_order_relaxed)
#define tally(word, n) atomic_fetch_add_explicit (word, n, memory_order_relaxed)

/* Where a job goes, or code runs. */
typedef enum
{
  POOL,
  EXECUTOR,
  OUTSIDE,
} Place;

typedef struct Round Round;

typedef enum
{
  FATE_REFUSED,
  FATE_ACCEPTED,
  FATE_UNKNOWN, /* the call was cancelled, before admission or after it */
} Fate;

/* One job. Each thread uses tickets in the order of their addresses. */
typedef struct
{
  /* Written before it is submitted. */
  Round *round;
  Place place;
  guint64 dice;
  guint producer;
  guint depth; /* 0 if it came from outside */
  gboolean follows_in_batch;
  gboolean skips_queue; /* an on_done job, or the owner's own synchronous call */
  gboolean fails;

  Fate fate;        /* written by the producer */
  XexFuture *stray; /* a reference for whoever takes the ticket from the round */
  guint trace;      /* not atomic: whoever has waited for the job must be ordered after it */

  atomic_uint runs;
  atomic_uint destroys;
  atomic_bool withdrawn; /* its future was cancelled in time */
} Ticket;

/* The pool or the executor. */
typedef struct
{
  guint queue_size;
  guint closing_step;     /* which closes it, if the round gets that far */
  gboolean ends_abruptly; /* by cancel or abort */

  atomic_bool closing;
  atomic_bool closed;
  atomic_uint n_rejected;
} Host;

struct Round
{
  /* Constant. */
  guint64 seed;
  XexPool *pool;
  XexOwnerExecutor *executor;
  Place patient; /* the one whose jobs may wait for the other without a timeout */
  gboolean cancels_pending;
  guint n_steps;
  Ticket *tickets; /* MAX_BATCH for each step */
  GPtrArray *cancellables;

  Host hosts[2];
  atomic_uint next_step;
  atomic_uint n_producers;
  atomic_uint n_cancelled_pending;
  _Atomic (Ticket *) stray;

  /* Only the executor's jobs use these, so the hand-over between pumps is all that guards them. */
  const Ticket *last_from[MAX_THREADS];
  const Ticket *last_on_owner;
  guint n_running_on_owner;

  XexLock lock;
  guint n_locked; /* guarded by it */
  atomic_uint n_locks_taken;
};

/* One random call in the making. */
typedef struct
{
  Round *round;
  Place here;
  guint depth;
  guint number;
  guint64 dice;
  guint n_tickets;
} Step;

/* In step.c. */

/* A number below @n. */
guint roll (guint64 *dice, guint n);

/* Makes the round's next call, or gives FALSE if all have been made. */
gboolean step_take (Round *round, Place here, guint depth);

/* Whether it is safe to wait for @place without a timeout. */
gboolean step_may_block (Step *step, Place place);

gint64 step_draw_timeout (Step *step);

/* NULL, or one that another thread may cancel at any moment. */
GCancellable *step_draw_cancellable (Step *step);

/* Checks that a wait which failed with @error had a reason to, and clears it. */
void check_gave_up (GError **error, gint64 timeout_us, GCancellable *cancellable);

/* In admit.c: these submit jobs, and may wait for them. */

void step_post (Step *step);
void step_offer (Step *step);
void step_submit (Step *step);
void step_run_sync (Step *step);
void step_admit_async (Step *step);

/* The calling thread's latest job that the pool accepted, or NULL. */
const Ticket *get_last_in_pool (void);

/* In bulk.c. */

void step_call_in_bulk (Step *step);

/* In runnable.c: runs @ticket, but does not destroy it. */

XexRunnable *ticket_runnable_new (Ticket *ticket);

/* In ticket.c. */

Ticket *ticket_new (Step *step, Place place);
void ticket_run (gpointer ticket, GError **error);
void ticket_run_task (XexFuture *future, gpointer ticket, GError **error);
void ticket_destroy (gpointer ticket);
void ticket_withdraw (Ticket *ticket, XexFuture *future);

/* The job has run and been destroyed, and this thread is ordered after that. */
void ticket_check_done (const Ticket *ticket);

/* Holds the tickets against each other and the pool's statistics, once all is over. */
void audit (Round *round);
