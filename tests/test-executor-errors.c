/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* What becomes of a failing job's error: the two policies, job-failed and the log.
 * Any warning that a test does not expect is fatal, so each is logged at most once.
 */

#include "support/fixture.h"

/* The indices of the jobs that job-failed has named, as "0 2 ". */
static void
note_failure (XexOwnerExecutor *executor, const GError *error, gpointer heard)
{
  g_assert_true (xex_owner_executor_is_owner_thread (executor));
  g_assert_cmpuint (error->domain, ==, TEST_ERROR);
  g_string_append_printf (heard, "%d ", error->code);
}

static void
free_heard (gpointer heard, GClosure *closure)
{
  g_string_free (heard, TRUE);
}

static GString *
listen_for_failures (TestFixture *f)
{
  GString *heard = g_string_new (NULL);

  g_signal_connect_data (f->executor, "job-failed", G_CALLBACK (note_failure), heard, free_heard,
                         0);

  return heard;
}

static void
expect_logged (guint index)
{
  g_autofree char *pattern = g_strdup_printf ("*job %u failed*", index);

  g_test_expect_message ("Xex", G_LOG_LEVEL_WARNING, pattern);
}

/* Posts four jobs, of which 0 and 2 fail. */
static void
post_two_failures (TestFixture *f, XexErrorPolicy policy)
{
  xex_owner_executor_set_error_policy (f->executor, policy);
  JOB (f, 0)->fails = TRUE;
  JOB (f, 2)->fails = TRUE;
  test_post (f, 0, 4);
}

/* Bindings know the domain by this name. */
static void
test_domain (void)
{
  g_assert_cmpstr (g_quark_to_string (XEX_ERROR), ==, "xex-error-quark");
}

static void
test_error_is_unchanged (TestFixture *f)
{
  JOB (f, 7)->fails = TRUE;
  test_post (f, 7, 8);

  g_assert_false (test_step_take (CASE_STEP (f, 0), &f->error));
  g_assert_error (f->error, TEST_ERROR, 7);
  g_assert_cmpstr (f->error->message, ==, "job 7 failed");
  g_clear_error (&f->error);
  test_assert_ran (f->ledger, 7);
}

static void
test_stop_closes_and_stores (TestFixture *f)
{
  JOB (f, 0)->fails = TRUE;
  test_post (f, 0, 3);

  test_assert_job_failed (f, xex_owner_executor_run_one (f->executor, &f->error), 0);
  g_assert_true (xex_owner_executor_get_closed (f->executor));
  test_assert_refused (f, test_step_take (STEP (TRY_POST, f->executor, JOB (f, 3)), &f->error),
                       XEX_ERROR_CLOSED);

  /* Accepted jobs still run, and the stored error waits for the terminal state. */
  test_assert_ok (f, xex_owner_executor_run_one (f->executor, &f->error));
  test_assert_job_failed (f, test_step_take (CASE_STEP (f, 0), &f->error), 0);
  test_assert_jobs (f->ledger, 0, 3, 1, 1);

  for (guint i = 0; i < 3; i++)
    test_assert_job_failed (f, test_step_take (CASE_STEP (f, 0), &f->error), 0);
  test_assert_job_failed (f, xex_owner_executor_wait (f->executor, NULL, &f->error), 0);
}

static void
test_drain_reports_error_at_its_limit (TestFixture *f)
{
  JOB (f, 0)->fails = TRUE;
  test_post (f, 0, 4);

  test_assert_job_failed (f, xex_owner_executor_drain_pending (f->executor, 2, &f->error) != -1, 0);
  test_assert_jobs (f->ledger, 0, 2, 1, 1);
  test_assert_jobs (f->ledger, 2, 4, 0, 0);
}

static void
test_later_error_is_reported_but_not_stored (TestFixture *f)
{
  post_two_failures (f, XEX_ERROR_POLICY_STOP);

  test_assert_job_failed (f, xex_owner_executor_run_one (f->executor, &f->error), 0);
  test_assert_job_failed (f, test_step_take (STEP (DRAIN_PENDING, f->executor), &f->error), 2);
  test_assert_job_failed (f, xex_owner_executor_run_one (f->executor, &f->error), 0);
  test_assert_job_failed (f, xex_owner_executor_wait (f->executor, NULL, &f->error), 0);
}

static void
test_second_failure_is_logged (TestFixture *f)
{
  post_two_failures (f, XEX_ERROR_POLICY_STOP);

  expect_logged (2);
  test_assert_job_failed (f, test_step_take (CASE_STEP (f, 0), &f->error), 0);
  g_test_assert_expected_messages ();
  test_assert_jobs (f->ledger, 0, 4, 1, 1);
}

static void
test_handler_hears_each_failure (TestFixture *f)
{
  GString *heard = listen_for_failures (f);

  post_two_failures (f, XEX_ERROR_POLICY_STOP);

  test_assert_job_failed (f, test_step_take (CASE_STEP (f, 0), &f->error), 0);
  test_assert_job_failed (f, test_step_take (CASE_STEP (f, 0), &f->error), 0);
  g_assert_cmpstr (heard->str, ==, "0 2 ");
}

static void
test_blocked_handler_hears_nothing (TestFixture *f)
{
  GString *heard = listen_for_failures (f);

  g_signal_handlers_block_by_func (f->executor, note_failure, heard);
  test_second_failure_is_logged (f);
  g_assert_cmpstr (heard->str, ==, "");
}

/* As everywhere in GLib, a caller that passes NULL has chosen not to hear of it. */
static void
test_ignored_error_still_fails_the_pump (TestFixture *f)
{
  xex_owner_executor_set_error_policy (f->executor, XEX_ERROR_POLICY_CONTINUE);
  JOB (f, 0)->fails = TRUE;
  JOB (f, 1)->fails = TRUE;
  test_post (f, 0, 3);

  g_assert_false (xex_owner_executor_run_one (f->executor, NULL));
  g_assert_cmpint (xex_owner_executor_drain_pending (f->executor, 2, NULL), ==, -1);
  test_assert_jobs (f->ledger, 0, 3, 1, 1);
}

static void
test_failure_wakes_posters (TestFixture *f)
{
  TestCall *posters[2];
  guint refused = 0;

  JOB (f, 0)->fails = TRUE;
  test_fill (f);
  for (guint i = 0; i < 2; i++)
    posters[i] = test_step_start_asleep (STEP (POST, f->executor, JOB (f, f->capacity + i)));

  test_assert_job_failed (f, xex_owner_executor_run_one (f->executor, &f->error), 0);

  /* One of them may have taken the failing job's slot in time. */
  for (guint i = 0; i < 2; i++)
    if (!test_call_finish (posters[i], &f->error))
      {
        g_assert_error (f->error, XEX_ERROR, XEX_ERROR_CLOSED);
        g_clear_error (&f->error);
        refused++;
      }
  g_assert_cmpuint (refused, >=, 1);
}

static void
test_continue_neither_closes_nor_stores (TestFixture *f)
{
  post_two_failures (f, XEX_ERROR_POLICY_CONTINUE);

  expect_logged (2);
  test_assert_job_failed (f, test_step_take (CASE_STEP (f, 0), &f->error), 0);
  test_assert_jobs (f->ledger, 0, 4, 1, 1);

  test_post (f, 4, 5);
  xex_owner_executor_stop (f->executor);
  g_assert_cmpuint (test_drain (f), ==, 1);
  test_assert_ok (f, xex_owner_executor_wait (f->executor, NULL, &f->error));
}

static void
test_continue_run_logs_every_failure (TestFixture *f)
{
  post_two_failures (f, XEX_ERROR_POLICY_CONTINUE);
  xex_owner_executor_stop (f->executor);

  expect_logged (0);
  expect_logged (2);
  test_assert_ok (f, xex_owner_executor_run (f->executor, &f->error));
}

static void
test_continue_source_logs_every_failure (TestFixture *f)
{
  post_two_failures (f, XEX_ERROR_POLICY_CONTINUE);
  test_attach (f);

  expect_logged (0);
  expect_logged (2);
  test_iterate_pending (f->context);
  g_test_assert_expected_messages ();
  g_assert_false (xex_owner_executor_get_closed (f->executor));
}

static void
test_stop_source_signals (TestFixture *f)
{
  GString *heard = listen_for_failures (f);

  post_two_failures (f, XEX_ERROR_POLICY_STOP);
  test_attach (f);
  test_iterate_pending (f->context);

  g_assert_cmpstr (heard->str, ==, "0 2 ");
  test_assert_jobs (f->ledger, 0, 4, 1, 1);
  test_assert_job_failed (f, xex_owner_executor_wait (f->executor, NULL, &f->error), 0);
}

/* The fixture checks, once the executor is gone, that the warning came. */
static void
test_stop_source_logs_error_nobody_asks_for (TestFixture *f)
{
  JOB (f, 0)->fails = TRUE;
  test_post (f, 0, 1);
  test_attach (f);

  expect_logged (0);
  test_iterate_pending (f->context);
}

static void
end_cancelled (gpointer data, GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "gave up");
}

static void
test_cancelled_is_no_failure (TestFixture *f)
{
  GString *heard = listen_for_failures (f);

  test_set_job (f, 0, end_cancelled, NULL);
  test_post (f, 0, 1);

  test_assert_ok (f, xex_owner_executor_run_one (f->executor, &f->error));
  g_assert_false (xex_owner_executor_get_closed (f->executor));
  g_assert_cmpstr (heard->str, ==, "");
}

static void
test_cancelled_reaches_its_caller (TestFixture *f)
{
  g_autoptr (XexFuture) future = NULL;
  TestCall *caller;

  test_set_job (f, 0, end_cancelled, NULL);
  test_set_job (f, 1, end_cancelled, NULL);
  future = test_post_call (f, 0);
  caller = test_step_start_asleep (STEP (RUN_SYNC, f->executor, JOB (f, 1)));

  g_assert_cmpuint (test_drain (f), ==, 2);
  g_assert_false (xex_owner_executor_get_closed (f->executor));
  g_assert_cmpint (xex_future_get_state (future), ==, XEX_FUTURE_STATE_CANCELLED);
  test_assert_cancelled (f, test_call_finish (caller, &f->error));
}

static void
test_run_sync_error_under_stop (TestFixture *f)
{
  GString *heard = listen_for_failures (f);
  TestCall *pump = test_step_start (STEP (RUN, f->executor));

  JOB (f, 0)->fails = TRUE;
  test_assert_job_failed (f, test_step_take (STEP (RUN_SYNC, f->executor, JOB (f, 0)), &f->error),
                          0);

  /* Closed before the caller hears of it. */
  g_assert_true (xex_owner_executor_get_closed (f->executor));
  test_assert_job_failed (f, test_call_finish (pump, &f->error), 0);
  test_assert_job_failed (f, xex_owner_executor_wait (f->executor, NULL, &f->error), 0);
  g_assert_cmpstr (heard->str, ==, "");
}

static void
test_run_sync_error_under_continue (TestFixture *f)
{
  TestCall *pump = test_step_start (STEP (RUN, f->executor));

  xex_owner_executor_set_error_policy (f->executor, XEX_ERROR_POLICY_CONTINUE);
  JOB (f, 0)->fails = TRUE;
  test_assert_job_failed (f, test_step_take (STEP (RUN_SYNC, f->executor, JOB (f, 0)), &f->error),
                          0);
  test_assert_ok (f, test_step_take (STEP (RUN_SYNC, f->executor, JOB (f, 1)), &f->error));

  xex_owner_executor_stop (f->executor);
  test_assert_ok (f, test_call_finish (pump, &f->error));
}

static void
catch_inline_failure (gpointer data, GError **error)
{
  TestFixture *f = data;

  JOB (f, 9)->fails = TRUE;
  test_assert_job_failed (f, test_step_take (STEP (RUN_SYNC, f->executor, JOB (f, 9)), &f->error),
                          9);
}

static void
test_caught_inline_error_is_stored (TestFixture *f)
{
  test_set_job (f, 0, catch_inline_failure, f);
  test_post (f, 0, 2);

  test_assert_job_failed (f, test_step_take (CASE_STEP (f, 0), &f->error), 9);
  test_assert_job_failed (f, xex_owner_executor_run (f->executor, &f->error), 9);
  test_assert_jobs (f->ledger, 0, 2, 1, 1);
}

static void
test_call_error_belongs_to_future (TestFixture *f)
{
  GString *heard = listen_for_failures (f);
  g_autoptr (XexFuture) future = NULL;

  JOB (f, 0)->fails = TRUE;
  future = test_post_call (f, 0);

  test_assert_ok (f, xex_owner_executor_run_one (f->executor, &f->error));
  g_assert_false (xex_owner_executor_get_closed (f->executor));
  g_assert_cmpstr (heard->str, ==, "");
  g_assert_cmpint (xex_future_get_state (future), ==, XEX_FUTURE_STATE_FAILED);
  test_assert_job_failed (f, xex_future_get_int (future, &f->error) != -1, 0);
}

static void
test_unread_call_error_is_logged (TestFixture *f)
{
  JOB (f, 0)->fails = TRUE;
  xex_future_unref (test_post_call (f, 0));

  expect_logged (0);
  g_assert_cmpuint (test_drain (f), ==, 1);
  g_test_assert_expected_messages ();
}

static void
fail_on_done (TestFixture *f, guint index)
{
  g_autoptr (XexFuture) future = test_post_call (f, index + 1);

  JOB (f, index)->fails = TRUE;
  test_assert_ok (
      f, xex_future_on_done (future, f->executor, TEST_TASK (f->ledger, index), &f->error));

  g_assert_cmpuint (test_drain (f), ==, 2);
  test_assert_ran (f->ledger, index);
  g_assert_false (xex_owner_executor_get_closed (f->executor));
}

static void
test_on_done_error_is_logged_or_signalled (TestFixture *f)
{
  GString *heard;

  expect_logged (0);
  fail_on_done (f, 0);
  g_test_assert_expected_messages ();

  heard = listen_for_failures (f);
  fail_on_done (f, 2);
  g_assert_cmpstr (heard->str, ==, "2 ");
}

static void
abort_on_failure (XexOwnerExecutor *executor, const GError *error, gpointer data)
{
  xex_owner_executor_abort (executor);
}

static void
test_handler_may_abort (TestFixture *f)
{
  g_signal_connect (f->executor, "job-failed", G_CALLBACK (abort_on_failure), NULL);
  post_two_failures (f, XEX_ERROR_POLICY_STOP);

  test_assert_job_failed (f, test_step_take (CASE_STEP (f, 0), &f->error), 0);
  test_assert_ran (f->ledger, 0);
  test_assert_jobs (f->ledger, 1, 4, 0, 1);
}

static void
fail_with_format_characters (gpointer data, GError **error)
{
  g_set_error_literal (error, TEST_ERROR, 0, "100%s of %n");
}

static void
test_logged_message_stays_text (TestFixture *f)
{
  xex_owner_executor_set_error_policy (f->executor, XEX_ERROR_POLICY_CONTINUE);
  test_set_job (f, 0, fail_with_format_characters, NULL);
  test_post (f, 0, 1);
  test_attach (f);

  g_test_expect_message ("Xex", G_LOG_LEVEL_WARNING, "*100%s of %n*");
  test_iterate_pending (f->context);
}

#define DRAINS TEST_STEP_DRAIN_PENDING, TEST_STEP_DRAIN_FOR

static void
fail_alike (gpointer data, GError **error)
{
  g_set_error_literal (error, TEST_ERROR, 0, "job 0 failed");
}

static void
catch_alike (gpointer executor, GError **error)
{
  g_assert_false (xex_owner_executor_run_sync (executor, NULL, fail_alike, NULL, NULL));
}

/* Only the job that made an inline call can be passing its error on. */
static void
test_error_like_a_caught_one_is_logged (TestFixture *f)
{
  xex_owner_executor_set_error_policy (f->executor, XEX_ERROR_POLICY_CONTINUE);
  test_set_job (f, 0, catch_alike, f->executor);
  test_set_job (f, 1, fail_alike, NULL);
  test_post (f, 0, 2);
  test_attach (f);

  expect_logged (0);
  test_iterate_pending (f->context);
  g_test_assert_expected_messages ();
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  g_test_add_func ("/executor/errors/domain", test_domain);
  test_add ("/executor/errors/unchanged", test_error_is_unchanged, .steps = { TEST_PUMPS });
  test_add ("/executor/errors/stop/closes-and-stores", test_stop_closes_and_stores,
            .steps = { TEST_PUMPS });
  test_add ("/executor/errors/stop/drain-at-its-limit", test_drain_reports_error_at_its_limit);
  test_add ("/executor/errors/stop/later-error", test_later_error_is_reported_but_not_stored);
  test_add ("/executor/errors/stop/second-is-logged", test_second_failure_is_logged,
            .steps = { DRAINS, TEST_STEP_RUN });
  test_add ("/executor/errors/stop/wakes-posters", test_failure_wakes_posters, .capacities = TRUE);
  test_add ("/executor/errors/stop/source-signals", test_stop_source_signals);
  test_add ("/executor/errors/stop/source-logs", test_stop_source_logs_error_nobody_asks_for);
  test_add ("/executor/errors/continue/neither-closes-nor-stores",
            test_continue_neither_closes_nor_stores, .steps = { DRAINS });
  test_add ("/executor/errors/continue/run-logs", test_continue_run_logs_every_failure);
  test_add ("/executor/errors/continue/source-logs", test_continue_source_logs_every_failure);
  test_add ("/executor/errors/continue/ignored-error", test_ignored_error_still_fails_the_pump);
  test_add ("/executor/errors/handler/hears-each", test_handler_hears_each_failure,
            .steps = { DRAINS, TEST_STEP_RUN });
  test_add ("/executor/errors/handler/blocked", test_blocked_handler_hears_nothing,
            .steps = { TEST_STEP_RUN });
  test_add ("/executor/errors/handler/may-abort", test_handler_may_abort, .steps = { TEST_PUMPS });
  test_add ("/executor/errors/cancelled/is-no-failure", test_cancelled_is_no_failure);
  test_add ("/executor/errors/cancelled/reaches-its-caller", test_cancelled_reaches_its_caller);
  test_add ("/executor/errors/run-sync/stop", test_run_sync_error_under_stop);
  test_add ("/executor/errors/run-sync/continue", test_run_sync_error_under_continue);
  test_add ("/executor/errors/run-sync/caught-inline", test_caught_inline_error_is_stored,
            .steps = { TEST_PUMPS });
  test_add ("/executor/errors/call/belongs-to-future", test_call_error_belongs_to_future);
  test_add ("/executor/errors/call/unread-is-logged", test_unread_call_error_is_logged);
  test_add ("/executor/errors/on-done", test_on_done_error_is_logged_or_signalled);
  test_add ("/executor/errors/logged-message-stays-text", test_logged_message_stays_text);
  test_add ("/executor/errors/run-sync/like-a-caught-one", test_error_like_a_caught_one_is_logged);

  return g_test_run ();
}
