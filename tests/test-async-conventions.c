/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* What holds for every _async call alike: one callback, never inline, on the caller's
 * thread-default context, with no thread and no timer behind it.
 */

#include "support/fixture.h"
#include "support/process.h"
#include "support/reply.h"
#include "support/runnable.h"
#include "support/scale.h"

typedef enum
{
  EXECUTOR_POST,
  EXECUTOR_WAIT,
  POOL_RUN,
  POOL_SHUTDOWN,
  FUTURE_WAIT,
} Operation;

#define OPERATIONS "executor-post", "executor-wait", "pool-run", "pool-shutdown", "future-wait"

/* The job that a post or a run carries. */
#define CARRIED 10

/* Sees to it that the operation cannot complete before release(). */
static void
hold (TestFixture *f)
{
  switch ((Operation) f->variant)
    {
    case EXECUTOR_POST:
      test_fill (f);
      break;
    case EXECUTOR_WAIT:
      break;
    case POOL_RUN:
    case POOL_SHUTDOWN:
      test_make_held_pool (f, 1);
      test_post_to_pool (f, f->pool, 0, 1);
      break;
    case FUTURE_WAIT:
      f->future = test_post_call (f, 0);
      break;
    }
}

static gboolean
release (TestFixture *f, GError **error)
{
  switch ((Operation) f->variant)
    {
    case EXECUTOR_POST:
    case FUTURE_WAIT:
      return xex_owner_executor_run_one (f->executor, error);
    case EXECUTOR_WAIT:
      xex_owner_executor_stop (f->executor);
      break;
    case POOL_RUN:
    case POOL_SHUTDOWN:
      test_gate_open (f->gate);
      break;
    }

  return TRUE;
}

static void
begin (TestFixture *f, GAsyncReadyCallback callback, gpointer data)
{
  g_autoptr (XexRunnable) runnable = NULL;

  g_main_context_push_thread_default (f->context);
  switch ((Operation) f->variant)
    {
    case EXECUTOR_POST:
      xex_owner_executor_post_async (f->executor, TEST_JOB (f->ledger, CARRIED), f->cancellable,
                                     callback, data);
      break;
    case EXECUTOR_WAIT:
      xex_owner_executor_wait_async (f->executor, f->cancellable, callback, data);
      break;
    case POOL_RUN:
      runnable = test_runnable_new (JOB (f, CARRIED));
      xex_pool_run_async (f->pool, runnable, f->cancellable, callback, data);
      break;
    case POOL_SHUTDOWN:
      xex_pool_shutdown_async (f->pool, f->cancellable, callback, data);
      break;
    case FUTURE_WAIT:
      xex_future_wait_async (f->future, f->cancellable, callback, data);
      break;
    }
  g_main_context_pop_thread_default (f->context);
}

static gpointer
get_source_object (TestFixture *f)
{
  if (f->variant == FUTURE_WAIT)
    return NULL;

  return f->pool != NULL ? (gpointer) f->pool : f->executor;
}

static gboolean
finish (TestFixture *f, TestReply *reply)
{
  g_autoptr (GAsyncResult) result = test_reply_take (reply, f->context);

  g_assert_true (reply->source_object == get_source_object (f));
  switch ((Operation) f->variant)
    {
    case EXECUTOR_POST:
      return xex_owner_executor_post_finish (f->executor, result, &f->error);
    case EXECUTOR_WAIT:
      return xex_owner_executor_wait_finish (f->executor, result, &f->error);
    case POOL_RUN:
      return xex_pool_run_finish (f->pool, result, &f->error);
    case POOL_SHUTDOWN:
      return xex_pool_shutdown_finish (f->pool, result, &f->error);
    case FUTURE_WAIT:
      return xex_future_wait_finish (f->future, result, &f->error);
    }

  g_assert_not_reached ();
}

/* Lets everything end, so that a second callback would come, and accounts for the job. */
static void
wind_up (TestFixture *f, TestReply *reply, gboolean succeeded)
{
  test_gate_open (f->gate);
  if (f->pool != NULL)
    test_assert_ok (f, xex_pool_shutdown (f->pool, NULL, &f->error));
  xex_owner_executor_stop (f->executor);
  test_drain (f);
  test_iterate_until_idle (f->context);

  g_assert_true (reply == NULL || reply->result == NULL);
  if (f->variant == EXECUTOR_POST || f->variant == POOL_RUN)
    test_assert_job (f->ledger, CARRIED, succeeded ? 1 : 0, 1);
}

static void
begin_held (TestFixture *f, TestReply *reply)
{
  hold (f);
  begin (f, test_reply_receive, reply);
  test_iterate_until_idle (f->context);
  g_assert_null (reply->result);
}

static void
test_completes (TestFixture *f)
{
  TestReply reply = { 0 };
  TestCall *releaser;

  begin_held (f, &reply);
  releaser = test_step_start (FUNC_STEP (release, f));

  test_assert_ok (f, finish (f, &reply));
  test_assert_ok (f, test_call_finish (releaser, &f->error));
  g_cancellable_cancel (f->cancellable);
  wind_up (f, &reply, TRUE);
}

static void
test_without_cancellable (TestFixture *f)
{
  g_clear_object (&f->cancellable);
  test_completes (f);
}

static void
test_without_callback (TestFixture *f)
{
  hold (f);
  begin (f, NULL, NULL);
  test_assert_ok (f, release (f, &f->error));

  if (f->variant == POOL_RUN)
    test_wait_until ((test_iterate_pending (f->context), JOB (f, CARRIED)->runs == 1));
  test_iterate_until_idle (f->context);
  wind_up (f, NULL, TRUE);
}

static void
test_adds_no_thread (TestFixture *f)
{
  TestReply reply = { 0 };
  guint threads;

  hold (f);
  threads = test_count_threads ();
  begin (f, test_reply_receive, &reply);
  test_iterate_until_idle (f->context);
  g_assert_cmpuint (test_count_threads (), <=, threads);

  test_assert_ok (f, release (f, &f->error));
  test_assert_ok (f, finish (f, &reply));
  g_assert_cmpuint (test_count_threads (), <=, threads);
  wind_up (f, &reply, TRUE);
}

static void
test_cancelled_while_waiting (TestFixture *f)
{
  TestReply reply = { 0 };
  TestCall *canceller;

  begin_held (f, &reply);
  canceller = test_step_start (STEP (CANCEL, f->cancellable));

  test_assert_cancelled (f, finish (f, &reply));
  test_assert_ok (f, test_call_finish (canceller, &f->error));
  wind_up (f, &reply, FALSE);
}

/* The post was accepted or the work done, and saying otherwise would be a lie. */
static void
test_late_cancel_changes_nothing (TestFixture *f)
{
  TestReply reply = { 0 };

  begin_held (f, &reply);
  test_assert_ok (f, release (f, &f->error));
  if (f->variant == POOL_RUN)
    test_wait_until (JOB (f, CARRIED)->runs == 1);
  test_wait_until (g_main_context_pending (f->context));
  g_cancellable_cancel (f->cancellable);

  test_assert_ok (f, finish (f, &reply));
  wind_up (f, &reply, TRUE);
}

typedef struct
{
  TestFixture *f;
  TestReply reply;
  TestStep step;
} Dispatch;

static gboolean
dispatch_step (gpointer data)
{
  Dispatch *dispatch = data;
  TestFixture *f = dispatch->f;

  test_assert_ok (f, test_step_take (dispatch->step, &f->error));
  g_assert_null (dispatch->reply.result);

  return G_SOURCE_REMOVE;
}

/* A GTask that returns inside a later dispatch of its own context calls back on the spot. */
static void
take_in_dispatch (Dispatch *dispatch, TestStep step)
{
  g_autoptr (GSource) source = g_idle_source_new ();
  gint64 now = g_get_monotonic_time ();

  test_wait_until (g_get_monotonic_time () > now);
  dispatch->step = step;
  g_source_set_callback (source, dispatch_step, dispatch, NULL);
  g_source_attach (source, dispatch->f->context);
  test_iterate_until (dispatch->f->context, g_source_is_destroyed (source));
}

static gboolean
begin_dispatched (Dispatch *dispatch, GError **error)
{
  begin (dispatch->f, test_reply_receive, &dispatch->reply);
  return TRUE;
}

static void
finish_dispatched (Dispatch *dispatch, gboolean succeeds)
{
  TestFixture *f = dispatch->f;

  if (succeeds)
    test_assert_ok (f, finish (f, &dispatch->reply));
  else
    test_assert_cancelled (f, finish (f, &dispatch->reply));

  wind_up (f, &dispatch->reply, succeeds);
}

static void
test_not_inline_when_ready (TestFixture *f)
{
  Dispatch dispatch = { f };

  hold (f);
  test_assert_ok (f, release (f, &f->error));
  if (f->pool != NULL)
    test_assert_ok (f, xex_pool_wait_idle (f->pool, -1, NULL, &f->error));

  take_in_dispatch (&dispatch, FUNC_STEP (begin_dispatched, &dispatch));
  finish_dispatched (&dispatch, TRUE);
}

static void
test_not_inline_when_already_cancelled (TestFixture *f)
{
  Dispatch dispatch = { f };

  hold (f);
  g_cancellable_cancel (f->cancellable);
  take_in_dispatch (&dispatch, FUNC_STEP (begin_dispatched, &dispatch));
  finish_dispatched (&dispatch, FALSE);
}

static void
test_not_inside_release (TestFixture *f)
{
  Dispatch dispatch = { f };

  begin_held (f, &dispatch.reply);
  take_in_dispatch (&dispatch, FUNC_STEP (release, f));
  finish_dispatched (&dispatch, TRUE);
}

static void
test_not_inside_cancel (TestFixture *f)
{
  Dispatch dispatch = { f };

  begin_held (f, &dispatch.reply);
  take_in_dispatch (&dispatch, STEP (CANCEL, f->cancellable));
  finish_dispatched (&dispatch, FALSE);
}

static void
test_cancel_races_completion (TestFixture *f)
{
  TestReply reply = { 0 };
  gboolean cancel_here = g_test_rand_bit ();
  TestStep steps[] = { STEP (CANCEL, f->cancellable), FUNC_STEP (release, f) };
  TestCall *rival;
  gboolean succeeded;

  begin_held (f, &reply);
  rival = test_step_start_racing (steps[cancel_here]);
  test_assert_ok (f, test_step_take (steps[!cancel_here], &f->error));

  succeeded = finish (f, &reply);
  if (!succeeded)
    test_assert_cancelled (f, succeeded);
  test_assert_ok (f, test_call_finish (rival, &f->error));
  wind_up (f, &reply, succeeded);
}

static void
test_beginning_races (TestFixture *f)
{
  TestReply reply = { 0 };
  gboolean cancels = g_test_rand_bit ();
  TestCall *rival;

  hold (f);
  rival = test_step_start_racing (cancels ? STEP (CANCEL, f->cancellable) : FUNC_STEP (release, f));
  begin (f, test_reply_receive, &reply);

  if (cancels)
    test_assert_cancelled (f, finish (f, &reply));
  else
    test_assert_ok (f, finish (f, &reply));
  test_assert_ok (f, test_call_finish (rival, &f->error));
  wind_up (f, &reply, !cancels);
}

static void
add (const char *path, TestFixtureFunc func, guint rounds)
{
  test_add (path, func, .variants = { OPERATIONS }, .rounds = rounds);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  add ("/async/completes", test_completes, 1);
  add ("/async/without-cancellable", test_without_cancellable, 1);
  add ("/async/without-callback", test_without_callback, 1);
  add ("/async/adds-no-thread", test_adds_no_thread, 1);
  add ("/async/cancel/while-waiting", test_cancelled_while_waiting, 1);
  add ("/async/cancel/late", test_late_cancel_changes_nothing, 1);
  add ("/async/not-inline/when-ready", test_not_inline_when_ready, 1);
  add ("/async/not-inline/when-already-cancelled", test_not_inline_when_already_cancelled, 1);
  add ("/async/not-inline/in-release", test_not_inside_release, 1);
  add ("/async/not-inline/in-cancel", test_not_inside_cancel, 1);
  add ("/async/race/cancel-and-completion", test_cancel_races_completion, TEST_SCALE (200, 40));
  add ("/async/race/beginning", test_beginning_races, TEST_SCALE (200, 40));

  return g_test_run ();
}
