/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Which job runs when, on which worker, and what its failure means. */

#include "support/pool.h"
#include "support/process.h"
#include "support/race.h"
#include "support/reply.h"
#include "support/scale.h"

#define CHILDREN 8

static void
test_order (TestPool *t)
{
  static const guint capacities[] = { 1, 3, 1000 };

  for (guint i = 0; i < G_N_ELEMENTS (capacities); i++)
    {
      test_pool_start (t, 1, capacities[i]);
      test_pool_post (t, 0, TEST_POOL_JOBS);
      test_pool_drain (t);
      test_assert_in_order (t->ledger, 0, TEST_POOL_JOBS);
    }
}

static void
post_mixture (TestPool *t)
{
  test_pool_post (t, 2, 4);
  xex_future_unref (test_pool_submit (t, 4));
  g_assert_true (test_pool_offer (t, 5, 8, 0, NULL));
}

static void
post_mixture_in_job (gpointer t, GError **error)
{
  post_mixture (t);
}

/* A worker's jobs, futures and batches all join the back of the one queue. */
static void
test_order_of_all_forms (TestPool *t)
{
  test_pool_start_held (t, 1, 8);
  test_pool_job (t, 0)->func = post_mixture_in_job;
  test_pool_post (t, 0, 2);

  test_pool_drain (t);
  test_assert_in_order (t->ledger, 0, 8);
}

static void
test_oldest_start_first (TestPool *t)
{
  test_pool_start_held (t, 4, 100);
  for (guint i = 0; i < 100; i++)
    test_pool_job (t, i)->gate = t->gate;
  test_pool_post (t, 0, 100);

  test_gate_open (t->hold);
  test_gate_wait_for_arrivals (t->gate, 4);
  test_assert_jobs (t->ledger, 0, 4, 1, 0);
  test_assert_jobs (t->ledger, 4, 100, 0, 0);
}

static void
post_children (TestPool *t)
{
  test_pool_post (t, 0, CHILDREN);
}

static void
test_newest_first (TestPool *t)
{
  test_pool_start (t, 3, CHILDREN);
  test_pool_hold_workers (t, 2);
  test_pool_run_in_job (t, post_children);
  test_wait_until (test_ledger_count_destroys (t->ledger) == CHILDREN);

  for (guint i = 0; i < CHILDREN; i++)
    g_assert_cmpuint (test_pool_job (t, i)->order, ==, CHILDREN - 1 - i);
}

static void
leave_children_to_thief (TestPool *t)
{
  guint64 stolen_before = test_pool_get_stats (t->pool).stolen;

  post_children (t);
  test_gate_open (t->hold);
  test_wait_until (test_ledger_count_destroys (t->ledger) == CHILDREN);

  test_assert_in_order (t->ledger, 0, CHILDREN);
  test_assert_stat (t, stolen, t->scheduling == XEX_SCHEDULING_FIFO ? 0 : stolen_before + CHILDREN);
}

static void
test_thief_takes_oldest (TestPool *t)
{
  test_pool_start (t, 2, CHILDREN);
  test_pool_hold_workers (t, 1);
  test_pool_run_in_job (t, leave_children_to_thief);
}

static void
test_nothing_to_steal (TestPool *t)
{
  test_pool_start (t, 1, CHILDREN);
  test_pool_run_in_job (t, post_children);
  test_pool_post (t, CHILDREN, 100);

  test_pool_drain (t);
  test_assert_stat (t, stolen, 0);
}

static void
test_busy_worker_delays_nobody (TestPool *t)
{
  test_pool_start (t, 4, 1000);
  test_pool_hold_workers (t, 3);

  test_pool_post (t, 0, TEST_POOL_JOBS);
  test_wait_until (test_ledger_count_destroys (t->ledger) == TEST_POOL_JOBS);
}

#define MEETING_SIZE 4
#define MEETINGS TEST_SCALE (300, 60)

/* Returns once every job of its group of MEETING_SIZE has started. */
static void
meet (gpointer data, GError **error)
{
  TestPool *t = data;

  test_wait_until (test_ledger_count_runs (t->ledger) % MEETING_SIZE == 0);
}

static void
offer_meeting (TestPool *t)
{
  guint begin = test_ledger_count_runs (t->ledger);

  g_assert_true (test_pool_offer (t, begin, begin + MEETING_SIZE, 0, NULL));
}

/* As many jobs as workers all run at once, however they arrive. */
static void
test_every_idle_worker_wakes (TestPool *t)
{
  test_pool_start (t, MEETING_SIZE, MEETING_SIZE);

  for (guint round = 0; round < MEETINGS; round++)
    {
      guint begin = round * MEETING_SIZE;

      for (guint i = begin; i < begin + MEETING_SIZE; i++)
        test_pool_job (t, i)->func = meet;

      if (round % 3 == 0)
        test_pool_post (t, begin, begin + MEETING_SIZE);
      else if (round % 3 == 1)
        offer_meeting (t);
      else
        test_pool_run_in_job (t, offer_meeting);

      test_pool_drain (t);
    }

  test_assert_jobs (t->ledger, 0, MEETINGS * MEETING_SIZE, 1, 1);
}

static void
wait_for_only_child (TestPool *t)
{
  for (guint i = 0; i < TEST_SCALE (2000, 300); i++)
    {
      test_pool_post (t, i, i + 1);
      test_wait_until (test_pool_job (t, i)->destroys == 1);
      g_assert_cmpuint (test_pool_job (t, i)->run_thread, !=, test_thread_id ());
    }
}

/* The parent blocks in a way that the pool cannot see. */
static void
test_blocked_parent (TestPool *t)
{
  test_pool_start (t, 2, 8);
  test_pool_run_in_job (t, wait_for_only_child);
}

static void
resubmit_until_others_ran (gpointer data, GError **error)
{
  TestPool *t = data;

  if (test_ledger_count_runs (t->ledger) < CHILDREN)
    g_assert_true (xex_pool_try_post (t->pool, resubmit_until_others_ran, t, NULL, error));
}

static void
start_resubmitting (TestPool *t)
{
  resubmit_until_others_ran (t, &t->error);
}

static void
test_outside_jobs_do_not_starve (TestPool *t)
{
  for (guint threads = 1; threads <= 2; threads++)
    {
      test_pool_start (t, threads, 64);
      for (guint i = 0; i < threads; i++)
        test_pool_run_in_job (t, start_resubmitting);

      post_children (t);
      test_wait_until (test_ledger_count_destroys (t->ledger) == CHILDREN);

      /* A job may still be about to resubmit itself, which a closed pool would refuse. */
      test_pool_drain (t);
    }
}

static void
bury_children (TestPool *t)
{
  post_children (t);
  start_resubmitting (t);
}

static void
test_older_children_do_not_starve (TestPool *t)
{
  test_pool_start (t, 1, 64);
  test_pool_run_in_job (t, bury_children);
  test_wait_until (test_ledger_count_destroys (t->ledger) == CHILDREN);
}

/* Nor does a stream of newer jobs from outside keep a worker from its own. */
static void
test_flood_starves_no_child (TestPool *t)
{
  test_pool_start (t, 1, 64);
  test_pool_run_in_job (t, post_children);

  TEST_REPEAT_UNTIL (xex_pool_post_with_context (t->pool, NULL, test_do_nothing, NULL, NULL, NULL),
                     test_ledger_count_destroys (t->ledger) == CHILDREN);
}

/* Longer than a worker ever spins. */
#define MAX_JITTER_NS 80000

/* Nothing but its own post can wake a worker for each job: a lost wake-up is a hang. */
static void
test_arrival_while_falling_asleep (TestPool *t)
{
  for (guint threads = 1; threads <= 2; threads++)
    {
      atomic_uint runs = 0;

      test_pool_start (t, threads, 1);
      for (guint i = 1; i <= TEST_SCALE (50000, 5000); i++)
        {
          test_spin (test_draw_delay (MAX_JITTER_NS));
          g_assert_true (xex_pool_try_post (t->pool, test_count_up, &runs, NULL, NULL));
          test_assert_ok (t, test_pool_call_wait_idle (t, &t->error));
          g_assert_cmpuint (runs, ==, i);
        }
    }
}

static void
use_gio_threads (void)
{
  g_autoptr (GFile) root = g_file_new_for_path ("/");
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GFileInfo) info = NULL;
  TestReply reply = { 0 };

  g_file_query_info_async (root, G_FILE_ATTRIBUTE_STANDARD_TYPE, G_FILE_QUERY_INFO_NONE,
                           G_PRIORITY_DEFAULT, NULL, test_reply_receive, &reply);
  result = test_reply_take (&reply, g_main_context_default ());
  info = g_file_query_info_finish (root, result, NULL);
  g_assert_nonnull (info);
}

static void
test_blocked_pool_is_isolated (TestPool *t)
{
  g_autoptr (XexPool) other = test_pool_try_new (t->scheduling, 2, 8, NULL);
  TestCall *sleeper;
  guint capacity, threads;

  test_pool_start_held (t, 4, 8);
  capacity = xex_pool_get_capacity (t->pool);
  test_pool_post (t, 0, capacity);
  sleeper = test_pool_post_asleep (t, capacity);
  threads = test_count_threads ();

  for (guint i = 100; i < 1100; i++)
    g_assert_true (xex_pool_post_with_context (other, NULL, TEST_JOB (t->ledger, i), NULL));
  test_assert_ok (t, xex_pool_wait_idle (other, -1, NULL, &t->error));
  test_assert_jobs (t->ledger, 100, 1100, 1, 1);
  g_assert_cmpuint (test_count_threads (), <=, threads);

  use_gio_threads ();
  test_assert_jobs (t->ledger, 0, capacity + 1, 0, 0);

  test_gate_open (t->hold);
  test_assert_ok (t, test_call_finish (sleeper, &t->error));
}

/* A second warning would be fatal. */
static void
test_failure_is_logged_once (TestPool *t)
{
  test_pool_start (t, 1, 8);
  test_pool_job (t, 3)->fails = TRUE;

  g_test_expect_message ("Xex", G_LOG_LEVEL_WARNING, "*job 3 failed*");
  test_pool_post (t, 0, 8);
  test_pool_drain (t);
  g_test_assert_expected_messages ();

  /* The pool goes on, and the next job starts with no error set. */
  test_pool_post (t, 8, 9);
  test_assert_ok (t, test_pool_call_shutdown (t, &t->error));
  test_assert_jobs (t->ledger, 0, 9, 1, 1);
  test_assert_stat (t, executed, 9);
  test_assert_stat (t, failed, 1);
}

static void
stop_as_cancelled (gpointer data, GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "stopped");
}

static void
test_cancelled_is_no_failure (TestPool *t)
{
  test_pool_start (t, 1, 8);
  test_pool_job (t, 0)->func = stop_as_cancelled;
  test_pool_job (t, 1)->func = stop_as_cancelled;
  test_pool_post (t, 0, 1);
  xex_future_unref (test_pool_submit (t, 1));

  test_pool_drain (t);
  test_assert_stat (t, executed, 2);
  test_assert_stat (t, failed, 0);
  test_assert_stat (t, cancelled, 0);
}

static void
check_previous_destroyed (gpointer data, GError **error)
{
  TestPool *t = data;

  g_assert_cmpuint (test_ledger_count_destroys (t->ledger), ==,
                    test_ledger_count_runs (t->ledger) - 1);
}

static void
test_destroyed_right_after_running (TestPool *t)
{
  test_pool_start_held (t, 1, 1000);
  for (guint i = 0; i < 1000; i++)
    test_pool_job (t, i)->func = check_previous_destroyed;
  test_pool_post (t, 0, 1000);

  test_pool_drain (t);
  test_assert_jobs (t->ledger, 0, 1000, 1, 1);
}

int
main (int argc, char **argv)
{
  /* The test of GIO needs local files only, and none of the desktop's modules. */
  g_setenv ("GIO_USE_VFS", "local", TRUE);
  test_init (&argc, &argv);

  test_pool_add_for (XEX_SCHEDULING_FIFO, "/pool/scheduling/order", test_order);
  test_pool_add_for (XEX_SCHEDULING_FIFO, "/pool/scheduling/order-of-all-forms",
                     test_order_of_all_forms);
  test_pool_add_for (XEX_SCHEDULING_FIFO, "/pool/scheduling/oldest-start-first",
                     test_oldest_start_first);
  test_pool_add_for (XEX_SCHEDULING_WORK_STEALING, "/pool/scheduling/newest-first",
                     test_newest_first);
  test_pool_add ("/pool/scheduling/thief-takes-oldest", test_thief_takes_oldest);
  test_pool_add ("/pool/scheduling/nothing-to-steal", test_nothing_to_steal);
  test_pool_add ("/pool/scheduling/busy-worker-delays-nobody", test_busy_worker_delays_nobody);
  test_pool_add ("/pool/scheduling/every-idle-worker-wakes", test_every_idle_worker_wakes);
  test_pool_add ("/pool/scheduling/blocked-parent", test_blocked_parent);
  test_pool_add ("/pool/scheduling/outside-jobs-do-not-starve", test_outside_jobs_do_not_starve);
  test_pool_add ("/pool/scheduling/older-children-do-not-starve",
                 test_older_children_do_not_starve);
  test_pool_add ("/pool/scheduling/flood-starves-no-child", test_flood_starves_no_child);
  test_pool_add ("/pool/scheduling/arrival-while-falling-asleep",
                 test_arrival_while_falling_asleep);
  test_pool_add ("/pool/scheduling/blocked-pool-is-isolated", test_blocked_pool_is_isolated);
  test_pool_add ("/pool/scheduling/failure-is-logged-once", test_failure_is_logged_once);
  test_pool_add ("/pool/scheduling/cancelled-is-no-failure", test_cancelled_is_no_failure);
  test_pool_add ("/pool/scheduling/destroyed-right-after-running",
                 test_destroyed_right_after_running);

  return g_test_run ();
}
