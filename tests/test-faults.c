/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Each fallible allocation and each thread start fails in turn. The linker sends the library's
 * calls through the wrappers here; LeakSanitizer checks that nothing is left behind.
 */

#include <errno.h>
#include <pthread.h>

#include "support/pool.h"

#define WORKERS 5

/* Makes one call of a function fail. */
typedef struct
{
  atomic_uint calls;
  atomic_uint failing_call; /* counted from 1; 0: none */
} Fault;

static Fault allocation, thread_start;
static atomic_uint unjoined_threads;

static void
arm (Fault *fault, guint failing_call)
{
  fault->calls = 0;
  fault->failing_call = failing_call;
}

/* TRUE if the failure took place. */
static gboolean
disarm (Fault *fault)
{
  return fault->calls >= atomic_exchange (&fault->failing_call, 0);
}

static gboolean
strikes (Fault *fault)
{
  return ++fault->calls == fault->failing_call;
}

#define WRAP(type, name, parameters)                                                               \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters;                                                                   \
  type __wrap_##name parameters

WRAP (gpointer, g_try_malloc, (gsize size))
{
  return strikes (&allocation) ? NULL : __real_g_try_malloc (size);
}

WRAP (gpointer, g_try_malloc0, (gsize size))
{
  return strikes (&allocation) ? NULL : __real_g_try_malloc0 (size);
}

/* g_try_new() turns into these unless the compiler knows the count. */
WRAP (gpointer, g_try_malloc_n, (gsize n, gsize size))
{
  return strikes (&allocation) ? NULL : __real_g_try_malloc_n (n, size);
}

WRAP (gpointer, g_try_malloc0_n, (gsize n, gsize size))
{
  return strikes (&allocation) ? NULL : __real_g_try_malloc0_n (n, size);
}

WRAP (int,
      pthread_create,
      (pthread_t * thread, const pthread_attr_t *attributes, GThreadFunc func, void *data))
{
  if (strikes (&thread_start))
    return EAGAIN;

  unjoined_threads++;

  return __real_pthread_create (thread, attributes, func, data);
}

WRAP (int, pthread_join, (pthread_t thread, void **result))
{
  unjoined_threads--;

  return __real_pthread_join (thread, result);
}

static void
expect_error (GError **error, XexError code, const char *prefix)
{
  g_assert_error (*error, XEX_ERROR, (gint) code);
  g_assert_true (g_str_has_prefix ((*error)->message, prefix));
  g_clear_error (error);
}

/* Gives the number of calls that could fail. */
static guint
fail_construction_in_turn (TestPool *t, Fault *fault, XexError code)
{
  for (guint call = 1;; call++)
    {
      arm (fault, call);
      t->pool = test_pool_try_new (t->scheduling, WORKERS, 100, &t->error);
      if (!disarm (fault))
        {
          g_assert_no_error (t->error);
          test_pool_hold_workers (t, WORKERS);

          return call - 1;
        }

      g_assert_null (t->pool);
      expect_error (&t->error, code, "pool: ");
      g_assert_cmpuint (unjoined_threads, ==, 0);
    }
}

static void
test_pool_memory (TestPool *t)
{
  g_assert_cmpuint (fail_construction_in_turn (t, &allocation, XEX_ERROR_NO_MEMORY), ==, 1);
}

static void
test_pool_threads (TestPool *t)
{
  g_assert_cmpuint (fail_construction_in_turn (t, &thread_start, XEX_ERROR_THREAD), ==, WORKERS);
}

static void
check_plain_object_says_why (TestPool *t, Fault *fault, guint call, XexError code)
{
  g_autoptr (TestLedger) ledger = test_ledger_new (1);
  g_autoptr (XexPool) pool = NULL;

  arm (fault, call);
  pool = g_object_new (XEX_TYPE_POOL, "scheduling", t->scheduling, "threads", WORKERS, NULL);
  g_assert_true (disarm (fault));
  g_assert_cmpuint (unjoined_threads, ==, 0);

  test_assert_refused (t, g_initable_init (G_INITABLE (pool), NULL, &t->error), (gint) code);
  test_assert_refused (t, xex_pool_try_post (pool, TEST_JOB (ledger, 0), &t->error), (gint) code);
  test_assert_refused (t, xex_pool_shutdown (pool, NULL, &t->error), (gint) code);
  test_assert_discarded (ledger, 0);
}

static void
test_plain_object (TestPool *t)
{
  check_plain_object_says_why (t, &allocation, 1, XEX_ERROR_NO_MEMORY);
  check_plain_object_says_why (t, &thread_start, WORKERS, XEX_ERROR_THREAD);
}

static void
expect_no_memory (TestPool *t, XexFuture *future)
{
  g_assert_true (disarm (&allocation));
  g_assert_null (future);
  expect_error (&t->error, XEX_ERROR_NO_MEMORY, "pool: ");
}

static void
fail_each_submission (TestPool *t)
{
  arm (&allocation, 1);
  expect_no_memory (t, xex_pool_submit (t->pool, NULL, TEST_TASK (t->ledger, 0), &t->error));
  arm (&allocation, 1);
  expect_no_memory (t, xex_pool_try_submit (t->pool, TEST_TASK (t->ledger, 1), &t->error));
  test_assert_jobs (t->ledger, 0, 2, 0, 1);

  arm (&allocation, 1);
  expect_no_memory (t,
                    xex_pool_offer_task (t->pool, TEST_TASK (t->ledger, 2), -1, NULL, &t->error));
  test_assert_untouched (t->ledger, 2);
}

/* The only slot is still free afterwards, and the offered job can be tried again. */
static void
fail_and_retry (TestPool *t)
{
  g_autoptr (XexFuture) future = NULL;

  fail_each_submission (t);
  test_assert_stat (t, submitted, 1);
  test_assert_stat (t, rejected, 0);

  future = xex_pool_offer_task (t->pool, TEST_TASK (t->ledger, 2), 0, NULL, &t->error);
  test_gate_open (t->hold);
  g_assert_cmpint (xex_future_get_int (future, &t->error), ==, 2);
}

static void
test_submit (TestPool *t)
{
  test_pool_start_held (t, 1, 1);
  fail_and_retry (t);

  test_pool_start (t, 1, 1);
  test_pool_run_in_job (t, fail_and_retry);
}

static void
fail_to_run_own_submission (TestPool *t)
{
  test_pool_post (t, 0, 1);

  arm (&allocation, 1);
  expect_no_memory (t, xex_pool_submit (t->pool, NULL, TEST_TASK (t->ledger, 1), &t->error));
  test_assert_discarded (t->ledger, 1);
  test_assert_stat (t, submitted, 2);
}

static void
test_submit_to_own_full_pool (TestPool *t)
{
  test_pool_start (t, 1, 1);
  test_pool_run_in_job (t, fail_to_run_own_submission);
}

static void
test_refusal_comes_before_allocating (TestPool *t)
{
  test_pool_start_held (t, 1, 1);
  test_pool_post (t, 0, 1);
  arm (&allocation, 1);

  test_assert_refused (t, xex_pool_try_submit (t->pool, TEST_TASK (t->ledger, 1), &t->error),
                       XEX_ERROR_FULL);
  xex_pool_cancel (t->pool);
  test_assert_refused (t, xex_pool_submit (t->pool, NULL, TEST_TASK (t->ledger, 2), &t->error),
                       XEX_ERROR_CLOSED);

  g_assert_false (disarm (&allocation));
}

static gboolean
submit_job_1 (gpointer data, GError **error)
{
  TestPool *t = data;
  g_autoptr (XexFuture) future = xex_pool_submit (t->pool, NULL, TEST_TASK (t->ledger, 1), error);

  return future != NULL;
}

/* The sleeper that fails must hand the room on to the one behind it. */
static void
test_waiting_comes_before_allocating (TestPool *t)
{
  TestCall *submitter, *poster;

  test_pool_start_held (t, 1, 1);
  test_pool_post (t, 0, 1);

  arm (&allocation, 1);
  submitter = test_call_start_asleep (submit_job_1, t);
  poster = test_pool_post_asleep (t, 2);
  g_assert_cmpuint (allocation.calls, ==, 0);

  test_gate_open (t->hold);
  test_assert_refused (t, test_call_finish (submitter, &t->error), XEX_ERROR_NO_MEMORY);
  test_assert_ok (t, test_call_finish (poster, &t->error));
  g_assert_true (disarm (&allocation));
  test_assert_discarded (t->ledger, 1);
}

static void
test_executor_memory (void)
{
  g_autoptr (TestLedger) ledger = test_ledger_new (1);
  g_autoptr (XexOwnerExecutor) executor = NULL;
  g_autoptr (GError) error = NULL;

  for (guint call = 1; executor == NULL; call++)
    {
      arm (&allocation, call);
      executor = xex_owner_executor_new (100, &error);
      g_assert_cmpint (disarm (&allocation), ==, executor == NULL);
      if (executor == NULL)
        expect_error (&error, XEX_ERROR_NO_MEMORY, "executor: ");
    }
  g_clear_object (&executor);

  arm (&allocation, 1);
  executor = g_object_new (XEX_TYPE_OWNER_EXECUTOR, NULL);
  g_assert_true (disarm (&allocation));
  test_assert_fails (g_initable_init (G_INITABLE (executor), NULL, &error), &error, XEX_ERROR,
                     XEX_ERROR_NO_MEMORY);
  test_assert_fails (xex_owner_executor_try_post (executor, TEST_JOB (ledger, 0), &error), &error,
                     XEX_ERROR, XEX_ERROR_NO_MEMORY);
  test_assert_discarded (ledger, 0);
}

static void
test_executor_call (void)
{
  g_autoptr (TestLedger) ledger = test_ledger_new (2);
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (1, NULL);
  g_autoptr (GError) error = NULL;

  arm (&allocation, 1);
  g_assert_null (xex_owner_executor_call (executor, NULL, TEST_TASK (ledger, 0), &error));
  g_assert_true (disarm (&allocation));
  expect_error (&error, XEX_ERROR_NO_MEMORY, "executor: ");
  test_assert_discarded (ledger, 0);

  g_assert_true (xex_owner_executor_try_post (executor, TEST_JOB (ledger, 1), NULL));
  g_assert_cmpint (xex_owner_executor_drain_pending (executor, 10, NULL), ==, 1);
}

#define ON_DONE_JOBS 4

/* A future may have room for some of them, but each one is run or refused. */
static void
test_on_done (TestPool *t)
{
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (1, NULL);
  g_autoptr (XexFuture) future = NULL;
  gboolean accepted[ON_DONE_JOBS];

  test_pool_start_held (t, 1, 1);
  future = test_pool_submit (t, ON_DONE_JOBS);

  for (guint i = 0; i < ON_DONE_JOBS; i++)
    {
      arm (&allocation, i % 2 == 0 ? 1 : 2);
      accepted[i] = xex_future_on_done (future, executor, TEST_TASK (t->ledger, i), &t->error);
      g_assert_cmpint (disarm (&allocation), ==, !accepted[i]);
      if (!accepted[i])
        test_assert_refused (t, accepted[i], XEX_ERROR_NO_MEMORY);
      test_assert_job (t->ledger, i, 0, !accepted[i]);
    }

  /* A refused job must not keep the executor from ending. */
  xex_owner_executor_stop (executor);
  test_gate_open (t->hold);
  test_assert_ok (t, xex_owner_executor_run (executor, &t->error));
  for (guint i = 0; i < ON_DONE_JOBS; i++)
    test_assert_job (t->ledger, i, accepted[i], 1);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add ("/faults/pool-memory", test_pool_memory);
  test_pool_add ("/faults/pool-threads", test_pool_threads);
  test_pool_add ("/faults/plain-object", test_plain_object);
  test_pool_add ("/faults/submit", test_submit);
  test_pool_add ("/faults/submit-to-own-full-pool", test_submit_to_own_full_pool);
  test_pool_add ("/faults/refusal-comes-before-allocating", test_refusal_comes_before_allocating);
  test_pool_add ("/faults/waiting-comes-before-allocating", test_waiting_comes_before_allocating);
  g_test_add_func ("/faults/executor/memory", test_executor_memory);
  g_test_add_func ("/faults/executor/call", test_executor_call);
  test_pool_add ("/faults/on-done", test_on_done);

  return g_test_run ();
}
