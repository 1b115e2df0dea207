/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* True cycles among pools, futures, locks and bulk calls. Each is closed from both ends. */

#include <unistd.h>

#include "support/deadlock.h"

static void
make_pools (TestFixture *f)
{
  f->pool = test_make_pool (f, "decoders", 1, 1);
  f->other_pool = test_make_pool (f, "encoders", 1, 1);
}

/* The holder's @wait is for @job, which wants the lock. */
static void
check_wait_under_lock (TestFixture *f, TestActor *job, TestStep wait, const char *pattern)
{
  g_autoptr (TestActor) holder = test_actor_start ();

  test_actor_do (holder, STEP (LOCK, &f->lock));
  test_close_cycle (f, SLEEPER (job, STEP (LOCK, &f->lock)), SLEEPER (holder, wait));
  test_assert_deadlock (holder, pattern, 1);

  test_actor_do (holder, STEP (UNLOCK, &f->lock));
  test_assert_ok (f, test_actor_finish (job, &f->error));
  test_actor_do (job, STEP (UNLOCK, &f->lock));
  test_actor_free (job);
  test_actor_do (holder, wait);
}

static void
test_pool_wait_under_lock (TestFixture *f)
{
  f->pool = test_make_pool (f, "decoders", 3, 1);
  check_wait_under_lock (f, test_actor_start_in_pool (f->pool), (TestStep){ f->step, f->pool },
                         "pool: *decoders*lock*");
}

static void
test_running_future_under_lock (TestFixture *f)
{
  TestActor *job;

  f->pool = test_make_pool (f, "decoders", 3, 1);
  job = test_actor_start_task (f->pool, &f->future);
  check_wait_under_lock (f, job, (TestStep){ f->step, f->future }, "future: *decoders*lock*");
}

static void
test_queued_future_under_lock (TestFixture *f)
{
  TestActor *job;

  f->pool = test_make_pool (f, "decoders", 1, 1);
  job = test_actor_start_in_pool (f->pool);
  f->future = test_submit (f, f->pool, 0);
  check_wait_under_lock (f, job, (TestStep){ f->step, f->future }, "future: *decoders*lock*");
}

static void
serve (gpointer actor)
{
  test_actor_serve (actor, NULL);
}

static void
test_destructor_wants_lock (TestFixture *f)
{
  TestActor *destructor = test_actor_new ();

  f->pool = test_make_pool (f, "decoders", 2, 1);
  test_assert_ok (f, xex_pool_try_post (f->pool, test_do_nothing, destructor, serve, &f->error));
  test_actor_wait_until_served (destructor);

  check_wait_under_lock (f, destructor, (TestStep){ f->step, f->pool }, "pool: *decoders*lock*");
}

/* The executor cannot end before its on_done job has run, and that waits for the future. */
static void
test_executor_wait_under_lock (TestFixture *f)
{
  TestCall *pump = test_step_start (STEP (RUN, f->executor));
  TestActor *job;

  f->pool = test_make_pool (f, "decoders", 2, 1);
  job = test_actor_start_task (f->pool, &f->future);
  test_assert_ok (f,
                  xex_future_on_done (f->future, f->executor, TEST_TASK (f->ledger, 0), &f->error));
  test_assert_ok (f, test_step_take (STEP (RUN_SYNC, f->executor, JOB (f, 1)), &f->error));
  xex_owner_executor_stop (f->executor);

  check_wait_under_lock (f, job, STEP (WAIT, f->executor), "executor: *decoders*lock*");
  test_assert_ran (f->ledger, 0);
  test_assert_ok (f, test_call_finish (pump, &f->error));
}

/* The name is the user's text, whatever it holds. */
static void
test_odd_name (TestFixture *f)
{
  f->pool = test_make_pool (f, "a long näme, 100%s of %n", 1, 1);
  check_wait_under_lock (f, test_actor_start_in_pool (f->pool), STEP (POOL_SHUTDOWN, f->pool),
                         "pool: *a long näme, 100%s of %n*");
}

static void
test_no_name (TestFixture *f)
{
  f->pool = xex_pool_new (1, 1, NULL);
  check_wait_under_lock (f, test_actor_start_in_pool (f->pool), STEP (POOL_SHUTDOWN, f->pool),
                         "pool: *lock*");
}

/* Checks that @refused is, and that @other's step ends once the refused job has. */
static void
check_one_gives_way (TestFixture *f, TestActor *refused, TestActor *other, const char *pattern)
{
  test_assert_deadlock (refused, pattern, 1);
  test_actor_free (refused);
  test_actor_end (other);
}

/* The two waits are of one rank, so the later is refused. Its message starts from it. */
static void
check_later_gives_way (TestFixture *f, TestSleeper decoder, TestSleeper encoder, const char *prefix)
{
  g_autofree char *pattern =
      g_strconcat (prefix, f->reversed ? "*encoders*decoders*" : "*decoders*encoders*", NULL);

  test_close_cycle (f, decoder, encoder);
  check_one_gives_way (f, f->reversed ? decoder.actor : encoder.actor,
                       f->reversed ? encoder.actor : decoder.actor, pattern);
}

static void
test_pools_wait_for_each_other (TestFixture *f)
{
  TestActor *decoder, *encoder;

  make_pools (f);
  decoder = test_actor_start_in_pool (f->pool);
  encoder = test_actor_start_in_pool (f->other_pool);

  check_later_gives_way (f, SLEEPER (decoder, ((TestStep){ f->step, f->other_pool })),
                         SLEEPER (encoder, ((TestStep){ f->step, f->pool })), "pool: ");
}

static void
test_pools_wait_for_room_in_each_other (TestFixture *f)
{
  TestActor *decoder, *encoder;

  make_pools (f);
  decoder = test_actor_start_in_pool (f->pool);
  encoder = test_actor_start_in_pool (f->other_pool);
  test_post_to_pool (f, f->pool, 2, 3);
  test_post_to_pool (f, f->other_pool, 3, 4);

  check_later_gives_way (f, SLEEPER (decoder, ((TestStep){ f->step, f->other_pool, JOB (f, 0) })),
                         SLEEPER (encoder, ((TestStep){ f->step, f->pool, JOB (f, 1) })), "pool: ");

  g_clear_object (&f->pool);
  g_clear_object (&f->other_pool);
  test_assert_ran (f->ledger, f->reversed ? 1 : 0);
  test_assert_discarded (f->ledger, f->reversed ? 0 : 1);
}

/* A worker runs no job of another pool. */
static void
test_pools_wait_for_queued_children (TestFixture *f)
{
  g_autoptr (XexFuture) encoded = NULL;
  TestActor *decoder, *encoder;

  make_pools (f);
  decoder = test_actor_start_in_pool (f->pool);
  encoder = test_actor_start_in_pool (f->other_pool);
  f->future = test_submit (f, f->pool, 0);
  encoded = test_submit (f, f->other_pool, 1);

  check_later_gives_way (f, SLEEPER (decoder, ((TestStep){ f->step, encoded })),
                         SLEEPER (encoder, ((TestStep){ f->step, f->future })), "future: ");
}

static void
test_jobs_wait_for_each_other (TestFixture *f)
{
  XexFuture *futures[2];
  TestActor *jobs[2];

  f->pool = test_make_pool (f, "decoders", 3, 1);
  for (guint i = 0; i < 2; i++)
    jobs[i] = test_actor_start_task (f->pool, &futures[i]);

  test_close_cycle (f, SLEEPER (jobs[0], STEP (FUTURE_WAIT, futures[1])),
                    SLEEPER (jobs[1], STEP (FUTURE_WAIT, futures[0])));
  check_one_gives_way (f, jobs[!f->reversed], jobs[f->reversed], "future: *decoders*");

  for (guint i = 0; i < 2; i++)
    xex_future_unref (futures[i]);
}

static void
test_job_waits_for_itself (TestFixture *f)
{
  g_autoptr (TestActor) job = NULL;

  f->pool = test_make_pool (f, "decoders", 2, 1);
  job = test_actor_start_task (f->pool, &f->future);

  test_actor_begin (job, (TestStep){ f->step, f->future });
  test_assert_deadlock (job, "future: *decoders*", 0);
}

/* A pool's wait goes before a future's, whichever slept first. */
static void
test_pool_wait_before_future_wait (TestFixture *f)
{
  TestActor *decoder, *encoder;

  make_pools (f);
  decoder = test_actor_start_task (f->pool, &f->future);
  encoder = test_actor_start_in_pool (f->other_pool);

  test_close_cycle (f, SLEEPER (decoder, ((TestStep){ f->step, f->other_pool })),
                    SLEEPER (encoder, STEP (FUTURE_WAIT, f->future)));
  check_one_gives_way (f, decoder, encoder, "pool: *encoders*decoders*");
}

/* A pool's wait, a future's, and a lock, in each order that the three can arrive. */
static void
test_three_ranks (TestFixture *f)
{
  g_autoptr (TestActor) holder = test_actor_start ();
  TestSleeper sleepers[3];

  make_pools (f);
  sleepers[0] = SLEEPER (holder, STEP (POOL_SHUTDOWN, f->pool));
  sleepers[2] = SLEEPER (test_actor_start_task (f->other_pool, &f->future), STEP (LOCK, &f->lock));
  sleepers[1] = SLEEPER (test_actor_start_in_pool (f->pool), STEP (FUTURE_WAIT, f->future));
  test_actor_do (holder, STEP (LOCK, &f->lock));

  test_actor_begin_asleep (sleepers[f->variant].actor, sleepers[f->variant].step);
  test_close_cycle (f, sleepers[(f->variant + 1) % 3], sleepers[(f->variant + 2) % 3]);
  test_assert_deadlock (holder, "pool: *decoders*encoders*lock*", 2);

  test_actor_do (holder, STEP (UNLOCK, &f->lock));
  test_assert_ok (f, test_actor_finish (sleepers[2].actor, &f->error));
  test_actor_do (sleepers[2].actor, STEP (UNLOCK, &f->lock));
  test_actor_free (sleepers[2].actor);
  test_actor_end (sleepers[1].actor);
}

/* This shutdown waits for the cycle but is no part of it: refusing it would free nobody. */
static void
test_bystander_is_spared (TestFixture *f)
{
  TestActor *decoder, *encoder;
  TestCall *bystander;
  g_autoptr (XexFuture) encoded = NULL;

  make_pools (f);
  decoder = test_actor_start_task (f->pool, &f->future);
  encoder = test_actor_start_task (f->other_pool, &encoded);
  bystander = test_step_start_asleep (STEP (POOL_SHUTDOWN, f->pool));

  test_actor_begin_asleep (decoder, STEP (FUTURE_WAIT, encoded));
  test_actor_begin (encoder, STEP (FUTURE_WAIT, f->future));
  test_assert_deadlock (encoder, "future: *", 2);

  test_actor_free (encoder);
  test_actor_end (decoder);
  test_assert_ok (f, test_call_finish (bystander, &f->error));
}

#define N_WORKERS 3

static void
start_workers (TestFixture *f, TestActor **workers)
{
  f->pool = test_make_pool (f, "decoders", N_WORKERS,
                            f->scheduling == XEX_SCHEDULING_FIFO ? N_WORKERS : 1);
  for (guint i = 0; i < N_WORKERS; i++)
    workers[i] = test_actor_start_in_pool (f->pool);
}

static void
test_every_worker_waits_for_child (TestFixture *f)
{
  TestActor *workers[N_WORKERS];
  XexFuture *children[N_WORKERS];

  start_workers (f, workers);
  for (guint i = 0; i < N_WORKERS; i++)
    children[i] = test_submit (f, f->pool, i);

  for (guint turn = 0; turn < N_WORKERS; turn++)
    {
      guint i = f->reversed ? N_WORKERS - 1 - turn : turn;

      test_actor_do (workers[i], (TestStep){ f->step, children[i] });
      test_assert_ran_on (f->ledger, i, test_actor_get_thread_id (workers[i]));
      g_assert_cmpuint (test_ledger_count_runs (f->ledger), ==, turn + 1);
      xex_future_unref (children[i]);
    }

  for (guint i = 0; i < N_WORKERS; i++)
    test_actor_free (workers[i]);
}

static void
test_every_worker_waits_for_room (TestFixture *f)
{
  TestActor *workers[N_WORKERS];
  TestActor *last;

  start_workers (f, workers);
  test_post_to_pool (f, f->pool, 10, 10 + N_WORKERS);
  for (guint i = 0; i < N_WORKERS - 1; i++)
    test_actor_begin_asleep (workers[i], (TestStep){ f->step, f->pool, JOB (f, i) });
  g_assert_cmpuint (test_ledger_count_runs (f->ledger), ==, 0);

  last = workers[N_WORKERS - 1];
  test_actor_do (last, (TestStep){ f->step, f->pool, JOB (f, N_WORKERS - 1) });
  test_assert_ran_on (f->ledger, N_WORKERS - 1, test_actor_get_thread_id (last));

  test_actor_free (last);
  for (guint i = 0; i < N_WORKERS - 1; i++)
    test_actor_end (workers[i]);
  test_assert_ok (f, xex_pool_shutdown (f->pool, NULL, &f->error));
  test_assert_jobs (f->ledger, 0, N_WORKERS, 1, 1);
  g_assert_cmpuint (xex_pool_get_executed (f->pool), ==, 3 * N_WORKERS);
}

/* The other worker waits for the poster's future, and would otherwise be the one refused. */
static void
test_running_own_job_comes_before_refusing (TestFixture *f)
{
  TestActor *poster, *waiter;

  f->pool = test_make_pool (f, "decoders", 2, 1);
  poster = test_actor_start_task (f->pool, &f->future);
  waiter = test_actor_start_in_pool (f->pool);
  test_post_to_pool (f, f->pool, 10, 10 + xex_pool_get_capacity (f->pool));

  test_close_cycle (f, SLEEPER (poster, STEP (POOL_POST, f->pool, JOB (f, 0))),
                    SLEEPER (waiter, STEP (FUTURE_WAIT, f->future)));
  test_assert_ok (f, test_actor_finish (poster, &f->error));
  test_assert_ran_on (f->ledger, 0, test_actor_get_thread_id (poster));

  test_actor_free (poster);
  test_actor_end (waiter);
}

/* A bulk call of two pieces. The caller's waits at the gate, and the worker's is an actor. */
typedef struct
{
  TestFixture *f;
  TestActor *piece;
} Bulk;

static void
run_piece (gsize begin, gsize end, gpointer data, GError **error)
{
  Bulk *bulk = data;

  if (xex_pool_is_worker_thread (bulk->f->pool))
    test_actor_serve (bulk->piece, error);
  else
    test_gate_pass (bulk->f->gate);
}

static gboolean
call_for_each (Bulk *bulk, GError **error)
{
  return xex_pool_for_each (bulk->f->pool, 2, 2, NULL, run_piece, bulk, error);
}

/* Has @caller wait for the piece, and the piece take @step, in this case's order. */
static void
close_bulk_cycle (Bulk *bulk, TestActor *caller, TestStep step)
{
  TestFixture *f = bulk->f;

  test_actor_begin (caller, FUNC_STEP (call_for_each, bulk));
  test_actor_wait_until_served (bulk->piece);

  if (f->reversed)
    {
      test_actor_begin_asleep (bulk->piece, step);
      test_gate_open (f->gate);
    }
  else
    {
      test_gate_open (f->gate);
      test_wait_for_sleepers (1);
      test_actor_begin (bulk->piece, step);
    }
}

static void
test_bulk_call_is_never_refused (TestFixture *f)
{
  g_autoptr (TestActor) caller = test_actor_start ();
  Bulk bulk = { f, test_actor_new () };

  f->pool = test_make_pool (f, "decoders", 1, 1);
  test_actor_do (caller, STEP (LOCK, &f->lock));

  close_bulk_cycle (&bulk, caller, STEP (LOCK, &f->lock));
  test_assert_deadlock (bulk.piece, "lock: *decoders*", 1);

  test_actor_free (bulk.piece);
  test_assert_ok (f, test_actor_finish (caller, &f->error));
  test_actor_do (caller, STEP (UNLOCK, &f->lock));
}

static void
report_and_exit (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
  g_printerr ("critical: %s\n", message);
  _exit (0);
}

enum
{
  WITH_SCOPE,
  WITH_BULK_CALL,
  WITH_STARTED_RUN_SYNC,
};

/* An encoder lends its memory to a decoder, which leaves the scope of the encoders. */
static void
close_unbreakable_cycle (TestFixture *f)
{
  Bulk bulk = { f, test_actor_new () };
  TestStep leave_scope;
  TestActor *encoder;

  make_pools (f);
  encoder = test_actor_start_in_pool (f->other_pool);
  leave_scope = STEP (POOL_SCOPE_EXIT, f->other_pool);

  if (f->variant == WITH_SCOPE)
    test_close_cycle (f, SLEEPER (encoder, STEP (POOL_SCOPE_EXIT, f->pool)),
                      SLEEPER (test_actor_start_in_pool (f->pool), leave_scope));
  else if (f->variant == WITH_BULK_CALL)
    close_bulk_cycle (&bulk, encoder, leave_scope);
  else
    {
      test_set_job (f, 0, test_step_job, &leave_scope);
      test_actor_begin_asleep (encoder, STEP (RUN_SYNC, f->executor, JOB (f, 0)));
      test_actor_begin (test_actor_start_in_pool (f->pool), STEP (RUN_ONE, f->executor));
    }

  /* No step in the cycle may end, so this leaves the time to the log handler. */
  test_actor_finish (encoder, NULL);
  g_assert_not_reached ();
}

static void
test_unbreakable_cycle_is_logged (TestFixture *f)
{
  if (g_test_subprocess ())
    {
      g_log_set_handler ("Xex", G_LOG_LEVEL_CRITICAL | G_LOG_FLAG_FATAL, report_and_exit, NULL);
      close_unbreakable_cycle (f);
    }

  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  g_test_trap_assert_passed ();
  g_test_trap_assert_stderr ("*critical: *encoders*");
  g_test_trap_assert_stderr ("*critical: *decoders*");
}

/* A run_sync cannot start before its caller waits, so there is one order only. */
static void
test_unbreakable_run_sync_is_logged (TestFixture *f)
{
  f->variant = WITH_STARTED_RUN_SYNC;
  test_unbreakable_cycle_is_logged (f);
}

#define POOL_ADMISSIONS TEST_STEP_POOL_POST, TEST_STEP_POOL_SUBMIT
#define EVERY_WAY .schedulings = TRUE, .orders = TRUE

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add ("/deadlock/under-lock/pool", test_pool_wait_under_lock, EVERY_WAY,
            .steps = { TEST_POOL_WAITS });
  test_add ("/deadlock/under-lock/destructor", test_destructor_wants_lock, EVERY_WAY,
            .steps = { TEST_POOL_WAITS });
  test_add ("/deadlock/under-lock/running-future", test_running_future_under_lock, EVERY_WAY,
            .steps = { TEST_FUTURE_WAITS });
  test_add ("/deadlock/under-lock/queued-future", test_queued_future_under_lock, EVERY_WAY,
            .steps = { TEST_FUTURE_WAITS });
  test_add ("/deadlock/under-lock/executor", test_executor_wait_under_lock, .orders = TRUE);
  test_add ("/deadlock/under-lock/bulk-call", test_bulk_call_is_never_refused, EVERY_WAY);
  test_add ("/deadlock/message/odd-name", test_odd_name);
  test_add ("/deadlock/message/no-name", test_no_name);

  test_add ("/deadlock/two-pools/waits", test_pools_wait_for_each_other, EVERY_WAY,
            .steps = { TEST_POOL_WAITS });
  test_add ("/deadlock/two-pools/room", test_pools_wait_for_room_in_each_other, EVERY_WAY,
            .steps = { POOL_ADMISSIONS });
  test_add ("/deadlock/two-pools/queued-children", test_pools_wait_for_queued_children, EVERY_WAY,
            .steps = { TEST_FUTURE_WAITS });

  test_add ("/deadlock/one-pool/jobs-wait-for-each-other", test_jobs_wait_for_each_other,
            EVERY_WAY);
  test_add ("/deadlock/one-pool/job-waits-for-itself", test_job_waits_for_itself,
            .steps = { TEST_FUTURE_WAITS });
  test_add ("/deadlock/one-pool/every-worker-waits-for-child", test_every_worker_waits_for_child,
            EVERY_WAY, .steps = { TEST_FUTURE_WAITS });
  test_add ("/deadlock/one-pool/every-worker-waits-for-room", test_every_worker_waits_for_room,
            .schedulings = TRUE, .steps = { POOL_ADMISSIONS });

  test_add ("/deadlock/choice/own-job-before-refusing", test_running_own_job_comes_before_refusing,
            EVERY_WAY);
  test_add ("/deadlock/choice/pool-before-future", test_pool_wait_before_future_wait, EVERY_WAY,
            .steps = { TEST_POOL_WAITS });
  test_add ("/deadlock/choice/three-ranks", test_three_ranks, .orders = TRUE,
            .variants = { "pool-first", "future-first", "lock-first" });
  test_add ("/deadlock/choice/bystander", test_bystander_is_spared);
  test_add ("/deadlock/choice/nobody", test_unbreakable_cycle_is_logged, .orders = TRUE,
            .variants = { "scopes", "bulk-call" });
  test_add ("/deadlock/choice/nobody/started-run-sync", test_unbreakable_run_sync_is_logged);

  return g_test_run ();
}
