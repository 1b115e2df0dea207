/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A future from submission until it settles: waiting for it, cancelling it, dropping it. */

#include "support/pool.h"
#include "support/race.h"
#include "support/scale.h"

#define assert_state(future, state)                                                                \
  g_assert_cmpint (xex_future_get_state (future), ==, XEX_FUTURE_STATE_##state)

/* A TestCallFunc. The future is t->data. */
static gboolean
call_wait (gpointer data, GError **error)
{
  TestPool *t = data;

  return xex_future_wait (t->data, -1, t->cancellable, error);
}

static gboolean
call_get_int (gpointer future, GError **error)
{
  return xex_future_get_int (future, error) != -1;
}

/* One held worker, and job 0 in the only slot. The future is t->data too. */
static XexFuture *
start_with_pending_future (TestPool *t)
{
  test_pool_start_held (t, 1, 1);
  t->data = test_pool_submit (t, 0);

  return t->data;
}

static void
test_boxed (TestPool *t)
{
  g_autoptr (XexFuture) future = start_with_pending_future (t);
  XexFuture *copy = g_boxed_copy (XEX_TYPE_FUTURE, future);

  g_assert_true (G_TYPE_IS_ENUM (XEX_TYPE_FUTURE_STATE));
  g_assert_true (copy == future);
  g_boxed_free (XEX_TYPE_FUTURE, copy);

  test_pool_drain (t);
  assert_state (future, SUCCEEDED);
}

static void
test_settles_after_destructor (TestPool *t)
{
  g_autoptr (TestGate) destroying = test_gate_new ();
  g_autoptr (XexFuture) future = start_with_pending_future (t);

  test_pool_job (t, 0)->gate = t->gate;
  test_pool_job (t, 0)->destroy_gate = destroying;
  assert_state (future, PENDING);

  test_gate_open (t->hold);
  test_gate_wait_for_arrivals (t->gate, 1);
  assert_state (future, RUNNING);

  /* The job has given its result and returned. */
  test_gate_open (t->gate);
  test_gate_wait_for_arrivals (destroying, 1);
  assert_state (future, RUNNING);
  test_assert_refused (t, xex_future_wait (future, 0, NULL, &t->error), XEX_ERROR_TIMED_OUT);

  test_gate_open (destroying);
  test_assert_ok (t, call_wait (t, &t->error));
  test_assert_ran (t->ledger, 0);
  assert_state (future, SUCCEEDED);
}

static void
test_back_to_back (TestPool *t)
{
  test_pool_start (t, 2, 1);

  for (guint i = 0; i < TEST_POOL_JOBS; i++)
    {
      g_autoptr (XexFuture) future = test_pool_submit (t, i);

      g_assert_cmpint (xex_future_get_int (future, &t->error), ==, i);
      test_assert_ran (t->ledger, i);
      g_assert_cmpuint (test_pool_job (t, i)->run_thread, !=, test_thread_id ());
    }
}

static void
test_timeouts (TestPool *t)
{
  g_autoptr (XexFuture) future = start_with_pending_future (t);
  gint64 start = g_get_monotonic_time ();

  g_assert_false (xex_future_wait (future, TEST_POOL_TIMEOUT_US, NULL, &t->error));
  g_assert_cmpint (g_get_monotonic_time () - start, >=, TEST_POOL_TIMEOUT_US);
  g_assert_error (t->error, XEX_ERROR, XEX_ERROR_TIMED_OUT);
  g_assert_true (g_str_has_prefix (t->error->message, "future: "));
  g_clear_error (&t->error);
  assert_state (future, PENDING);

  test_gate_open (t->hold);
  test_assert_ok (t, xex_future_wait (future, G_MAXINT64, NULL, &t->error));
  test_assert_ok (t, xex_future_wait (future, 0, NULL, &t->error));
}

static void
test_cancelled_wait_leaves_job (TestPool *t)
{
  g_autoptr (XexFuture) future = start_with_pending_future (t);
  TestCall *waiter = test_call_start_asleep (call_wait, t);
  TestCall *getter = test_call_start_asleep (call_get_int, future);

  g_cancellable_cancel (t->cancellable);
  test_assert_cancelled (t, test_call_finish (waiter, &t->error));
  test_assert_cancelled (t, call_wait (t, &t->error));
  assert_state (future, PENDING);

  test_gate_open (t->hold);
  test_assert_ok (t, test_call_finish (getter, &t->error));
}

static void
test_many_waiters (TestPool *t)
{
  g_autoptr (XexFuture) future = start_with_pending_future (t);
  TestCall *waiters[8];

  for (guint i = 0; i < G_N_ELEMENTS (waiters); i++)
    waiters[i] = test_call_start_asleep (call_wait, t);

  test_gate_open (t->hold);
  for (guint i = 0; i < G_N_ELEMENTS (waiters); i++)
    test_assert_ok (t, test_call_finish (waiters[i], &t->error));
  assert_state (future, SUCCEEDED);
}

/* Has @cancel end a pending future while two threads wait for it and no worker is free. */
static void
check_cancel_wakes_waiters (TestPool *t, TestPoolFunc cancel)
{
  g_autoptr (XexFuture) future = start_with_pending_future (t);
  TestCall *waiter = test_call_start_asleep (call_wait, t);
  TestCall *getter = test_call_start_asleep (call_get_int, future);

  cancel (t);
  assert_state (future, CANCELLED);
  test_assert_ok (t, test_call_finish (waiter, &t->error));
  test_assert_cancelled (t, test_call_finish (getter, &t->error));
  g_assert_true (xex_future_cancel (future));
}

static void
cancel_future (TestPool *t)
{
  g_assert_true (xex_future_cancel (t->data));
}

static void
cancel_pending (TestPool *t)
{
  g_assert_cmpuint (xex_pool_cancel_pending (t->pool), ==, 1);
}

static void
cancel_pool (TestPool *t)
{
  xex_pool_cancel (t->pool);
}

static void
test_cancel (TestPool *t)
{
  check_cancel_wakes_waiters (t, cancel_future);

  /* The slot and the data stay until the queue reaches the job. */
  test_assert_untouched (t->ledger, 0);
  test_assert_refused (t, test_pool_offer (t, 1, 2, 0, &t->error), XEX_ERROR_FULL);

  test_pool_drain (t);
  test_assert_discarded (t->ledger, 0);
  g_assert_cmpuint (test_pool_job (t, 0)->destroy_thread, !=, test_thread_id ());
  test_assert_stat (t, cancelled, 1);
  test_assert_stat (t, executed, 1);
}

static void
test_cancelled_by_pool (TestPool *t)
{
  check_cancel_wakes_waiters (t, cancel_pending);
  test_assert_discarded (t->ledger, 0);
  test_assert_ok (t, test_pool_offer (t, 1, 2, 0, &t->error));

  check_cancel_wakes_waiters (t, cancel_pool);
  test_assert_discarded (t->ledger, 0);
}

static void
test_cancelled_twice_over (TestPool *t)
{
  check_cancel_wakes_waiters (t, cancel_future);
  cancel_pending (t);

  test_assert_discarded (t->ledger, 0);
  test_assert_stat (t, cancelled, 1);
}

static void
test_cancel_too_late (TestPool *t)
{
  g_autoptr (XexFuture) future = start_with_pending_future (t);

  test_pool_job (t, 0)->gate = t->gate;
  test_gate_open (t->hold);
  test_gate_wait_for_arrivals (t->gate, 1);

  g_assert_false (xex_future_cancel (future));
  xex_pool_cancel (t->pool);
  assert_state (future, RUNNING);

  test_gate_open (t->gate);
  g_assert_cmpint (xex_future_get_int (future, &t->error), ==, 0);
  g_assert_false (xex_future_cancel (future));
  assert_state (future, SUCCEEDED);
}

static void
test_cancel_racing_start (TestPool *t)
{
  guint n_cancelled = 0;

  test_pool_start (t, 2, 3);

  for (guint i = 0; i < TEST_POOL_JOBS; i++)
    {
      g_autoptr (XexFuture) future = test_pool_submit (t, i);
      gboolean cancelled;

      test_spin (test_draw_delay (20000));
      cancelled = xex_future_cancel (future);
      n_cancelled += cancelled;

      g_assert_cmpint (xex_future_get_int (future, NULL), ==, cancelled ? -1 : (gint64) i);
      test_pool_drain (t);
      test_assert_job (t->ledger, i, !cancelled, 1);
    }

  test_assert_stat (t, cancelled, n_cancelled);
}

static void
test_dropping_neither_cancels_nor_waits (TestPool *t)
{
  xex_future_unref (start_with_pending_future (t));
  test_assert_untouched (t->ledger, 0);

  test_pool_drain (t);
  test_assert_ran (t->ledger, 0);
}

static void
test_outlives_pool (TestPool *t)
{
  g_autoptr (XexFuture) cancelled = NULL;
  g_autoptr (XexFuture) succeeded = NULL;
  gpointer pool;

  test_pool_start_held (t, 1, 2);
  cancelled = test_pool_submit (t, 0);
  succeeded = test_pool_submit (t, 1);
  xex_future_cancel (cancelled);

  pool = t->pool;
  g_object_add_weak_pointer (pool, &pool);
  test_gate_open (t->hold);
  g_clear_object (&t->pool);
  g_assert_null (pool);

  test_assert_ok (t, xex_future_wait (succeeded, -1, NULL, &t->error));
  g_assert_false (xex_future_cancel (succeeded));
  g_assert_cmpint (xex_future_get_int (succeeded, &t->error), ==, 1);
  g_assert_true (xex_future_cancel (cancelled));
  test_assert_cancelled (t, call_get_int (cancelled, &t->error));
}

/* A waiter holds no reference to the pool, which goes while the waiter comes or wakes. */
static void
test_wait_racing_last_unref (TestPool *t)
{
  for (guint round = 0; round < TEST_SCALE (200, 50); round++)
    {
      g_autoptr (XexFuture) future = start_with_pending_future (t);
      TestCall *getter =
          (round % 2 ? test_call_start_racing : test_call_start_asleep) (call_get_int, future);

      test_gate_open (t->hold);
      g_clear_object (&t->pool);
      test_assert_ok (t, test_call_finish (getter, &t->error));
    }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add_for (XEX_SCHEDULING_FIFO, "/future/states/boxed", test_boxed);
  test_pool_add ("/future/states/settles-after-destructor", test_settles_after_destructor);
  test_pool_add ("/future/states/back-to-back", test_back_to_back);
  test_pool_add ("/future/states/timeouts", test_timeouts);
  test_pool_add ("/future/states/cancelled-wait-leaves-job", test_cancelled_wait_leaves_job);
  test_pool_add ("/future/states/many-waiters", test_many_waiters);
  test_pool_add ("/future/states/cancel", test_cancel);
  test_pool_add ("/future/states/cancelled-by-pool", test_cancelled_by_pool);
  test_pool_add ("/future/states/cancelled-twice-over", test_cancelled_twice_over);
  test_pool_add ("/future/states/cancel-too-late", test_cancel_too_late);
  test_pool_add ("/future/states/cancel-racing-start", test_cancel_racing_start);
  test_pool_add ("/future/states/dropping-neither-cancels-nor-waits",
                 test_dropping_neither_cancels_nor_waits);
  test_pool_add ("/future/states/outlives-pool", test_outlives_pool);
  test_pool_add ("/future/states/wait-racing-last-unref", test_wait_racing_last_unref);

  return g_test_run ();
}
