/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* True cycles that pass through an executor's owner: who is refused, and that the rest carry on.
 * Each is closed from both ends.
 */

#include "support/deadlock.h"
#include "support/process.h"
#include "support/scale.h"

/* The owner waits for a pool whose job waits for the owner. */
static void
test_pool_wait (TestFixture *f)
{
  TestActor *owner = test_owner_start (f);
  TestStep blocked = test_prepare_blocked_step (f, f->executor, f->step);
  TestActor *job;

  f->pool = test_make_pool (f, "thumbnails", 2, 2);
  job = test_actor_start_in_pool (f->pool);

  test_close_cycle (f, SLEEPER (job, blocked),
                    SLEEPER (owner, ((TestStep){ f->other_step, f->pool, NULL, f->cancellable })));
  test_assert_deadlock (owner, "pool: *thumbnails*executor*", 1);
  g_assert_cmpint (xex_pool_get_closed (f->pool), ==, f->other_step != TEST_STEP_POOL_WAIT_IDLE);
  test_assert_untouched (f->ledger, TEST_BLOCKED_JOB);

  test_owner_finish (f, owner, job);
  test_assert_ok (f, test_actor_finish (job, &f->error));
  test_assert_ran (f->ledger, TEST_BLOCKED_JOB);
  test_actor_free (job);
  test_assert_ok (f, xex_pool_shutdown (f->pool, NULL, &f->error));
}

static void
test_last_unref (TestFixture *f)
{
  TestActor *owner = test_owner_start (f);
  TestStep blocked = test_prepare_blocked_step (f, f->executor, f->step);
  XexPool *pool = test_make_pool (f, "thumbnails", 1, 2);
  TestActor *job = test_actor_start_in_pool (pool);

  test_post_to_pool (f, pool, 0, 2);

  g_test_expect_message ("Xex", G_LOG_LEVEL_WARNING, "*thumbnails*");
  test_close_cycle (f, SLEEPER (job, blocked), SLEEPER (owner, STEP (POOL_UNREF, pool)));
  test_assert_ok (f, test_actor_finish (owner, &f->error));
  g_test_assert_expected_messages ();

  test_owner_finish (f, owner, job);
  test_actor_end (job);

  test_wait_until (test_ledger_count_destroys (f->ledger) == 3);
  test_wait_until (test_describe_threads ("thumbnails").count == 0);
  test_assert_jobs (f->ledger, 0, 2, 1, 1);
}

/* The scope lends its memory to the jobs, so it is the job that gives way. */
static void
test_scope_exit (TestFixture *f)
{
  TestActor *owner = test_owner_start (f);
  TestStep blocked = test_prepare_blocked_step (f, f->executor, f->step);
  TestActor *job;

  f->pool = test_make_pool (f, "thumbnails", 1, 1);
  job = test_actor_start_in_pool (f->pool);

  test_close_cycle (f, SLEEPER (job, blocked), SLEEPER (owner, STEP (POOL_SCOPE_EXIT, f->pool)));
  test_assert_deadlock (job, "executor: *thumbnails*", 1);

  test_actor_free (job);
  test_assert_ok (f, test_actor_finish (owner, &f->error));
  test_owner_finish (f, owner, NULL);
  test_assert_discarded (f->ledger, TEST_BLOCKED_JOB);
}

/* The future is that of the blocked job, or of one that is queued behind it. */
static void
check_future_wait (TestFixture *f, gboolean queued)
{
  TestActor *owner = test_owner_start (f);
  TestStep blocked = test_prepare_blocked_step (f, f->executor, f->step);
  g_autoptr (XexFuture) running = NULL;
  TestActor *job;

  f->pool = test_make_pool (f, "thumbnails", queued ? 1 : 2, 1);
  job = test_actor_start_task (f->pool, &running);
  f->future = queued ? test_submit (f, f->pool, 0) : xex_future_ref (running);

  test_close_cycle (f, SLEEPER (job, blocked),
                    SLEEPER (owner, ((TestStep){ f->other_step, f->future })));
  test_assert_deadlock (owner, "future: *thumbnails*", 1);

  test_owner_finish (f, owner, job);
  test_actor_end (job);
  test_assert_ok (f, test_step_take (STEP (FUTURE_GET, f->future), &f->error));
}

static void
test_running_future (TestFixture *f)
{
  check_future_wait (f, FALSE);
}

static void
test_queued_future (TestFixture *f)
{
  check_future_wait (f, TRUE);
}

/* Both wait for room, each in the other's queue. */
static void
test_full_pool (TestFixture *f)
{
  TestActor *owner = test_owner_start (f);
  TestStep blocked = test_prepare_blocked_step (f, f->executor, f->step);
  TestActor *job;

  f->pool = test_make_pool (f, "thumbnails", 1, 1);
  job = test_actor_start_in_pool (f->pool);
  test_post_to_pool (f, f->pool, 0, 1);

  test_close_cycle (f, SLEEPER (job, blocked),
                    SLEEPER (owner, ((TestStep){ f->other_step, f->pool, JOB (f, 1) })));
  if (f->reversed)
    {
      test_assert_deadlock (job, "executor: *thumbnails*", 1);
      test_actor_free (job);
      test_assert_ok (f, test_actor_finish (owner, &f->error));
      test_owner_finish (f, owner, NULL);
    }
  else
    {
      test_assert_deadlock (owner, "pool: *thumbnails*", 1);
      test_owner_finish (f, owner, job);
      test_actor_end (job);
    }

  test_assert_ok (f, xex_pool_shutdown (f->pool, NULL, &f->error));
  test_assert_job (f->ledger, 1, f->reversed ? 1 : 0, 1);
  test_assert_job (f->ledger, TEST_BLOCKED_JOB, f->reversed ? 0 : 1, 1);
}

/* A thread waits for the owner while it holds a lock that the owner wants. */
static void
test_lock (TestFixture *f)
{
  TestActor *owner = test_owner_start (f);
  TestStep blocked = test_prepare_blocked_step (f, f->executor, f->step);
  g_autoptr (TestActor) holder = test_actor_start ();

  test_actor_do (holder, STEP (LOCK, &f->lock));
  test_close_cycle (f, SLEEPER (holder, blocked), SLEEPER (owner, STEP (LOCK, &f->lock)));
  if (f->reversed)
    {
      test_assert_deadlock (holder, "executor: *lock*", 1);
      test_actor_do (holder, STEP (UNLOCK, &f->lock));
      test_assert_ok (f, test_actor_finish (owner, &f->error));
      test_actor_do (owner, STEP (UNLOCK, &f->lock));
      test_owner_finish (f, owner, NULL);
    }
  else
    {
      test_assert_deadlock (owner, "lock: *executor*", 1);
      test_owner_finish (f, owner, holder);
      test_assert_ok (f, test_actor_finish (holder, &f->error));
      test_actor_do (holder, STEP (UNLOCK, &f->lock));
    }

  test_assert_job (f->ledger, TEST_BLOCKED_JOB, f->reversed ? 0 : 1, 1);
}

/* The owner of a second executor, in a job of that executor's run. */
typedef struct
{
  XexOwnerExecutor *executor;
  TestActor *owner;
} Peer;

static Peer
start_peer (void)
{
  XexOwnerExecutor *executor = xex_owner_executor_new (2, NULL);

  return (Peer){ executor, test_actor_start_in_pump (executor, TEST_STEP_RUN) };
}

/* Lets its job end and what is queued run. */
static void
finish_peer (Peer peer)
{
  xex_owner_executor_stop (peer.executor);
  test_actor_free (peer.owner);
  g_object_unref (peer.executor);
}

static void
test_two_owners (TestFixture *f)
{
  TestActor *owner = test_owner_start (f);
  Peer peer = start_peer ();
  TestStep inward = test_prepare_blocked_step (f, f->executor, f->step);
  TestStep outward = test_prepare_blocked_step (f, peer.executor, f->other_step);

  outward.job = JOB (f, 0);
  test_close_cycle (f, SLEEPER (peer.owner, inward), SLEEPER (owner, outward));
  if (f->reversed)
    {
      gboolean accepted = outward.kind == TEST_STEP_RUN_SYNC;

      test_assert_deadlock (peer.owner, "executor: *", 1);
      finish_peer (peer);
      g_assert_cmpint (test_actor_finish (owner, NULL), ==, accepted);
      test_owner_finish (f, owner, NULL);
      test_assert_discarded (f->ledger, TEST_BLOCKED_JOB);
    }
  else
    {
      test_assert_deadlock (owner, "executor: *", 1);
      test_owner_finish (f, owner, peer.owner);
      test_assert_ok (f, test_actor_finish (peer.owner, &f->error));
      finish_peer (peer);
      test_assert_ran (f->ledger, TEST_BLOCKED_JOB);
      test_assert_discarded (f->ledger, 0);
    }
}

/* Waiting for the peer's end or for its answer loses no work, so that wait is refused. */
static void
test_wait_for_peer (TestFixture *f)
{
  TestActor *owner = test_owner_start (f);
  Peer peer = start_peer ();
  TestStep blocked = test_prepare_blocked_step (f, f->executor, f->step);
  gboolean for_future = f->other_step != TEST_STEP_WAIT;
  TestStep wait = { f->other_step, peer.executor };

  f->future = xex_owner_executor_call (peer.executor, NULL, TEST_TASK (f->ledger, 0), NULL);
  if (for_future)
    wait.object = f->future;

  test_close_cycle (f, SLEEPER (peer.owner, blocked), SLEEPER (owner, wait));
  test_assert_deadlock (owner, for_future ? "future: *executor*" : "executor: *", 1);

  test_owner_finish (f, owner, peer.owner);
  test_assert_ok (f, test_actor_finish (peer.owner, &f->error));
  g_object_ref (peer.executor);
  finish_peer (peer);

  test_assert_ran (f->ledger, 0);
  test_assert_ok (f, xex_owner_executor_wait (peer.executor, NULL, &f->error));
  g_object_unref (peer.executor);
}

static void
test_own_call (TestFixture *f)
{
  TestActor *owner = test_owner_start (f);

  f->future = test_post_call (f, 0);
  test_actor_begin (owner, (TestStep){ f->step, f->future });
  test_assert_deadlock (owner, "future: *executor*", 0);
  test_assert_untouched (f->ledger, 0);

  test_owner_finish (f, owner, NULL);
  test_assert_ran (f->ledger, 0);
}

/* The thread that last polled the source is only assumed to be the owner: no job runs inline. */
static void
test_own_executor_after_loop (TestFixture *f)
{
  g_autoptr (TestActor) main_thread = test_actor_start ();
  TestStep blocked;

  test_attach (f);
  test_actor_do (main_thread, STEP (ITERATE, f->context));
  blocked = test_prepare_blocked_step (f, f->executor, f->step);

  test_actor_begin (main_thread, blocked);
  test_assert_deadlock (main_thread, "executor: *", 0);

  test_actor_do (main_thread, STEP (ITERATE, f->context));
  test_assert_job (f->ledger, TEST_BLOCKED_JOB, 0, f->step == TEST_STEP_WAIT ? 0 : 1);
}

/* The caller is refused no more once its job has started, so the job's own wait is. */
static void
test_started_run_sync (TestFixture *f)
{
  g_autoptr (TestActor) caller = test_actor_start ();
  TestActor *job = test_actor_new ();
  TestCall *pump;

  test_set_job (f, 0, test_actor_serve, job);
  test_actor_do (caller, STEP (LOCK, &f->lock));
  test_actor_begin_asleep (caller, STEP (RUN_SYNC, f->executor, JOB (f, 0)));
  pump = test_step_start (STEP (RUN_ONE, f->executor));
  test_actor_wait_until_served (job);

  test_actor_begin (job, STEP (LOCK, &f->lock));
  test_assert_deadlock (job, "lock: *executor*", 1);

  test_actor_free (job);
  test_assert_ok (f, test_actor_finish (caller, &f->error));
  test_actor_do (caller, STEP (UNLOCK, &f->lock));
  test_assert_ok (f, test_call_finish (pump, &f->error));
}

/* Any worker could run the queued job, so it takes them all to close the cycle. */
static void
test_last_awake_worker_falls_asleep (TestFixture *f)
{
  TestActor *owner = test_owner_start (f);
  TestActor *jobs[3];

  f->pool = test_make_pool (f, "thumbnails", G_N_ELEMENTS (jobs), 1);
  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++)
    jobs[i] = test_actor_start_in_pool (f->pool);
  f->future = test_submit (f, f->pool, 10);

  test_actor_begin_asleep (owner, STEP (FUTURE_WAIT, f->future));
  for (guint i = 0; i < G_N_ELEMENTS (jobs) - 1; i++)
    test_actor_begin_asleep (jobs[i], STEP (RUN_SYNC, f->executor, JOB (f, i)));
  test_actor_begin (jobs[2], STEP (RUN_SYNC, f->executor, JOB (f, 2)));
  test_assert_deadlock (owner, "future: *thumbnails*", G_N_ELEMENTS (jobs));

  test_owner_finish (f, owner, jobs[2]);
  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++)
    {
      test_actor_end (jobs[i]);
    }
}

enum
{
  PUMP_ENDS,
  SOURCE_GOES,
  SOURCE_GOES_IN_JOB,
};

/* Both threads sleep already, and the last way out goes without anyone else falling asleep. */
static void
test_way_out_disappears (TestFixture *f)
{
  g_autoptr (GMainContext) second = g_main_context_new ();
  g_autoptr (GSource) source = xex_owner_executor_create_source (f->executor);
  g_autoptr (TestActor) main_thread = test_actor_start ();
  TestActor *job, *pump = NULL;
  TestStep blocked;

  test_attach (f);
  test_actor_do (main_thread, STEP (ITERATE, f->context));
  if (f->variant == PUMP_ENDS)
    pump = test_actor_start_in_pump (f->executor, TEST_STEP_RUN_ONE);
  else
    {
      g_source_attach (source, second);
      test_iterate_pending (second);
    }

  if (f->variant == SOURCE_GOES_IN_JOB)
    pump = test_actor_start_in_source (f->executor, second);

  blocked = test_prepare_blocked_step (f, f->executor, f->step);
  f->pool = test_make_pool (f, "thumbnails", 1, 1);
  job = test_actor_start_in_pool (f->pool);
  test_put_to_sleep (f, SLEEPER (job, blocked),
                     SLEEPER (main_thread, STEP (POOL_SHUTDOWN, f->pool)));

  if (f->variant != PUMP_ENDS)
    g_source_destroy (source);
  g_clear_pointer (&pump, test_actor_free);
  test_assert_deadlock (main_thread, "pool: *thumbnails*executor*", 1);

  test_drain_until_run (f, 1);
  test_actor_end (job);
}

/* Both threads go to sleep at the same moment, and neither may miss the other. */
static void
test_simultaneous (TestFixture *f)
{
  TestStep blocked = test_prepare_blocked_step (f, f->executor, f->step);

  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));
  f->pool = test_make_pool (f, "thumbnails", 1, 1);
  test_assert_ok (f, xex_pool_try_post (f->pool, test_step_job, &blocked, NULL, &f->error));

  test_spin (test_draw_delay (100000));
  test_assert_refused (f, xex_pool_shutdown (f->pool, NULL, &f->error), XEX_ERROR_WOULD_DEADLOCK);

  test_drain_until_run (f, 1);
  test_assert_ok (f, xex_pool_shutdown (f->pool, NULL, &f->error));
}

/* It would take a stop from outside to end the job's wait, and that does not count. */
static void
test_wait_for_open_executor (TestFixture *f)
{
  TestActor *owner, *job;

  f->variant = TEST_OWNER_AFTER_LOOP;
  owner = test_owner_start (f);
  f->pool = test_make_pool (f, "thumbnails", 1, 1);
  job = test_actor_start_in_pool (f->pool);
  test_close_cycle (f, SLEEPER (job, STEP (WAIT, f->executor)),
                    SLEEPER (owner, STEP (POOL_SHUTDOWN, f->pool)));
  test_assert_deadlock (owner, "pool: *thumbnails*executor*", 1);

  xex_owner_executor_stop (f->executor);
  test_owner_finish (f, owner, job);
  test_actor_end (job);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add ("/deadlock/owner/pool-wait", test_pool_wait, TEST_EVERY_OWNER_AND_ORDER,
            .steps = { TEST_UNTIMED_ADMISSIONS }, .other_steps = { TEST_POOL_WAITS },
            .schedulings = TRUE);
  test_add ("/deadlock/owner/last-unref", test_last_unref, TEST_EVERY_OWNER_AND_ORDER,
            .steps = { TEST_BLOCKED_STEPS });
  test_add ("/deadlock/owner/scope-exit", test_scope_exit, TEST_EVERY_OWNER_AND_ORDER,
            .steps = { TEST_BLOCKED_STEPS });
  test_add ("/deadlock/owner/running-future", test_running_future, TEST_EVERY_OWNER_AND_ORDER,
            .steps = { TEST_BLOCKED_STEPS }, .other_steps = { TEST_FUTURE_WAITS });
  test_add ("/deadlock/owner/queued-future", test_queued_future, TEST_EVERY_OWNER_AND_ORDER,
            .steps = { TEST_BLOCKED_STEPS }, .other_steps = { TEST_STEP_FUTURE_WAIT },
            .schedulings = TRUE);
  test_add ("/deadlock/owner/full-pool", test_full_pool, TEST_EVERY_OWNER_AND_ORDER,
            .steps = { TEST_BLOCKED_STEPS },
            .other_steps = { TEST_STEP_POOL_POST, TEST_STEP_POOL_SUBMIT });
  test_add ("/deadlock/owner/lock", test_lock, TEST_EVERY_OWNER_AND_ORDER,
            .steps = { TEST_BLOCKED_STEPS });
  test_add ("/deadlock/owner/two-owners", test_two_owners, TEST_EVERY_OWNER_AND_ORDER,
            .steps = { TEST_BLOCKED_STEPS }, .other_steps = { TEST_BLOCKED_STEPS });
  test_add ("/deadlock/owner/wait-for-peer", test_wait_for_peer, TEST_EVERY_OWNER_AND_ORDER,
            .steps = { TEST_BLOCKED_STEPS },
            .other_steps = { TEST_STEP_WAIT, TEST_STEP_FUTURE_WAIT });
  test_add ("/deadlock/owner/own-call", test_own_call, .variants = { TEST_OWNERS },
            .steps = { TEST_FUTURE_WAITS });
  test_add ("/deadlock/owner/own-executor-after-loop", test_own_executor_after_loop,
            .steps = { TEST_UNTIMED_ADMISSIONS, TEST_STEP_WAIT });
  test_add ("/deadlock/owner/started-run-sync", test_started_run_sync);
  test_add ("/deadlock/owner/last-awake-worker", test_last_awake_worker_falls_asleep,
            .variants = { TEST_OWNERS }, .schedulings = TRUE);
  test_add ("/deadlock/owner/way-out-disappears", test_way_out_disappears, .orders = TRUE,
            .variants = { "pump-ends", "source-goes", "source-goes-in-job" },
            .steps = { TEST_BLOCKED_STEPS });
  test_add ("/deadlock/owner/simultaneous", test_simultaneous, .steps = { TEST_BLOCKED_STEPS },
            .rounds = TEST_SCALE (200, 40));
  test_add ("/deadlock/owner/wait-for-open-executor", test_wait_for_open_executor, .orders = TRUE);

  return g_test_run ();
}
