/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* What allocates, and how much. */

#include "support/heap.h"
#include "support/pool.h"

#define MAX_BYTES_PER_SLOT 64

#define start_counting() test_heap_take_use ()
#define assert_allocations(n)                                                                      \
  G_STMT_START                                                                                     \
  {                                                                                                \
    gsize allocations_ = test_heap_take_use ().allocations;                                        \
    g_assert_cmpuint (allocations_, ==, n);                                                        \
  }                                                                                                \
  G_STMT_END

/* A thread may allocate as it starts, so each worker is first seen to run a job. */
static void
start_held_and_count (TestPool *t, guint threads, guint queue_limit)
{
  test_pool_start_held (t, threads, queue_limit);
  start_counting ();
}

/* Otherwise every other test here would pass for the wrong reason. */
static void
test_counter_sees_glib_and_workers (TestPool *t)
{
  start_held_and_count (t, 1, 1);
  g_free (g_strdup_printf ("%p", t));
  g_assert_cmpuint (test_heap_take_use ().allocations, >, 0);

  test_pool_job (t, 0)->fails = TRUE;
  t->data = test_pool_submit (t, 0);
  start_counting ();
  test_pool_drain (t);
  g_assert_cmpuint (test_heap_take_use ().allocations, >, 0);

  xex_future_get_value (t->data, NULL);
  xex_future_unref (t->data);
}

static void
test_posting (TestPool *t)
{
  static const guint limits[] = { 2, 3, 1000 };

  for (guint i = 0; i < G_N_ELEMENTS (limits); i++)
    {
      start_held_and_count (t, 3, limits[i]);
      g_assert_true (xex_pool_try_post (t->pool, TEST_JOB (t->ledger, 0), &t->error));
      test_gate_open (t->hold);

      for (guint j = 1; j < 4001; j += 4)
        {
          XexJob batch[] = { test_ledger_describe (t->ledger, j),
                             test_ledger_describe (t->ledger, j + 1) };

          g_assert_true (xex_pool_offer (t->pool, batch, 2, -1, NULL, &t->error));
          test_pool_post (t, j + 2, j + 3);
          g_assert_true (xex_pool_post_with_timeout (t->pool, G_MAXINT64,
                                                     TEST_JOB (t->ledger, j + 3), &t->error));
        }

      test_pool_drain (t);
      test_assert_jobs (t->ledger, 0, 4001, 1, 1);
      assert_allocations (0);
    }
}

/* Only a call that sleeps needs to connect to its cancellable. */
static void
test_posting_with_cancellable (TestPool *t)
{
  start_held_and_count (t, 1, 1);
  g_assert_true (
      xex_pool_post_with_context (t->pool, t->cancellable, TEST_JOB (t->ledger, 0), NULL));
  assert_allocations (0);
}

static void
leave_children_to_thief (TestPool *t)
{
  start_counting ();
  test_pool_post (t, 0, 1000);
  test_gate_open (t->hold);
  test_wait_until (test_ledger_count_destroys (t->ledger) == 1000);
  assert_allocations (0);
}

static void
test_stealing (TestPool *t)
{
  test_pool_start (t, 2, 1000);
  test_pool_hold_workers (t, 1);
  test_pool_run_in_job (t, leave_children_to_thief);
  g_assert_cmpuint (xex_pool_get_stolen (t->pool), >=, 1000);
}

static void
overfill (TestPool *t)
{
  start_counting ();
  test_pool_post (t, 0, 100);
  assert_allocations (0);
}

static void
test_running_own_submission (TestPool *t)
{
  test_pool_start (t, 1, 1);
  test_pool_run_in_job (t, overfill);
}

static void
test_refusing (TestPool *t)
{
  atomic_uint runs = 0;
  const XexJob jobs[] = { { test_count_up, &runs }, { test_count_up, &runs } };

  test_pool_start_held (t, 1, 1);
  test_pool_post (t, 0, 1);
  g_cancellable_cancel (t->cancellable);
  start_counting ();

  for (guint closed = 0; closed < 2; closed++)
    {
      g_assert_false (xex_pool_try_post (t->pool, test_count_up, &runs, NULL, NULL));
      g_assert_false (xex_pool_try_post (t->pool, NULL, NULL, NULL, NULL));
      g_assert_false (xex_pool_post_with_timeout (t->pool, 0, test_count_up, &runs, NULL, NULL));
      g_assert_false (xex_pool_post_with_timeout (t->pool, TEST_POOL_TIMEOUT_US, test_count_up,
                                                  &runs, NULL, NULL));
      g_assert_false (
          xex_pool_post_with_context (t->pool, t->cancellable, test_count_up, &runs, NULL, NULL));
      g_assert_false (xex_pool_offer (t->pool, jobs, 1, 0, NULL, NULL));
      g_assert_false (xex_pool_offer (t->pool, jobs, 2, 0, NULL, NULL));
      g_assert_null (xex_pool_try_submit (t->pool, test_count_up_task, &runs, NULL, NULL));
      g_assert_null (xex_pool_offer_task (t->pool, test_count_up_task, &runs, NULL,
                                          TEST_POOL_TIMEOUT_US, NULL, NULL));
      xex_pool_close (t->pool);
    }

  assert_allocations (0);
}

static void
test_ending (TestPool *t)
{
  start_held_and_count (t, 3, 100);

  test_pool_post (t, 0, 100);
  g_assert_cmpuint (xex_pool_cancel_pending (t->pool), ==, 100);
  test_pool_post (t, 100, 200);
  test_pool_get_stats (t->pool);
  xex_pool_cancel (t->pool);
  g_assert_false (xex_pool_wait (t->pool, TEST_POOL_TIMEOUT_US, NULL, NULL));

  test_pool_drain (t);
  g_assert_true (xex_pool_wait (t->pool, -1, NULL, NULL));
  g_assert_true (xex_pool_shutdown (t->pool, NULL, NULL));
  assert_allocations (0);
}

static void
return_data (XexFuture *future, gpointer data, GError **error)
{
  xex_future_return_pointer (future, data, NULL);
}

/* Lets the workers go once the test's thread is asleep. */
static gboolean
release_for_sleeper (gpointer data, GError **error)
{
  TestPool *t = data;

  test_gate_pass (t->gate);
  test_wait_for_sleepers (1);
  test_gate_open (t->hold);

  return TRUE;
}

static void
test_futures (TestPool *t)
{
  XexFuture *futures[4];
  TestCall *releaser;

  test_pool_start_held (t, 1, 4);
  releaser = test_call_start (release_for_sleeper, t);
  test_gate_wait_for_arrivals (t->gate, 1);
  start_counting ();

  futures[0] = test_pool_submit (t, 0);
  assert_allocations (1);
  g_assert_cmpuint (xex_pool_cancel_pending (t->pool), ==, 1);
  assert_allocations (0);

  futures[1] = xex_pool_try_submit (t->pool, TEST_TASK (t->ledger, 1), NULL);
  assert_allocations (1);
  futures[2] = xex_pool_offer_task (t->pool, TEST_TASK (t->ledger, 2), 0, NULL, NULL);
  assert_allocations (1);
  futures[3] = xex_pool_submit (t->pool, NULL, return_data, t, NULL, NULL);
  assert_allocations (1);

  g_assert_cmpint (xex_future_get_state (futures[1]), ==, XEX_FUTURE_STATE_PENDING);
  g_assert_true (xex_future_cancel (futures[1]));
  g_assert_cmpint (xex_future_get_int (futures[1], NULL), ==, -1);
  g_assert_false (xex_future_wait (futures[2], TEST_POOL_TIMEOUT_US, NULL, NULL));

  test_gate_open (t->gate);
  g_assert_true (xex_future_wait (futures[2], -1, NULL, NULL));
  g_assert_cmpint (xex_future_get_int (futures[2], NULL), ==, 2);
  g_assert_true (xex_future_take_pointer (futures[3], NULL) == t);
  g_assert_true (xex_pool_shutdown (t->pool, NULL, NULL));
  for (guint i = 0; i < G_N_ELEMENTS (futures); i++)
    xex_future_unref (futures[i]);
  assert_allocations (0);

  test_call_finish (releaser, NULL);
}

static TestHeapUse
measure_pool (XexScheduling scheduling, guint slots)
{
  g_autoptr (XexPool) pool = NULL;

  start_counting ();
  pool = test_pool_try_new (scheduling, 2, scheduling == XEX_SCHEDULING_FIFO ? slots : slots / 2,
                            NULL);
  g_assert_cmpuint (xex_pool_get_capacity (pool), ==, slots);
  g_assert_true (xex_pool_shutdown (pool, NULL, NULL));

  return test_heap_take_use ();
}

/* Just over a power of two is the worst case for a queue that rounds up. */
#define MANY_SLOTS (65536 + 2)

static void
assert_slots_are_one_small_block (TestHeapUse few, TestHeapUse many)
{
  g_assert_cmpuint (many.allocations, <=, few.allocations);
  g_assert_cmpuint (many.bytes, >, few.bytes);
  g_assert_cmpuint (many.bytes - few.bytes, <=, (gsize) MANY_SLOTS * MAX_BYTES_PER_SLOT);
}

static void
test_slots (TestPool *t)
{
  TestHeapUse few;

  /* The first pool also pays for its class. */
  measure_pool (t->scheduling, 2);
  few = measure_pool (t->scheduling, 2);
  assert_slots_are_one_small_block (few, measure_pool (t->scheduling, MANY_SLOTS));
}

static void
skip_range (gsize begin, gsize end, gpointer data, GError **error)
{
}

static gpointer
map_to_null (gconstpointer item, gpointer data, GError **error)
{
  return NULL;
}

static gpointer
keep_left (gpointer left, gpointer right, gpointer data, GError **error)
{
  return left;
}

/* The bytes that all the bulk calls allocate for @n items, besides map's results. */
static gsize
measure_bulk_calls (TestPool *t, gsize n)
{
  g_autofree gpointer *items = g_new0 (gpointer, n);
  g_autoptr (GPtrArray) results = NULL;
  gsize results_bytes;

  start_counting ();
  g_ptr_array_unref (g_ptr_array_sized_new (n));
  results_bytes = test_heap_take_use ().bytes;

  g_assert_true (xex_pool_for_each (t->pool, n, 0, NULL, skip_range, NULL, &t->error));
  g_assert_true (xex_pool_for_each (t->pool, n, n, NULL, skip_range, NULL, &t->error));
  results = xex_pool_map (t->pool, items, n, NULL, NULL, map_to_null, NULL, &t->error);
  xex_pool_reduce_tree (t->pool, items, n, NULL, NULL, keep_left, NULL, &t->error);
  g_assert_no_error (t->error);

  return test_heap_take_use ().bytes - results_bytes;
}

static void
test_bulk_calls (TestPool *t)
{
  gsize small;

  test_pool_start_held (t, 3, 1);
  test_pool_drain (t);

  small = measure_bulk_calls (t, 1 << 12);
  g_assert_cmpuint (measure_bulk_calls (t, 1 << 17), <=, small);
}

static TestHeapUse
measure_executor (guint slots)
{
  start_counting ();
  g_object_unref (xex_owner_executor_new (slots, NULL));

  return test_heap_take_use ();
}

static void
test_executor_slots (void)
{
  TestHeapUse few;

  measure_executor (2);
  few = measure_executor (2);
  assert_slots_are_one_small_block (few, measure_executor (MANY_SLOTS));
}

static void
test_executor_posting (void)
{
  g_autoptr (TestLedger) ledger = test_ledger_new (400);
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (4, NULL);

  start_counting ();
  for (guint i = 0; i < 400; i += 4)
    {
      XexJob job = test_ledger_describe (ledger, i);

      g_assert_true (xex_owner_executor_offer (executor, &job, 1, NULL));
      g_assert_true (xex_owner_executor_try_post (executor, TEST_JOB (ledger, i + 1), NULL));
      g_assert_true (
          xex_owner_executor_post_with_context (executor, NULL, TEST_JOB (ledger, i + 2), NULL));
      g_assert_true (xex_owner_executor_post_with_timeout (executor, G_MAXINT64,
                                                           TEST_JOB (ledger, i + 3), NULL));

      g_assert_true (xex_owner_executor_run_one (executor, NULL));
      g_assert_cmpint (xex_owner_executor_drain_pending (executor, 1, NULL), ==, 1);
      g_assert_cmpint (xex_owner_executor_drain_for (executor, G_MAXINT64, NULL), ==, 2);
    }

  assert_allocations (0);
  test_assert_jobs (ledger, 0, 400, 1, 1);
}

static gboolean
run_executor (gpointer executor, GError **error)
{
  return xex_owner_executor_run (executor, error);
}

/* With one slot, both sides often sleep. */
static void
test_executor_across_threads (void)
{
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (1, NULL);
  TestCall *owner = test_call_start (run_executor, executor);
  atomic_uint runs = 0;

  g_assert_true (xex_owner_executor_run_sync (executor, NULL, test_count_up, &runs, NULL));
  start_counting ();

  for (guint i = 0; i < 1000; i++)
    g_assert_true (
        xex_owner_executor_post_with_context (executor, NULL, test_count_up, &runs, NULL, NULL));
  xex_owner_executor_stop (executor);
  g_assert_true (xex_owner_executor_wait (executor, NULL, NULL));

  assert_allocations (0);
  g_assert_cmpuint (runs, ==, 1001);
  g_assert_true (test_call_finish (owner, NULL));
}

static void
test_executor_refusing (void)
{
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (1, NULL);
  atomic_uint runs = 0;
  const XexJob jobs[] = { { test_count_up, &runs }, { test_count_up, &runs } };

  g_assert_true (xex_owner_executor_offer (executor, jobs, 1, NULL));
  start_counting ();

  g_assert_false (xex_owner_executor_post_with_timeout (executor, TEST_POOL_TIMEOUT_US,
                                                        test_count_up, &runs, NULL, NULL));
  g_assert_true (xex_owner_executor_bind_thread (executor, NULL));

  for (guint closed = 0; closed < 2; closed++)
    {
      g_assert_false (xex_owner_executor_try_post (executor, test_count_up, &runs, NULL, NULL));
      g_assert_false (xex_owner_executor_try_post (executor, NULL, NULL, NULL, NULL));
      g_assert_false (
          xex_owner_executor_post_with_context (executor, NULL, test_count_up, &runs, NULL, NULL));
      g_assert_false (xex_owner_executor_offer (executor, jobs, 1, NULL));
      g_assert_false (xex_owner_executor_offer (executor, jobs, 2, NULL));
      g_assert_null (
          xex_owner_executor_call (executor, NULL, test_count_up_task, &runs, NULL, NULL));
      xex_owner_executor_stop (executor);
    }

  assert_allocations (0);
}

static void
test_executor_call (void)
{
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (1, NULL);
  g_autoptr (XexFuture) future = NULL;

  start_counting ();
  future = xex_owner_executor_call (executor, NULL, return_data, executor, NULL, NULL);
  assert_allocations (1);

  g_assert_true (xex_owner_executor_run_one (executor, NULL));
  g_assert_true (xex_future_take_pointer (future, NULL) == executor);
  assert_allocations (0);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add_for (XEX_SCHEDULING_FIFO, "/allocations/pool/counter-sees-glib-and-workers",
                     test_counter_sees_glib_and_workers);
  test_pool_add ("/allocations/pool/posting", test_posting);
  test_pool_add ("/allocations/pool/posting-with-cancellable", test_posting_with_cancellable);
  test_pool_add_for (XEX_SCHEDULING_WORK_STEALING, "/allocations/pool/stealing", test_stealing);
  test_pool_add ("/allocations/pool/running-own-submission", test_running_own_submission);
  test_pool_add ("/allocations/pool/refusing", test_refusing);
  test_pool_add ("/allocations/pool/ending", test_ending);
  test_pool_add ("/allocations/pool/futures", test_futures);
  test_pool_add ("/allocations/pool/slots", test_slots);
  test_pool_add ("/allocations/pool/bulk-calls", test_bulk_calls);
  g_test_add_func ("/allocations/executor/slots", test_executor_slots);
  g_test_add_func ("/allocations/executor/posting", test_executor_posting);
  g_test_add_func ("/allocations/executor/across-threads", test_executor_across_threads);
  g_test_add_func ("/allocations/executor/refusing", test_executor_refusing);
  g_test_add_func ("/allocations/executor/call", test_executor_call);

  return g_test_run ();
}
