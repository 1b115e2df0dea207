/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* XexCancelGuard, and calling the library from a GCancellable's handler. Disconnecting from a
 * cancellable inside one of its handlers hangs, so nothing that a handler can reach may do it.
 */

#include "support/fixture.h"
#include "support/reply.h"
#include "support/scale.h"

static void
test_guard_cancels_on_exit (TestFixture *f)
{
  {
    g_autoptr (XexCancelGuard) guard = xex_cancel_guard_new (f->cancellable);

    g_assert_nonnull (guard);
    g_assert_false (g_cancellable_is_cancelled (f->cancellable));
  }

  g_assert_true (g_cancellable_is_cancelled (f->cancellable));
}

static void
count_cancel (GCancellable *cancellable, gpointer count)
{
  (*(guint *) count)++;
}

static void
test_guards_hold_the_cancellable (TestFixture *f)
{
  XexCancelGuard *first = xex_cancel_guard_new (f->cancellable);
  XexCancelGuard *second = xex_cancel_guard_new (f->cancellable);
  guint count = 0;

  g_signal_connect (f->cancellable, "cancelled", G_CALLBACK (count_cancel), &count);
  g_object_add_weak_pointer (G_OBJECT (f->cancellable), (gpointer *) &f->cancellable);
  g_object_unref (f->cancellable);

  xex_cancel_guard_free (first);
  g_assert_nonnull (f->cancellable);
  xex_cancel_guard_free (second);
  g_assert_null (f->cancellable);
  g_assert_cmpuint (count, ==, 1);
}

/* The guard is declared later, so it is cleaned up before the scope waits for the job. */
static void
test_guard_lets_scope_end (TestFixture *f)
{
  TestStep post = STEP (POST, f->executor, JOB (f, 10), f->cancellable);

  test_fill (f);
  {
    g_autoptr (XexPoolScope) pool = test_make_pool (f, "scope", 1, 1);
    g_autoptr (XexCancelGuard) guard G_GNUC_UNUSED = xex_cancel_guard_new (f->cancellable);

    test_assert_ok (f, xex_pool_try_post (pool, test_step_job, &post, NULL, &f->error));
    test_wait_for_sleepers (1);
  }

  test_assert_discarded (f->ledger, 10);
}

static void
take_step (GCancellable *cancellable, gpointer step)
{
  g_autoptr (GError) error = NULL;

  test_assert_succeeds (test_step_take (*(TestStep *) step, &error), &error);
}

static void
free_step (gpointer step, GClosure *closure)
{
  g_free (step);
}

/* Has the handler take @step before the library's own handlers, or after them if reversed. */
static void
on_cancel (TestFixture *f, TestStep step)
{
  g_signal_connect_data (f->cancellable, "cancelled", G_CALLBACK (take_step),
                         g_memdup2 (&step, sizeof step), free_step,
                         f->reversed ? G_CONNECT_AFTER : G_CONNECT_DEFAULT);
}

static gboolean
drop_executor (TestFixture *f, GError **error)
{
  g_clear_object (&f->executor);
  return TRUE;
}

static gboolean
drop_future (TestFixture *f, GError **error)
{
  xex_future_cancel (f->future);
  g_clear_pointer (&f->future, xex_future_unref);
  return TRUE;
}

static void
test_handler_drops_executor (TestFixture *f)
{
  TestCall *waiter;

  test_assert_ok (f,
                  test_step_take (STEP (POST, f->executor, JOB (f, 0), f->cancellable), &f->error));
  f->future = xex_owner_executor_call (f->executor, f->cancellable, TEST_TASK (f->ledger, 1), NULL);
  test_assert_ok (f,
                  xex_future_on_done (f->future, f->executor, TEST_TASK (f->ledger, 2), &f->error));
  on_cancel (f, FUNC_STEP (drop_executor, f));
  waiter = test_step_start_asleep (STEP (FUTURE_WAIT, f->future, NULL, f->cancellable));

  g_cancellable_cancel (f->cancellable);

  test_assert_jobs (f->ledger, 0, 3, 0, 1);
  g_assert_cmpint (xex_future_get_state (f->future), ==, XEX_FUTURE_STATE_CANCELLED);
  if (!test_call_finish (waiter, &f->error))
    test_assert_cancelled (f, FALSE);
}

static void
test_handler_drops_executor_of_async_calls (TestFixture *f)
{
  XexOwnerExecutor *executor = f->executor;
  TestReply replies[2] = { 0 };
  GAsyncResult *results[2];

  test_fill (f);
  on_cancel (f, FUNC_STEP (drop_executor, f));
  xex_owner_executor_post_async (executor, TEST_JOB (f->ledger, f->capacity), f->cancellable,
                                 test_reply_receive, &replies[0]);
  xex_owner_executor_wait_async (executor, f->cancellable, test_reply_receive, &replies[1]);

  g_cancellable_cancel (f->cancellable);

  for (guint i = 0; i < 2; i++)
    results[i] = test_reply_take (&replies[i], g_main_context_default ());
  test_assert_cancelled (f, xex_owner_executor_post_finish (executor, results[0], &f->error));
  test_assert_cancelled (f, xex_owner_executor_wait_finish (executor, results[1], &f->error));
  g_object_unref (results[0]);
  g_object_unref (results[1]);
  test_assert_jobs (f->ledger, 0, f->capacity + 1, 0, 1);
}

static void
return_job (XexFuture *future, gpointer job, GError **error)
{
  xex_future_return_pointer (future, job, test_job_destroy);
}

static void
test_handler_drops_settled_future (TestFixture *f)
{
  f->future =
      xex_owner_executor_call (f->executor, f->cancellable, return_job, JOB (f, 0), NULL, NULL);
  test_drain (f);
  test_assert_ok (f, xex_future_wait (f->future, -1, f->cancellable, &f->error));
  on_cancel (f, FUNC_STEP (drop_future, f));

  g_cancellable_cancel (f->cancellable);
  test_assert_discarded (f->ledger, 0);
}

/* Either answer is true: the wait was cancelled, and the future has settled. */
static void
finish_wait (TestFixture *f, XexFuture *future, TestReply *reply)
{
  g_autoptr (GAsyncResult) result = test_reply_take (reply, g_main_context_default ());

  if (!xex_future_wait_finish (future, result, &f->error))
    test_assert_cancelled (f, FALSE);
}

static void
test_handler_drops_awaited_future (TestFixture *f)
{
  XexFuture *future = f->future = test_post_call (f, 0);
  TestReply reply = { 0 };

  on_cancel (f, FUNC_STEP (drop_future, f));
  xex_future_wait_async (future, f->cancellable, test_reply_receive, &reply);

  g_cancellable_cancel (f->cancellable);
  finish_wait (f, future, &reply);
  g_assert_cmpuint (test_drain (f), ==, 0);
  test_assert_discarded (f->ledger, 0);
}

static void
test_dropping_races_completion (TestFixture *f)
{
  XexFuture *future = f->future = test_post_call (f, 0);
  TestReply reply = { 0 };
  TestCall *pump;

  on_cancel (f, FUNC_STEP (drop_future, f));
  xex_future_wait_async (future, f->cancellable, test_reply_receive, &reply);

  pump = test_step_start_racing (STEP (RUN_ONE, f->executor));
  g_cancellable_cancel (f->cancellable);
  finish_wait (f, future, &reply);
  test_assert_ok (f, test_call_finish (pump, &f->error));

  test_iterate_pending (NULL);
  g_assert_null (reply.result);
  g_assert_cmpuint (JOB (f, 0)->destroys, ==, 1);
}

/* The step ends the very waits that use this cancellable. */
static void
test_handler_ends_waits (TestFixture *f)
{
  g_autoptr (GAsyncResult) result = NULL;
  TestReply reply = { 0 };
  TestCall *poster;

  test_fill (f);
  on_cancel (f, CASE_STEP (f, 0));
  xex_owner_executor_post_async (f->executor, TEST_JOB (f->ledger, 10), f->cancellable,
                                 test_reply_receive, &reply);
  poster = test_step_start_asleep (STEP (POST, f->executor, JOB (f, 11), f->cancellable));

  g_cancellable_cancel (f->cancellable);

  result = test_reply_take (&reply, g_main_context_default ());
  if (xex_owner_executor_post_finish (f->executor, result, NULL))
    test_assert_ran (f->ledger, 10);
  else
    test_assert_discarded (f->ledger, 10);

  if (test_call_finish (poster, NULL))
    test_drain_until_run (f, f->capacity + JOB (f, 10)->runs + 1);
  g_assert_cmpuint (JOB (f, 11)->destroys, ==, 1);
}

static gboolean
post_cancelled (TestFixture *f, GError **error)
{
  test_assert_cancelled (f, test_step_take (CASE_STEP (f, 10), &f->error));
  return TRUE;
}

static void
test_handler_uses_its_cancellable (TestFixture *f)
{
  test_fill (f);
  on_cancel (f, FUNC_STEP (post_cancelled, f));

  g_cancellable_cancel (f->cancellable);
  test_assert_discarded (f->ledger, 10);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add ("/cancellation/guard/cancels-on-exit", test_guard_cancels_on_exit);
  test_add ("/cancellation/guard/holds-the-cancellable", test_guards_hold_the_cancellable);
  test_add ("/cancellation/guard/lets-scope-end", test_guard_lets_scope_end, .schedulings = TRUE);

  test_add ("/cancellation/handler/drops-executor", test_handler_drops_executor, .orders = TRUE);
  test_add ("/cancellation/handler/drops-executor-of-async-calls",
            test_handler_drops_executor_of_async_calls, .orders = TRUE);
  test_add ("/cancellation/handler/drops-settled-future", test_handler_drops_settled_future);
  test_add ("/cancellation/handler/drops-awaited-future", test_handler_drops_awaited_future,
            .orders = TRUE);
  test_add ("/cancellation/handler/dropping-races-completion", test_dropping_races_completion,
            .orders = TRUE, .rounds = TEST_SCALE (300, 60));
  test_add ("/cancellation/handler/ends-waits", test_handler_ends_waits, .orders = TRUE,
            .steps = { TEST_ENDINGS, TEST_STEP_DRAIN_PENDING });
  test_add ("/cancellation/handler/uses-its-cancellable", test_handler_uses_its_cancellable,
            .steps = { TEST_UNTIMED_ADMISSIONS });

  return g_test_run ();
}
