/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Offering a pool several jobs at once. */

#include "support/pool.h"

static const guint limits[] = { 1, 3, 1000 };

static void
offer_whole_limit (TestPool *t)
{
  guint limit = xex_pool_get_queue_limit (t->pool);

  test_assert_refused (t, test_pool_offer (t, 0, limit + 1, -1, &t->error), XEX_ERROR_TOO_LARGE);
  test_assert_jobs (t->ledger, 0, limit + 1, 0, 0);
  test_assert_stat (t, rejected, limit + 1);

  test_assert_ok (t, test_pool_offer (t, 0, limit, 0, &t->error));
}

static void
test_batch_limit (TestPool *t)
{
  for (guint i = 0; i < G_N_ELEMENTS (limits); i++)
    for (gboolean from_job = FALSE; from_job <= TRUE; from_job++)
      {
        test_pool_start (t, 2, limits[i]);
        if (from_job)
          test_pool_run_in_job (t, offer_whole_limit);
        else
          offer_whole_limit (t);

        test_pool_drain (t);
        test_assert_jobs (t->ledger, 0, limits[i], 1, 1);
      }
}

static void
test_batch_all_or_nothing (TestPool *t)
{
  test_pool_start_held (t, 1, 5);
  test_pool_post (t, 0, 3);

  test_assert_refused (t, test_pool_offer (t, 3, 6, 0, &t->error), XEX_ERROR_FULL);
  test_assert_refused (t, test_pool_offer (t, 3, 6, TEST_POOL_TIMEOUT_US, &t->error),
                       XEX_ERROR_TIMED_OUT);
  test_assert_stat (t, queued, 3);
  test_assert_stat (t, rejected, 6);

  test_assert_ok (t, test_pool_offer (t, 6, 8, 0, &t->error));
  test_pool_drain (t);
  test_assert_jobs (t->ledger, 3, 6, 0, 0);
  test_assert_jobs (t->ledger, 6, 8, 1, 1);
}

static void
test_batch_needs_one_queue (TestPool *t)
{
  test_pool_start_held (t, 2, 4);
  test_assert_ok (t, test_pool_offer (t, 0, 3, 0, &t->error));
  test_assert_ok (t, test_pool_offer (t, 3, 6, 0, &t->error));

  /* Two slots are free, one with each worker. */
  test_assert_refused (t, test_pool_offer (t, 6, 8, 0, &t->error), XEX_ERROR_FULL);
  test_assert_ok (t, test_pool_offer (t, 6, 7, 0, &t->error));
  test_assert_ok (t, test_pool_offer (t, 7, 8, 0, &t->error));
}

static void
test_bad_batch (TestPool *t)
{
  XexJob jobs[3];

  test_pool_start (t, 1, 8);
  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++)
    jobs[i] = test_ledger_describe (t->ledger, i);
  jobs[2].func = NULL;

  test_assert_refused (t, xex_pool_offer (t->pool, jobs, 0, 0, NULL, &t->error),
                       XEX_ERROR_INVALID_ARGUMENT);
  test_assert_refused (t, xex_pool_offer (t->pool, NULL, 1, 0, NULL, &t->error),
                       XEX_ERROR_INVALID_ARGUMENT);
  test_assert_refused (t, xex_pool_offer (t->pool, jobs, 3, 0, NULL, &t->error),
                       XEX_ERROR_INVALID_ARGUMENT);

  test_pool_drain (t);
  test_assert_jobs (t->ledger, 0, 3, 0, 0);
  test_assert_stat (t, submitted, 0);
}

static gboolean
offer_three (gpointer t, GError **error)
{
  return test_pool_offer (t, 3, 6, -1, error);
}

static void
test_batch_waits_for_enough_room (TestPool *t)
{
  TestCall *call;

  test_pool_start_held (t, 1, 3);
  for (guint i = 0; i < 3; i++)
    test_pool_job (t, i)->gate = t->gate;
  test_pool_post (t, 0, 3);
  call = test_call_start_asleep (offer_three, t);

  test_gate_open (t->hold);
  test_gate_wait_for_arrivals (t->gate, 1);
  test_wait_for_sleepers (1);
  test_assert_stat (t, queued, 2);

  test_gate_open (t->gate);
  test_assert_ok (t, test_call_finish (call, &t->error));
  test_pool_drain (t);
  test_assert_jobs (t->ledger, 0, 6, 1, 1);
}

static gboolean
post_without_cancellable (gpointer data, GError **error)
{
  TestPool *t = data;

  return xex_pool_post_with_timeout (t->pool, G_MAXINT64, TEST_JOB (t->ledger, 6), error);
}

/* A sleeper that gives up must pass on the turn that it was holding. */
static void
test_sleeper_behind_cancelled_batch (TestPool *t)
{
  TestCall *batch, *single;

  test_pool_start_held (t, 1, 3);
  for (guint i = 0; i < 3; i++)
    test_pool_job (t, i)->gate = t->gate;
  test_pool_post (t, 0, 3);
  batch = test_call_start_asleep (offer_three, t);
  single = test_call_start_asleep (post_without_cancellable, t);

  test_gate_open (t->hold);
  test_gate_wait_for_arrivals (t->gate, 1);
  g_cancellable_cancel (t->cancellable);

  test_assert_cancelled (t, test_call_finish (batch, &t->error));
  test_assert_ok (t, test_call_finish (single, &t->error));
}

#define MAX_FLOOD 2000

/* Lasts until the flooder has taken all the room that it can, and sleeps beside the batch. */
static void
outlast_flooder (gpointer data, GError **error)
{
  TestPool *t = data;

  while (test_count_sleepers () < 2 && !g_cancellable_is_cancelled (t->cancellable))
    g_thread_yield ();
}

/* Gives whether it was stopped before it had posted its all. */
static gboolean
flood (gpointer data, GError **error)
{
  TestPool *t = data;

  for (guint i = 0; i < MAX_FLOOD; i++)
    if (!xex_pool_post_with_context (t->pool, t->cancellable, outlast_flooder, t, NULL, NULL))
      return TRUE;

  g_cancellable_cancel (t->cancellable);
  return FALSE;
}

static void
test_batch_is_not_starved (TestPool *t)
{
  TestCall *flooder, *batch;

  test_pool_start_held (t, 1, 5);
  flooder = test_call_start_asleep (flood, t);
  batch = test_call_start_asleep (offer_three, t);
  test_gate_open (t->hold);

  test_assert_succeeds (test_call_finish (batch, &t->error), &t->error);
  g_cancellable_cancel (t->cancellable);
  g_assert_true (test_call_finish (flooder, NULL));
  test_pool_drain (t);
  test_assert_jobs (t->ledger, 3, 6, 1, 1);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add ("/pool/batch/limit", test_batch_limit);
  test_pool_add ("/pool/batch/all-or-nothing", test_batch_all_or_nothing);
  test_pool_add_for (XEX_SCHEDULING_WORK_STEALING, "/pool/batch/needs-one-queue",
                     test_batch_needs_one_queue);
  test_pool_add ("/pool/batch/bad", test_bad_batch);
  test_pool_add ("/pool/batch/waits-for-enough-room", test_batch_waits_for_enough_room);
  test_pool_add ("/pool/batch/sleeper-behind-cancelled", test_sleeper_behind_cancelled_batch);
  test_pool_add ("/pool/batch/is-not-starved", test_batch_is_not_starved);

  return g_test_run ();
}
