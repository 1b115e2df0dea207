/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* What for_each, map and reduce_tree have in common. */

#include "support/pool.h"
#include "support/scale.h"

/* A bulk call whose pieces are jobs @begin to @end - 1 of the ledger. */
typedef struct
{
  TestPool *t;
  guint begin, end;
  gboolean null_function;
} Bulk;

static void
run_piece (const Bulk *bulk, gsize offset, GError **error)
{
  TestJob *job = test_pool_job (bulk->t, bulk->begin + offset);

  test_job_run (job, error);
  test_job_destroy (job);
}

static void
run_range (gsize begin, gsize end, gpointer bulk, GError **error)
{
  g_assert_cmpuint (end, ==, begin + 1);
  run_piece (bulk, begin, error);
}

static gboolean
call_for_each (gpointer data, GError **error)
{
  Bulk *bulk = data;
  gsize n = bulk->end - bulk->begin;

  return xex_pool_for_each (bulk->t->pool, n, n, bulk->t->cancellable,
                            bulk->null_function ? NULL : run_range, bulk, error);
}

/* Each offset, from 0 up, @copies times. They are on the heap so that leaks show. */
static gpointer *
make_offsets (gsize n, gsize copies)
{
  gpointer *items = g_new (gpointer, n * copies);

  for (gsize i = 0; i < n * copies; i++)
    items[i] = g_memdup2 (&(gssize){ i / copies }, sizeof (gssize));

  return items;
}

static gpointer
map_offset (gconstpointer offset, gpointer bulk, GError **error)
{
  run_piece (bulk, *(const gssize *) offset, error);

  return *error == NULL ? g_strdup ("result") : NULL;
}

static gboolean
call_map (gpointer data, GError **error)
{
  Bulk *bulk = data;
  gsize n = bulk->end - bulk->begin;
  g_autofree gpointer *items = make_offsets (n, 1);
  g_autoptr (GPtrArray) results =
      xex_pool_map (bulk->t->pool, items, n, g_free, bulk->t->cancellable,
                    bulk->null_function ? NULL : map_offset, bulk, error);

  for (gsize i = 0; i < n; i++)
    g_free (items[i]);

  return results != NULL;
}

/* The calls of the first round are the pieces. Later rounds see only -1. */
static gpointer
combine_offsets (gpointer left, gpointer right, gpointer bulk, GError **error)
{
  g_autofree gssize *offset = left;

  g_free (right);
  if (*offset >= 0)
    run_piece (bulk, *offset, error);
  *offset = -1;

  return *error == NULL ? g_steal_pointer (&offset) : NULL;
}

static gboolean
call_reduce_tree (gpointer data, GError **error)
{
  Bulk *bulk = data;
  gsize n = bulk->end - bulk->begin;
  g_autofree gpointer *items = make_offsets (n, 2);
  g_autofree gpointer result =
      xex_pool_reduce_tree (bulk->t->pool, items, 2 * n, g_free, bulk->t->cancellable,
                            bulk->null_function ? NULL : combine_offsets, bulk, error);

  return result != NULL;
}

static gboolean
call_bulk (gpointer data, GError **error)
{
  const TestCallFunc *call = ((Bulk *) data)->t->variant;

  return (*call) (data, error);
}

static gboolean
run_pieces (TestPool *t, guint begin, guint end, GError **error)
{
  return call_bulk (&(Bulk){ t, begin, end }, error);
}

static void
expect_all_run (TestPool *t, guint begin, guint end)
{
  g_autoptr (GError) error = NULL;

  test_assert_succeeds (run_pieces (t, begin, end, &error), &error);
  test_assert_jobs (t->ledger, begin, end, 1, 1);
}

static void
run_a_hundred (TestPool *t)
{
  expect_all_run (t, 0, 100);
}

static void
test_counts_in_no_statistic (TestPool *t)
{
  XexPoolStats stats;

  test_pool_start (t, 3, 1);
  expect_all_run (t, 1, TEST_POOL_JOBS);
  test_pool_job (t, 0)->fails = TRUE;
  g_assert_false (run_pieces (t, 0, 1, NULL));
  xex_pool_close (t->pool);
  g_assert_false (run_pieces (t, 0, 1, NULL));

  stats = test_pool_get_stats (t->pool);
  g_assert_cmpuint (stats.submitted, ==, 0);
  g_assert_cmpuint (stats.stolen, ==, 0);
  g_assert_cmpuint (stats.rejected, ==, 0);
}

/* Starts @bulk elsewhere, and returns once all its pieces are waiting at t->gate. */
static TestCall *
start_at_gate (Bulk *bulk)
{
  TestCall *call;

  for (guint i = bulk->begin; i < bulk->end; i++)
    test_pool_job (bulk->t, i)->gate = bulk->t->gate;
  call = test_call_start (call_bulk, bulk);
  test_gate_wait_for_arrivals (bulk->t->gate, bulk->end - bulk->begin);

  return call;
}

static void
test_caller_and_all_workers_take_part (TestPool *t)
{
  Bulk bulk = { t, 0, 4 };
  TestCall *call;

  test_pool_start (t, 3, 1);
  call = start_at_gate (&bulk);
  test_assert_stat (t, submitted, 0);

  /* They use no slots. */
  for (guint i = 0; i < xex_pool_get_capacity (t->pool); i++)
    test_assert_ok (t, test_pool_offer (t, 10 + i, 11 + i, 0, &t->error));

  test_gate_open (t->gate);
  test_assert_ok (t, test_call_finish (call, &t->error));
}

static void
test_full_pool (TestPool *t)
{
  guint capacity;

  test_pool_start_held (t, 2, 3);
  capacity = xex_pool_get_capacity (t->pool);
  test_pool_post (t, 100, 100 + capacity);

  run_a_hundred (t);
  for (guint i = 0; i < 100; i++)
    test_assert_ran_on (t->ledger, i, test_thread_id ());
  test_assert_jobs (t->ledger, 100, 100 + capacity, 0, 0);
}

static void
test_in_job (TestPool *t)
{
  for (guint threads = 1; threads <= 3; threads++)
    {
      test_pool_start (t, threads, 1);
      test_pool_run_in_job (t, run_a_hundred);
    }
}

#define BRANCHES 8
#define NESTING_JOBS (1 + BRANCHES + BRANCHES * BRANCHES)

static void
run_branches (gpointer data, GError **error)
{
  const Bulk *branches = data;

  expect_all_run (branches->t, branches->begin, branches->end);
}

static void
test_nested (TestPool *t)
{
  Bulk branches[NESTING_JOBS];

  for (guint threads = 1; threads <= 4; threads++)
    {
      test_pool_start (t, threads, 1);
      for (guint i = 0; i < NESTING_JOBS; i++)
        {
          branches[i] = (Bulk){ t, BRANCHES * i + 1, BRANCHES * (i + 1) + 1 };
          test_pool_job (t, i)->func = run_branches;
          test_pool_job (t, i)->data = &branches[i];
        }

      expect_all_run (t, 0, 1);
      test_assert_jobs (t->ledger, 0, BRANCHES * NESTING_JOBS + 1, 1, 1);
    }
}

static void
cancel_pending (gpointer data, GError **error)
{
  g_assert_cmpuint (xex_pool_cancel_pending (((TestPool *) data)->pool), ==, 0);
}

static void
test_across_cancel_pending (TestPool *t)
{
  test_pool_start (t, 2, 8);
  for (guint i = 0; i < 100; i += 7)
    test_pool_job (t, i)->func = cancel_pending;

  run_a_hundred (t);
}

static void
cancel_pool (gpointer data, GError **error)
{
  xex_pool_cancel (((TestPool *) data)->pool);
}

static void
test_across_close (TestPool *t)
{
  test_pool_start (t, 2, 8);
  test_pool_job (t, 0)->func = cancel_pool;

  run_a_hundred (t);
}

static void
test_across_shutdown (TestPool *t)
{
  Bulk bulk = { t, 0, 3 };
  TestCall *call, *shutdown;

  test_pool_start (t, 2, 8);
  call = start_at_gate (&bulk);
  shutdown = test_call_start (test_pool_call_shutdown, t);
  test_wait_until (xex_pool_get_closed (t->pool));

  test_gate_open (t->gate);
  test_assert_ok (t, test_call_finish (call, &t->error));
  test_assert_ok (t, test_call_finish (shutdown, &t->error));
  test_assert_jobs (t->ledger, 0, 3, 1, 1);
}

static void
expect_refusals (TestPool *t, gboolean null_function, GQuark domain, gint code)
{
  for (guint n = 0; n <= 2; n++)
    test_assert_fails (call_bulk (&(Bulk){ t, 0, n, null_function }, &t->error), &t->error, domain,
                       code);

  test_assert_jobs (t->ledger, 0, 2, 0, 0);
}

/* Arguments, cancelled, closed: each hides those after it, whatever the input's size. */
static void
test_refusals (TestPool *t)
{
  test_pool_start (t, 2, 8);

  xex_pool_close (t->pool);
  expect_refusals (t, FALSE, XEX_ERROR, XEX_ERROR_CLOSED);
  g_cancellable_cancel (t->cancellable);
  expect_refusals (t, FALSE, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  expect_refusals (t, TRUE, XEX_ERROR, XEX_ERROR_INVALID_ARGUMENT);
}

static void
close_and_run (TestPool *t)
{
  xex_pool_close (t->pool);
  run_a_hundred (t);
}

static void
test_in_draining_job (TestPool *t)
{
  test_pool_start (t, 2, 8);
  test_pool_run_in_job (t, close_and_run);
}

static void
fail (gpointer data, GError **error)
{
  g_set_error_literal (error, TEST_ERROR, -1, "failed on purpose");
}

static void
cancel (gpointer data, GError **error)
{
  g_cancellable_cancel (((TestPool *) data)->cancellable);
}

/* Holds a worker. Once it is held, the caller does the XexJobFunc that t->data points to. */
static void
hold_worker_or_stop (gpointer data, GError **error)
{
  TestPool *t = data;

  if (xex_pool_is_worker_thread (t->pool))
    {
      test_gate_pass (t->gate);
    }
  else
    {
      test_gate_wait_for_arrivals (t->gate, 1);
      (*(XexJobFunc *) t->data) (t, error);
    }
}

static void
check_waits_for_running_piece (TestPool *t, XexJobFunc stop, GQuark domain, gint code)
{
  /* So few that they are shared even if the function has been quick so far. */
  Bulk bulk = { t, 0, 100 };
  TestCall *call;

  test_pool_start (t, 1, 1);
  t->data = &stop;
  for (guint i = bulk.begin; i < bulk.end; i++)
    test_pool_job (t, i)->func = hold_worker_or_stop;

  call = test_call_start_asleep (call_bulk, &bulk);
  test_gate_open (t->gate);
  test_assert_fails (test_call_finish (call, &t->error), &t->error, domain, code);
  g_assert_cmpuint (test_ledger_count_destroys (t->ledger), ==, test_ledger_count_runs (t->ledger));
}

static void
test_waits_for_running_piece (TestPool *t)
{
  check_waits_for_running_piece (t, fail, TEST_ERROR, -1);
  check_waits_for_running_piece (t, cancel, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_error_skips_the_rest (TestPool *t)
{
  test_pool_start_held (t, 2, 1);
  test_pool_job (t, 10)->fails = TRUE;

  test_assert_fails (run_pieces (t, 0, TEST_POOL_JOBS, &t->error), &t->error, TEST_ERROR, 10);
  test_assert_jobs (t->ledger, 0, 11, 1, 1);
  test_assert_jobs (t->ledger, 11, TEST_POOL_JOBS, 0, 0);
}

static void
test_cancel_skips_the_rest (TestPool *t)
{
  test_pool_start_held (t, 2, 1);
  test_pool_job (t, 10)->func = cancel;

  test_assert_cancelled (t, run_pieces (t, 0, TEST_POOL_JOBS, &t->error));
  test_assert_jobs (t->ledger, TEST_POOL_JOBS / 4, TEST_POOL_JOBS, 0, 0);
}

static void
wait_for_second_piece (gpointer t, GError **error)
{
  test_wait_until (test_pool_job (t, 1)->destroys == 1);
}

static void
test_lowest_error_wins_though_later (TestPool *t)
{
  test_pool_start (t, 1, 1);
  test_pool_job (t, 0)->func = wait_for_second_piece;
  test_pool_job (t, 0)->fails = TRUE;
  test_pool_job (t, 1)->fails = TRUE;

  test_assert_fails (run_pieces (t, 0, 2, &t->error), &t->error, TEST_ERROR, 0);
}

static void
test_random_failures (TestPool *t)
{
  for (guint round = 0; round < TEST_SCALE (100, 8); round++)
    {
      guint n = g_test_rand_int_range (1, TEST_POOL_JOBS);
      guint lowest = n;

      test_pool_start (t, 1 + round % 8, 1);
      for (gint i = g_test_rand_int_range (1, 6); i > 0; i--)
        {
          guint index = g_test_rand_int_range (0, n);

          test_pool_job (t, index)->fails = TRUE;
          lowest = MIN (lowest, index);
        }

      test_assert_fails (run_pieces (t, 0, n, &t->error), &t->error, TEST_ERROR, (gint) lowest);
      test_assert_jobs (t->ledger, 0, lowest + 1, 1, 1);
    }
}

#define CALLERS 4

static gboolean
call_in_small_parts (gpointer data, GError **error)
{
  const Bulk *share = data;

  for (guint i = share->begin; i < share->end; i += 8)
    expect_all_run (share->t, i, i + 8);

  return TRUE;
}

static void
test_many_callers (TestPool *t)
{
  const guint size = TEST_POOL_JOBS / CALLERS;
  Bulk shares[CALLERS];
  TestCall *calls[CALLERS];

  test_pool_start (t, 3, 1);
  for (guint i = 0; i < CALLERS; i++)
    {
      shares[i] = (Bulk){ t, i * size, (i + 1) * size };
      calls[i] = test_call_start (call_in_small_parts, &shares[i]);
    }

  for (guint i = 0; i < CALLERS; i++)
    test_call_finish (calls[i], NULL);
}

static void
add (const char *name, TestPoolFunc func)
{
  static const struct
  {
    const char *name;
    TestCallFunc func;
  } calls[] = {
    { "for-each", call_for_each },
    { "map", call_map },
    { "reduce-tree", call_reduce_tree },
  };

  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    {
      g_autofree char *path = g_strdup_printf ("/bulk/%s/%s", name, calls[i].name);

      test_pool_add_variant (path, func, &calls[i].func);
    }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  add ("counts-in-no-statistic", test_counts_in_no_statistic);
  add ("caller-and-all-workers-take-part", test_caller_and_all_workers_take_part);
  add ("full-pool", test_full_pool);
  add ("in-job", test_in_job);
  add ("nested", test_nested);
  add ("across-cancel-pending", test_across_cancel_pending);
  add ("across-close", test_across_close);
  add ("across-shutdown", test_across_shutdown);
  add ("refusals", test_refusals);
  add ("in-draining-job", test_in_draining_job);
  add ("waits-for-running-piece", test_waits_for_running_piece);
  add ("error-skips-the-rest", test_error_skips_the_rest);
  add ("cancel-skips-the-rest", test_cancel_skips_the_rest);
  add ("lowest-error-wins-though-later", test_lowest_error_wins_though_later);
  add ("random-failures", test_random_failures);
  add ("many-callers", test_many_callers);

  return g_test_run ();
}
