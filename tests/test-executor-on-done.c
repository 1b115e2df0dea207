/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Bringing a future's outcome to an executor with xex_future_on_done(). */

#include "support/fixture.h"
#include "support/scale.h"

/* The job of f->future. */
#define WORK 150

static void
submit_held (TestFixture *f)
{
  test_make_held_pool (f, 1);
  f->future = test_submit (f, f->pool, WORK);
}

/* Once the pool is idle, its worker has handed over whatever waited for the future. */
static void
let_settle (TestFixture *f)
{
  test_gate_open (f->gate);
  test_assert_ok (f, xex_pool_wait_idle (f->pool, -1, NULL, &f->error));
}

static gboolean
on_done (TestFixture *f, guint index)
{
  return xex_future_on_done (f->future, f->executor, TEST_TASK (f->ledger, index), &f->error);
}

static void
test_runs_as_job (TestFixture *f)
{
  submit_held (f);
  test_assert_ok (f, on_done (f, 0));
  g_assert_cmpuint (test_drain (f), ==, 0);

  let_settle (f);
  test_assert_untouched (f->ledger, 0);

  xex_owner_executor_stop (f->executor);
  test_assert_ok (f, test_step_take (CASE_STEP (f, 0), &f->error));
  test_assert_ran (f->ledger, 0);
  test_assert_ran_on (f->ledger, 0, test_thread_id ());
  test_assert_destroyed_on (f->ledger, 0, test_thread_id ());
}

static void
test_already_settled (TestFixture *f)
{
  submit_held (f);
  let_settle (f);
  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));

  test_assert_ok (f, on_done (f, 0));
  test_assert_untouched (f->ledger, 0);
  g_assert_cmpuint (test_drain (f), ==, 1);
  test_assert_ran (f->ledger, 0);
}

typedef struct
{
  XexFutureState state;
  gint64 result;
  GError *error;
} Outcome;

static void
read_outcome (XexFuture *future, gpointer data, GError **error)
{
  Outcome *outcome = data;

  outcome->state = xex_future_get_state (future);
  outcome->result = xex_future_get_int (future, &outcome->error);
}

enum
{
  SUCCEEDS,
  FAILS,
  IS_CANCELLED,
  IS_DISCARDED,
};

/* The caller's reference is gone by the time that the future settles. */
static void
test_sees_outcome (TestFixture *f)
{
  Outcome outcome = { 0 };

  JOB (f, WORK)->fails = f->variant == FAILS;
  submit_held (f);
  test_assert_ok (
      f, xex_future_on_done (f->future, f->executor, read_outcome, &outcome, NULL, &f->error));
  if (f->variant == IS_CANCELLED)
    g_assert_true (xex_future_cancel (f->future));
  g_clear_pointer (&f->future, xex_future_unref);

  if (f->variant == IS_DISCARDED)
    xex_pool_cancel (f->pool);
  else if (f->variant != IS_CANCELLED)
    let_settle (f);
  g_assert_cmpuint (test_drain (f), ==, 1);

  if (f->variant == SUCCEEDS)
    {
      g_assert_cmpint (outcome.state, ==, XEX_FUTURE_STATE_SUCCEEDED);
      g_assert_cmpint (outcome.result, ==, WORK);
    }
  else if (f->variant == FAILS)
    {
      g_assert_cmpint (outcome.state, ==, XEX_FUTURE_STATE_FAILED);
      test_assert_fails (outcome.result != -1, &outcome.error, TEST_ERROR, WORK);
    }
  else
    {
      g_assert_cmpint (outcome.state, ==, XEX_FUTURE_STATE_CANCELLED);
      test_assert_cancelled (&outcome, outcome.result != -1);
    }
}

static void
test_unread_error_is_logged (TestFixture *f)
{
  JOB (f, WORK)->fails = TRUE;
  submit_held (f);
  test_assert_ok (f, on_done (f, 0));
  let_settle (f);
  g_clear_pointer (&f->future, xex_future_unref);

  g_test_expect_message ("Xex", G_LOG_LEVEL_WARNING, "*job " G_STRINGIFY (WORK) " failed*");
  g_assert_cmpuint (test_drain (f), ==, 1);
}

static void
test_needs_no_slot (TestFixture *f)
{
  guint total = 3 * f->capacity;
  g_autoptr (TestLedger) ledger = test_ledger_new (total);

  submit_held (f);
  for (guint i = 0; i < total; i++)
    {
      if (i == f->capacity)
        let_settle (f);
      if (i == 2 * f->capacity)
        test_post (f, WORK + 1, WORK + 1 + f->capacity);

      test_assert_ok (
          f, xex_future_on_done (f->future, f->executor, TEST_TASK (ledger, i), &f->error));
    }

  g_assert_cmpuint (test_drain (f), ==, total + f->capacity);
  test_assert_jobs (ledger, 0, total, 1, 1);
}

static void
test_full_queue_blocks_no_worker (TestFixture *f)
{
  submit_held (f);
  test_fill (f);
  test_assert_ok (f, on_done (f, 10));
  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));

  test_gate_open (f->gate);
  test_assert_ok (f, xex_pool_shutdown (f->pool, NULL, &f->error));
  g_assert_cmpuint (test_drain (f), ==, f->capacity + 1);
  test_assert_ran (f->ledger, 10);
}

static void
test_not_starved_by_posts (TestFixture *f)
{
  submit_held (f);
  test_post_for_ever (f->executor, &f->error);
  test_assert_ok (f, on_done (f, 0));
  let_settle (f);

  TEST_REPEAT_UNTIL (xex_owner_executor_run_one (f->executor, NULL), JOB (f, 0)->runs == 1);
}

static void
register_again (XexFuture *future, gpointer executor, GError **error)
{
  xex_future_on_done (future, executor, register_again, executor, NULL, error);
}

static void
test_does_not_starve_posts (TestFixture *f)
{
  submit_held (f);
  let_settle (f);
  register_again (f->future, f->executor, &f->error);
  test_post (f, 0, 1);

  TEST_REPEAT_UNTIL (xex_owner_executor_run_one (f->executor, NULL), JOB (f, 0)->runs == 1);
  xex_owner_executor_abort (f->executor);
}

static void
test_refusals (TestFixture *f)
{
  submit_held (f);
  test_assert_refused (
      f, xex_future_on_done (f->future, f->executor, NULL, JOB (f, 0), test_job_destroy, &f->error),
      XEX_ERROR_INVALID_ARGUMENT);

  xex_owner_executor_stop (f->executor);
  test_assert_refused (f, on_done (f, 1), XEX_ERROR_CLOSED);
  let_settle (f);
  test_assert_refused (f, on_done (f, 2), XEX_ERROR_CLOSED);

  test_assert_jobs (f->ledger, 0, 3, 0, 1);
  test_assert_ok (f, xex_owner_executor_wait (f->executor, NULL, &f->error));
}

static void
test_delays_the_end (TestFixture *f)
{
  g_autoptr (GSource) source = g_source_ref (test_attach (f));

  submit_held (f);
  test_assert_ok (f, on_done (f, 0));
  xex_owner_executor_stop (f->executor);
  test_iterate_until_idle (f->context);
  g_assert_false (g_source_is_destroyed (source));

  test_gate_open (f->gate);
  test_iterate_until (f->context, g_source_is_destroyed (source));
  test_assert_ran (f->ledger, 0);
}

static void
test_keeps_run_going (TestFixture *f)
{
  submit_held (f);
  test_assert_ok (f, on_done (f, 0));
  xex_owner_executor_stop (f->executor);

  test_gate_open (f->gate);
  test_assert_ok (f, xex_owner_executor_run (f->executor, &f->error));
  test_assert_ran (f->ledger, 0);
}

enum
{
  UNSETTLED,
  SETTLED,
};

static void
register_in_state (TestFixture *f)
{
  submit_held (f);
  test_assert_ok (f, on_done (f, 0));
  if (f->variant == SETTLED)
    let_settle (f);
}

static void
test_owner_abort_drops_it (TestFixture *f)
{
  register_in_state (f);
  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));

  xex_owner_executor_abort (f->executor);
  test_assert_discarded (f->ledger, 0);
  test_assert_ok (f, xex_owner_executor_wait (f->executor, NULL, &f->error));

  let_settle (f);
  g_assert_cmpuint (test_drain (f), ==, 0);
  g_assert_cmpint (xex_future_get_int (f->future, &f->error), ==, WORK);
}

/* The data may belong to the owner's thread, so the worker must not destroy it. */
static void
test_foreign_abort_leaves_it_to_pump (TestFixture *f)
{
  register_in_state (f);

  test_assert_ok (f, test_step_take_elsewhere (STEP (ABORT, f->executor), &f->error));
  test_assert_ok (f, xex_owner_executor_wait (f->executor, NULL, &f->error));
  let_settle (f);
  test_assert_untouched (f->ledger, 0);

  g_assert_cmpuint (test_drain (f), ==, 0);
  test_assert_discarded (f->ledger, 0);
}

static void
test_finalizing_drops_it (TestFixture *f)
{
  register_in_state (f);

  g_assert_finalize_object (g_steal_pointer (&f->executor));
  test_assert_discarded (f->ledger, 0);
  let_settle (f);
}

static void
test_of_own_call (TestFixture *f)
{
  f->future = test_post_call (f, 0);
  test_assert_ok (f, on_done (f, 1));

  g_assert_cmpuint (test_drain (f), ==, 2);
  test_assert_in_order (f->ledger, 0, 2);
}

static void
test_of_own_call_aborted (TestFixture *f)
{
  f->future = test_post_call (f, 0);
  test_assert_ok (f, on_done (f, 1));

  xex_owner_executor_abort (f->executor);
  g_assert_cmpuint (test_drain (f), ==, 0);
  test_assert_jobs (f->ledger, 0, 2, 0, 1);
}

static void
test_registering_races_settling (TestFixture *f)
{
  guint n = TEST_SCALE (20000, 2000);
  g_autoptr (TestLedger) work = test_ledger_new (n);
  g_autoptr (TestLedger) replies = test_ledger_new (n);

  f->pool = test_make_pool (f, "racing", 2, 4);
  test_attach (f);

  for (guint i = 0; i < n; i++)
    {
      g_autoptr (XexFuture) future = xex_pool_submit (f->pool, NULL, TEST_TASK (work, i), NULL);

      test_spin (test_draw_delay (4000));
      test_assert_ok (f,
                      xex_future_on_done (future, f->executor, TEST_TASK (replies, i), &f->error));
      if (i % 8 == 0)
        test_iterate_until (f->context, test_ledger_count_runs (replies) == i + 1);
    }

  test_iterate_until (f->context, test_ledger_count_runs (replies) == n);
  test_assert_jobs (work, 0, n, 1, 1);
  test_assert_jobs (replies, 0, n, 1, 1);
}

static void
test_finalizing_races_settling (TestFixture *f)
{
  g_autoptr (XexOwnerExecutor) other = xex_owner_executor_new (1, NULL);
  TestCall *pump;

  f->future = xex_owner_executor_call (other, NULL, TEST_TASK (f->ledger, WORK), NULL);
  for (guint i = 0; i < 8; i++)
    test_assert_ok (f, on_done (f, i));

  pump = test_step_start_racing (STEP (RUN_ONE, other));
  g_clear_object (&f->executor);
  test_assert_ok (f, test_call_finish (pump, &f->error));

  test_assert_jobs (f->ledger, 0, 8, 0, 1);
  for (guint i = 0; i < 8; i++)
    test_assert_destroyed_on (f->ledger, i, test_thread_id ());
}

/* The second is registered before, during or after the first one's delivery. */
static void
test_order_races_settling (TestFixture *f)
{
  guint n = TEST_SCALE (10000, 1000);
  g_autoptr (TestLedger) work = test_ledger_new (n);
  g_autoptr (TestLedger) replies = test_ledger_new (3 * n);

  f->pool = test_make_pool (f, "racing", 1, 4);
  test_attach (f);

  for (guint i = 0; i < n; i++)
    {
      g_autoptr (XexFuture) future = xex_pool_submit (f->pool, NULL, TEST_TASK (work, i), NULL);

      for (guint j = 3 * i; j < 3 * i + 3; j++)
        {
          test_spin (test_draw_delay (500));
          test_assert_ok (
              f, xex_future_on_done (future, f->executor, TEST_TASK (replies, j), &f->error));
        }

      test_iterate_until (f->context, test_ledger_count_runs (replies) == 3 * i + 3);
    }

  test_assert_in_order (replies, 0, 3 * n);
  test_assert_jobs (replies, 0, 3 * n, 1, 1);
}

static void
test_outlives_other_executor (TestFixture *f)
{
  XexOwnerExecutor *other = xex_owner_executor_new (1, NULL);

  submit_held (f);
  test_assert_ok (f, xex_future_on_done (f->future, other, TEST_TASK (f->ledger, 2), &f->error));
  if (f->variant == 0)
    g_clear_object (&other);
  test_assert_ok (f, on_done (f, 0));
  g_clear_object (&other);
  test_assert_ok (f, on_done (f, 1));

  let_settle (f);
  g_assert_cmpuint (test_drain (f), ==, 2);
  test_assert_in_order (f->ledger, 0, 2);
  test_assert_discarded (f->ledger, 2);
}

static void
stop_executor (XexFuture *future, gpointer executor, GError **error)
{
  xex_owner_executor_stop (executor);
}

/* The worker that woke the pump may still be at it when the executor goes. */
static void
test_finalizing_races_waking (TestFixture *f)
{
  submit_held (f);
  test_assert_ok (
      f, xex_future_on_done (f->future, f->executor, stop_executor, f->executor, NULL, &f->error));

  test_gate_open (f->gate);
  test_assert_ok (f, xex_owner_executor_run (f->executor, &f->error));
  g_assert_finalize_object (g_steal_pointer (&f->executor));
}

#define STATES [UNSETTLED] = "unsettled", [SETTLED] = "settled"

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add ("/executor/on-done/runs-as-job", test_runs_as_job, .steps = { TEST_PUMPS });
  test_add ("/executor/on-done/already-settled", test_already_settled);
  test_add ("/executor/on-done/sees-outcome", test_sees_outcome, .schedulings = TRUE,
            .variants = { "succeeds", "fails", "is-cancelled", "is-discarded" });
  test_add ("/executor/on-done/unread-error-is-logged", test_unread_error_is_logged);
  test_add ("/executor/on-done/needs-no-slot", test_needs_no_slot, .capacities = TRUE);
  test_add ("/executor/on-done/full-queue-blocks-no-worker", test_full_queue_blocks_no_worker);
  test_add ("/executor/on-done/not-starved-by-posts", test_not_starved_by_posts);
  test_add ("/executor/on-done/does-not-starve-posts", test_does_not_starve_posts);
  test_add ("/executor/on-done/refusals", test_refusals);
  test_add ("/executor/on-done/own-call/runs", test_of_own_call);
  test_add ("/executor/on-done/own-call/aborted", test_of_own_call_aborted);

  test_add ("/executor/on-done/ending/delayed", test_delays_the_end);
  test_add ("/executor/on-done/ending/keeps-run-going", test_keeps_run_going, .rounds = 20);
  test_add ("/executor/on-done/ending/owner-abort", test_owner_abort_drops_it,
            .variants = { STATES });
  test_add ("/executor/on-done/ending/foreign-abort", test_foreign_abort_leaves_it_to_pump,
            .variants = { STATES });
  test_add ("/executor/on-done/ending/finalizing", test_finalizing_drops_it,
            .variants = { STATES });
  test_add ("/executor/on-done/ending/other-executor", test_outlives_other_executor,
            .variants = { "gone-before", "gone-between" });

  test_add ("/executor/on-done/race/registering", test_registering_races_settling);
  test_add ("/executor/on-done/race/order", test_order_races_settling);
  test_add ("/executor/on-done/race/waking", test_finalizing_races_waking,
            .rounds = TEST_SCALE (500, 100));
  test_add ("/executor/on-done/race/finalizing", test_finalizing_races_settling,
            .rounds = TEST_SCALE (500, 100));

  return g_test_run ();
}
