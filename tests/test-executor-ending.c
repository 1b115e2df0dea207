/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* xex_owner_executor_stop(), _abort() and _wait(). */

#include "support/fixture.h"

static gboolean
wait_here (TestFixture *f)
{
  return xex_owner_executor_wait (f->executor, NULL, &f->error);
}

static void
test_idle_ends_by_itself (TestFixture *f)
{
  test_assert_ok (f, test_step_take (CASE_STEP (f, 0), &f->error));
  test_assert_ok (f, test_step_take (CASE_STEP (f, 0), &f->error));

  g_assert_true (xex_owner_executor_get_closed (f->executor));
  test_assert_ok (f, wait_here (f));
  g_assert_false (xex_owner_executor_run_one (f->executor, &f->error));
}

static void
test_ends_idle_run (TestFixture *f)
{
  TestCall *pump = test_step_start (STEP (RUN, f->executor));

  test_assert_ok (f, test_step_take (STEP (RUN_SYNC, f->executor, JOB (f, 0)), &f->error));
  test_assert_ok (f, test_step_take (CASE_STEP (f, 0), &f->error));
  test_assert_ok (f, wait_here (f));
  test_assert_ok (f, test_call_finish (pump, &f->error));
}

static void
test_wakes_posters (TestFixture *f)
{
  static const TestStepKind kinds[] = { TEST_BLOCKING_ADMISSIONS };
  TestCall *posters[G_N_ELEMENTS (kinds)];

  test_fill (f);
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    posters[i] =
        test_step_start_asleep ((TestStep){ kinds[i], f->executor, JOB (f, f->capacity + i) });

  /* On the owner, abort frees slots, and none of them may go to a sleeper. */
  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));
  test_assert_ok (f, test_step_take (CASE_STEP (f, 0), &f->error));

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      test_assert_refused (f, test_call_finish (posters[i], &f->error), XEX_ERROR_CLOSED);
      test_assert_discarded (f->ledger, f->capacity + i);
    }
}

static void
test_stop_runs_nothing (TestFixture *f)
{
  test_fill (f);
  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));
  xex_owner_executor_stop (f->executor);
  test_assert_jobs (f->ledger, 0, f->capacity, 0, 0);

  g_assert_cmpuint (test_drain (f), ==, f->capacity);
  test_assert_jobs (f->ledger, 0, f->capacity, 1, 1);
  test_assert_ok (f, wait_here (f));
}

static void
test_stop_from_job (TestFixture *f)
{
  TestStep stop = STEP (STOP, f->executor);

  test_set_job (f, 0, test_step_job, &stop);
  test_fill (f);

  test_assert_ok (f, xex_owner_executor_run (f->executor, &f->error));
  test_assert_jobs (f->ledger, 0, f->capacity, 1, 1);
}

static void
check_abort_destroys (TestFixture *f, TestActor *actor)
{
  test_fill (f);
  test_actor_do (actor, STEP (ABORT, f->executor));

  test_assert_jobs (f->ledger, 0, f->capacity, 0, 1);
  test_assert_destroyed_on (f->ledger, 0, test_actor_get_thread_id (actor));
  g_assert_cmpuint (xex_owner_executor_get_pending (f->executor), ==, 0);
}

static void
test_abort_in_job_destroys (TestFixture *f)
{
  g_autoptr (TestActor) owner = test_actor_start_in_pump (f->executor, f->step);

  check_abort_destroys (f, owner);
}

static void
test_abort_on_owner_destroys (TestFixture *f)
{
  g_autoptr (TestActor) owner = test_actor_start ();

  /* Binding, or having been the last to pump. */
  test_actor_do (owner, CASE_STEP (f, 0));
  check_abort_destroys (f, owner);
  test_assert_ok (f, wait_here (f));
}

static void
test_abort_on_context_holder_destroys (TestFixture *f)
{
  g_autoptr (TestActor) owner = test_actor_start ();

  test_attach (f);
  test_actor_do (owner, STEP (ACQUIRE, f->context));
  check_abort_destroys (f, owner);
  test_actor_do (owner, STEP (RELEASE, f->context));
}

static void
test_foreign_abort_leaves_data_to_next_pump (TestFixture *f)
{
  test_fill (f);
  test_assert_ok (f, test_step_take_elsewhere (STEP (ABORT, f->executor), &f->error));
  test_assert_jobs (f->ledger, 0, f->capacity, 0, 0);
  test_assert_ok (f, wait_here (f));

  test_assert_ok (f, test_step_take (CASE_STEP (f, 0), &f->error));
  test_assert_jobs (f->ledger, 0, f->capacity, 0, 1);
  test_assert_destroyed_on (f->ledger, 0, test_thread_id ());
}

/* This thread pumped last before the present pump, which now has the say. */
static void
test_foreign_abort_leaves_data_to_current_pump (TestFixture *f)
{
  TestActor *owner;
  guint owner_id;

  test_drain (f);
  owner = test_actor_start_in_pump (f->executor, f->step);
  owner_id = test_actor_get_thread_id (owner);

  test_fill (f);
  xex_owner_executor_abort (f->executor);
  test_assert_jobs (f->ledger, 0, f->capacity, 0, 0);

  test_actor_free (owner);
  test_assert_jobs (f->ledger, 0, f->capacity, 0, 1);
  test_assert_destroyed_on (f->ledger, 0, owner_id);
}

static void
test_foreign_abort_leaves_data_to_source (TestFixture *f)
{
  test_attach (f);
  test_fill (f);
  test_assert_ok (f, test_step_take_elsewhere (STEP (ABORT, f->executor), &f->error));

  test_iterate_pending (f->context);
  test_assert_jobs (f->ledger, 0, f->capacity, 0, 1);
  test_assert_destroyed_on (f->ledger, 0, test_thread_id ());
}

static void
test_abort_cancels_callers_at_once (TestFixture *f)
{
  g_autoptr (TestActor) owner G_GNUC_UNUSED = test_actor_start_in_pump (f->executor, TEST_STEP_RUN);
  g_autoptr (XexFuture) future = test_post_call (f, 0);
  TestCall *getter = test_step_start_asleep (STEP (FUTURE_GET, future));
  TestCall *caller = test_step_start_asleep (STEP (RUN_SYNC, f->executor, JOB (f, 1)));

  xex_owner_executor_abort (f->executor);

  g_assert_cmpint (xex_future_get_state (future), ==, XEX_FUTURE_STATE_CANCELLED);
  test_assert_cancelled (f, test_call_finish (getter, &f->error));
  test_assert_cancelled (f, test_call_finish (caller, &f->error));
}

static void
test_abort_after_stop (TestFixture *f)
{
  test_fill (f);
  xex_owner_executor_stop (f->executor);
  test_assert_ok (f, xex_owner_executor_run_one (f->executor, &f->error));
  xex_owner_executor_abort (f->executor);
  xex_owner_executor_abort (f->executor);

  test_assert_ran (f->ledger, 0);
  test_assert_jobs (f->ledger, 1, f->capacity, 0, 1);
}

static void
test_abort_keeps_stored_error (TestFixture *f)
{
  JOB (f, 0)->fails = TRUE;
  test_fill (f);
  test_assert_job_failed (f, xex_owner_executor_run_one (f->executor, &f->error), 0);

  xex_owner_executor_abort (f->executor);
  test_assert_job_failed (f, wait_here (f), 0);
}

static void
reenter (gpointer data)
{
  TestFixture *f = data;

  test_assert_refused (f, test_step_take (STEP (POST, f->executor, JOB (f, 10)), &f->error),
                       XEX_ERROR_CLOSED);
  xex_owner_executor_abort (f->executor);
  g_assert_false (xex_owner_executor_run_one (f->executor, NULL));
}

static void
test_discarded_destructor_may_reenter (TestFixture *f)
{
  JOB (f, 1)->destroy_func = reenter;
  JOB (f, 1)->data = f;
  test_drain (f);
  test_fill (f);

  xex_owner_executor_abort (f->executor);
  test_assert_jobs (f->ledger, 0, f->capacity, 0, 1);
  test_assert_discarded (f->ledger, 10);
}

static void
test_wait_is_one_shot (TestFixture *f)
{
  xex_owner_executor_stop (f->executor);
  test_assert_ok (f, wait_here (f));
  test_assert_refused (f, wait_here (f), XEX_ERROR_ALREADY_WAITED);
  test_assert_refused (f, test_step_take_elsewhere (STEP (WAIT, f->executor), &f->error),
                       XEX_ERROR_ALREADY_WAITED);
}

static void
test_wait_needs_a_pump_that_could_end_it (TestFixture *f)
{
  TestActor *pump;
  GSource *source;

  test_assert_refused (f, wait_here (f), XEX_ERROR_NOT_RUNNING);

  pump = test_actor_start_in_pump (f->executor, TEST_STEP_RUN_ONE);
  test_assert_refused (f, wait_here (f), XEX_ERROR_NOT_RUNNING);
  test_actor_free (pump);

  /* Not iterated yet, and later not attached any more. */
  source = test_attach (f);
  test_assert_refused (f, wait_here (f), XEX_ERROR_NOT_RUNNING);
  test_assert_ok (f, test_step_take_elsewhere (STEP (ITERATE, f->context), &f->error));
  g_source_destroy (source);
  test_assert_refused (f, wait_here (f), XEX_ERROR_NOT_RUNNING);

  test_post (f, 0, 1);
  xex_owner_executor_stop (f->executor);
  test_assert_refused (f, wait_here (f), XEX_ERROR_NOT_RUNNING);

  /* None of those used the one wait up. */
  test_drain (f);
  test_assert_ok (f, wait_here (f));
}

static void
test_wait_inside_job (TestFixture *f)
{
  TestActor *owner = test_actor_start_in_pump (f->executor, f->step);

  xex_owner_executor_stop (f->executor);
  test_assert_refused (f, test_actor_take (owner, STEP (WAIT, f->executor), &f->error),
                       XEX_ERROR_WOULD_DEADLOCK);

  test_actor_free (owner);
  test_assert_ok (f, wait_here (f));
}

static void
check_wait_on_owner (TestFixture *f)
{
  test_post (f, 0, 1);
  xex_owner_executor_stop (f->executor);
  test_assert_refused (f, wait_here (f), XEX_ERROR_WOULD_DEADLOCK);

  test_drain (f);
  test_assert_ok (f, wait_here (f));
  test_assert_refused (f, wait_here (f), XEX_ERROR_ALREADY_WAITED);
}

static void
test_wait_on_bound_thread (TestFixture *f)
{
  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));
  check_wait_on_owner (f);
}

static void
test_wait_on_context_holder (TestFixture *f)
{
  test_attach (f);
  g_assert_true (g_main_context_acquire (f->context));
  check_wait_on_owner (f);
  g_main_context_release (f->context);
}

static void
test_wait_covers_running_job_and_destructor (TestFixture *f)
{
  g_autoptr (TestGate) destroy_gate = test_gate_new ();
  TestCall *pump, *waiter;

  JOB (f, 0)->gate = f->gate;
  JOB (f, 0)->destroy_gate = destroy_gate;
  test_post (f, 0, 1);
  pump = test_step_start (STEP (RUN, f->executor));
  test_gate_wait_for_arrivals (f->gate, 1);
  waiter = test_step_start_asleep (STEP (WAIT, f->executor));

  test_assert_ok (f, test_step_take (CASE_STEP (f, 0), &f->error));
  test_gate_open (f->gate);
  test_gate_wait_for_arrivals (destroy_gate, 1);
  test_wait_for_sleepers (1);

  test_gate_open (destroy_gate);
  test_assert_ok (f, test_call_finish (waiter, &f->error));
  test_assert_ran (f->ledger, 0);
  test_assert_ok (f, test_call_finish (pump, &f->error));
}

static void
test_wait_for_source (TestFixture *f)
{
  TestCall *waiter;

  test_attach (f);
  test_iterate_pending (f->context);
  waiter = test_step_start_asleep (STEP (WAIT, f->executor));

  test_fill (f);
  xex_owner_executor_stop (f->executor);
  test_iterate_pending (f->context);

  test_assert_ok (f, test_call_finish (waiter, &f->error));
  test_assert_jobs (f->ledger, 0, f->capacity, 1, 1);
}

static void
test_cancelled_wait_is_not_used_up (TestFixture *f)
{
  TestActor *owner = test_actor_start_in_pump (f->executor, TEST_STEP_RUN);
  TestCall *waiter = test_step_start_asleep (STEP (WAIT, f->executor, NULL, f->cancellable));

  g_cancellable_cancel (f->cancellable);
  test_assert_cancelled (f, test_call_finish (waiter, &f->error));
  test_assert_cancelled (f, xex_owner_executor_wait (f->executor, f->cancellable, &f->error));

  xex_owner_executor_stop (f->executor);
  test_actor_free (owner);
  test_assert_ok (f, wait_here (f));
}

/* Both pass the checks on entry; neither may be left asleep. */
static void
test_two_waiters (TestFixture *f)
{
  TestActor *owner = test_actor_start_in_pump (f->executor, TEST_STEP_RUN);
  TestCall *waiters[2];
  guint results = 0;

  for (guint i = 0; i < 2; i++)
    waiters[i] = test_step_start_asleep (STEP (WAIT, f->executor));
  xex_owner_executor_stop (f->executor);
  test_actor_free (owner);

  for (guint i = 0; i < 2; i++)
    {
      if (test_call_finish (waiters[i], &f->error))
        results++;
      else
        g_assert_error (f->error, XEX_ERROR, XEX_ERROR_ALREADY_WAITED);
      g_clear_error (&f->error);
    }
  g_assert_cmpuint (results, ==, 1);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add ("/executor/ending/idle", test_idle_ends_by_itself, .steps = { TEST_ENDINGS });
  test_add ("/executor/ending/idle-run", test_ends_idle_run, .steps = { TEST_ENDINGS });
  test_add ("/executor/ending/wakes-posters", test_wakes_posters, .capacities = TRUE,
            .steps = { TEST_ENDINGS });

  test_add ("/executor/stop/runs-nothing", test_stop_runs_nothing, .capacities = TRUE);
  test_add ("/executor/stop/from-job", test_stop_from_job, .capacities = TRUE);

  test_add ("/executor/abort/in-job", test_abort_in_job_destroys, .capacities = TRUE,
            .steps = { TEST_PUMPS });
  test_add ("/executor/abort/after", test_abort_on_owner_destroys, .capacities = TRUE,
            .steps = { TEST_STEP_BIND, TEST_MANUAL_PUMPS });
  test_add ("/executor/abort/on-context-holder", test_abort_on_context_holder_destroys);
  test_add ("/executor/abort/foreign/next-pump", test_foreign_abort_leaves_data_to_next_pump,
            .capacities = TRUE, .steps = { TEST_PUMPS });
  test_add ("/executor/abort/foreign/current-pump", test_foreign_abort_leaves_data_to_current_pump,
            .steps = { TEST_PUMPS });
  test_add ("/executor/abort/foreign/source", test_foreign_abort_leaves_data_to_source);
  test_add ("/executor/abort/cancels-callers-at-once", test_abort_cancels_callers_at_once);
  test_add ("/executor/abort/after-stop", test_abort_after_stop);
  test_add ("/executor/abort/keeps-stored-error", test_abort_keeps_stored_error);
  test_add ("/executor/abort/destructor-may-reenter", test_discarded_destructor_may_reenter);

  test_add ("/executor/wait/one-shot", test_wait_is_one_shot);
  test_add ("/executor/wait/not-running", test_wait_needs_a_pump_that_could_end_it);
  test_add ("/executor/wait/inside-job", test_wait_inside_job, .steps = { TEST_PUMPS });
  test_add ("/executor/wait/on-bound-thread", test_wait_on_bound_thread);
  test_add ("/executor/wait/on-context-holder", test_wait_on_context_holder);
  test_add ("/executor/wait/covers-job-and-destructor", test_wait_covers_running_job_and_destructor,
            .steps = { TEST_ENDINGS });
  test_add ("/executor/wait/for-source", test_wait_for_source);
  test_add ("/executor/wait/cancelled", test_cancelled_wait_is_not_used_up);
  test_add ("/executor/wait/two-waiters", test_two_waiters);

  return g_test_run ();
}
