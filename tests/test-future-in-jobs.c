/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A worker that waits for a job still queued in its own pool runs that job, and no other. */

#include "support/pool.h"
#include "support/scale.h"

/* Queues jobs 0 and 2 around job 1, whose future becomes t->data. */
static void
submit_between_others (TestPool *t)
{
  test_pool_post (t, 0, 1);
  t->data = test_pool_submit (t, 1);
  test_pool_post (t, 2, 3);
}

static void
wait_and_check_ran_here (TestPool *t)
{
  g_autoptr (XexFuture) future = t->data;

  test_assert_ok (t, xex_future_wait (future, -1, t->cancellable, &t->error));
  test_assert_ran (t->ledger, 1);
  test_assert_ran_on (t->ledger, 1, test_thread_id ());
  test_assert_untouched (t->ledger, 0);
  test_assert_untouched (t->ledger, 2);
  g_assert_cmpint (xex_future_get_int (future, &t->error), ==, 1);
}

static void
submit_and_wait (TestPool *t)
{
  submit_between_others (t);
  wait_and_check_ran_here (t);
}

static void
test_own_child (TestPool *t)
{
  for (guint threads = 1; threads <= 2; threads++)
    {
      test_pool_start (t, threads, 3);
      test_pool_hold_workers (t, threads - 1);
      test_pool_run_in_job (t, submit_and_wait);

      test_pool_drain (t);
      test_assert_jobs (t->ledger, 0, 3, 1, 1);
      test_assert_stat (t, executed, threads + 3);
      test_assert_stat (t, cancelled, 0);
    }
}

static void
wait_in_job (gpointer t, GError **error)
{
  wait_and_check_ran_here (t);
}

/* Job 3 runs @func on the only worker, once jobs 0 to 2 have come from outside. */
static void
run_with_outside_jobs (TestPool *t, XexJobFunc func)
{
  test_pool_start (t, 1, 3);
  test_pool_job (t, 3)->gate = t->gate;
  test_pool_job (t, 3)->func = func;
  test_pool_post (t, 3, 4);
  test_gate_wait_for_arrivals (t->gate, 1);

  submit_between_others (t);
  test_gate_open (t->gate);
  test_pool_drain (t);
}

static void
test_outside_job (TestPool *t)
{
  run_with_outside_jobs (t, wait_in_job);
  test_assert_jobs (t->ledger, 0, 4, 1, 1);
  test_assert_stat (t, executed, 4);
}

static void
close_and_wait (gpointer data, GError **error)
{
  TestPool *t = data;

  xex_pool_close (t->pool);
  wait_and_check_ran_here (t);
}

static void
test_while_draining (TestPool *t)
{
  run_with_outside_jobs (t, close_and_wait);
  test_assert_jobs (t->ledger, 0, 4, 1, 1);
}

static void
wait_and_cancel_the_rest (gpointer data, GError **error)
{
  TestPool *t = data;

  wait_and_check_ran_here (t);
  g_assert_cmpuint (xex_pool_cancel_pending (t->pool), ==, 2);
}

static void
test_not_cancelled_afterwards (TestPool *t)
{
  run_with_outside_jobs (t, wait_and_cancel_the_rest);
  test_assert_stat (t, executed, 2);
  test_assert_stat (t, cancelled, 2);
}

static void
submit_and_wait_repeatedly (TestPool *t)
{
  for (guint i = 0; i < 100; i++)
    {
      g_autoptr (XexFuture) future =
          xex_pool_try_submit (t->pool, TEST_TASK (t->ledger, i), &t->error);

      g_assert_no_error (t->error);
      g_assert_cmpint (xex_future_get_int (future, &t->error), ==, i);
      test_assert_stat (t, queued, 0);
    }
}

static void
test_slot_is_freed (TestPool *t)
{
  test_pool_start (t, 1, 1);
  test_pool_run_in_job (t, submit_and_wait_repeatedly);
}

static void
wait_with_timeouts (TestPool *t)
{
  g_autoptr (XexFuture) future = test_pool_submit (t, 0);

  test_assert_refused (t, xex_future_wait (future, 0, NULL, &t->error), XEX_ERROR_TIMED_OUT);
  test_assert_refused (t, xex_future_wait (future, TEST_POOL_TIMEOUT_US, NULL, &t->error),
                       XEX_ERROR_TIMED_OUT);
  test_assert_untouched (t->ledger, 0);
}

static void
test_not_with_timeout (TestPool *t)
{
  test_pool_start (t, 1, 1);
  test_pool_run_in_job (t, wait_with_timeouts);
}

static void
wait_for_cancelled_child (TestPool *t)
{
  g_autoptr (XexFuture) future = test_pool_submit (t, 0);

  g_assert_true (xex_future_cancel (future));
  test_assert_cancelled (t, xex_future_get_value (future, &t->error));
}

static void
test_not_when_cancelled (TestPool *t)
{
  test_pool_start (t, 1, 1);
  test_pool_run_in_job (t, wait_for_cancelled_child);

  test_pool_drain (t);
  test_assert_discarded (t->ledger, 0);
}

static void
wait_for_failing_child (TestPool *t)
{
  g_autoptr (XexFuture) future = NULL;

  test_pool_job (t, 7)->fails = TRUE;
  future = test_pool_submit (t, 7);
  test_assert_fails (xex_future_get_value (future, &t->error), &t->error, TEST_ERROR, 7);
}

static void
test_failure_stays_with_child (TestPool *t)
{
  test_pool_start (t, 1, 1);
  test_pool_run_in_job (t, wait_for_failing_child);

  test_pool_drain (t);
  test_assert_stat (t, failed, 1);
}

static void
relay_result (XexFuture *future, gpointer source, GError **error)
{
  xex_future_return_int (future, xex_future_get_int (source, error));
}

static void
test_not_from_another_pool (TestPool *t)
{
  g_autoptr (XexPool) other = test_pool_try_new (t->scheduling, 1, 1, NULL);
  g_autoptr (XexFuture) future = NULL;
  g_autoptr (XexFuture) relayed = NULL;

  test_pool_start_held (t, 1, 1);
  future = test_pool_submit (t, 5);
  relayed = xex_pool_submit (other, NULL, relay_result, future, NULL, NULL);
  test_wait_for_sleepers (1);
  test_assert_untouched (t->ledger, 5);

  test_gate_open (t->hold);
  g_assert_cmpint (xex_future_get_int (relayed, &t->error), ==, 5);
}

typedef struct
{
  XexPool *pool;
  guint depth;
} Subtree;

static void
count_nodes (XexFuture *future, gpointer data, GError **error)
{
  const Subtree *tree = data;
  Subtree half = { tree->pool, tree->depth - 1 };
  XexFuture *halves[2];
  gint64 count = 1;

  for (guint i = 0; tree->depth > 1 && i < G_N_ELEMENTS (halves); i++)
    {
      halves[i] = xex_pool_submit (tree->pool, NULL, count_nodes, &half, NULL, error);
      g_assert_no_error (*error);
    }

  for (guint i = 0; tree->depth > 1 && i < G_N_ELEMENTS (halves); i++)
    {
      count += xex_future_get_int (halves[i], error);
      g_assert_no_error (*error);
      xex_future_unref (halves[i]);
    }

  xex_future_return_int (future, count);
}

/* Waiters, idle workers and thieves all race for the same jobs. */
static void
test_divide_and_conquer (TestPool *t)
{
  static const guint limits[] = { 1, 3, 1000 };
  const guint depth = TEST_SCALE (13, 10);
  const guint nodes = (1U << depth) - 1;

  for (guint threads = 1; threads <= 4; threads++)
    for (guint i = 0; i < G_N_ELEMENTS (limits); i++)
      {
        g_autoptr (XexFuture) future = NULL;
        Subtree tree;

        test_pool_start (t, threads, limits[i]);
        tree = (Subtree){ t->pool, depth };
        future = xex_pool_submit (t->pool, NULL, count_nodes, &tree, NULL, NULL);
        g_assert_cmpint (xex_future_get_int (future, &t->error), ==, nodes);

        test_pool_drain (t);
        test_assert_stat (t, submitted, nodes);
        test_assert_stat (t, executed, nodes);
      }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add ("/future/in-jobs/own-child", test_own_child);
  test_pool_add ("/future/in-jobs/outside-job", test_outside_job);
  test_pool_add ("/future/in-jobs/while-draining", test_while_draining);
  test_pool_add ("/future/in-jobs/not-cancelled-afterwards", test_not_cancelled_afterwards);
  test_pool_add ("/future/in-jobs/slot-is-freed", test_slot_is_freed);
  test_pool_add ("/future/in-jobs/not-with-timeout", test_not_with_timeout);
  test_pool_add ("/future/in-jobs/not-when-cancelled", test_not_when_cancelled);
  test_pool_add ("/future/in-jobs/failure-stays-with-child", test_failure_stays_with_child);
  test_pool_add ("/future/in-jobs/not-from-another-pool", test_not_from_another_pool);
  test_pool_add ("/future/in-jobs/divide-and-conquer", test_divide_and_conquer);

  return g_test_run ();
}
