/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Sizes far beyond the usual: nothing may grow, leak or turn quadratic. */

#include <time.h>

#include "support/pool.h"
#include "support/process.h"
#include "support/scale.h"

#define LONG_FLOOD TEST_SCALE (100000000, 100000)
#define SHORT_FLOOD TEST_SCALE (10000000, 100000)
#define MAX_THREADS 256

/* Less than a byte for every two jobs of a flood. */
#define FLAT_MEMORY_BYTES ((gsize) 4 * 1024 * 1024)

static _Thread_local guint runs_on_this_thread;

/* Sharing a counter for every job would cost more than all the rest. */
static void
count_in_thousands (gpointer thousands, GError **error)
{
  if (++runs_on_this_thread % 1000 == 0)
    test_count_up (thousands, error);
}

/* The first tenth of the jobs touches every slot, so memory is measured from there. */
static void
flood (guint n_jobs,
       gboolean (*post) (gpointer target, atomic_uint *thousands),
       gpointer target,
       atomic_uint *thousands)
{
  gsize resident = 0;

  for (guint i = 0; i < n_jobs; i++)
    {
      if (i == n_jobs / 10)
        resident = test_get_resident_bytes ();
      g_assert_true (post (target, thousands));
    }

  g_assert_cmpuint (test_get_resident_bytes (), <, resident + FLAT_MEMORY_BYTES);
}

static gboolean
post_to_pool (gpointer pool, atomic_uint *thousands)
{
  return xex_pool_post_with_context (pool, NULL, count_in_thousands, thousands, NULL, NULL);
}

static void
test_pool_flood (TestPool *t)
{
  guint n_jobs = t->scheduling == XEX_SCHEDULING_FIFO ? SHORT_FLOOD : LONG_FLOOD;
  atomic_uint thousands = 0;

  test_pool_start (t, 2, 1024);
  flood (n_jobs, post_to_pool, t->pool, &thousands);
  test_pool_drain (t);

  /* The two workers may have an unfinished thousand between them. */
  g_assert_cmpuint (thousands, >=, n_jobs / 1000 - 1);
  g_assert_cmpuint (thousands, <=, n_jobs / 1000);
  test_assert_stat (t, executed, n_jobs);
}

static gboolean
post_to_executor (gpointer executor, atomic_uint *thousands)
{
  return xex_owner_executor_post_with_context (executor, NULL, count_in_thousands, thousands, NULL,
                                               NULL);
}

static gboolean
iterate_until_terminal (gpointer executor, GError **error)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GSource) source = xex_owner_executor_create_source (executor);

  g_source_attach (source, context);
  while (!g_source_is_destroyed (source))
    g_main_context_iteration (context, TRUE);

  return TRUE;
}

static void
test_executor_flood (void)
{
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (1024, NULL);
  TestCall *owner = test_call_start (iterate_until_terminal, executor);
  atomic_uint thousands = 0;

  flood (SHORT_FLOOD, post_to_executor, executor, &thousands);
  xex_owner_executor_stop (executor);
  test_call_finish (owner, NULL);

  g_assert_cmpuint (thousands, ==, SHORT_FLOOD / 1000);
}

static void
count_range (gsize begin, gsize end, gpointer counter, GError **error)
{
  *(atomic_size_t *) counter += end - begin;
}

static void
test_most_threads (TestPool *t)
{
  atomic_size_t items = 0;

  test_pool_start_held (t, MAX_THREADS, 4);
  test_assert_stat (t, running, MAX_THREADS);
  test_pool_drain (t);

  test_pool_post (t, 0, TEST_POOL_JOBS);
  g_assert_true (xex_pool_for_each (t->pool, 1000000, 0, NULL, count_range, &items, NULL));
  test_pool_drain (t);

  test_assert_jobs (t->ledger, 0, TEST_POOL_JOBS, 1, 1);
  g_assert_cmpuint (items, ==, 1000000);
}

#define OUTSTANDING_FUTURES TEST_SCALE (100000, 10000)

static void
test_outstanding_futures (TestPool *t)
{
  g_autoptr (TestLedger) ledger = test_ledger_new (OUTSTANDING_FUTURES);
  g_autofree XexFuture **futures = g_new (XexFuture *, OUTSTANDING_FUTURES);

  test_pool_start_held (t, 2, OUTSTANDING_FUTURES);
  for (guint i = 0; i < OUTSTANDING_FUTURES; i++)
    futures[i] = xex_pool_try_submit (t->pool, TEST_TASK (ledger, i), NULL);
  test_assert_stat (t, queued, OUTSTANDING_FUTURES);

  for (guint i = 0; i < OUTSTANDING_FUTURES; i += 3)
    g_assert_true (xex_future_cancel (futures[i]));

  test_gate_open (t->hold);
  for (guint i = 0; i < OUTSTANDING_FUTURES; i++)
    {
      g_assert_cmpint (xex_future_get_int (futures[i], NULL), ==, i % 3 == 0 ? -1 : (gint64) i);
      xex_future_unref (futures[i]);
    }

  test_pool_drain (t);
  for (guint i = 0; i < OUTSTANDING_FUTURES; i++)
    test_assert_job (ledger, i, i % 3 != 0, 1);
}

#define CYCLES TEST_SCALE (10000, 300)

/* Makes a pool and an attached executor under a new context, uses them, and drops all three. */
static void
run_cycle (XexScheduling scheduling)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  G_GNUC_UNUSED g_autoptr (GMainContextPusher) pusher = g_main_context_pusher_new (context);
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (8, NULL);
  g_autoptr (XexPool) pool = test_pool_try_new (scheduling, 2, 8, NULL);
  atomic_uint runs = 0;
  g_autoptr (XexFuture) future =
      xex_pool_submit (pool, NULL, test_count_up_task, &runs, NULL, NULL);
  guint source_id = xex_owner_executor_attach (executor, context);

  g_assert_true (xex_future_on_done (future, executor, test_count_up_task, &runs, NULL, NULL));
  xex_owner_executor_stop (executor);
  test_iterate_until (context, g_main_context_find_source_by_id (context, source_id) == NULL);
  g_assert_cmpuint (runs, ==, 2);
}

static void
test_create_and_drop (TestPool *t)
{
  guint threads, descriptors;
  G_GNUC_UNUSED gsize resident;

  run_cycle (t->scheduling);
  threads = test_count_threads ();
  descriptors = test_count_descriptors ();
  resident = test_get_resident_bytes ();

  for (guint i = 0; i < CYCLES; i++)
    run_cycle (t->scheduling);

  test_wait_until (test_count_threads () <= threads);
  g_assert_cmpuint (test_count_descriptors (), ==, descriptors);

  /* The sanitizers hold freed memory back, and look for leaks themselves. */
#ifndef TEST_SANITIZED
  g_assert_cmpuint (test_get_resident_bytes (), <, resident + FLAT_MEMORY_BYTES);
#endif
}

/* Work that goes through a whole queue, one future for each slot. It is done in a job of the
 * only worker, so that one thread's processor time covers it, however busy the machine is.
 */
typedef struct
{
  void (*consume) (XexPool *pool, XexFuture **futures, guint n);
  gdouble ns_per_job;
} Sweep;

static void
wait_oldest_first (XexPool *pool, XexFuture **futures, guint n)
{
  for (guint i = 0; i < n; i++)
    g_assert_true (xex_future_wait (futures[i], -1, NULL, NULL));
}

static void
wait_newest_first (XexPool *pool, XexFuture **futures, guint n)
{
  for (guint i = n; i > 0; i--)
    g_assert_true (xex_future_wait (futures[i - 1], -1, NULL, NULL));
}

static void
cancel_each_then_all (XexPool *pool, XexFuture **futures, guint n)
{
  for (guint i = 0; i < n; i++)
    {
      g_assert_true (xex_future_cancel (futures[i]));
      g_assert_cmpuint (xex_pool_get_queued (pool), <=, n);
    }

  xex_pool_cancel_pending (pool);
}

static gdouble
get_thread_time_ns (void)
{
  struct timespec now;

  g_assert_no_errno (clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now));

  return (gdouble) now.tv_sec * 1e9 + (gdouble) now.tv_nsec;
}

static void
run_sweep (TestPool *t)
{
  Sweep *sweep = t->data;
  guint n = xex_pool_get_capacity (t->pool);
  g_autofree XexFuture **futures = g_new (XexFuture *, n);
  gdouble start = get_thread_time_ns ();
  atomic_uint runs = 0;

  for (guint i = 0; i < n; i++)
    futures[i] = xex_pool_try_submit (t->pool, test_count_up_task, &runs, NULL, NULL);
  sweep->consume (t->pool, futures, n);
  for (guint i = 0; i < n; i++)
    xex_future_unref (futures[i]);

  sweep->ns_per_job = (get_thread_time_ns () - start) / n;
}

static gdouble
measure_cost_per_job (TestPool *t, Sweep *sweep, guint queue_limit)
{
  gdouble least = G_MAXDOUBLE;

  for (guint round = 0; round < 5; round++)
    {
      test_pool_start (t, 1, queue_limit);
      t->data = sweep;
      test_pool_run_in_job (t, run_sweep);
      least = MIN (least, sweep->ns_per_job);
    }

  return least;
}

/* A step that walks the queue would cost ten times as much. Caches explain less than five. */
static void
test_cost_at_ten_times_the_size (TestPool *t)
{
  Sweep sweeps[] = { { wait_oldest_first }, { wait_newest_first }, { cancel_each_then_all } };

  for (guint i = 0; i < G_N_ELEMENTS (sweeps); i++)
    {
      gdouble usual = measure_cost_per_job (t, &sweeps[i], 1024);
      gdouble large = measure_cost_per_job (t, &sweeps[i], 10240);

      g_test_message ("Sweep %u: %.0f ns a job, then %.0f", i, usual, large);
      g_assert_cmpfloat (large, <, 5 * usual);
    }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add ("/load/pool-flood", test_pool_flood);
  g_test_add_func ("/load/executor/flood", test_executor_flood);
  test_pool_add ("/load/most-threads", test_most_threads);
  test_pool_add ("/load/outstanding-futures", test_outstanding_futures);
  test_pool_add ("/load/create-and-drop", test_create_and_drop);
  test_pool_add ("/load/cost-at-ten-times-the-size", test_cost_at_ten_times_the_size);

  return g_test_run ();
}
