/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Discarding the queued jobs of a pool. */

#include "support/pool.h"

static void
assert_discarded_here (TestPool *t, guint begin, guint end)
{
  test_assert_jobs (t->ledger, begin, end, 0, 1);
  for (guint i = begin; i < end; i++)
    test_assert_destroyed_on (t->ledger, i, test_thread_id ());
}

static void
test_cancel (TestPool *t)
{
  test_pool_start_held (t, 2, 8);
  test_pool_post (t, 0, 4);
  test_assert_ok (t, test_pool_offer (t, 4, 8, 0, &t->error));

  xex_pool_cancel (t->pool);
  assert_discarded_here (t, 0, 8);
  test_assert_stat (t, closed, TRUE);
  test_assert_stat (t, cancelling, TRUE);
  test_assert_stat (t, cancelled, 8);

  /* Running jobs are neither stopped nor waited for. */
  test_assert_stat (t, running, 2);
  xex_pool_cancel (t->pool);
  test_gate_open (t->hold);
  test_assert_ok (t, test_pool_call_wait (t, &t->error));
  test_assert_stat (t, executed, 2);
  test_assert_stat (t, cancelled, 8);
}

static void
test_cancel_after_close (TestPool *t)
{
  test_pool_start_held (t, 1, 8);
  test_pool_post (t, 0, 8);

  xex_pool_close (t->pool);
  xex_pool_cancel (t->pool);
  assert_discarded_here (t, 0, 8);
}

static void
test_cancel_pending (TestPool *t)
{
  static const guint limits[] = { 1, 3, 1000 };

  for (guint i = 0; i < G_N_ELEMENTS (limits); i++)
    {
      guint capacity;

      test_pool_start_held (t, 2, limits[i]);
      capacity = xex_pool_get_capacity (t->pool);
      g_assert_cmpuint (xex_pool_cancel_pending (t->pool), ==, 0);

      test_pool_post (t, 0, capacity);
      g_assert_cmpuint (xex_pool_cancel_pending (t->pool), ==, capacity);
      assert_discarded_here (t, 0, capacity);
      test_assert_stat (t, closed, FALSE);
      test_assert_stat (t, cancelling, FALSE);
      test_assert_stat (t, cancelled, capacity);

      for (guint j = capacity; j < 2 * capacity; j++)
        g_assert_true (xex_pool_try_post (t->pool, TEST_JOB (t->ledger, j), NULL));
      test_pool_drain (t);
      test_assert_jobs (t->ledger, capacity, 2 * capacity, 1, 1);
    }
}

/* A worker that takes jobs in bunches must leave those it has not started within reach. */
static void
test_cancel_pending_behind_running_job (TestPool *t)
{
  test_pool_start_held (t, 1, 1000);
  for (guint i = 0; i < 1000; i++)
    test_pool_job (t, i)->gate = t->gate;
  test_pool_post (t, 0, 1000);

  test_gate_open (t->hold);
  test_gate_wait_for_arrivals (t->gate, 1);
  test_assert_stat (t, queued, 999);
  g_assert_cmpuint (xex_pool_cancel_pending (t->pool), ==, 999);
  g_assert_cmpuint (test_ledger_count_destroys (t->ledger), ==, 999);
}

static void
post_children_and_stay (gpointer data, GError **error)
{
  TestPool *t = data;

  test_pool_post (t, 1, 9);
  test_gate_pass (t->gate);
}

static gboolean
call_cancel_pending (gpointer pool, GError **error)
{
  return xex_pool_cancel_pending (pool) == 1000;
}

static void
test_cancel_pending_settles_before_destroying (TestPool *t)
{
  g_autoptr (GPtrArray) futures =
      g_ptr_array_new_with_free_func ((GDestroyNotify) xex_future_unref);
  TestCall *call;

  test_pool_start_held (t, 1, 1000);
  test_pool_job (t, 0)->destroy_gate = t->gate;
  for (guint i = 0; i < 1000; i++)
    g_ptr_array_add (futures, test_pool_submit (t, i));

  call = test_call_start (call_cancel_pending, t->pool);
  test_gate_wait_for_arrivals (t->gate, 1);
  for (guint i = 0; i < 1000; i++)
    g_assert_cmpint (xex_future_get_state (futures->pdata[i]), ==, XEX_FUTURE_STATE_CANCELLED);

  test_gate_open (t->gate);
  g_assert_true (test_call_finish (call, NULL));
  test_assert_jobs (t->ledger, 0, 1000, 0, 1);
}

static void
test_cancel_pending_children (TestPool *t)
{
  test_pool_start (t, 1, 8);
  test_pool_job (t, 0)->func = post_children_and_stay;
  test_pool_post (t, 0, 1);
  test_gate_wait_for_arrivals (t->gate, 1);

  g_assert_cmpuint (xex_pool_cancel_pending (t->pool), ==, 8);
  assert_discarded_here (t, 1, 9);
}

static void
test_cancel_pending_admits_sleeper (TestPool *t)
{
  TestCall *call;

  test_pool_start_held (t, 1, 1);
  test_pool_post (t, 0, 1);
  call = test_pool_post_asleep (t, 1);

  g_assert_cmpuint (xex_pool_cancel_pending (t->pool), ==, 1);
  test_assert_ok (t, test_call_finish (call, &t->error));

  test_pool_drain (t);
  test_assert_discarded (t->ledger, 0);
  test_assert_ran (t->ledger, 1);
}

static void
post_job_100 (gpointer t)
{
  test_pool_post (t, 100, 101);
}

/* Otherwise a destructor that always posts would keep the call going for ever. */
static void
test_cancel_pending_spares_later_jobs (TestPool *t)
{
  test_pool_start_held (t, 2, 8);
  test_pool_job (t, 0)->destroy_func = post_job_100;
  test_pool_post (t, 0, 4);

  g_assert_cmpuint (xex_pool_cancel_pending (t->pool), ==, 4);
  test_pool_drain (t);
  test_assert_ran (t->ledger, 100);
}

static void
post_then_cancel (TestPool *t)
{
  test_pool_post (t, 0, 4);
  g_assert_cmpuint (xex_pool_cancel_pending (t->pool), ==, 4);

  test_pool_post (t, 4, 8);
  xex_pool_cancel (t->pool);
  assert_discarded_here (t, 0, 8);
}

static void
test_cancel_from_job (TestPool *t)
{
  test_pool_start (t, 1, 8);
  test_pool_run_in_job (t, post_then_cancel);
}

static void
cancel_again (gpointer data)
{
  xex_pool_cancel (((TestPool *) data)->pool);
}

static void
test_cancel_from_destructor (TestPool *t)
{
  test_pool_start_held (t, 1, 8);
  for (guint i = 0; i < 8; i++)
    test_pool_job (t, i)->destroy_func = cancel_again;
  test_pool_post (t, 0, 8);

  xex_pool_cancel (t->pool);
  assert_discarded_here (t, 0, 8);
  test_assert_stat (t, cancelled, 8);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add ("/pool/cancel/discards", test_cancel);
  test_pool_add ("/pool/cancel/after-close", test_cancel_after_close);
  test_pool_add ("/pool/cancel-pending/discards", test_cancel_pending);
  test_pool_add ("/pool/cancel-pending/behind-running-job", test_cancel_pending_behind_running_job);
  test_pool_add ("/pool/cancel-pending/settles-before-destroying",
                 test_cancel_pending_settles_before_destroying);
  test_pool_add ("/pool/cancel-pending/children", test_cancel_pending_children);
  test_pool_add ("/pool/cancel-pending/admits-sleeper", test_cancel_pending_admits_sleeper);
  test_pool_add ("/pool/cancel-pending/spares-later-jobs", test_cancel_pending_spares_later_jobs);
  test_pool_add ("/pool/cancel/from-job", test_cancel_from_job);
  test_pool_add ("/pool/cancel/from-destructor", test_cancel_from_destructor);

  return g_test_run ();
}
