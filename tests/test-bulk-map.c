/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The results of map, and who frees them. */

#include "support/pool.h"
#include "support/scale.h"

/* An item is a job of the ledger, and so is its result: it is made by running the job and
 * freed by destroying it.
 */
static gpointer
run_item (gconstpointer item, gpointer data, GError **error)
{
  TestJob *job = test_pool_job (data, ((const TestJob *) item)->index);

  test_job_run (job, error);
  if (*error == NULL)
    return job;

  test_job_destroy (job);

  return NULL;
}

static GPtrArray *
map_jobs (TestPool *t, guint n, GDestroyNotify result_free, XexMapFunc func)
{
  g_autofree gpointer *items = g_new (gpointer, n);

  for (guint i = 0; i < n; i++)
    items[i] = test_pool_job (t, i);

  return xex_pool_map (t->pool, items, n, result_free, t->cancellable, func, t, &t->error);
}

static void
assert_nothing_left (TestPool *t)
{
  for (guint i = 0; i < TEST_POOL_JOBS; i++)
    g_assert_cmpuint (test_pool_job (t, i)->destroys, ==, test_pool_job (t, i)->runs);
}

static void
test_results_in_order (TestPool *t)
{
  static const guint sizes[] = { 0, 1, 2, 3, 63, 64, 65, 1000, TEST_POOL_JOBS - 1 };

  for (guint threads = 1; threads <= 8; threads *= 2)
    for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
      {
        GPtrArray *results;

        test_pool_start (t, threads, 1);
        results = map_jobs (t, sizes[i], test_job_destroy, run_item);
        g_assert_no_error (t->error);

        g_assert_cmpuint (results->len, ==, sizes[i]);
        for (guint j = 0; j < sizes[i]; j++)
          g_assert_true (results->pdata[j] == test_pool_job (t, j));

        test_assert_jobs (t->ledger, 0, sizes[i], 1, 0);
        g_ptr_array_unref (results);
        test_assert_jobs (t->ledger, 0, sizes[i], 1, 1);
      }
}

static void
test_array_is_ordinary (TestPool *t)
{
  GPtrArray *results;

  test_pool_start (t, 2, 1);
  results = map_jobs (t, 5, test_job_destroy, run_item);

  g_ptr_array_remove_index (results, 1);
  test_assert_ran (t->ledger, 1);
  for (guint i = 5; i < 100; i++)
    g_ptr_array_add (results, test_pool_job (t, i));
  g_assert_true (results->pdata[1] == test_pool_job (t, 2));

  g_ptr_array_unref (results);
  g_assert_cmpuint (test_ledger_count_destroys (t->ledger), ==, 100);
}

static gpointer
keep_odd_items (gconstpointer item, gpointer t, GError **error)
{
  guint index = ((const TestJob *) item)->index;

  return index % 2 == 1 ? test_pool_job (t, index) : NULL;
}

static void
test_null_results_and_no_free_function (TestPool *t)
{
  g_autoptr (GPtrArray) results = NULL;

  test_pool_start (t, 2, 1);
  results = map_jobs (t, 100, NULL, keep_odd_items);

  g_assert_cmpuint (results->len, ==, 100);
  for (guint i = 0; i < 100; i++)
    g_assert_true (results->pdata[i] == (i % 2 == 1 ? test_pool_job (t, i) : NULL));
}

static gpointer
return_error (gconstpointer item, gpointer t, GError **error)
{
  return g_error_new_literal (TEST_ERROR, (gint) ((const TestJob *) item)->index, "kept");
}

static void
test_errors_as_results (TestPool *t)
{
  g_autoptr (GPtrArray) results = NULL;

  test_pool_start (t, 2, 1);
  results = map_jobs (t, 100, (GDestroyNotify) g_error_free, return_error);

  g_assert_cmpuint (results->len, ==, 100);
  for (gint i = 0; i < 100; i++)
    g_assert_error ((GError *) results->pdata[i], TEST_ERROR, i);
}

static gpointer
return_item_even_on_error (gconstpointer item, gpointer t, GError **error)
{
  TestJob *job = test_pool_job (t, ((const TestJob *) item)->index);

  test_job_run (job, error);

  return job;
}

/* The free function is never given NULL: not for a skipped item, nor for a failed one. */
static void
test_failure_frees_results (TestPool *t)
{
  for (guint round = 0; round < TEST_SCALE (32, 8); round++)
    {
      gint failing = g_test_rand_int_range (0, TEST_POOL_JOBS);
      XexMapFunc func = round % 2 == 0 ? run_item : return_item_even_on_error;

      test_pool_start (t, 1 + round / 2 % 8, 1);
      test_pool_job (t, failing)->fails = TRUE;

      test_assert_fails (map_jobs (t, TEST_POOL_JOBS, test_job_destroy, func), &t->error,
                         TEST_ERROR, failing);
      assert_nothing_left (t);
    }
}

static void
cancel (gpointer data, GError **error)
{
  g_cancellable_cancel (((TestPool *) data)->cancellable);
}

static void
test_cancel_frees_results (TestPool *t)
{
  for (guint round = 0; round < TEST_SCALE (16, 4); round++)
    {
      GPtrArray *results;

      test_pool_start (t, 1 + round % 8, 1);
      test_pool_job (t, g_test_rand_int_range (0, TEST_POOL_JOBS))->func = cancel;

      /* The other threads may have had nothing left to skip. */
      results = map_jobs (t, TEST_POOL_JOBS, test_job_destroy, run_item);
      if (results != NULL)
        test_assert_jobs (t->ledger, 0, TEST_POOL_JOBS, 1, 0);
      else
        test_assert_cancelled (t, results);

      g_clear_pointer (&results, g_ptr_array_unref);
      assert_nothing_left (t);
    }
}

static void
test_bad_items (TestPool *t)
{
  gpointer item = NULL;

  test_pool_start (t, 1, 1);
  test_assert_refused (t, xex_pool_map (t->pool, NULL, 1, NULL, NULL, run_item, t, &t->error),
                       XEX_ERROR_INVALID_ARGUMENT);

  /* No GPtrArray is that long. */
  test_assert_refused (t,
                       xex_pool_map (t->pool, &item, G_MAXSIZE, NULL, NULL, run_item, t, &t->error),
                       XEX_ERROR_TOO_LARGE);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add ("/bulk/map/results-in-order", test_results_in_order);
  test_pool_add ("/bulk/map/array-is-ordinary", test_array_is_ordinary);
  test_pool_add ("/bulk/map/null-results-and-no-free-function",
                 test_null_results_and_no_free_function);
  test_pool_add ("/bulk/map/errors-as-results", test_errors_as_results);
  test_pool_add ("/bulk/map/failure-frees-results", test_failure_frees_results);
  test_pool_add ("/bulk/map/cancel-frees-results", test_cancel_frees_results);
  test_pool_add ("/bulk/map/bad-items", test_bad_items);

  return g_test_run ();
}
