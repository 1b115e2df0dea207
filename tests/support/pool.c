/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "pool.h"

typedef struct
{
  XexScheduling scheduling;
  TestPoolFunc func;
  gconstpointer variant;
} Case;

static void
set_up (TestPool *t)
{
  t->ledger = test_ledger_new (TEST_POOL_JOBS);
  t->hold = test_gate_new ();
  t->gate = test_gate_new ();
  t->cancellable = g_cancellable_new ();

  for (guint i = 0; i < TEST_POOL_JOBS; i++)
    test_pool_job (t, i)->data = t;
}

static void
tear_down (TestPool *t)
{
  g_assert_no_error (t->error);

  test_gate_open (t->hold);
  test_gate_open (t->gate);
  if (t->pool != NULL)
    {
      XexPoolStats stats;

      test_assert_ok (t, xex_pool_shutdown (t->pool, NULL, &t->error));
      stats = test_pool_get_stats (t->pool);
      g_assert_cmpuint (stats.completed, ==, stats.submitted);
      g_clear_object (&t->pool);
    }

  for (guint i = 0; i < TEST_POOL_JOBS; i++)
    if (test_pool_job (t, i)->runs > 0)
      test_assert_ran (t->ledger, i);

  g_object_unref (t->cancellable);
  test_gate_free (t->gate);
  test_gate_free (t->hold);
  test_ledger_free (t->ledger);
}

static void
run_case (gconstpointer data)
{
  const Case *test_case = data;
  TestPool t = { .scheduling = test_case->scheduling, .variant = test_case->variant };

  set_up (&t);
  test_case->func (&t);
  tear_down (&t);
}

static void
add_case (const char *path, Case test_case)
{
  /* GLib would not free the data of a case that it skips. */
  static GSList *cases;
  const char *suffix = test_case.scheduling == XEX_SCHEDULING_FIFO ? "fifo" : "work-stealing";
  g_autofree char *full_path = g_strconcat (path, "/", suffix, NULL);

  cases = g_slist_prepend (cases, g_memdup2 (&test_case, sizeof test_case));
  g_test_add_data_func (full_path, cases->data, run_case);
}

void
test_pool_add_for (XexScheduling scheduling, const char *path, TestPoolFunc func)
{
  add_case (path, (Case){ scheduling, func });
}

void
test_pool_add (const char *path, TestPoolFunc func)
{
  test_pool_add_variant (path, func, NULL);
}

void
test_pool_add_variant (const char *path, TestPoolFunc func, gconstpointer variant)
{
  add_case (path, (Case){ XEX_SCHEDULING_WORK_STEALING, func, variant });
  add_case (path, (Case){ XEX_SCHEDULING_FIFO, func, variant });
}

XexPool *
test_pool_try_new (XexScheduling scheduling, guint threads, guint queue_limit, GError **error)
{
  if (scheduling == XEX_SCHEDULING_FIFO)
    return xex_pool_new_fifo (threads, queue_limit, error);

  return xex_pool_new (threads, queue_limit, error);
}

void
test_pool_start (TestPool *t, guint threads, guint queue_limit)
{
  tear_down (t);
  set_up (t);

  t->pool = test_pool_try_new (t->scheduling, threads, queue_limit, &t->error);
  g_assert_no_error (t->error);
  g_assert_nonnull (t->pool);
}

static void
post (XexPool *pool, XexJobFunc func, gpointer data, GDestroyNotify destroy)
{
  g_autoptr (GError) error = NULL;

  test_assert_succeeds (xex_pool_post_with_context (pool, NULL, func, data, destroy, &error),
                        &error);
}

void
test_pool_hold_workers (TestPool *t, guint n)
{
  for (guint i = 0; i < n; i++)
    post (t->pool, test_gate_job, t->hold, NULL);

  test_gate_wait_for_arrivals (t->hold, n);
}

void
test_pool_start_held (TestPool *t, guint threads, guint queue_limit)
{
  test_pool_start (t, threads, queue_limit);
  test_pool_hold_workers (t, threads);
}

void
test_pool_drain (TestPool *t)
{
  g_autoptr (GError) error = NULL;

  test_gate_open (t->hold);
  test_assert_succeeds (xex_pool_wait_idle (t->pool, -1, NULL, &error), &error);
}

TestJob *
test_pool_job (TestPool *t, guint index)
{
  return test_ledger_job (t->ledger, index);
}

void
test_pool_post (TestPool *t, guint begin, guint end)
{
  for (guint i = begin; i < end; i++)
    post (t->pool, TEST_JOB (t->ledger, i));
}

XexFuture *
test_pool_submit (TestPool *t, guint index)
{
  g_autoptr (GError) error = NULL;
  XexFuture *future = xex_pool_submit (t->pool, NULL, TEST_TASK (t->ledger, index), &error);

  g_assert_no_error (error);
  g_assert_nonnull (future);

  return future;
}

gboolean
test_pool_offer (TestPool *t, guint begin, guint end, gint64 timeout_us, GError **error)
{
  /* Freed on return: the pool may only borrow the descriptions. */
  g_autofree XexJob *jobs = g_new (XexJob, end - begin);

  for (guint i = begin; i < end; i++)
    jobs[i - begin] = test_ledger_describe (t->ledger, i);

  return xex_pool_offer (t->pool, jobs, end - begin, timeout_us, t->cancellable, error);
}

gboolean
test_pool_call_post (gpointer data, GError **error)
{
  TestJob *job = data;
  TestPool *t = job->data;

  return xex_pool_post_with_context (t->pool, t->cancellable, TEST_JOB (t->ledger, job->index),
                                     error);
}

typedef struct
{
  TestPool *t;
  TestPoolFunc func;
  atomic_bool returned;
} Visit;

static void
run_visit (gpointer data, GError **error)
{
  Visit *visit = data;

  visit->func (visit->t);
  visit->returned = TRUE;
}

void
test_pool_run_in_job (TestPool *t, TestPoolFunc func)
{
  Visit visit = { t, func };

  post (t->pool, run_visit, &visit, NULL);
  test_wait_until (visit.returned);
}

gboolean
test_pool_call_wait (gpointer t, GError **error)
{
  TestPool *self = t;

  return xex_pool_wait (self->pool, -1, self->cancellable, error);
}

gboolean
test_pool_call_wait_idle (gpointer t, GError **error)
{
  TestPool *self = t;

  return xex_pool_wait_idle (self->pool, -1, self->cancellable, error);
}

gboolean
test_pool_call_shutdown (gpointer t, GError **error)
{
  TestPool *self = t;

  return xex_pool_shutdown (self->pool, self->cancellable, error);
}

void
test_count_up (gpointer counter, GError **error)
{
  (*(atomic_uint *) counter)++;
}

void
test_count_up_task (XexFuture *future, gpointer counter, GError **error)
{
  test_count_up (counter, error);
}

XexPoolStats
test_pool_get_stats (XexPool *pool)
{
  XexPoolStats stats;

  xex_pool_get_stats (pool, &stats);
  g_assert_cmpuint (stats.completed, ==, stats.executed + stats.cancelled);
  g_assert_cmpuint (stats.submitted, ==, (guint64) stats.queued + stats.running + stats.completed);
  g_assert_cmpuint (stats.queued, <=, xex_pool_get_capacity (pool));
  g_assert_cmpuint (stats.running, <=, stats.submitted);
  g_assert_cmpuint (stats.failed, <=, stats.executed);

  return stats;
}
