/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Jobs whose caller wants the outcome: xex_owner_executor_run_sync() and _call(). */

#include "support/fixture.h"

#define RUN_SYNC(f, index) STEP (RUN_SYNC, (f)->executor, JOB (f, index), (f)->cancellable)

static void
test_takes_its_turn (TestFixture *f)
{
  TestCall *caller;

  test_post (f, 0, 1);
  caller = test_step_start_asleep (RUN_SYNC (f, 1));
  test_post (f, 2, 3);
  g_assert_cmpuint (xex_owner_executor_get_pending (f->executor), ==, 3);

  g_assert_cmpuint (test_drain (f), ==, 3);
  test_assert_ok (f, test_call_finish (caller, &f->error));
  test_assert_in_order (f->ledger, 0, 3);
  test_assert_ran_on (f->ledger, 1, test_thread_id ());
}

static void
test_returns_before_later_jobs_end (TestFixture *f)
{
  TestCall *caller = test_step_start_asleep (RUN_SYNC (f, 0));
  TestCall *pump;

  JOB (f, 1)->gate = f->gate;
  test_post (f, 1, 2);
  pump = test_step_start (STEP (DRAIN_PENDING, f->executor));

  test_assert_ok (f, test_call_finish (caller, &f->error));
  test_gate_open (f->gate);
  test_assert_ok (f, test_call_finish (pump, &f->error));
}

static void
test_accepted_survives_stop (TestFixture *f)
{
  TestCall *caller = test_step_start_asleep (RUN_SYNC (f, 0));

  xex_owner_executor_stop (f->executor);
  g_assert_cmpuint (test_drain (f), ==, 1);
  test_assert_ok (f, test_call_finish (caller, &f->error));
}

/* The caller's thread is gone before the queue reaches the job. */
static void
test_cancel_withdraws (TestFixture *f)
{
  TestCall *caller = test_step_start_asleep (RUN_SYNC (f, 0));

  g_cancellable_cancel (f->cancellable);
  test_assert_cancelled (f, test_call_finish (caller, &f->error));

  g_assert_cmpuint (test_drain (f), ==, 0);
  test_assert_discarded (f->ledger, 0);
  test_post (f, 1, f->capacity + 1);
}

static void
test_withdrawn_job_is_not_the_one_job (TestFixture *f)
{
  TestCall *caller = test_step_start_asleep (RUN_SYNC (f, 0));

  test_post (f, 1, 2);
  g_cancellable_cancel (f->cancellable);
  test_assert_cancelled (f, test_call_finish (caller, &f->error));

  test_assert_ok (f, xex_owner_executor_run_one (f->executor, &f->error));
  test_assert_ran (f->ledger, 1);
}

static void
test_started_job_is_waited_for (TestFixture *f)
{
  TestCall *caller, *pump;

  JOB (f, 0)->gate = f->gate;
  caller = test_step_start_asleep (RUN_SYNC (f, 0));
  pump = test_step_start (STEP (RUN_ONE, f->executor));
  test_gate_wait_for_arrivals (f->gate, 1);

  g_cancellable_cancel (f->cancellable);
  xex_owner_executor_abort (f->executor);
  test_wait_for_sleepers (1);
  g_assert_false (test_call_has_returned (caller));

  test_gate_open (f->gate);
  test_assert_ok (f, test_call_finish (caller, &f->error));
  test_assert_ok (f, test_call_finish (pump, &f->error));
}

static void
assert_pumping (gpointer data, GError **error)
{
  TestFixture *f = data;

  g_assert_true (xex_owner_executor_is_owner_thread (f->executor));
  test_assert_refused (f, xex_owner_executor_run_one (f->executor, &f->error),
                       XEX_ERROR_ALREADY_PUMPING);
}

/* It needs no room and overtakes the queue, but passes the other checks. */
static void
check_runs_inline (TestFixture *f, TestActor *owner)
{
  test_fill (f);
  test_set_job (f, 10, assert_pumping, f);

  test_actor_do (owner, RUN_SYNC (f, 10));
  test_assert_ran_on (f->ledger, 10, test_actor_get_thread_id (owner));
  test_assert_jobs (f->ledger, 0, f->capacity, 0, 0);

  xex_owner_executor_stop (f->executor);
  test_assert_refused (f, test_actor_take (owner, RUN_SYNC (f, 11), &f->error), XEX_ERROR_CLOSED);
  g_cancellable_cancel (f->cancellable);
  test_assert_cancelled (f, test_actor_take (owner, RUN_SYNC (f, 12), &f->error));
  test_assert_jobs (f->ledger, 11, 13, 0, 1);
}

static void
test_inline_in_pump (TestFixture *f)
{
  g_autoptr (TestActor) owner = test_actor_start_in_pump (f->executor, f->step);

  check_runs_inline (f, owner);
  test_actor_do (owner, STEP (ASSERT_OWNER, f->executor));
}

static void
test_inline_on_bound_thread (TestFixture *f)
{
  g_autoptr (TestActor) owner = test_actor_start ();

  test_actor_do (owner, STEP (BIND, f->executor));
  check_runs_inline (f, owner);
  test_assert_refused (f, test_actor_take (owner, STEP (ASSERT_OWNER, f->executor), &f->error),
                       XEX_ERROR_NOT_OWNER);
}

static void
test_inline_on_context_holder (TestFixture *f)
{
  g_autoptr (TestActor) owner = test_actor_start ();

  test_attach (f);
  test_actor_do (owner, STEP (ACQUIRE, f->context));
  check_runs_inline (f, owner);
  test_actor_do (owner, STEP (RELEASE, f->context));
}

static void
test_inline_nested (TestFixture *f)
{
  TestStep steps[20];

  for (guint i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      steps[i] = RUN_SYNC (f, i + 1);
      test_set_job (f, i, test_step_job, &steps[i]);
    }
  test_post (f, 0, 1);

  test_assert_ok (f, xex_owner_executor_run_one (f->executor, &f->error));
  test_assert_jobs (f->ledger, 0, 21, 1, 1);
}

static void
test_inline_job_may_end_the_executor (TestFixture *f)
{
  TestStep end = { f->step, f->executor };

  test_set_job (f, 0, test_step_job, &end);
  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));

  test_assert_ok (f, test_step_take (RUN_SYNC (f, 0), &f->error));
  test_assert_ok (f, xex_owner_executor_wait (f->executor, NULL, &f->error));
}

/* A free context could be acquired by anyone, which does not make the caller its thread. */
static void
test_not_inline_when_context_is_free (TestFixture *f)
{
  TestCall *caller;

  test_attach (f);
  caller = test_step_start_asleep (RUN_SYNC (f, 0));

  test_iterate_pending (f->context);
  test_assert_ok (f, test_call_finish (caller, &f->error));
  test_assert_ran_on (f->ledger, 0, test_thread_id ());
}

static void
test_call_gives_result (TestFixture *f)
{
  g_autoptr (XexFuture) future = test_post_call (f, 42);
  TestCall *pump;

  g_assert_cmpint (xex_future_get_state (future), ==, XEX_FUTURE_STATE_PENDING);
  JOB (f, 42)->gate = f->gate;
  pump = test_step_start (STEP (RUN_ONE, f->executor));
  test_gate_wait_for_arrivals (f->gate, 1);
  g_assert_cmpint (xex_future_get_state (future), ==, XEX_FUTURE_STATE_RUNNING);
  g_assert_false (xex_future_cancel (future));

  test_gate_open (f->gate);
  g_assert_cmpint (xex_future_get_int (future, &f->error), ==, 42);
  test_assert_ran (f->ledger, 42);
  test_assert_destroyed_on (f->ledger, 42, test_call_get_thread_id (pump));
  test_assert_ok (f, test_call_finish (pump, &f->error));

  g_clear_object (&f->executor);
  g_assert_cmpint (xex_future_get_int (future, &f->error), ==, 42);
}

static void
test_call_destroys_before_settling (TestFixture *f)
{
  g_autoptr (XexFuture) future = test_post_call (f, 0);
  TestCall *pump;

  JOB (f, 0)->destroy_gate = f->gate;
  pump = test_step_start (STEP (RUN_ONE, f->executor));
  test_gate_wait_for_arrivals (f->gate, 1);
  test_assert_refused (f, xex_future_wait (future, 0, NULL, &f->error), XEX_ERROR_TIMED_OUT);

  test_gate_open (f->gate);
  test_assert_ok (f, test_call_finish (pump, &f->error));
  g_assert_cmpint (xex_future_get_state (future), ==, XEX_FUTURE_STATE_SUCCEEDED);
}

static void
test_cancelled_call_is_destroyed_by_pump (TestFixture *f)
{
  g_autoptr (XexFuture) future = test_post_call (f, 0);
  TestCall *getter = test_step_start_asleep (STEP (FUTURE_GET, future));
  g_autoptr (TestActor) owner = test_actor_start ();

  g_assert_true (xex_future_cancel (future));
  test_assert_cancelled (f, test_call_finish (getter, &f->error));
  test_assert_untouched (f->ledger, 0);

  test_actor_do (owner, STEP (DRAIN_PENDING, f->executor));
  test_assert_discarded (f->ledger, 0);
  test_assert_destroyed_on (f->ledger, 0, test_actor_get_thread_id (owner));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add ("/executor/run-sync/takes-its-turn", test_takes_its_turn);
  test_add ("/executor/run-sync/returns-before-later-jobs-end", test_returns_before_later_jobs_end);
  test_add ("/executor/run-sync/accepted-survives-stop", test_accepted_survives_stop);
  test_add ("/executor/run-sync/cancel-withdraws", test_cancel_withdraws, .capacities = TRUE);
  test_add ("/executor/run-sync/withdrawn-job-is-not-the-one-job",
            test_withdrawn_job_is_not_the_one_job);
  test_add ("/executor/run-sync/started-job-is-waited-for", test_started_job_is_waited_for);
  test_add ("/executor/run-sync/inline/in-pump", test_inline_in_pump, .steps = { TEST_PUMPS });
  test_add ("/executor/run-sync/inline/on-bound-thread", test_inline_on_bound_thread);
  test_add ("/executor/run-sync/inline/on-context-holder", test_inline_on_context_holder);
  test_add ("/executor/run-sync/inline/nested", test_inline_nested);
  test_add ("/executor/run-sync/inline/ends-the-executor", test_inline_job_may_end_the_executor,
            .steps = { TEST_ENDINGS });
  test_add ("/executor/run-sync/inline/not-when-context-is-free",
            test_not_inline_when_context_is_free);

  test_add ("/executor/call/gives-result", test_call_gives_result);
  test_add ("/executor/call/destroys-before-settling", test_call_destroys_before_settling);
  test_add ("/executor/call/cancelled-is-destroyed-by-pump",
            test_cancelled_call_is_destroyed_by_pump);

  return g_test_run ();
}
