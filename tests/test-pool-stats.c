/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A pool's statistics, as snapshots and as properties that notify. */

#include "support/pool.h"
#include "support/process.h"
#include "support/scale.h"

#define NOTIFY_INTERVAL_US (100 * G_TIME_SPAN_MILLISECOND)

static const char *const properties[] = { "queued",   "running", "submitted", "completed",
                                          "executed", "stolen",  "cancelled", "rejected",
                                          "failed",   "closed",  "cancelling" };

#define N_PROPERTIES G_N_ELEMENTS (properties)

static guint64
read_property (XexPool *pool, const char *name)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_init (&value, G_TYPE_UINT64);
  g_object_get_property (G_OBJECT (pool), name, &value);

  return g_value_get_uint64 (&value);
}

#define assert_reads(t, field, value)                                                              \
  G_STMT_START                                                                                     \
  {                                                                                                \
    test_assert_stat (t, field, value);                                                            \
    g_assert_cmpuint (xex_pool_get_##field ((t)->pool), ==, value);                                \
    g_assert_cmpuint (read_property ((t)->pool, #field), ==, value);                               \
  }                                                                                                \
  G_STMT_END

static void
submit_failing_job (TestPool *t, guint index)
{
  g_autoptr (XexFuture) future = NULL;

  test_pool_job (t, index)->fails = TRUE;
  future = test_pool_submit (t, index);
  g_assert_null (xex_future_get_value (future, NULL));
}

/* Every field ends with a value of its own, so that none can stand in for another. */
static void
test_each_field (TestPool *t)
{
  test_pool_start (t, 1, 5);
  submit_failing_job (t, 0);
  submit_failing_job (t, 1);
  test_pool_post (t, 2, 7);
  test_assert_ok (t, test_pool_call_wait_idle (t, &t->error));

  test_pool_hold_workers (t, 1);
  test_pool_post (t, 7, 11);
  xex_pool_cancel_pending (t->pool);
  test_pool_post (t, 11, 14);
  g_assert_false (test_pool_offer (t, 14, 20, 0, NULL));

  assert_reads (t, queued, 3);
  assert_reads (t, running, 1);
  assert_reads (t, submitted, 15);
  assert_reads (t, completed, 11);
  assert_reads (t, executed, 7);
  assert_reads (t, stolen, 0);
  assert_reads (t, cancelled, 4);
  assert_reads (t, rejected, 6);
  assert_reads (t, failed, 2);
  assert_reads (t, closed, FALSE);

  xex_pool_close (t->pool);
  assert_reads (t, closed, TRUE);
  assert_reads (t, cancelling, FALSE);
  xex_pool_cancel (t->pool);
  assert_reads (t, cancelling, TRUE);
}

/* The worker is still waking this thread when it takes the snapshot. */
static void
test_counted_when_future_settles (TestPool *t)
{
  test_pool_start (t, 2, 3);
  for (guint i = 0; i < TEST_SCALE (2000, 500); i++)
    {
      submit_failing_job (t, i);
      test_assert_stat (t, executed, i + 1);
      test_assert_stat (t, failed, i + 1);
      test_assert_stat (t, running, 0);
    }
}

static void
test_boxed (TestPool *t)
{
  XexPoolStats stats, *copy;

  test_pool_start_held (t, 2, 3);
  xex_pool_get_stats (t->pool, &stats);
  copy = g_boxed_copy (XEX_TYPE_POOL_STATS, &stats);

  g_assert_true (copy != &stats);
  g_assert_cmpuint (copy->running, ==, 2);
  g_assert_cmpuint (copy->queue_limit, ==, 3);
  g_boxed_free (XEX_TYPE_POOL_STATS, copy);
}

/* What the test itself saw happen, to hold the final statistics against. */
typedef struct
{
  XexPool *pool;
  atomic_uint accepted, refused, runs, producers;
} Tally;

static void
count_admission (Tally *tally, gboolean accepted, guint n_jobs)
{
  *(accepted ? &tally->accepted : &tally->refused) += n_jobs;
}

static void
leaf_job (gpointer tally, GError **error)
{
  ((Tally *) tally)->runs++;
}

static void
leaf_task (XexFuture *future, gpointer tally, GError **error)
{
  leaf_job (tally, error);
}

static void
parent_job (gpointer data, GError **error)
{
  Tally *tally = data;

  leaf_job (tally, error);
  for (guint i = 0; i < 3; i++)
    count_admission (tally, xex_pool_try_post (tally->pool, leaf_job, tally, NULL, NULL), 1);
}

static gboolean
produce (gpointer data, GError **error)
{
  Tally *tally = data;
  const XexJob batch[] = { { leaf_job, tally }, { parent_job, tally } };

  for (guint i = 0; i < TEST_SCALE (20000, 1500); i++)
    {
      g_autoptr (XexFuture) future =
          xex_pool_try_submit (tally->pool, leaf_task, tally, NULL, NULL);

      count_admission (tally, future != NULL, 1);
      if (future != NULL && i % 2 == 0)
        xex_future_cancel (future);

      count_admission (tally, xex_pool_offer (tally->pool, batch, 2, i % 8 ? 0 : -1, NULL, NULL),
                       2);
      if (i % 64 == 0)
        xex_pool_cancel_pending (tally->pool);
    }

  tally->producers--;

  return TRUE;
}

static gboolean
watch_snapshots (gpointer data, GError **error)
{
  Tally *tally = data;
  XexPoolStats before = { 0 };

  for (guint i = 1; tally->producers > 0; i++)
    {
      XexPoolStats now = test_pool_get_stats (tally->pool);

      g_assert_cmpuint (now.submitted, >=, before.submitted);
      g_assert_cmpuint (now.executed, >=, before.executed);
      g_assert_cmpuint (now.stolen, >=, before.stolen);
      g_assert_cmpuint (now.cancelled, >=, before.cancelled);
      g_assert_cmpuint (now.rejected, >=, before.rejected);
      g_assert_cmpuint (now.failed, ==, 0);
      before = now;

      if (i % 256 == 0)
        g_thread_yield ();
    }

  return TRUE;
}

static void
test_identities_under_load (TestPool *t)
{
  static const guint limits[] = { 3, 1000 };

  for (guint i = 0; i < G_N_ELEMENTS (limits); i++)
    {
      Tally tally = { .producers = 2 };
      TestCall *calls[2];

      test_pool_start (t, 3, limits[i]);
      tally.pool = t->pool;
      for (guint j = 0; j < G_N_ELEMENTS (calls); j++)
        calls[j] = test_call_start (produce, &tally);
      watch_snapshots (&tally, NULL);
      for (guint j = 0; j < G_N_ELEMENTS (calls); j++)
        test_call_finish (calls[j], NULL);

      test_pool_drain (t);
      test_assert_stat (t, submitted, tally.accepted);
      test_assert_stat (t, rejected, tally.refused);
      test_assert_stat (t, executed, tally.runs);
      test_assert_stat (t, cancelled, tally.accepted - tally.runs);
    }
}

/* Labels bound to all the statistics of a pool that was made under its own context. */
typedef struct
{
  XexPool *pool;
  GMainContext *context;
  guint thread_id;
  guint64 shown[N_PROPERTIES];
  guint notifications[N_PROPERTIES];
} Labels;

static void
update_label (XexPool *pool, GParamSpec *spec, gpointer data)
{
  Labels *labels = data;
  guint i = 0;

  g_assert_cmpuint (test_thread_id (), ==, labels->thread_id);
  g_assert_true (g_main_context_is_owner (labels->context));

  while (i < N_PROPERTIES && !g_str_equal (properties[i], spec->name))
    i++;
  g_assert_cmpuint (i, <, N_PROPERTIES);

  labels->shown[i] = read_property (pool, spec->name);
  labels->notifications[i]++;
}

static Labels *
start_with_labels (TestPool *t, guint threads, guint queue_limit)
{
  Labels *labels = g_new0 (Labels, 1);

  labels->context = g_main_context_new ();
  labels->thread_id = test_thread_id ();

  g_main_context_push_thread_default (labels->context);
  t->pool = g_initable_new (XEX_TYPE_POOL, NULL, &t->error, "scheduling", t->scheduling, "threads",
                            threads, "queue-limit", queue_limit, "name", "labelled", NULL);
  g_main_context_pop_thread_default (labels->context);

  labels->pool = t->pool;
  g_signal_connect (t->pool, "notify", G_CALLBACK (update_label), labels);

  return labels;
}

/* The pool is left to be shut down after its context has gone. */
static void
labels_free (Labels *labels)
{
  g_main_context_unref (labels->context);
  g_free (labels);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Labels, labels_free)

static gboolean
labels_are_true (Labels *labels)
{
  for (guint i = 0; i < N_PROPERTIES; i++)
    if (labels->shown[i] != read_property (labels->pool, properties[i]))
      return FALSE;

  return TRUE;
}

/* TRUE if an iteration would now sleep with no timeout. */
static gboolean
context_would_sleep (GMainContext *context)
{
  GPollFD fds[4];
  gint priority, timeout, n_fds;

  test_iterate_pending (context);

  g_assert_true (g_main_context_acquire (context));
  g_main_context_prepare (context, &priority);
  n_fds = g_main_context_query (context, priority, &timeout, fds, G_N_ELEMENTS (fds));
  g_assert_cmpint (n_fds, <=, G_N_ELEMENTS (fds));
  if (g_main_context_check (context, priority, fds, n_fds))
    g_main_context_dispatch (context);
  g_main_context_release (context);

  return timeout == -1;
}

static void
wait_for_quiet_context (GMainContext *context)
{
  TEST_REPEAT_UNTIL (g_usleep (G_TIME_SPAN_MILLISECOND), context_would_sleep (context));
}

static void
test_notify_context (TestPool *t)
{
  g_autoptr (Labels) labels = start_with_labels (t, 2, 8);

  test_pool_post (t, 0, 100);
  test_pool_drain (t);
  xex_pool_cancel (t->pool);

  /* The handler checks that it is never called from here, nor by a worker. */
  test_iterate_pending (NULL);
  g_assert_false (labels_are_true (labels));

  test_iterate_until (labels->context, labels_are_true (labels));
}

static void
test_notify_only_changes (TestPool *t)
{
  g_autoptr (Labels) labels = start_with_labels (t, 1, 1);

  g_assert_false (test_pool_offer (t, 0, 2, 0, NULL));
  test_iterate_until (labels->context, labels_are_true (labels));
  wait_for_quiet_context (labels->context);

  for (guint i = 0; i < N_PROPERTIES; i++)
    g_assert_cmpuint (labels->notifications[i], ==, g_str_equal (properties[i], "rejected"));
}

/* Each kind of change comes alone, and none may be left untold. */
static void
test_notify_last_change (TestPool *t)
{
  g_autoptr (Labels) labels = start_with_labels (t, 1, 4);

  test_pool_hold_workers (t, 1);
  test_iterate_until (labels->context, labels_are_true (labels));

  test_pool_post (t, 0, 2);
  test_iterate_until (labels->context, labels_are_true (labels));

  xex_pool_cancel_pending (t->pool);
  test_iterate_until (labels->context, labels_are_true (labels));

  test_pool_drain (t);
  test_iterate_until (labels->context, labels_are_true (labels));
  wait_for_quiet_context (labels->context);

  xex_pool_close (t->pool);
  test_iterate_until (labels->context, labels_are_true (labels));
  wait_for_quiet_context (labels->context);

  xex_pool_cancel (t->pool);
  test_iterate_until (labels->context, labels_are_true (labels));
}

static void
repeat_until_cancelled (gpointer data, GError **error)
{
  TestPool *t = data;

  if (!g_cancellable_is_cancelled (t->cancellable))
    g_assert_true (xex_pool_try_post (t->pool, repeat_until_cancelled, t, NULL, error));
}

/* A pool that is never idle goes on notifying, but no faster than promised. */
static void
test_notify_rate (TestPool *t)
{
  gint64 start = g_get_monotonic_time ();
  g_autoptr (Labels) labels = start_with_labels (t, 1, 4);
  const guint submitted = 2;

  g_assert_cmpstr (properties[submitted], ==, "submitted");
  repeat_until_cancelled (t, &t->error);
  test_iterate_until (labels->context, labels->notifications[submitted] >= 4);

  g_cancellable_cancel (t->cancellable);
  test_pool_drain (t);
  test_iterate_until (labels->context, labels_are_true (labels));

  for (guint i = 0; i < N_PROPERTIES; i++)
    g_assert_cmpint (labels->notifications[i], <=,
                     1 + (g_get_monotonic_time () - start) / NOTIFY_INTERVAL_US);
}

/* The same limit holds for a pool that falls idle between jobs. */
static void
test_notify_rate_of_bursts (TestPool *t)
{
  gint64 start = g_get_monotonic_time ();
  g_autoptr (Labels) labels = start_with_labels (t, 1, 4);

  for (guint i = 0; i < 4; i++)
    {
      test_pool_post (t, i, i + 1);
      test_pool_drain (t);
      test_iterate_until (labels->context, labels_are_true (labels));
    }

  g_assert_cmpint (g_get_monotonic_time () - start, >=, 3 * NOTIFY_INTERVAL_US);
}

/* Wake-ups can only be ruled out by watching for a while. The first spell may still see
 * the workers lie down; a worker with a timer would spoil every one.
 */
static gboolean
workers_stay_asleep (guint n_workers)
{
  TestThreads before = test_describe_threads ("labelled");

  if (before.asleep != n_workers)
    return FALSE;

  g_usleep (3 * NOTIFY_INTERVAL_US);

  return test_describe_threads ("labelled").switches == before.switches;
}

static void
test_idle_makes_no_wakeups (TestPool *t)
{
  g_autoptr (Labels) labels = start_with_labels (t, 3, 8);

  test_pool_post (t, 0, 1000);
  test_pool_drain (t);
  test_iterate_until (labels->context, labels_are_true (labels));
  wait_for_quiet_context (labels->context);

  test_wait_until (workers_stay_asleep (3));
  g_assert_false (g_main_context_pending (labels->context));
  g_assert_true (context_would_sleep (labels->context));

  test_pool_post (t, 1000, 1001);
  test_pool_drain (t);
  test_iterate_until (labels->context, labels_are_true (labels));
}

/* A notification that is still due must neither keep the pool alive nor outlive it. */
static void
test_dropped_with_notify_due (TestPool *t)
{
  g_autoptr (Labels) labels = start_with_labels (t, 2, 8);

  test_pool_post (t, 0, 8);
  g_object_add_weak_pointer (G_OBJECT (t->pool), (gpointer *) &labels->pool);
  g_clear_object (&t->pool);
  g_assert_null (labels->pool);

  wait_for_quiet_context (labels->context);
  for (guint i = 0; i < N_PROPERTIES; i++)
    g_assert_cmpuint (labels->notifications[i], ==, 0);
}

static void
drop_pool (XexPool *pool, GParamSpec *spec, TestPool *t)
{
  g_clear_object (&t->pool);
}

static void
test_dropped_in_handler (TestPool *t)
{
  g_autoptr (Labels) labels = start_with_labels (t, 2, 8);

  g_signal_connect (t->pool, "notify", G_CALLBACK (drop_pool), t);
  g_object_add_weak_pointer (G_OBJECT (t->pool), (gpointer *) &labels->pool);
  test_pool_post (t, 0, 8);

  test_iterate_until (labels->context, labels->pool == NULL);
  test_assert_jobs (t->ledger, 0, 8, 1, 1);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add ("/pool/stats/each-field", test_each_field);
  test_pool_add ("/pool/stats/counted-when-future-settles", test_counted_when_future_settles);
  test_pool_add_for (XEX_SCHEDULING_FIFO, "/pool/stats/boxed", test_boxed);
  test_pool_add ("/pool/stats/identities-under-load", test_identities_under_load);
  test_pool_add ("/pool/stats/notify-context", test_notify_context);
  test_pool_add ("/pool/stats/notify-only-changes", test_notify_only_changes);
  test_pool_add ("/pool/stats/notify-last-change", test_notify_last_change);
  test_pool_add ("/pool/stats/notify-rate", test_notify_rate);
  test_pool_add_for (XEX_SCHEDULING_WORK_STEALING, "/pool/stats/notify-rate-of-bursts",
                     test_notify_rate_of_bursts);
  test_pool_add ("/pool/stats/idle-makes-no-wakeups", test_idle_makes_no_wakeups);
  test_pool_add ("/pool/stats/dropped-with-notify-due", test_dropped_with_notify_due);
  test_pool_add ("/pool/stats/dropped-in-handler", test_dropped_in_handler);

  return g_test_run ();
}
