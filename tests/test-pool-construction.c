/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Making a pool: sizes, properties, and the threads that it starts. */

#include <pthread.h>
#include <string.h>

#include "support/pool.h"
#include "support/process.h"
#include "support/scale.h"
#include "xexec/xex-cpu-private.h"

#define MAX_THREADS 256
#define MAX_SLOTS (1U << 24)
#define MIB ((guint64) 1024 * 1024)

static void
assert_sizes (XexPool *pool, XexScheduling scheduling, guint threads, guint queue_limit)
{
  guint capacity = scheduling == XEX_SCHEDULING_FIFO ? queue_limit : threads * queue_limit;
  XexPoolStats stats = test_pool_get_stats (pool);
  XexScheduling seen_scheduling;
  guint seen_threads, seen_limit, seen_capacity;

  g_assert_cmpint (xex_pool_get_scheduling (pool), ==, scheduling);
  g_assert_cmpuint (xex_pool_get_threads (pool), ==, threads);
  g_assert_cmpuint (xex_pool_get_queue_limit (pool), ==, queue_limit);
  g_assert_cmpuint (xex_pool_get_capacity (pool), ==, capacity);
  g_assert_cmpuint (stats.threads, ==, threads);
  g_assert_cmpuint (stats.queue_limit, ==, queue_limit);

  g_object_get (pool, "scheduling", &seen_scheduling, "threads", &seen_threads, "queue-limit",
                &seen_limit, "capacity", &seen_capacity, NULL);
  g_assert_cmpint (seen_scheduling, ==, scheduling);
  g_assert_cmpuint (seen_threads, ==, threads);
  g_assert_cmpuint (seen_limit, ==, queue_limit);
  g_assert_cmpuint (seen_capacity, ==, capacity);
}

static void
test_sizes (TestPool *t)
{
  test_pool_start (t, 3, 5);

  assert_sizes (t->pool, t->scheduling, 3, 5);
  test_assert_stat (t, submitted, 0);
  test_assert_stat (t, closed, FALSE);
}

static void
test_defaults (TestPool *t)
{
  guint cpus = MIN (xex_cpu_count (), MAX_THREADS);

  test_pool_start (t, 0, 0);
  assert_sizes (t->pool, t->scheduling, cpus, 1024);
  g_assert_cmpuint (xex_pool_get_stack_size (t->pool), ==, 0);

  test_pool_start (t, 3, 0);
  assert_sizes (t->pool, t->scheduling, 3, 1024);

  test_pool_start (t, 0, 7);
  assert_sizes (t->pool, t->scheduling, cpus, 7);
}

static void
test_default_capacity (TestPool *t)
{
  t->pool = g_object_new (XEX_TYPE_POOL, "scheduling", t->scheduling, "threads", 3, NULL);

  g_assert_cmpuint (xex_pool_get_capacity (t->pool), ==, 3072);
}

static void
expect_bad_sizes (TestPool *t, guint threads, guint queue_limit, XexError code)
{
  g_assert_null (test_pool_try_new (t->scheduling, threads, queue_limit, NULL));
  g_assert_null (test_pool_try_new (t->scheduling, threads, queue_limit, &t->error));
  g_assert_error (t->error, XEX_ERROR, (gint) code);
  g_assert_true (g_str_has_prefix (t->error->message, "pool: "));
  g_clear_error (&t->error);
}

static void
test_zero_sizes (TestPool *t)
{
  expect_bad_sizes (t, 0, 1, XEX_ERROR_INVALID_ARGUMENT);
  expect_bad_sizes (t, 1, 0, XEX_ERROR_INVALID_ARGUMENT);
}

static void
test_huge_sizes (TestPool *t)
{
  expect_bad_sizes (t, MAX_THREADS + 1, 1, XEX_ERROR_INVALID_ARGUMENT);
  expect_bad_sizes (t, G_MAXUINT, 1, XEX_ERROR_INVALID_ARGUMENT);
  expect_bad_sizes (t, 1, MAX_SLOTS + 1, XEX_ERROR_TOO_LARGE);
  expect_bad_sizes (t, 2, G_MAXUINT, XEX_ERROR_TOO_LARGE);

  if (t->scheduling == XEX_SCHEDULING_WORK_STEALING)
    {
      /* In 32 bits this product is 0. */
      expect_bad_sizes (t, MAX_THREADS, MAX_SLOTS, XEX_ERROR_TOO_LARGE);
      expect_bad_sizes (t, 2, MAX_SLOTS / 2 + 1, XEX_ERROR_TOO_LARGE);
    }
}

static void
test_most_slots (TestPool *t)
{
#ifdef TEST_SANITIZED
  g_test_skip ("A sanitizer would touch all of the slots");
  return;
#endif

  test_pool_start (t, 2, t->scheduling == XEX_SCHEDULING_FIFO ? MAX_SLOTS : MAX_SLOTS / 2);
  g_assert_cmpuint (xex_pool_get_capacity (t->pool), ==, MAX_SLOTS);

  test_pool_post (t, 0, 100);
  test_pool_drain (t);
  test_assert_jobs (t->ledger, 0, 100, 1, 1);
}

static void
test_type (void)
{
  static const char *const construct_only[] = { "threads", "queue-limit", "scheduling",
                                                "stack-size", "name" };
  GObjectClass *klass = g_type_class_ref (XEX_TYPE_POOL);
  g_autofree GParamSpec **specs = NULL;
  guint n_specs, n_writable = 0;

  g_assert_true (G_TYPE_IS_FINAL (XEX_TYPE_POOL));
  g_assert_true (g_type_is_a (XEX_TYPE_POOL, G_TYPE_INITABLE));
  g_assert_true (G_TYPE_IS_ENUM (XEX_TYPE_SCHEDULING));
  g_assert_true (G_TYPE_IS_BOXED (XEX_TYPE_POOL_STATS));

  for (guint i = 0; i < G_N_ELEMENTS (construct_only); i++)
    g_assert_true (g_object_class_find_property (klass, construct_only[i])->flags &
                   G_PARAM_CONSTRUCT_ONLY);

  specs = g_object_class_list_properties (klass, &n_specs);
  for (guint i = 0; i < n_specs; i++)
    n_writable += (specs[i]->flags & G_PARAM_WRITABLE) != 0;
  g_assert_cmpuint (n_writable, ==, G_N_ELEMENTS (construct_only));

  g_type_class_unref (klass);
}

/* Bindings make objects like this, and never call g_initable_init(). */
static void
test_plain_object_new (TestPool *t)
{
  guint threads;

  t->pool = g_object_new (XEX_TYPE_POOL, "scheduling", t->scheduling, "threads", 2, "queue-limit",
                          3, NULL);
  assert_sizes (t->pool, t->scheduling, 2, 3);
  test_pool_hold_workers (t, 2);

  threads = test_count_threads ();
  for (guint i = 0; i < 2; i++)
    test_assert_ok (t, g_initable_init (G_INITABLE (t->pool), NULL, &t->error));
  g_assert_cmpuint (test_count_threads (), <=, threads);
}

static void
test_no_properties (TestPool *t)
{
  t->pool = g_object_new (XEX_TYPE_POOL, NULL);

  assert_sizes (t->pool, XEX_SCHEDULING_WORK_STEALING, MIN (xex_cpu_count (), MAX_THREADS), 1024);
  test_pool_post (t, 0, 1);
  test_pool_drain (t);
  test_assert_ran (t->ledger, 0);
}

static void
check_failed_object (TestPool *t, guint threads, guint queue_limit, gint code)
{
  g_autoptr (XexPool) pool = g_object_new (XEX_TYPE_POOL, "scheduling", t->scheduling, "threads",
                                           threads, "queue-limit", queue_limit, NULL);
  g_autoptr (TestLedger) ledger = test_ledger_new (7);
  XexJob job = test_ledger_describe (ledger, 5);
  GError **error = &t->error;

  test_assert_refused (t, g_initable_init (G_INITABLE (pool), NULL, error), code);
  test_assert_refused (t, g_initable_init (G_INITABLE (pool), NULL, error), code);

  test_assert_refused (t, xex_pool_try_post (pool, TEST_JOB (ledger, 0), error), code);
  test_assert_refused (t, xex_pool_post_with_context (pool, NULL, TEST_JOB (ledger, 1), error),
                       code);
  test_assert_refused (t, xex_pool_post_with_timeout (pool, 1, TEST_JOB (ledger, 2), error), code);
  test_assert_refused (t, xex_pool_try_submit (pool, TEST_TASK (ledger, 3), error), code);
  test_assert_refused (t, xex_pool_submit (pool, NULL, TEST_TASK (ledger, 4), error), code);
  test_assert_jobs (ledger, 0, 5, 0, 1);

  test_assert_refused (t, xex_pool_offer (pool, &job, 1, -1, NULL, error), code);
  test_assert_refused (t, xex_pool_offer_task (pool, TEST_TASK (ledger, 6), -1, NULL, error), code);
  test_assert_jobs (ledger, 5, 7, 0, 0);

  test_assert_refused (t, xex_pool_for_each (pool, 1, 0, NULL, test_never_run_range, NULL, error),
                       code);
  test_assert_refused (t, xex_pool_wait (pool, -1, NULL, error), code);
  test_assert_refused (t, xex_pool_wait_idle (pool, -1, NULL, error), code);
  test_assert_refused (t, xex_pool_shutdown (pool, NULL, error), code);

  /* The calls that cannot fail do no harm. */
  g_assert_false (xex_pool_is_worker_thread (pool));
  g_assert_cmpuint (xex_pool_cancel_pending (pool), ==, 0);
  xex_pool_close (pool);
  xex_pool_cancel (pool);
  g_assert_cmpuint (test_pool_get_stats (pool).submitted, ==, 0);
  xex_pool_scope_exit (g_object_ref (pool));
}

static void
test_failed_object_new (TestPool *t)
{
  check_failed_object (t, MAX_THREADS + 1, 1, XEX_ERROR_INVALID_ARGUMENT);
  check_failed_object (t, 1, MAX_SLOTS + 1, XEX_ERROR_TOO_LARGE);
}

static void
start_with_attributes (TestPool *t, guint threads, const char *name, guint64 stack_size)
{
  g_clear_object (&t->pool);
  t->pool = g_initable_new (XEX_TYPE_POOL, NULL, &t->error, "scheduling", t->scheduling, "threads",
                            threads, "name", name, "stack-size", stack_size, NULL);
}

static void
test_threads_started (TestPool *t)
{
  guint with_workers;

  start_with_attributes (t, 5, "counted", 0);
  with_workers = test_count_threads ();

  test_pool_hold_workers (t, 5);
  g_assert_cmpuint (test_describe_threads ("counted").count, ==, 5);

  /* All were there when construction returned. */
  g_assert_cmpuint (test_count_threads (), <=, with_workers);

  test_gate_open (t->hold);
  g_clear_object (&t->pool);
  test_wait_until (test_describe_threads ("counted").count == 0);
}

static void
read_thread_name (TestPool *t)
{
  g_assert_cmpint (pthread_getname_np (pthread_self (), t->data, 16), ==, 0);
}

static void
test_thread_names (TestPool *t)
{
  static const struct
  {
    const char *pool;
    const char *thread_prefix;
  } names[] = {
    { "thumbs", "thumbs" },
    { "100%s%n", "100%s%n" },
    { "a-name-far-longer-than-a-thread-can-have", "a-name-far" },
    { "缩略图缩略图缩略图", "缩略图" },
    { "x缩略图缩略图缩略图", "x缩略图" },
    { "xx缩略图缩略图缩略图", "xx缩略图" },
  };
  char thread_name[16];

  t->data = thread_name;
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *property = NULL;

      start_with_attributes (t, 1, names[i].pool, 0);
      g_object_get (t->pool, "name", &property, NULL);
      g_assert_cmpstr (property, ==, names[i].pool);
      g_assert_cmpstr (xex_pool_get_name (t->pool), ==, names[i].pool);

      test_pool_run_in_job (t, read_thread_name);
      g_assert_true (g_str_has_prefix (thread_name, names[i].thread_prefix));
      g_assert_true (g_utf8_validate (thread_name, -1, NULL));
    }
  t->data = NULL;
}

static void
check_stack_size (TestPool *t)
{
  guint64 wanted = xex_pool_get_stack_size (t->pool);
  pthread_attr_t attributes;
  size_t size;

  g_assert_cmpint (pthread_getattr_np (pthread_self (), &attributes), ==, 0);
  g_assert_cmpint (pthread_attr_getstacksize (&attributes, &size), ==, 0);
  pthread_attr_destroy (&attributes);

  /* The C library may reuse a stack of up to four times the size. */
  g_assert_cmpuint (size, >=, wanted);
  g_assert_cmpuint (size, <, 4 * MAX (wanted, 2 * MIB));
}

static void
test_stack_size (TestPool *t)
{
  /* Sizes that the system would refuse as they stand are rounded up. */
  static const guint64 sizes[] = { 1, MIB + 1, 40 * MIB };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      guint64 property;

      start_with_attributes (t, 2, NULL, sizes[i]);
      g_assert_no_error (t->error);
      g_object_get (t->pool, "stack-size", &property, NULL);
      g_assert_cmpuint (property, ==, sizes[i]);
      test_pool_run_in_job (t, check_stack_size);
    }
}

static void
test_impossible_stack_size (TestPool *t)
{
  static const guint64 sizes[] = { G_MAXUINT64 / 4, G_MAXUINT64 };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      start_with_attributes (t, 2, NULL, sizes[i]);
      test_assert_refused (t, t->pool, XEX_ERROR_THREAD);
    }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  g_test_add_func ("/pool/construction/type", test_type);
  test_pool_add ("/pool/construction/sizes", test_sizes);
  test_pool_add_for (XEX_SCHEDULING_WORK_STEALING, "/pool/construction/defaults", test_defaults);
  test_pool_add ("/pool/construction/default-capacity", test_default_capacity);
  test_pool_add_for (XEX_SCHEDULING_FIFO, "/pool/construction/zero-sizes", test_zero_sizes);
  test_pool_add ("/pool/construction/huge-sizes", test_huge_sizes);
  test_pool_add ("/pool/construction/most-slots", test_most_slots);
  test_pool_add ("/pool/construction/plain-object-new", test_plain_object_new);
  test_pool_add_for (XEX_SCHEDULING_WORK_STEALING, "/pool/construction/no-properties",
                     test_no_properties);
  test_pool_add ("/pool/construction/failed-object-new", test_failed_object_new);
  test_pool_add ("/pool/construction/threads-started", test_threads_started);
  test_pool_add ("/pool/construction/thread-names", test_thread_names);
  test_pool_add ("/pool/construction/stack-size", test_stack_size);
  test_pool_add ("/pool/construction/impossible-stack-size", test_impossible_stack_size);

  return g_test_run ();
}
