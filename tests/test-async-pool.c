/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* What is particular to xex_pool_run_async(), xex_pool_shutdown_async() and
 * xex_future_wait_async(). They are begun on the global default context.
 */

#include "support/fixture.h"
#include "support/reply.h"
#include "support/runnable.h"

static void
begin_run (TestFixture *f, guint index, GCancellable *cancellable, TestReply *reply)
{
  g_autoptr (XexRunnable) runnable = test_runnable_new (JOB (f, index));

  xex_pool_run_async (f->pool, runnable, cancellable, test_reply_receive, reply);
}

static gboolean
finish_run (TestFixture *f, TestReply *reply)
{
  g_autoptr (GAsyncResult) result = test_reply_take (reply, g_main_context_default ());

  return xex_pool_run_finish (f->pool, result, &f->error);
}

static gboolean
finish_shutdown (TestFixture *f, TestReply *reply)
{
  g_autoptr (GAsyncResult) result = test_reply_take (reply, g_main_context_default ());

  return xex_pool_shutdown_finish (f->pool, result, &f->error);
}

static gboolean
finish_wait (TestFixture *f, XexFuture *future, TestReply *reply)
{
  g_autoptr (GAsyncResult) result = test_reply_take (reply, g_main_context_default ());

  return xex_future_wait_finish (future, result, &f->error);
}

static void
assert_no_reply_yet (TestReply *reply)
{
  test_iterate_pending (NULL);
  g_assert_null (reply->result);
}

/* Ends the pool and delivers what is on its way, after which every runnable is gone. */
static void
wind_up (TestFixture *f)
{
  test_gate_open (f->gate);
  test_assert_ok (f, xex_pool_shutdown (f->pool, NULL, &f->error));
  test_iterate_pending (NULL);
}

static void
test_runnable_interface (TestFixture *f)
{
  g_autoptr (XexRunnable) runnable = test_runnable_new (JOB (f, 0));
  g_autoptr (XexRunnable) failing = test_runnable_new (JOB (f, 1));

  g_assert_true (G_TYPE_IS_INTERFACE (XEX_TYPE_RUNNABLE));
  g_assert_true (g_type_is_a (XEX_TYPE_RUNNABLE, G_TYPE_OBJECT));

  test_assert_ok (f, xex_runnable_run (runnable, f->cancellable, &f->error));
  g_assert_true (test_runnable_get_cancellable (runnable) == f->cancellable);
  test_assert_ran_on (f->ledger, 0, test_thread_id ());

  JOB (f, 1)->fails = TRUE;
  test_assert_job_failed (f, xex_runnable_run (failing, NULL, &f->error), 1);
}

static void
assert_on_worker (gpointer pool, GError **error)
{
  g_assert_true (xex_pool_is_worker_thread (pool));
}

/* A binding's wrapper may be released on no other thread than the caller's. */
static void
test_runs_on_worker (TestFixture *f)
{
  XexRunnable *runnable = test_runnable_new (JOB (f, 0));
  TestReply reply = { 0 };

  f->pool = test_make_pool (f, "runs", 2, 2);
  test_set_job (f, 0, assert_on_worker, f->pool);
  xex_pool_run_async (f->pool, runnable, f->cancellable, test_reply_receive, &reply);
  test_assert_ok (f, finish_run (f, &reply));
  g_assert_true (test_runnable_get_cancellable (runnable) == f->cancellable);
  g_object_unref (runnable);

  begin_run (f, 1, NULL, &reply);
  test_assert_ok (f, finish_run (f, &reply));

  wind_up (f);
  test_assert_jobs (f->ledger, 0, 2, 1, 1);
  test_assert_destroyed_on (f->ledger, 0, test_thread_id ());
  test_assert_destroyed_on (f->ledger, 1, test_thread_id ());
  g_assert_cmpuint (xex_pool_get_executed (f->pool), ==, 2);
}

static void
test_run_gives_error (TestFixture *f)
{
  TestReply reply = { 0 };

  f->pool = test_make_pool (f, "fails", 1, 1);
  JOB (f, 7)->fails = TRUE;
  begin_run (f, 7, NULL, &reply);
  test_assert_job_failed (f, finish_run (f, &reply), 7);

  wind_up (f);
  g_assert_cmpuint (xex_pool_get_failed (f->pool), ==, 1);
}

static void
test_more_runs_than_room (TestFixture *f)
{
  TestReply replies[200] = { 0 };

  test_make_held_pool (f, 3);
  for (guint i = 0; i < G_N_ELEMENTS (replies); i++)
    begin_run (f, i, NULL, &replies[i]);
  g_assert_cmpuint (xex_pool_get_queued (f->pool), ==, 3);

  test_gate_open (f->gate);
  for (guint i = 0; i < G_N_ELEMENTS (replies); i++)
    {
      test_assert_ok (f, finish_run (f, &replies[i]));
      g_assert_false (JOB (f, i)->running);
    }

  wind_up (f);
  test_assert_jobs (f->ledger, 0, G_N_ELEMENTS (replies), 1, 1);
  if (f->scheduling == XEX_SCHEDULING_FIFO)
    test_assert_in_order (f->ledger, 0, G_N_ELEMENTS (replies));
  g_assert_cmpuint (xex_pool_get_rejected (f->pool), ==, 0);
}

static void
test_started_run_is_waited_for (TestFixture *f)
{
  TestReply reply = { 0 };

  f->pool = test_make_pool (f, "started", 1, 1);
  JOB (f, 0)->gate = f->gate;
  begin_run (f, 0, f->cancellable, &reply);
  test_gate_wait_for_arrivals (f->gate, 1);

  g_cancellable_cancel (f->cancellable);
  xex_pool_cancel (f->pool);
  assert_no_reply_yet (&reply);

  test_gate_open (f->gate);
  test_assert_ok (f, finish_run (f, &reply));
  wind_up (f);
}

static void
test_cancelled_run_never_starts (TestFixture *f)
{
  TestReply reply = { 0 };

  test_make_held_pool (f, 1);
  begin_run (f, 0, f->cancellable, &reply);
  g_assert_cmpuint (xex_pool_get_queued (f->pool), ==, 1);

  g_cancellable_cancel (f->cancellable);
  test_assert_cancelled (f, finish_run (f, &reply));
  wind_up (f);
  test_assert_discarded (f->ledger, 0);
}

/* Run 0 is queued, and run 1 waits for room. */
static void
begin_two_runs (TestFixture *f, TestReply *replies)
{
  test_make_held_pool (f, 1);
  for (guint i = 0; i < 2; i++)
    begin_run (f, i, NULL, &replies[i]);
}

static void
test_close_refuses_waiting_run (TestFixture *f)
{
  TestReply replies[2] = { 0 };

  begin_two_runs (f, replies);
  xex_pool_close (f->pool);
  test_assert_refused (f, finish_run (f, &replies[1]), XEX_ERROR_CLOSED);

  test_gate_open (f->gate);
  test_assert_ok (f, finish_run (f, &replies[0]));
  begin_run (f, 2, NULL, &replies[0]);
  test_assert_refused (f, finish_run (f, &replies[0]), XEX_ERROR_CLOSED);

  wind_up (f);
  test_assert_ran (f->ledger, 0);
  test_assert_jobs (f->ledger, 1, 3, 0, 1);
}

static void
test_cancel_ends_both_runs (TestFixture *f)
{
  TestReply replies[2] = { 0 };

  begin_two_runs (f, replies);
  xex_pool_cancel (f->pool);
  test_assert_cancelled (f, finish_run (f, &replies[0]));
  test_assert_refused (f, finish_run (f, &replies[1]), XEX_ERROR_CLOSED);

  wind_up (f);
  test_assert_jobs (f->ledger, 0, 2, 0, 1);
}

static void
test_cancel_pending_makes_room (TestFixture *f)
{
  TestReply replies[2] = { 0 };

  begin_two_runs (f, replies);
  g_assert_cmpuint (xex_pool_cancel_pending (f->pool), ==, 1);
  test_assert_cancelled (f, finish_run (f, &replies[0]));

  test_gate_open (f->gate);
  test_assert_ok (f, finish_run (f, &replies[1]));
  wind_up (f);
  test_assert_discarded (f->ledger, 0);
  test_assert_ran (f->ledger, 1);
}

static void
test_run_keeps_pool_alive (TestFixture *f)
{
  TestReply replies[2] = { 0 };

  begin_two_runs (f, replies);
  g_object_add_weak_pointer (G_OBJECT (f->pool), (gpointer *) &f->pool);
  g_object_unref (f->pool);
  g_assert_nonnull (f->pool);

  test_gate_open (f->gate);
  for (guint i = 0; i < 2; i++)
    test_assert_ok (f, finish_run (f, &replies[i]));

  test_iterate_until (NULL, f->pool == NULL);
  test_assert_jobs (f->ledger, 0, 2, 1, 1);
}

static void
test_failed_construction (TestFixture *f)
{
  TestReply reply = { 0 };

  f->pool = g_object_new (XEX_TYPE_POOL, "threads", 257, NULL);

  begin_run (f, 0, NULL, &reply);
  test_assert_refused (f, finish_run (f, &reply), XEX_ERROR_INVALID_ARGUMENT);
  test_assert_discarded (f->ledger, 0);
  xex_pool_shutdown_async (f->pool, NULL, test_reply_receive, &reply);
  test_assert_refused (f, finish_shutdown (f, &reply), XEX_ERROR_INVALID_ARGUMENT);
}

static void
test_shutdown_covers_destructors (TestFixture *f)
{
  g_autoptr (TestGate) destroy_gate = test_gate_new ();
  TestReply replies[2] = { 0 };

  test_make_held_pool (f, 2);
  JOB (f, 1)->destroy_gate = destroy_gate;
  test_post_to_pool (f, f->pool, 0, 2);
  for (guint i = 0; i < 2; i++)
    xex_pool_shutdown_async (f->pool, NULL, test_reply_receive, &replies[i]);
  g_assert_true (xex_pool_get_closed (f->pool));

  test_gate_open (f->gate);
  test_gate_wait_for_arrivals (destroy_gate, 1);
  assert_no_reply_yet (&replies[0]);

  test_gate_open (destroy_gate);
  for (guint i = 0; i < 2; i++)
    test_assert_ok (f, finish_shutdown (f, &replies[i]));
  test_assert_jobs (f->ledger, 0, 2, 1, 1);

  xex_pool_shutdown_async (f->pool, NULL, test_reply_receive, &replies[0]);
  test_assert_ok (f, finish_shutdown (f, &replies[0]));
}

/* This is the way out of the deadlock that the blocking call would be refused for. */
static void
test_shutdown_lets_jobs_reach_the_loop (TestFixture *f)
{
  TestStep calls[8];
  TestReply reply = { 0 };
  guint id = xex_owner_executor_attach (f->executor, NULL);

  f->pool = test_make_pool (f, "callers", 2, G_N_ELEMENTS (calls));
  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    {
      calls[i] = STEP (RUN_SYNC, f->executor, JOB (f, i));
      test_assert_ok (f, xex_pool_try_post (f->pool, test_step_job, &calls[i], NULL, &f->error));
    }

  xex_pool_shutdown_async (f->pool, NULL, test_reply_receive, &reply);
  test_assert_ok (f, finish_shutdown (f, &reply));
  test_assert_jobs (f->ledger, 0, G_N_ELEMENTS (calls), 1, 1);
  g_source_remove (id);
}

static gboolean
begin_shutdown (TestReply *reply, GError **error)
{
  xex_pool_shutdown_async (reply->source_object, NULL, test_reply_receive, reply);
  return TRUE;
}

static void
test_shutdown_from_own_job (TestFixture *f)
{
  TestReply reply = { 0 };
  TestActor *job;

  f->pool = reply.source_object = test_make_pool (f, "own", 1, 1);
  job = test_actor_start_in_pool (f->pool);
  test_actor_do (job, FUNC_STEP (begin_shutdown, &reply));
  assert_no_reply_yet (&reply);

  test_actor_free (job);
  test_assert_ok (f, finish_shutdown (f, &reply));
}

static void
test_wait_ends_whatever_the_outcome (TestFixture *f)
{
  XexFuture *futures[3];
  TestReply replies[3] = { 0 };

  test_make_held_pool (f, 3);
  JOB (f, 1)->fails = TRUE;
  for (guint i = 0; i < 3; i++)
    {
      futures[i] = test_submit (f, f->pool, i);
      xex_future_wait_async (futures[i], NULL, test_reply_receive, &replies[i]);
    }

  g_assert_true (xex_future_cancel (futures[2]));
  test_assert_ok (f, finish_wait (f, futures[2], &replies[2]));
  test_gate_open (f->gate);
  for (guint i = 0; i < 2; i++)
    test_assert_ok (f, finish_wait (f, futures[i], &replies[i]));

  g_assert_cmpint (xex_future_get_state (futures[0]), ==, XEX_FUTURE_STATE_SUCCEEDED);
  test_assert_job_failed (f, xex_future_get_value (futures[1], &f->error), 1);
  for (guint i = 0; i < 3; i++)
    xex_future_unref (futures[i]);
}

static void
test_cancelled_wait_leaves_job_and_other_waits (TestFixture *f)
{
  TestReply replies[3] = { 0 };

  test_make_held_pool (f, 1);
  f->future = test_submit (f, f->pool, 5);
  for (guint i = 0; i < 3; i++)
    xex_future_wait_async (f->future, i == 1 ? f->cancellable : NULL, test_reply_receive,
                           &replies[i]);

  g_cancellable_cancel (f->cancellable);
  test_assert_cancelled (f, finish_wait (f, f->future, &replies[1]));
  g_assert_cmpint (xex_future_get_state (f->future), ==, XEX_FUTURE_STATE_PENDING);

  test_gate_open (f->gate);
  test_assert_ok (f, finish_wait (f, f->future, &replies[0]));
  test_assert_ok (f, finish_wait (f, f->future, &replies[2]));
  g_assert_cmpint (xex_future_get_int (f->future, &f->error), ==, 5);
}

static void
test_wait_keeps_future_alive (TestFixture *f)
{
  TestReply reply = { 0 };
  XexFuture *future;

  test_make_held_pool (f, 1);
  future = test_submit (f, f->pool, 0);
  xex_future_wait_async (future, NULL, test_reply_receive, &reply);
  xex_future_unref (future);

  test_gate_open (f->gate);
  g_clear_object (&f->pool);
  test_assert_ok (f, finish_wait (f, future, &reply));
}

static void
add (const char *path, TestFixtureFunc func)
{
  test_add (path, func, .schedulings = TRUE);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add ("/async/runnable/interface", test_runnable_interface);
  add ("/async/pool/run/on-worker", test_runs_on_worker);
  add ("/async/pool/run/gives-error", test_run_gives_error);
  add ("/async/pool/run/more-than-room", test_more_runs_than_room);
  add ("/async/pool/run/started-is-waited-for", test_started_run_is_waited_for);
  add ("/async/pool/run/cancelled-never-starts", test_cancelled_run_never_starts);
  add ("/async/pool/run/close", test_close_refuses_waiting_run);
  add ("/async/pool/run/cancel", test_cancel_ends_both_runs);
  add ("/async/pool/run/cancel-pending", test_cancel_pending_makes_room);
  add ("/async/pool/run/keeps-pool-alive", test_run_keeps_pool_alive);
  add ("/async/pool/shutdown/covers-destructors", test_shutdown_covers_destructors);
  add ("/async/pool/shutdown/lets-jobs-reach-the-loop", test_shutdown_lets_jobs_reach_the_loop);
  add ("/async/pool/shutdown/from-own-job", test_shutdown_from_own_job);
  test_add ("/async/pool/failed-construction", test_failed_construction);
  add ("/async/future/whatever-the-outcome", test_wait_ends_whatever_the_outcome);
  add ("/async/future/cancelled-wait", test_cancelled_wait_leaves_job_and_other_waits);
  add ("/async/future/kept-alive", test_wait_keeps_future_alive);

  return g_test_run ();
}
