/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Cancelling, statistics and ending without blocking. No peer has their like, so
 * these call xexec directly, on the instances that its contenders open. */

#include "contenders/xexec.h"
#include "scenarios/scenarios.h"

/* Queues a capacity of jobs behind held workers and times @discard, which may
 * close the pool. */
static void
time_pool_discards (BenchTrial *trial, void (*discard) (XexPool *pool))
{
  const guint64 capacity = bench_capacity (trial);
  const guint64 rounds = trial->n / capacity + 1;
  BenchWork work = bench_work (&trial->params);
  gint64 elapsed = 0;

  for (guint64 i = 0; i < rounds; i++)
    {
      BenchHold hold;

      trial->instance = trial->contender->open (&trial->params);
      bench_hold (trial, &hold);
      bench_post (trial, &work.job, capacity);

      elapsed -= bench_now ();
      discard (((BenchXexec *) trial->instance)->pool);
      elapsed += bench_now ();

      bench_release (&hold);
      trial->contender->close (trial->instance);
    }

  trial->figures[0] = (double) elapsed / (double) (rounds * capacity);
  g_assert_cmpuint (bench_total (BENCH_DESTROYED), ==, rounds * capacity);
  g_assert_cmpuint (bench_total (BENCH_RAN), ==, 0);
  bench_reset_totals ();
}

static void
cancel_pending (XexPool *pool)
{
  xex_pool_cancel_pending (pool);
}

static void
measure_cancel_pending (BenchTrial *trial)
{
  time_pool_discards (trial, cancel_pending);
}

static void
measure_pool_cancel (BenchTrial *trial)
{
  time_pool_discards (trial, xex_pool_cancel);
}

/* Discard a full queue of jobs that have destructors. */
const BenchScenario bench_cancel_pending = {
  .measure = measure_cancel_pending,
  .n = 200000,
  .figures = { { NULL, "ns/job" } },
};

const BenchScenario bench_pool_cancel = {
  .measure = measure_pool_cancel,
  .n = 200000,
  .figures = { { NULL, "ns/job" } },
};

static void
measure_abort (BenchTrial *trial)
{
  const guint64 capacity = bench_capacity (trial);
  const guint64 rounds = trial->n / capacity + 1;
  BenchWork work = bench_work (&trial->params);
  gint64 elapsed = 0;

  for (guint64 i = 0; i < rounds; i++)
    {
      BenchXexec *xexec = trial->instance = trial->contender->open (&trial->params);

      bench_post (trial, &work.job, capacity);
      elapsed -= bench_now ();
      xex_owner_executor_abort (xexec->executor);
      elapsed += bench_now ();

      g_assert_cmpuint (bench_total (BENCH_DESTROYED), ==, (i + 1) * capacity);
      trial->contender->close (xexec);
    }

  trial->figures[0] = (double) elapsed / (double) (rounds * capacity);
}

const BenchScenario bench_abort = {
  .measure = measure_abort,
  .n = 200000,
  .figures = { { NULL, "ns/job" } },
};

static void
drive_future_cancel (BenchTrial *trial)
{
  XexPool *pool = ((BenchXexec *) trial->instance)->pool;
  const guint64 capacity = bench_capacity (trial);
  const guint64 rounds = trial->n / capacity + 1;
  g_autoptr (GPtrArray) futures =
      g_ptr_array_new_with_free_func ((GDestroyNotify) xex_future_unref);
  gint64 elapsed = 0;

  for (guint64 round = 0; round < rounds; round++)
    {
      BenchHold hold;

      bench_hold (trial, &hold);
      while (futures->len < capacity)
        g_ptr_array_add (futures,
                         xex_pool_submit (pool, NULL, bench_xexec_answer, NULL, NULL, NULL));

      elapsed -= bench_now ();
      for (guint i = 0; i < futures->len; i++)
        g_assert_true (xex_future_cancel (futures->pdata[i]));
      elapsed += bench_now ();

      bench_release (&hold);
      bench_settle (trial, 0);
      g_ptr_array_set_size (futures, 0);
    }

  trial->figures[0] = (double) elapsed / (double) (rounds * capacity);
}

static void
measure_future_cancel (BenchTrial *trial)
{
  bench_drive (trial, drive_future_cancel);
}

/* Cancel queued jobs one by one. */
const BenchScenario bench_future_cancel = {
  .measure = measure_future_cancel,
  .n = 200000,
  .figures = { { NULL, "ns/job" } },
};

typedef struct
{
  BenchTrial *trial;
  BenchWork work;
  gint stop; /* atomic */
  guint64 posted;
} Load;

static gpointer
apply_load (gpointer data)
{
  Load *load = data;

  for (; !g_atomic_int_get (&load->stop); load->posted += load->trial->params.batch)
    bench_post (load->trial, &load->work.job, load->trial->params.batch);

  return NULL;
}

static void
drive_stats (BenchTrial *trial)
{
  XexPool *pool = ((BenchXexec *) trial->instance)->pool;
  Load load = { trial, bench_work (&trial->params), .stop = trial->params.batch == 1 };
  GThread *thread = g_thread_new ("load", apply_load, &load);
  gint64 start = bench_now ();

  for (guint64 i = 0; i < trial->n; i++)
    {
      XexPoolStats stats;

      xex_pool_get_stats (pool, &stats);
      g_assert_cmpuint (stats.submitted, ==, stats.queued + stats.running + stats.completed);
    }
  trial->figures[0] = bench_ns_each (start, trial->n);

  g_atomic_int_set (&load.stop, TRUE);
  g_thread_join (thread);
  bench_settle (trial, load.posted);
}

static void
measure_stats (BenchTrial *trial)
{
  bench_drive (trial, drive_stats);
}

/* Take snapshots; with a batch, while another thread keeps posting such batches. */
const BenchScenario bench_stats = {
  .measure = measure_stats,
  .figures = { { NULL, "ns" } },
};

static void
keep_result (GObject *source, GAsyncResult *result, gpointer data)
{
  *(GAsyncResult **) data = g_object_ref (result);
}

static void
end_pool (BenchXexec *xexec)
{
  g_autoptr (GAsyncResult) result = NULL;

  xex_pool_shutdown_async (xexec->pool, NULL, keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  g_assert_true (xex_pool_shutdown_finish (xexec->pool, result, NULL));
}

static void
end_executor (BenchXexec *xexec)
{
  g_autoptr (GAsyncResult) result = NULL;

  xex_owner_executor_wait_async (xexec->executor, NULL, keep_result, &result);
  xex_owner_executor_stop (xexec->executor);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  g_assert_true (xex_owner_executor_wait_finish (xexec->executor, result, NULL));
}

static void
measure_async_ending (BenchTrial *trial)
{
  BenchWork work = bench_work (&trial->params);
  gint64 start = bench_now ();

  for (guint64 i = 0; i < trial->n; i++)
    {
      BenchXexec *xexec = trial->instance = trial->contender->open (&trial->params);

      bench_post (trial, &work.job, 1);
      if (xexec->pool != NULL)
        end_pool (xexec);
      else
        end_executor (xexec);

      g_assert_cmpuint (bench_total (BENCH_RAN), ==, i + 1);
      trial->contender->close (xexec);
    }

  trial->figures[0] = bench_ns_each (start, trial->n);
  bench_reset_totals ();
}

/* Construct, post one job, and have the end reported to the main loop. */
const BenchScenario bench_async_ending = {
  .measure = measure_async_ending,
  .figures = { { NULL, "ns" } },
};
