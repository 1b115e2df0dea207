/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Running an XexOwnerExecutor's jobs by hand, and which thread counts as its owner. */

#include "support/fixture.h"

static void
test_run_one (TestFixture *f)
{
  g_assert_false (xex_owner_executor_run_one (f->executor, &f->error));
  g_assert_no_error (f->error);

  test_fill (f);
  for (guint i = 0; i < f->capacity; i++)
    {
      test_assert_ok (f, xex_owner_executor_run_one (f->executor, &f->error));
      test_assert_ran (f->ledger, i);
      test_assert_untouched (f->ledger, i + 1);
    }

  g_assert_false (xex_owner_executor_run_one (f->executor, &f->error));
}

static void
test_drain_pending (TestFixture *f)
{
  test_post (f, 0, 4);

  g_assert_cmpint (xex_owner_executor_drain_pending (f->executor, 3, &f->error), ==, 3);
  test_assert_jobs (f->ledger, 0, 3, 1, 1);
  test_assert_untouched (f->ledger, 3);

  g_assert_cmpint (xex_owner_executor_drain_pending (f->executor, 3, &f->error), ==, 1);
  g_assert_cmpint (xex_owner_executor_drain_pending (f->executor, 3, &f->error), ==, 0);
  test_assert_in_order (f->ledger, 0, 4);
}

static void
test_drain_pending_needs_positive_limit (TestFixture *f)
{
  static const gint limits[] = { 0, -1, G_MININT };

  test_post (f, 0, 1);
  for (guint i = 0; i < G_N_ELEMENTS (limits); i++)
    test_assert_refused (f,
                         xex_owner_executor_drain_pending (f->executor, limits[i], &f->error) != -1,
                         XEX_ERROR_INVALID_ARGUMENT);

  test_assert_untouched (f->ledger, 0);
}

static void
test_drain_for_runs_at_least_one (TestFixture *f)
{
  g_assert_cmpint (xex_owner_executor_drain_for (f->executor, G_MAXINT64, &f->error), ==, 0);

  test_post (f, 0, 4);
  g_assert_cmpint (xex_owner_executor_drain_for (f->executor, 0, &f->error), ==, 1);
  g_assert_cmpint (xex_owner_executor_drain_for (f->executor, G_MAXINT64, &f->error), ==, 3);

  test_post (f, 4, 5);
  g_assert_cmpint (xex_owner_executor_drain_for (f->executor, G_MININT64, &f->error), ==, 1);
  test_assert_jobs (f->ledger, 0, 5, 1, 1);
}

static void
outlast_budget (gpointer data, GError **error)
{
  g_usleep (30 * G_TIME_SPAN_MILLISECOND);
}

static void
test_drain_for_stops (TestFixture *f)
{
  test_set_job (f, 0, outlast_budget, NULL);
  test_post (f, 0, 4);

  g_assert_cmpint (xex_owner_executor_drain_for (f->executor, 1000, &f->error), ==, 1);
  test_assert_jobs (f->ledger, 1, 4, 0, 0);
}

static void
test_drains_run_jobs_posted_meanwhile (TestFixture *f)
{
  TestStep posts[10];

  for (guint i = 0; i < G_N_ELEMENTS (posts); i++)
    {
      posts[i] = STEP (POST, f->executor, JOB (f, i + 1));
      test_set_job (f, i, test_step_job, &posts[i]);
    }
  test_post (f, 0, 1);

  g_assert_cmpint (xex_owner_executor_drain_pending (f->executor, 4, &f->error), ==, 4);
  g_assert_cmpint (xex_owner_executor_drain_for (f->executor, G_MAXINT64, &f->error), ==, 7);
  test_assert_jobs (f->ledger, 0, 11, 1, 1);
}

static void
check_previous_is_destroyed (gpointer data, GError **error)
{
  TestFixture *f = data;

  test_assert_ran (f->ledger, 0);
}

static void
test_destroys_right_after_running (TestFixture *f)
{
  TestCall *pump;
  guint pump_id;

  test_set_job (f, 1, check_previous_is_destroyed, f);
  test_post (f, 0, 2);
  xex_owner_executor_stop (f->executor);

  pump = test_step_start (CASE_STEP (f, 0));
  pump_id = test_call_get_thread_id (pump);
  test_assert_ok (f, test_call_finish (pump, &f->error));
  test_drain (f);

  test_assert_ran_on (f->ledger, 0, pump_id);
  test_assert_destroyed_on (f->ledger, 0, pump_id);
  test_assert_ran (f->ledger, 1);
}

static void
test_run_serves_until_stopped (TestFixture *f)
{
  TestCall *pump = test_step_start (STEP (RUN, f->executor));

  for (guint i = 0; i < 100; i++)
    {
      test_post (f, i, i + 1);
      test_wait_until (JOB (f, i)->destroys == 1);
      test_assert_ran_on (f->ledger, i, test_call_get_thread_id (pump));
    }
  g_assert_false (test_call_has_returned (pump));

  xex_owner_executor_stop (f->executor);
  test_assert_ok (f, test_call_finish (pump, &f->error));
}

static void
test_run_started_late (TestFixture *f)
{
  test_fill (f);
  xex_owner_executor_stop (f->executor);

  test_assert_ok (f, xex_owner_executor_run (f->executor, &f->error));
  test_assert_jobs (f->ledger, 0, f->capacity, 1, 1);
  test_assert_ok (f, xex_owner_executor_run (f->executor, &f->error));
}

static void
test_one_pump_at_a_time (TestFixture *f)
{
  static const TestStepKind pumps[] = { TEST_PUMPS };
  TestActor *owner = test_actor_start_in_pump (f->executor, f->step);

  test_post (f, 0, 1);
  for (guint i = 0; i < G_N_ELEMENTS (pumps); i++)
    {
      TestStep second = { pumps[i], f->executor };

      test_assert_refused (f, test_step_take (second, &f->error), XEX_ERROR_ALREADY_PUMPING);
      test_assert_refused (f, test_actor_take (owner, second, &f->error),
                           XEX_ERROR_ALREADY_PUMPING);
    }

  /* Being refused has not ended the first pump's turn. */
  test_assert_untouched (f->ledger, 0);
  test_actor_do (owner, STEP (ASSERT_OWNER, f->executor));

  xex_owner_executor_stop (f->executor);
  test_actor_free (owner);
}

static void
test_idle_run_keeps_its_turn (TestFixture *f)
{
  TestCall *pump = test_step_start (STEP (RUN, f->executor));

  test_assert_ok (f, test_step_take (STEP (RUN_SYNC, f->executor, JOB (f, 0)), &f->error));
  test_assert_refused (f, xex_owner_executor_run_one (f->executor, &f->error),
                       XEX_ERROR_ALREADY_PUMPING);

  xex_owner_executor_stop (f->executor);
  test_assert_ok (f, test_call_finish (pump, &f->error));
}

static void
assert_not_owner (TestFixture *f)
{
  g_assert_false (xex_owner_executor_is_owner_thread (f->executor));
  test_assert_refused (f, xex_owner_executor_assert_owner_thread (f->executor, &f->error),
                       XEX_ERROR_NOT_OWNER);
}

static void
assert_owner (gpointer data, GError **error)
{
  TestFixture *f = data;
  g_autoptr (XexOwnerExecutor) other = xex_owner_executor_new (1, NULL);

  g_assert_true (xex_owner_executor_is_owner_thread (f->executor));
  test_assert_ok (f, xex_owner_executor_assert_owner_thread (f->executor, &f->error));
  test_assert_refused (f, test_step_take_elsewhere (STEP (ASSERT_OWNER, f->executor), &f->error),
                       XEX_ERROR_NOT_OWNER);
  g_assert_false (xex_owner_executor_is_owner_thread (other));
}

static void
test_owner_only_inside_pump (TestFixture *f)
{
  assert_not_owner (f);

  test_set_job (f, 0, assert_owner, f);
  test_post (f, 0, 1);
  xex_owner_executor_stop (f->executor);
  test_assert_ok (f, test_step_take (CASE_STEP (f, 0), &f->error));
  test_assert_ran (f->ledger, 0);

  assert_not_owner (f);
}

static void
test_owner_check_ignores_binding_and_context (TestFixture *f)
{
  test_set_job (f, 0, assert_owner, f);
  test_post (f, 0, 1);
  test_attach (f);
  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));
  g_assert_true (g_main_context_acquire (f->context));

  assert_not_owner (f);
  test_iterate_pending (f->context);
  test_assert_ran (f->ledger, 0);
  assert_not_owner (f);

  g_main_context_release (f->context);
}

static void
test_owner_of_two_nested (TestFixture *f)
{
  g_autoptr (XexOwnerExecutor) inner = xex_owner_executor_new (1, NULL);
  TestStep pump_inner = STEP (RUN_ONE, inner);

  test_set_job (f, 0, test_step_job, &pump_inner);
  test_set_job (f, 1, assert_owner, f);
  test_set_job (f, 2, assert_owner, f);
  test_post (f, 0, 2);
  test_assert_ok (f, test_step_take (STEP (TRY_POST, inner, JOB (f, 2)), &f->error));

  g_assert_cmpuint (test_drain (f), ==, 2);
  test_assert_jobs (f->ledger, 0, 3, 1, 1);
}

static void
check_owner_cannot_wait (TestFixture *f, TestActor *owner)
{
  for (guint i = 0; i < f->capacity; i++)
    test_actor_do (owner, CASE_STEP (f, i));

  test_assert_refused (f, test_actor_take (owner, CASE_STEP (f, f->capacity), &f->error),
                       XEX_ERROR_OWNER_CANNOT_WAIT);
  test_assert_refused (
      f, test_actor_take (owner, STEP (TRY_POST, f->executor, JOB (f, f->capacity + 1)), &f->error),
      XEX_ERROR_FULL);

  test_assert_jobs (f->ledger, 0, f->capacity, 0, 0);
  test_assert_jobs (f->ledger, f->capacity, f->capacity + 2, 0, 1);
}

static void
test_pumping_thread_cannot_wait (TestFixture *f)
{
  g_autoptr (TestActor) owner = test_actor_start_in_pump (f->executor, TEST_STEP_RUN_ONE);

  check_owner_cannot_wait (f, owner);
}

static void
test_bound_thread_cannot_wait (TestFixture *f)
{
  g_autoptr (TestActor) owner = test_actor_start ();

  test_actor_do (owner, STEP (BIND, f->executor));
  check_owner_cannot_wait (f, owner);
}

static void
test_context_holder_cannot_wait (TestFixture *f)
{
  g_autoptr (TestActor) owner = test_actor_start ();

  test_attach (f);
  test_actor_do (owner, STEP (ACQUIRE, f->context));
  check_owner_cannot_wait (f, owner);
  test_actor_do (owner, STEP (RELEASE, f->context));
}

static void
check_may_wait (TestFixture *f, TestActor *actor)
{
  test_fill (f);
  test_actor_begin_asleep (actor, STEP (POST, f->executor, JOB (f, 10), f->cancellable));
  g_cancellable_cancel (f->cancellable);
  test_assert_cancelled (f, test_actor_finish (actor, &f->error));
}

static void
test_no_owner_between_pumps (TestFixture *f)
{
  g_autoptr (TestActor) former = test_actor_start ();

  test_post (f, 20, 21);
  test_actor_do (former, STEP (RUN_ONE, f->executor));
  check_may_wait (f, former);
}

static void
test_pumping_thread_outranks_context_holder (TestFixture *f)
{
  g_autoptr (TestActor) holder = test_actor_start ();
  g_autoptr (TestActor) pump G_GNUC_UNUSED =
      test_actor_start_in_pump (f->executor, TEST_STEP_RUN_ONE);

  test_attach (f);
  test_actor_do (holder, STEP (ACQUIRE, f->context));
  check_may_wait (f, holder);
  test_actor_do (holder, STEP (RELEASE, f->context));
}

static void
test_holder_of_detached_context_is_no_owner (TestFixture *f)
{
  g_autoptr (TestActor) holder = test_actor_start ();
  GSource *source = test_attach (f);

  test_actor_do (holder, STEP (ACQUIRE, f->context));
  test_actor_do (holder, STEP (ITERATE, f->context));
  g_source_destroy (source);
  check_may_wait (f, holder);
  test_actor_do (holder, STEP (RELEASE, f->context));
}

static void
test_bind_keeps_others_out (TestFixture *f)
{
  test_post (f, 0, 1);
  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));
  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));
  xex_owner_executor_stop (f->executor);

  test_assert_refused (f, test_step_take_elsewhere (CASE_STEP (f, 0), &f->error),
                       XEX_ERROR_NOT_OWNER);
  test_assert_untouched (f->ledger, 0);

  g_assert_cmpuint (test_drain (f), ==, 1);
}

static void
test_bind_during_pump (TestFixture *f)
{
  TestActor *owner = test_actor_start_in_pump (f->executor, TEST_STEP_RUN_ONE);

  test_assert_refused (f, xex_owner_executor_bind_thread (f->executor, &f->error),
                       XEX_ERROR_NOT_OWNER);
  test_actor_do (owner, STEP (BIND, f->executor));
  test_actor_free (owner);

  test_assert_refused (f, xex_owner_executor_run_one (f->executor, &f->error), XEX_ERROR_NOT_OWNER);
}

/* A new thread is likely to get the stack and the thread-local storage of the last. */
static void
test_binding_outlives_thread (TestFixture *f)
{
  test_assert_ok (f, test_step_take_elsewhere (STEP (BIND, f->executor), &f->error));

  for (guint i = 0; i < 10; i++)
    test_assert_refused (f, test_step_take_elsewhere (STEP (RUN_ONE, f->executor), &f->error),
                         XEX_ERROR_NOT_OWNER);
}

#define WAITING_POSTS TEST_STEP_POST, TEST_STEP_POST_TIMED, TEST_STEP_CALL

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add ("/executor/pump/run-one", test_run_one, .capacities = TRUE);
  test_add ("/executor/pump/drain-pending/limit", test_drain_pending);
  test_add ("/executor/pump/drain-pending/bad-limit", test_drain_pending_needs_positive_limit);
  test_add ("/executor/pump/drain-for/at-least-one", test_drain_for_runs_at_least_one);
  test_add ("/executor/pump/drain-for/stops", test_drain_for_stops);
  test_add ("/executor/pump/jobs-posted-meanwhile", test_drains_run_jobs_posted_meanwhile,
            .capacities = TRUE);
  test_add ("/executor/pump/destroys-right-after-running", test_destroys_right_after_running,
            .steps = { TEST_PUMPS });
  test_add ("/executor/pump/run/serves-until-stopped", test_run_serves_until_stopped,
            .capacities = TRUE);
  test_add ("/executor/pump/run/started-late", test_run_started_late, .capacities = TRUE);
  test_add ("/executor/pump/run/keeps-its-turn-when-idle", test_idle_run_keeps_its_turn);
  test_add ("/executor/pump/one-at-a-time", test_one_pump_at_a_time, .steps = { TEST_PUMPS });

  test_add ("/executor/owner/only-inside-pump", test_owner_only_inside_pump,
            .steps = { TEST_PUMPS });
  test_add ("/executor/owner/check-ignores-binding-and-context",
            test_owner_check_ignores_binding_and_context);
  test_add ("/executor/owner/of-two-nested", test_owner_of_two_nested);
  test_add ("/executor/owner/cannot-wait/pumping", test_pumping_thread_cannot_wait,
            .steps = { WAITING_POSTS });
  test_add ("/executor/owner/cannot-wait/bound", test_bound_thread_cannot_wait,
            .steps = { WAITING_POSTS });
  test_add ("/executor/owner/cannot-wait/holding-context", test_context_holder_cannot_wait,
            .steps = { WAITING_POSTS });
  test_add ("/executor/owner/none-between-pumps", test_no_owner_between_pumps);
  test_add ("/executor/owner/pumping-thread-outranks-context-holder",
            test_pumping_thread_outranks_context_holder);
  test_add ("/executor/owner/not-after-detaching", test_holder_of_detached_context_is_no_owner);
  test_add ("/executor/owner/bind/keeps-others-out", test_bind_keeps_others_out,
            .steps = { TEST_PUMPS, TEST_STEP_BIND });
  test_add ("/executor/owner/bind/during-pump", test_bind_during_pump);
  test_add ("/executor/owner/bind/outlives-thread", test_binding_outlives_thread);

  return g_test_run ();
}
