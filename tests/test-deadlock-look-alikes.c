/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Waits that look like a cycle and are none. A false refusal is worse than a hang, so each of
 * these must sleep, and then succeed.
 */

#include "support/deadlock.h"
#include "support/scale.h"

static TestActor *
start_job (TestFixture *f)
{
  f->pool = test_make_pool (f, "workers", 1, 1);

  return test_actor_start_in_pool (f->pool);
}

/* One worker waits for the owner, who waits for what either worker could give. */
static void
test_one_awake_worker (TestFixture *f)
{
  TestActor *owner = test_owner_start (f);
  TestStep blocked = test_prepare_blocked_step (f, f->executor, f->step);
  TestActor *asleep, *awake;
  TestStep wait;

  f->pool = test_make_pool (f, "workers", 2, 1);
  asleep = test_actor_start_in_pool (f->pool);
  awake = test_actor_start_in_pool (f->pool);
  f->future = test_submit (f, f->pool, 0);
  test_post_to_pool (f, f->pool, 1, xex_pool_get_capacity (f->pool));

  wait = f->other_step == TEST_STEP_FUTURE_WAIT ? STEP (FUTURE_WAIT, f->future)
                                                : STEP (POOL_POST, f->pool, JOB (f, 10));
  test_put_to_sleep (f, SLEEPER (asleep, blocked), SLEEPER (owner, wait));

  test_actor_free (awake);
  test_assert_ok (f, test_actor_finish (owner, &f->error));
  test_owner_finish (f, owner, asleep);
  test_actor_end (asleep);
}

/* The blocked worker is not the one that runs the future's job. */
static void
test_other_workers_future (TestFixture *f)
{
  TestActor *owner = test_owner_start (f);
  TestStep blocked = test_prepare_blocked_step (f, f->executor, f->step);
  TestActor *asleep, *awake;

  f->pool = test_make_pool (f, "workers", 2, 1);
  asleep = test_actor_start_in_pool (f->pool);
  awake = test_actor_start_task (f->pool, &f->future);
  test_put_to_sleep (f, SLEEPER (asleep, blocked), SLEEPER (owner, STEP (FUTURE_WAIT, f->future)));

  test_actor_free (awake);
  test_assert_ok (f, test_actor_finish (owner, &f->error));
  test_owner_finish (f, owner, asleep);
  test_actor_end (asleep);
}

static void
test_other_pool (TestFixture *f)
{
  TestActor *owner = test_owner_start (f);
  TestStep blocked = test_prepare_blocked_step (f, f->executor, f->step);
  TestActor *asleep = start_job (f);
  TestActor *awake;

  /* A name is no identity. */
  f->other_pool = test_make_pool (f, "workers", 1, 1);
  awake = test_actor_start_in_pool (f->other_pool);
  test_put_to_sleep (f, SLEEPER (asleep, blocked),
                     SLEEPER (owner, STEP (POOL_SHUTDOWN, f->other_pool)));

  test_actor_free (awake);
  test_assert_ok (f, test_actor_finish (owner, &f->error));
  test_owner_finish (f, owner, asleep);
  test_actor_end (asleep);
}

/* Someone who is not the owner joins the pool. */
static void
test_other_thread (TestFixture *f)
{
  TestActor *owner = test_owner_start (f);
  TestStep blocked = test_prepare_blocked_step (f, f->executor, f->step);
  TestActor *job = start_job (f);
  TestActor *joiner = test_actor_start ();

  test_put_to_sleep (f, SLEEPER (job, blocked), SLEEPER (joiner, STEP (POOL_SHUTDOWN, f->pool)));

  test_owner_finish (f, owner, job);
  test_actor_end (job);
  test_actor_end (joiner);
}

static void
test_job_has_timeout (TestFixture *f)
{
  TestActor *owner = test_owner_start (f);
  TestStep blocked = test_prepare_blocked_step (f, f->executor, TEST_STEP_POST_TIMED);
  TestActor *job = start_job (f);

  test_put_to_sleep (f, SLEEPER (job, blocked), SLEEPER (owner, ((TestStep){ f->step, f->pool })));

  xex_owner_executor_stop (f->executor);
  test_assert_refused (f, test_actor_finish (job, &f->error), XEX_ERROR_CLOSED);
  test_actor_free (job);
  test_assert_ok (f, test_actor_finish (owner, &f->error));
  test_owner_finish (f, owner, NULL);
}

static void
test_owner_has_timeout (TestFixture *f)
{
  TestActor *owner = test_owner_start (f);
  TestStep blocked = test_prepare_blocked_step (f, f->executor, f->step);
  TestStep wait = { f->other_step, NULL, JOB (f, 1) };
  TestActor *job;

  f->pool = test_make_pool (f, "workers", 1, 1);
  job = test_actor_start_task (f->pool, &f->future);
  test_post_to_pool (f, f->pool, 0, 1);
  wait.object = wait.kind == TEST_STEP_FUTURE_WAIT_TIMED ? (gpointer) f->future : f->pool;
  test_put_to_sleep (f, SLEEPER (job, blocked), SLEEPER (owner, wait));

  g_cancellable_cancel (f->cancellable);
  test_assert_cancelled (f, test_actor_finish (job, &f->error));
  test_actor_free (job);
  test_assert_ok (f, test_actor_finish (owner, &f->error));
  test_owner_finish (f, owner, NULL);
}

static void
test_timeout_under_lock (TestFixture *f)
{
  g_autoptr (TestActor) holder = test_actor_start ();
  g_autoptr (TestActor) job = start_job (f);

  test_actor_do (holder, STEP (LOCK, &f->lock));
  test_put_to_sleep (f, SLEEPER (job, STEP (LOCK, &f->lock)),
                     SLEEPER (holder, STEP (POOL_WAIT_IDLE_TIMED, f->pool, NULL, f->cancellable)));

  g_cancellable_cancel (f->cancellable);
  test_assert_cancelled (f, test_actor_finish (holder, &f->error));
  test_actor_do (holder, STEP (UNLOCK, &f->lock));
  test_assert_ok (f, test_actor_finish (job, &f->error));
  test_actor_do (job, STEP (UNLOCK, &f->lock));
}

/* The joiner held the lock once. */
static void
test_lock_has_moved_on (TestFixture *f)
{
  g_autoptr (TestActor) holder = test_actor_start ();
  TestActor *joiner = test_actor_start ();
  TestActor *job = start_job (f);

  test_actor_do (joiner, STEP (LOCK, &f->lock));
  test_actor_begin_asleep (holder, STEP (LOCK, &f->lock));
  test_actor_do (joiner, STEP (UNLOCK, &f->lock));
  test_assert_ok (f, test_actor_finish (holder, &f->error));
  test_put_to_sleep (f, SLEEPER (job, STEP (LOCK, &f->lock)),
                     SLEEPER (joiner, STEP (POOL_SHUTDOWN, f->pool)));

  test_actor_do (holder, STEP (UNLOCK, &f->lock));
  test_assert_ok (f, test_actor_finish (job, &f->error));
  test_actor_do (job, STEP (UNLOCK, &f->lock));
  test_actor_free (job);
  test_actor_end (joiner);
}

/* A worker that could still make room is a reason to wait, and none to run the job. */
static void
test_room_from_awake_worker (TestFixture *f)
{
  TestActor *poster, *awake;

  f->pool = test_make_pool (f, "workers", 2, 1);
  poster = test_actor_start_in_pool (f->pool);
  awake = test_actor_start_in_pool (f->pool);
  test_post_to_pool (f, f->pool, 1, 1 + xex_pool_get_capacity (f->pool));

  test_actor_begin_asleep (poster, STEP (POOL_POST, f->pool, JOB (f, 0)));
  test_assert_untouched (f->ledger, 0);

  test_actor_free (awake);
  test_assert_ok (f, test_actor_finish (poster, &f->error));
  test_wait_until (JOB (f, 0)->runs == 1);
  g_assert_cmpuint (JOB (f, 0)->run_thread, !=, test_actor_get_thread_id (poster));
  test_actor_free (poster);
}

/* Anyone may post to it or stop it, so an idle run waits for no thread in particular. */
static void
test_worker_in_idle_run (TestFixture *f)
{
  TestActor *job = start_job (f);
  TestCall *joiner;

  test_actor_begin (job, STEP (RUN, f->executor));
  joiner = test_step_start_asleep (STEP (POOL_SHUTDOWN, f->pool));
  test_assert_ok (f, test_step_take (STEP (RUN_SYNC, f->executor, JOB (f, 0)), &f->error));

  xex_owner_executor_stop (f->executor);
  test_actor_end (job);
  test_assert_ok (f, test_call_finish (joiner, &f->error));
}

/* How the main thread stops being the one that will pump. */
typedef enum
{
  PUMPED_BY_HAND,
  NEVER_POLLED,
  SOURCE_DESTROYED,
  CONTEXT_ACQUIRED,
  CONTEXT_POLLED,
  SECOND_CONTEXT,
  OTHER_PUMP,
} Handover;

#define HANDOVERS                                                                                  \
  "pumped-by-hand", "never-polled", "source-destroyed", "context-acquired", "context-polled",      \
      "second-context", "other-pump"

static TestActor *
hand_over (TestFixture *f, TestActor *former, GMainContext *second)
{
  GSource *source = f->variant == PUMPED_BY_HAND ? NULL : test_attach (f);
  TestActor *heir;

  test_post (f, 0, 1);
  test_actor_do (former, f->variant == PUMPED_BY_HAND || f->variant == NEVER_POLLED
                             ? STEP (DRAIN_PENDING, f->executor)
                             : STEP (ITERATE, f->context));

  if (f->variant == OTHER_PUMP)
    return test_actor_start_in_pump (f->executor, TEST_STEP_DRAIN_PENDING);

  heir = test_actor_start ();
  if (f->variant == SOURCE_DESTROYED)
    g_source_destroy (source);
  else if (f->variant == CONTEXT_ACQUIRED)
    test_actor_do (heir, STEP (ACQUIRE, f->context));
  else if (f->variant == CONTEXT_POLLED)
    test_actor_do (heir, STEP (ITERATE, f->context));
  else if (f->variant == SECOND_CONTEXT)
    {
      xex_owner_executor_attach (f->executor, second);
      test_actor_do (heir, STEP (ITERATE, second));
      test_actor_do (former, STEP (ITERATE, f->context));
    }

  return heir;
}

static void
test_pump_handed_over (TestFixture *f)
{
  g_autoptr (GMainContext) second = g_main_context_new ();
  TestActor *former = test_actor_start ();
  TestActor *heir = hand_over (f, former, second);
  TestStep blocked = test_prepare_blocked_step (f, f->executor, f->step);
  TestActor *job = start_job (f);

  test_put_to_sleep (f, SLEEPER (job, blocked), SLEEPER (former, STEP (POOL_SHUTDOWN, f->pool)));

  if (f->variant != OTHER_PUMP)
    test_actor_do (heir, STEP (DRAIN_PENDING, f->executor));
  else
    g_clear_pointer (&heir, test_actor_free);
  test_actor_end (job);
  test_actor_end (former);

  if (f->variant == CONTEXT_ACQUIRED)
    test_actor_do (heir, STEP (RELEASE, f->context));
  g_clear_pointer (&heir, test_actor_free);
}

/* A new thread is likely to get the stack and the thread-local storage of the last. */
static void
test_poller_has_exited (TestFixture *f)
{
  TestCall *poster;

  test_attach (f);
  test_assert_ok (f, test_step_take_elsewhere (STEP (ITERATE, f->context), &f->error));
  poster = test_step_start_asleep (test_prepare_blocked_step (f, f->executor, f->step));

  test_iterate_until (f->context, JOB (f, TEST_BLOCKED_JOB)->runs == 1);
  test_assert_ok (f, test_call_finish (poster, &f->error));
}

/* What wakes the job. */
typedef enum
{
  BY_ROOM,
  BY_ANSWER,
  BY_FUTURE,
  BY_CANCEL,
  BY_STOP,
  BY_UNLOCK,
} Waking;

#define WAKINGS "room", "answer", "future", "cancel", "stop", "unlock"

static TestStep
prepare_waking (TestFixture *f)
{
  if (f->variant == BY_UNLOCK)
    {
      test_assert_ok (f, xex_lock_acquire (&f->lock, &f->error));
      return STEP (LOCK, &f->lock);
    }

  if (f->variant == BY_FUTURE)
    {
      f->future = test_post_call (f, 0);
      return STEP (FUTURE_WAIT, f->future);
    }

  return test_prepare_blocked_step (f, f->executor,
                                    f->variant == BY_ANSWER ? TEST_STEP_RUN_SYNC : TEST_STEP_POST);
}

static void
sleep_in_step (gpointer data, GError **error)
{
  TestStep *step = data;
  g_autoptr (GError) outcome = NULL;

  test_step_take (*step, &outcome);
  g_assert_false (g_error_matches (outcome, XEX_ERROR, XEX_ERROR_WOULD_DEADLOCK));
  if (step->kind == TEST_STEP_LOCK)
    xex_lock_release (step->object);
}

/* The owner joins the pool microseconds after waking its job, long before that can run. */
static void
test_woken_but_not_running (TestFixture *f)
{
  TestStep step = prepare_waking (f);

  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));
  f->pool = test_make_pool (f, "workers", 1, 1);
  test_assert_ok (f, xex_pool_try_post (f->pool, sleep_in_step, &step, NULL, &f->error));
  test_wait_for_sleepers (1);

  if (f->variant == BY_UNLOCK)
    xex_lock_release (&f->lock);
  else if (f->variant == BY_CANCEL)
    g_cancellable_cancel (f->cancellable);
  else if (f->variant == BY_STOP)
    xex_owner_executor_stop (f->executor);
  else
    test_assert_ok (f, xex_owner_executor_run_one (f->executor, &f->error));

  test_assert_ok (f, xex_pool_shutdown (f->pool, NULL, &f->error));
}

static void
lock_and_call_owner (gpointer data, GError **error)
{
  TestFixture *f = data;

  if (!xex_lock_acquire (&f->lock, error))
    return;

  xex_owner_executor_run_sync (f->executor, NULL, test_do_nothing, NULL, error);
  xex_lock_release (&f->lock);
}

static void
encode (XexFuture *future, gpointer f, GError **error)
{
  lock_and_call_owner (f, error);
  xex_future_return_int (future, 0);
}

static void
decode (gpointer data, GError **error)
{
  TestFixture *f = data;
  g_autoptr (XexFuture) encoded = xex_pool_submit (f->other_pool, NULL, encode, f, NULL, error);

  if (encoded != NULL && test_step_take (STEP (FUTURE_GET, encoded), error))
    xex_owner_executor_post_with_context (f->executor, NULL, test_do_nothing, NULL, NULL, error);
}

/* Every kind of wait at once, with no room anywhere, but all in one direction. */
static void
test_pipeline (TestFixture *f)
{
  TestCall *pump = test_start_endless_pump (f);
  guint n = TEST_SCALE (2000, 400);

  f->pool = test_make_pool (f, "decoders", 4, 1);
  f->other_pool = test_make_pool (f, "encoders", 2, 1);
  for (guint i = 0; i < n; i++)
    {
      test_assert_ok (f, xex_pool_post_with_context (f->pool, NULL, decode, f, NULL, &f->error));
      if (g_test_rand_int_range (0, 50) == 0)
        test_assert_ok (f, xex_pool_wait_idle (f->pool, -1, NULL, &f->error));
    }

  test_assert_ok (f, xex_pool_shutdown (f->pool, NULL, &f->error));
  g_assert_cmpuint (xex_pool_get_executed (f->pool), ==, n);
  g_assert_cmpuint (xex_pool_get_failed (f->pool), ==, 0);
  xex_owner_executor_stop (f->executor);
  test_assert_ok (f, test_call_finish (pump, &f->error));
}

/* The owner and a worker wait for each other by turns, and never both at once. */
static void
test_turn_about (TestFixture *f)
{
  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));
  f->pool = test_make_pool (f, "workers", 1, 1);

  for (guint i = 0; i < 200; i++)
    {
      TestStep call = STEP (RUN_SYNC, f->executor, JOB (f, i));

      test_assert_ok (f, xex_pool_try_post (f->pool, test_step_job, &call, NULL, &f->error));
      test_drain_until_run (f, i + 1);
      test_assert_ok (f, xex_pool_wait_idle (f->pool, -1, NULL, &f->error));
    }

  test_assert_jobs (f->ledger, 0, 200, 1, 1);
}

#define N_CHILDREN 20000

/* Waits for its last child once the first is cancelled, when the last has left the queue too. */
static void
await_discarded_child (XexFuture *future, gpointer data, GError **error)
{
  TestFixture *f = data;
  g_autoptr (GPtrArray) children = g_ptr_array_new_with_free_func ((gpointer) xex_future_unref);

  for (guint i = 0; i < N_CHILDREN; i++)
    g_ptr_array_add (children,
                     xex_pool_try_submit (f->pool, test_do_nothing_task, NULL, NULL, NULL));

  if (xex_future_wait (children->pdata[0], TEST_PATIENCE_US, NULL, error))
    xex_future_wait (children->pdata[N_CHILDREN - 1], -1, NULL, error);
}

/* The only worker cannot run its child any more, but that is as good as cancelled. */
static void
test_child_being_discarded (TestFixture *f)
{
  f->pool = test_make_pool (f, "workers", 1, N_CHILDREN);
  f->future = xex_pool_try_submit (f->pool, await_discarded_child, f, NULL, NULL);
  test_wait_for_sleepers (1);
  xex_pool_cancel (f->pool);

  g_assert_null (xex_future_get_value (f->future, &f->error));
  g_assert_no_error (f->error);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add ("/no-deadlock/awake/one-worker", test_one_awake_worker, TEST_EVERY_OWNER_AND_ORDER,
            .steps = { TEST_BLOCKED_STEPS },
            .other_steps = { TEST_STEP_POOL_POST, TEST_STEP_FUTURE_WAIT }, .schedulings = TRUE);
  test_add ("/no-deadlock/awake/futures-worker", test_other_workers_future,
            TEST_EVERY_OWNER_AND_ORDER, .steps = { TEST_BLOCKED_STEPS });
  test_add ("/no-deadlock/awake/other-pool", test_other_pool, TEST_EVERY_OWNER_AND_ORDER,
            .steps = { TEST_BLOCKED_STEPS });
  test_add ("/no-deadlock/awake/owner", test_other_thread, TEST_EVERY_OWNER_AND_ORDER,
            .steps = { TEST_BLOCKED_STEPS });
  test_add ("/no-deadlock/awake/lock-holder", test_lock_has_moved_on, .orders = TRUE);
  test_add ("/no-deadlock/awake/worker-that-makes-room", test_room_from_awake_worker,
            .schedulings = TRUE);
  test_add ("/no-deadlock/idle-run", test_worker_in_idle_run);

  test_add ("/no-deadlock/timeout/job", test_job_has_timeout, TEST_EVERY_OWNER_AND_ORDER,
            .steps = { TEST_POOL_WAITS });
  test_add ("/no-deadlock/timeout/owner", test_owner_has_timeout, TEST_EVERY_OWNER_AND_ORDER,
            .steps = { TEST_BLOCKED_STEPS },
            .other_steps = { TEST_STEP_POOL_WAIT_IDLE_TIMED, TEST_STEP_POOL_POST_TIMED,
                             TEST_STEP_FUTURE_WAIT_TIMED });
  test_add ("/no-deadlock/timeout/under-lock", test_timeout_under_lock, .orders = TRUE);

  test_add ("/no-deadlock/handover", test_pump_handed_over, .variants = { HANDOVERS },
            .steps = { TEST_BLOCKED_STEPS }, .orders = TRUE);
  test_add ("/no-deadlock/handover/poller-has-exited", test_poller_has_exited,
            .steps = { TEST_BLOCKED_STEPS }, .rounds = 5);

  test_add ("/no-deadlock/woken-by", test_woken_but_not_running, .variants = { WAKINGS },
            .rounds = TEST_SCALE (50, 20));
  test_add ("/no-deadlock/turn-about", test_turn_about, .schedulings = TRUE);
  test_add ("/no-deadlock/pipeline", test_pipeline, .variants = { TEST_ENDLESS_PUMPS },
            .schedulings = TRUE);
  test_add ("/no-deadlock/child-being-discarded", test_child_being_discarded,
            .rounds = TEST_SCALE (20, 3));

  return g_test_run ();
}
