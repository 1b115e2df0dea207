/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* What is particular to xex_owner_executor_post_async() and _wait_async(). They are begun on
 * the global default context.
 */

#include "support/fixture.h"
#include "support/reply.h"

static void
begin_post (TestFixture *f, guint index, GCancellable *cancellable, TestReply *reply)
{
  xex_owner_executor_post_async (f->executor, TEST_JOB (f->ledger, index), cancellable,
                                 test_reply_receive, reply);
}

static gboolean
finish_post (TestFixture *f, TestReply *reply)
{
  g_autoptr (GAsyncResult) result = test_reply_take (reply, g_main_context_default ());

  return xex_owner_executor_post_finish (f->executor, result, &f->error);
}

static void
begin_wait (TestFixture *f, TestReply *reply)
{
  xex_owner_executor_wait_async (f->executor, NULL, test_reply_receive, reply);
}

static gboolean
finish_wait (TestFixture *f, TestReply *reply)
{
  g_autoptr (GAsyncResult) result = test_reply_take (reply, g_main_context_default ());

  return xex_owner_executor_wait_finish (f->executor, result, &f->error);
}

static void
test_post_reports_admission (TestFixture *f)
{
  TestReply reply = { 0 };

  JOB (f, 0)->fails = TRUE;
  begin_post (f, 0, f->cancellable, &reply);
  test_assert_ok (f, finish_post (f, &reply));
  test_assert_untouched (f->ledger, 0);

  g_cancellable_cancel (f->cancellable);
  test_assert_job_failed (f, xex_owner_executor_run_one (f->executor, &f->error), 0);
}

/* The owner, which must never block, posts far more than there is room for. */
static void
test_posts_keep_call_order (TestFixture *f)
{
  guint n = 3 * f->capacity + 20;
  g_autofree TestReply *replies = g_new0 (TestReply, n);
  guint id = xex_owner_executor_attach (f->executor, NULL);

  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));
  for (guint i = 0; i < n; i++)
    {
      begin_post (f, i, NULL, &replies[i]);
      g_assert_cmpuint (xex_owner_executor_get_pending (f->executor), <=, f->capacity);

      /* A later post must not slip into the room that this makes. */
      if (i > f->capacity && i % 2 == 0)
        test_assert_ok (f, xex_owner_executor_run_one (f->executor, &f->error));
    }

  for (guint i = 0; i < n; i++)
    test_assert_ok (f, finish_post (f, &replies[i]));
  test_iterate_until_idle (g_main_context_default ());

  test_assert_jobs (f->ledger, 0, n, 1, 1);
  test_assert_in_order (f->ledger, 0, n);
  g_source_remove (id);
}

static void
test_cancelled_post_leaves_the_line (TestFixture *f)
{
  TestReply replies[3] = { 0 };

  test_fill (f);
  for (guint i = 0; i < 3; i++)
    begin_post (f, 10 + i, i == f->variant ? f->cancellable : NULL, &replies[i]);

  test_assert_ok (f, test_step_take_elsewhere (STEP (CANCEL, f->cancellable), &f->error));
  test_assert_cancelled (f, finish_post (f, &replies[f->variant]));
  test_assert_discarded (f->ledger, 10 + f->variant);
  test_assert_destroyed_on (f->ledger, 10 + f->variant, test_thread_id ());

  test_drain (f);
  for (guint i = 0; i < 3; i++)
    if (i != f->variant)
      test_assert_ok (f, finish_post (f, &replies[i]));
  test_drain (f);
  g_assert_cmpuint (test_ledger_count_runs (f->ledger), ==, f->capacity + 2);
}

static void
test_post_is_not_starved (TestFixture *f)
{
  TestReply reply = { 0 };

  for (guint i = 0; i < f->capacity; i++)
    test_post_for_ever (f->executor, NULL);
  begin_post (f, 0, NULL, &reply);

  TEST_REPEAT_UNTIL ((xex_owner_executor_run_one (f->executor, NULL), test_iterate_pending (NULL)),
                     JOB (f, 0)->runs == 1);
  test_assert_ok (f, finish_post (f, &reply));
}

/* Bindings may free the data on no other thread than the one that posted it. */
static void
test_ending_refuses_waiting_posts (TestFixture *f)
{
  TestReply replies[3] = { 0 };

  test_fill (f);
  for (guint i = 0; i < 3; i++)
    begin_post (f, 10 + i, NULL, &replies[i]);
  test_assert_ok (f, test_step_take_elsewhere (CASE_STEP (f, 0), &f->error));

  for (guint i = 0; i < 3; i++)
    {
      test_assert_refused (f, finish_post (f, &replies[i]), XEX_ERROR_CLOSED);
      test_assert_discarded (f->ledger, 10 + i);
      test_assert_destroyed_on (f->ledger, 10 + i, test_thread_id ());
    }
}

static void
test_post_refusals (TestFixture *f)
{
  TestReply reply = { 0 };

  g_cancellable_cancel (f->cancellable);
  begin_post (f, 0, f->cancellable, &reply);
  test_assert_cancelled (f, finish_post (f, &reply));

  xex_owner_executor_stop (f->executor);
  xex_owner_executor_post_async (f->executor, NULL, JOB (f, 1), test_job_destroy, f->cancellable,
                                 test_reply_receive, &reply);
  test_assert_refused (f, finish_post (f, &reply), XEX_ERROR_INVALID_ARGUMENT);
  begin_post (f, 2, f->cancellable, &reply);
  test_assert_cancelled (f, finish_post (f, &reply));
  begin_post (f, 3, NULL, &reply);
  test_assert_refused (f, finish_post (f, &reply), XEX_ERROR_CLOSED);

  test_assert_jobs (f->ledger, 0, 4, 0, 1);
}

static void
test_failed_construction (TestFixture *f)
{
  TestReply reply = { 0 };

  g_object_unref (f->executor);
  f->executor = g_object_new (XEX_TYPE_OWNER_EXECUTOR, "queue-size", 0, NULL);

  begin_post (f, 0, NULL, &reply);
  test_assert_refused (f, finish_post (f, &reply), XEX_ERROR_INVALID_ARGUMENT);
  test_assert_discarded (f->ledger, 0);
  begin_wait (f, &reply);
  test_assert_refused (f, finish_wait (f, &reply), XEX_ERROR_INVALID_ARGUMENT);
}

static void
test_wait_ends_when_terminal (TestFixture *f)
{
  TestReply replies[3] = { 0 };

  test_post (f, 0, 2);
  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));
  for (guint i = 0; i < 3; i++)
    begin_wait (f, &replies[i]);

  xex_owner_executor_stop (f->executor);
  test_assert_ok (f, xex_owner_executor_run_one (f->executor, &f->error));
  test_iterate_until_idle (g_main_context_default ());
  g_assert_null (replies[0].result);

  test_assert_ok (f, test_step_take (CASE_STEP (f, 0), &f->error));
  for (guint i = 0; i < 3; i++)
    test_assert_ok (f, finish_wait (f, &replies[i]));
}

static void
test_wait_is_not_the_one_wait (TestFixture *f)
{
  TestReply reply = { 0 };

  begin_wait (f, &reply);
  xex_owner_executor_stop (f->executor);
  test_assert_ok (f, finish_wait (f, &reply));

  test_assert_ok (f, xex_owner_executor_wait (f->executor, NULL, &f->error));
  begin_wait (f, &reply);
  test_assert_ok (f, finish_wait (f, &reply));
}

static void
ignore_failure (XexOwnerExecutor *executor, const GError *error, gpointer data)
{
}

static void
test_wait_gives_stored_error (TestFixture *f)
{
  TestReply reply = { 0 };

  g_signal_connect (f->executor, "job-failed", G_CALLBACK (ignore_failure), NULL);
  JOB (f, 1)->fails = TRUE;
  test_post (f, 0, 3);
  xex_owner_executor_attach (f->executor, NULL);

  for (guint i = 0; i < 2; i++)
    {
      begin_wait (f, &reply);
      test_assert_job_failed (f, finish_wait (f, &reply), 1);
      test_assert_jobs (f->ledger, 0, 3, 1, 1);
    }
  test_iterate_until_idle (g_main_context_default ());
}

static void
test_keeps_executor_alive (TestFixture *f)
{
  TestReply reply = { 0 };

  begin_wait (f, &reply);
  g_object_add_weak_pointer (G_OBJECT (f->executor), (gpointer *) &f->executor);
  g_object_unref (f->executor);
  g_assert_nonnull (f->executor);

  xex_owner_executor_stop (f->executor);
  test_assert_ok (f, finish_wait (f, &reply));
  g_assert_null (f->executor);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add ("/async/executor/post/reports-admission", test_post_reports_admission);
  test_add ("/async/executor/post/call-order", test_posts_keep_call_order, .capacities = TRUE);
  test_add ("/async/executor/post/cancelled", test_cancelled_post_leaves_the_line,
            .variants = { "first", "middle", "last" });
  test_add ("/async/executor/post/not-starved", test_post_is_not_starved, .capacities = TRUE);
  test_add ("/async/executor/post/ended-by", test_ending_refuses_waiting_posts,
            .steps = { TEST_ENDINGS });
  test_add ("/async/executor/post/refusals", test_post_refusals);
  test_add ("/async/executor/wait/ended-by", test_wait_ends_when_terminal,
            .steps = { TEST_PUMPS, TEST_STEP_ABORT });
  test_add ("/async/executor/wait/not-the-one-wait", test_wait_is_not_the_one_wait);
  test_add ("/async/executor/wait/stored-error", test_wait_gives_stored_error);
  test_add ("/async/executor/failed-construction", test_failed_construction);
  test_add ("/async/executor/keeps-it-alive", test_keeps_executor_alive);

  return g_test_run ();
}
