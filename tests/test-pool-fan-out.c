/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A worker that would wait for ever for room in its own pool runs the new job itself. */

#include "support/pool.h"
#include "support/scale.h"

#define MAX_DEPTH 64
#define FILLER (TEST_POOL_JOBS - 1)

/* Fills a pool whose workers are all busy, with the last jobs of the ledger. */
static void
fill_queue (TestPool *t)
{
  test_pool_post (t, TEST_POOL_JOBS - xex_pool_get_capacity (t->pool), TEST_POOL_JOBS);
}

static void
assert_ran_here (TestPool *t, guint begin, guint end)
{
  test_assert_jobs (t->ledger, begin, end, 1, 1);
  for (guint i = begin; i < end; i++)
    test_assert_ran_on (t->ledger, i, test_thread_id ());
}

static void
overfill_in_every_form (TestPool *t)
{
  g_autoptr (XexFuture) submitted = NULL;
  g_autoptr (XexFuture) offered = NULL;

  fill_queue (t);

  test_pool_post (t, 0, 1);
  submitted = test_pool_submit (t, 1);
  offered = xex_pool_offer_task (t->pool, TEST_TASK (t->ledger, 2), -1, NULL, &t->error);
  test_assert_ok (t, test_pool_offer (t, 3, 6, -1, &t->error));

  assert_ran_here (t, 0, 6);
  test_assert_in_order (t->ledger, 0, 6);
  g_assert_cmpint (xex_future_get_int (submitted, &t->error), ==, 1);
  g_assert_cmpint (xex_future_get_int (offered, &t->error), ==, 2);

  test_assert_untouched (t->ledger, FILLER);
  test_assert_stat (t, queued, 3);
  test_assert_stat (t, submitted, 1 + 3 + 6);
  test_assert_stat (t, executed, 6);
  test_assert_stat (t, rejected, 0);
}

static void
test_every_form (TestPool *t)
{
  test_pool_start (t, 1, 3);
  test_pool_run_in_job (t, overfill_in_every_form);
}

static void
offer_more_than_fits (TestPool *t)
{
  test_pool_post (t, FILLER, FILLER + 1);

  test_assert_ok (t, test_pool_offer (t, 0, 3, -1, &t->error));
  assert_ran_here (t, 0, 3);
  test_assert_stat (t, queued, 1);

  test_assert_refused (t, test_pool_offer (t, 3, 7, -1, &t->error), XEX_ERROR_TOO_LARGE);
}

static void
test_batch_is_not_split (TestPool *t)
{
  test_pool_start (t, 1, 3);
  test_pool_run_in_job (t, offer_more_than_fits);
}

static void
overfill_with_limits (TestPool *t)
{
  fill_queue (t);

  test_assert_refused (t, xex_pool_try_post (t->pool, TEST_JOB (t->ledger, 0), &t->error),
                       XEX_ERROR_FULL);
  test_assert_refused (t, test_pool_offer (t, 1, 2, TEST_POOL_TIMEOUT_US, &t->error),
                       XEX_ERROR_TIMED_OUT);
  g_assert_cmpuint (test_ledger_count_runs (t->ledger), ==, 0);
}

/* A wait that ends by itself is no deadlock. */
static void
test_not_with_timeout (TestPool *t)
{
  test_pool_start (t, 1, 1);
  test_pool_run_in_job (t, overfill_with_limits);
}

static void
post_job_1 (gpointer t, GError **error)
{
  test_pool_post (t, 1, 2);
}

static void
test_not_while_another_worker_is_awake (TestPool *t)
{
  test_pool_start (t, 2, 1);
  test_pool_hold_workers (t, 1);

  test_pool_job (t, 0)->gate = t->gate;
  test_pool_job (t, 0)->func = post_job_1;
  test_pool_post (t, 0, 1);
  test_gate_wait_for_arrivals (t->gate, 1);
  fill_queue (t);

  test_gate_open (t->gate);
  test_wait_for_sleepers (1);
  test_assert_untouched (t->ledger, 1);

  test_pool_drain (t);
  test_assert_jobs (t->ledger, 0, 2, 1, 1);
}

/* Each job posts the next one, until that is refused. */
static void
post_next (gpointer data, GError **error)
{
  TestPool *t = data;
  guint next = test_ledger_count_runs (t->ledger);

  test_pool_job (t, next)->func = post_next;
  if (!xex_pool_post_with_context (t->pool, NULL, TEST_JOB (t->ledger, next), &t->error))
    test_assert_refused (t, FALSE, XEX_ERROR_WOULD_DEADLOCK);
}

static void
nest_until_refused (TestPool *t)
{
  fill_queue (t);
  post_next (t, NULL);

  assert_ran_here (t, 0, MAX_DEPTH);
  test_assert_discarded (t->ledger, MAX_DEPTH);

  /* The limit is on depth, not on number. */
  test_pool_post (t, 100, 1000);
  assert_ran_here (t, 100, 1000);
}

static void
test_depth_limit (TestPool *t)
{
  test_pool_start (t, 1, 1);
  test_pool_run_in_job (t, nest_until_refused);
}

#define SMALL_STACK (128 * 1024)

static void
post_next_with_large_frame (gpointer data, GError **error)
{
  volatile char frame[SMALL_STACK / 32];
  TestPool *t = data;

  for (guint i = 0; i < sizeof frame; i++)
    frame[i] = 0;
  if (!xex_pool_post_with_context (t->pool, NULL, post_next_with_large_frame, t, NULL, &t->error))
    test_assert_refused (t, FALSE, XEX_ERROR_WOULD_DEADLOCK);
}

static void
nest_large_frames (TestPool *t)
{
  fill_queue (t);
  post_next_with_large_frame (t, NULL);

  g_assert_cmpuint (xex_pool_get_executed (t->pool), >, 8);
  g_assert_cmpuint (xex_pool_get_executed (t->pool), <, 32);
}

static void
run_with_stack (TestPool *t, guint64 stack_size, TestPoolFunc func)
{
  t->pool = g_object_new (XEX_TYPE_POOL, "scheduling", t->scheduling, "threads", 1, "queue-limit",
                          1, "stack-size", stack_size, NULL);
  test_pool_run_in_job (t, func);
}

static void
test_stack_limit (TestPool *t)
{
  run_with_stack (t, SMALL_STACK, nest_large_frames);
}

static void
nest_on_smallest_stack (TestPool *t)
{
  fill_queue (t);
  post_next (t, NULL);
  assert_ran_here (t, 0, 8);
}

static void
test_smallest_stack (TestPool *t)
{
  run_with_stack (t, 1, nest_on_smallest_stack);
}

static void
overfill_with_failure (TestPool *t)
{
  fill_queue (t);
  test_pool_job (t, 0)->fails = TRUE;

  g_test_expect_message ("Xex", G_LOG_LEVEL_WARNING, "*job 0 failed*");
  test_pool_post (t, 0, 1);
  g_test_assert_expected_messages ();
  test_assert_stat (t, failed, 1);
}

static void
test_failure_is_not_the_posters (TestPool *t)
{
  test_pool_start (t, 1, 1);
  test_pool_run_in_job (t, overfill_with_failure);
}

#define BRANCHES 4

static void
spawn_branches (gpointer data, GError **error)
{
  TestJob *job = data;
  TestPool *t = job->data;
  guint first = BRANCHES * job->index + 1;

  test_job_run (job, error);
  for (guint i = first; i < first + BRANCHES && i < TEST_POOL_JOBS; i++)
    g_assert_true (xex_pool_post_with_context (t->pool, NULL, spawn_branches, test_pool_job (t, i),
                                               test_job_destroy, error));
}

/* Waiting for the pool to be idle covers jobs that are yet to be spawned. */
static void
test_tree_on_any_pool (TestPool *t)
{
  static const guint limits[] = { 1, 3, 1000 };

  for (guint threads = 1; threads <= 5; threads++)
    for (guint i = 0; i < G_N_ELEMENTS (limits); i++)
      {
        test_pool_start (t, threads, limits[i]);
        g_assert_true (xex_pool_try_post (t->pool, spawn_branches, test_pool_job (t, 0),
                                          test_job_destroy, NULL));
        test_pool_drain (t);

        test_assert_jobs (t->ledger, 0, TEST_POOL_JOBS, 1, 1);
        test_assert_stat (t, executed, TEST_POOL_JOBS);
        test_assert_stat (t, rejected, 0);
        test_assert_stat (t, closed, FALSE);
      }
}

static gboolean
post_one (TestPool *t, GError **error)
{
  static atomic_uint n_run;

  return xex_pool_post_with_context (t->pool, NULL, test_count_up, &n_run, NULL, error);
}

static gboolean
post_until_closed (gpointer t, GError **error)
{
  while (post_one (t, NULL))
    ;

  return TRUE;
}

static gboolean
cancel_pending_until_closed (gpointer data, GError **error)
{
  TestPool *t = data;

  for (; !test_pool_get_stats (t->pool).closed; g_thread_yield ())
    xex_pool_cancel_pending (t->pool);

  return TRUE;
}

/* The other posters take the room that is made, so the worker stays in line. */
static void
post_against_canceller (TestPool *t)
{
  TestCall *calls[6];

  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    calls[i] = test_call_start (i == 0 ? cancel_pending_until_closed : post_until_closed, t);

  for (guint i = 0; i < TEST_SCALE (20000, 3000); i++)
    test_assert_ok (t, post_one (t, &t->error));

  xex_pool_close (t->pool);
  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    test_call_finish (calls[i], NULL);
}

/* A pool is not stalled while it is being emptied, and that may end in the middle of a search for
 * cycles. The worker gets room or runs the job, but is never refused. */
static void
test_racing_cancel_pending (TestPool *t)
{
  test_pool_start (t, 1, 1);
  test_pool_run_in_job (t, post_against_canceller);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add ("/pool/fan-out/every-form", test_every_form);
  test_pool_add ("/pool/fan-out/batch-is-not-split", test_batch_is_not_split);
  test_pool_add ("/pool/fan-out/not-with-timeout", test_not_with_timeout);
  test_pool_add ("/pool/fan-out/not-while-another-worker-is-awake",
                 test_not_while_another_worker_is_awake);
  test_pool_add ("/pool/fan-out/depth-limit", test_depth_limit);
  test_pool_add ("/pool/fan-out/stack-limit", test_stack_limit);
  test_pool_add ("/pool/fan-out/smallest-stack", test_smallest_stack);
  test_pool_add ("/pool/fan-out/failure-is-not-the-posters", test_failure_is_not_the_posters);
  test_pool_add ("/pool/fan-out/tree-on-any-pool", test_tree_on_any_pool);
  test_pool_add ("/pool/fan-out/racing-cancel-pending", test_racing_cancel_pending);

  return g_test_run ();
}
