/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A child process inherits a pool, but none of its workers. */

#include <sys/wait.h>
#include <unistd.h>

#include "support/pool.h"
#include "support/reply.h"
#include "support/scale.h"
#include "xexec/xex-owner-executor-private.h"

/* Jobs from here up are left to the children. */
#define CHILD_JOBS 100

/* A child that hangs must not outlive the test. */
static pid_t
fork_with_deadline (void)
{
  pid_t child = fork ();

  g_assert_no_errno (child);
  if (child == 0)
    alarm (TEST_PATIENCE_US / G_TIME_SPAN_SECOND);

  return child;
}

static void
expect_success (TestPool *t, pid_t child)
{
  int status;

  g_assert_no_errno (waitpid (child, &status, 0));
  test_assert_ok (t, g_spawn_check_wait_status (status, &t->error));
}

static void
run_in_child (TestPool *t, TestPoolFunc func)
{
  pid_t child = fork_with_deadline ();

  if (child == 0)
    {
      guint runs = test_ledger_count_runs (t->ledger);

      func (t);
      g_assert_cmpuint (test_ledger_count_runs (t->ledger), ==, runs);
      _exit (EXIT_SUCCESS);
    }

  expect_success (t, child);
}

#define assert_not_supported(t, call) test_assert_refused (t, call, XEX_ERROR_NOT_SUPPORTED)

static void
try_admissions (TestPool *t)
{
  TestLedger *ledger = t->ledger;
  GError **error = &t->error;
  const guint i = CHILD_JOBS;

  assert_not_supported (t, xex_pool_try_post (t->pool, TEST_JOB (ledger, i), error));
  assert_not_supported (
      t, xex_pool_post_with_context (t->pool, NULL, TEST_JOB (ledger, i + 1), error));
  assert_not_supported (
      t, xex_pool_post_with_timeout (t->pool, G_MAXINT64, TEST_JOB (ledger, i + 2), error));
  assert_not_supported (t, xex_pool_try_submit (t->pool, TEST_TASK (ledger, i + 3), error));
  assert_not_supported (t, xex_pool_submit (t->pool, NULL, TEST_TASK (ledger, i + 4), error));
  test_assert_jobs (ledger, i, i + 5, 0, 1);

  assert_not_supported (t, test_pool_offer (t, i + 5, i + 6, -1, error));
  assert_not_supported (t,
                        xex_pool_offer_task (t->pool, TEST_TASK (ledger, i + 6), -1, NULL, error));
  test_assert_jobs (ledger, i + 5, i + 7, 0, 0);

  assert_not_supported (
      t, xex_pool_for_each (t->pool, 10, 0, NULL, test_never_run_range, NULL, error));
}

static void
try_waits (TestPool *t)
{
  assert_not_supported (t, test_pool_call_wait_idle (t, &t->error));
  assert_not_supported (t, test_pool_call_wait (t, &t->error));
  assert_not_supported (t, test_pool_call_shutdown (t, &t->error));
}

static void
drop_pool (TestPool *t)
{
  g_clear_object (&t->pool);
}

/* The last calls cannot fail. They only have to return, and run nothing. */
static void
try_everything (TestPool *t)
{
  XexPoolStats stats;

  try_admissions (t);
  try_waits (t);

  xex_pool_get_stats (t->pool, &stats);
  xex_pool_cancel_pending (t->pool);
  xex_pool_close (t->pool);
  xex_pool_cancel (t->pool);
  xex_pool_scope_exit (g_object_ref (t->pool));
  drop_pool (t);
}

static void
test_idle_pool (TestPool *t)
{
  test_pool_start_held (t, 2, 8);
  test_pool_drain (t);

  run_in_child (t, try_everything);
  run_in_child (t, drop_pool);

  test_pool_post (t, 0, 8);
  test_pool_drain (t);
  test_assert_jobs (t->ledger, 0, 8, 1, 1);
}

static void
test_jobs_in_flight (TestPool *t)
{
  TestCall *poster, *waiter;
  guint capacity;

  test_pool_start_held (t, 2, 8);
  capacity = xex_pool_get_capacity (t->pool);
  test_pool_post (t, 0, capacity);
  poster = test_pool_post_asleep (t, capacity);
  waiter = test_call_start_asleep (test_pool_call_wait_idle, t);

  run_in_child (t, try_everything);
  run_in_child (t, drop_pool);

  test_gate_open (t->hold);
  test_assert_ok (t, test_call_finish (poster, &t->error));
  test_assert_ok (t, test_call_finish (waiter, &t->error));
  test_pool_drain (t);
  test_assert_jobs (t->ledger, 0, capacity + 1, 1, 1);
}

enum
{
  SETTLED,
  RUNNING,
  PENDING,
  N_FUTURES
};

static void
try_futures (TestPool *t)
{
  XexFuture **futures = t->data;

  g_assert_cmpint (xex_future_get_int (futures[SETTLED], &t->error), ==, SETTLED);
  test_assert_ok (t, xex_future_wait (futures[SETTLED], -1, NULL, &t->error));

  for (guint i = RUNNING; i <= PENDING; i++)
    {
      assert_not_supported (t, xex_future_wait (futures[i], -1, NULL, &t->error));
      assert_not_supported (t, xex_future_wait (futures[i], 0, NULL, &t->error));
      assert_not_supported (t, xex_future_get_value (futures[i], &t->error));
      assert_not_supported (t, xex_future_get_int (futures[i], &t->error) != -1);
      assert_not_supported (t, xex_future_take_pointer (futures[i], &t->error));
    }

  for (guint i = 0; i < N_FUTURES; i++)
    {
      xex_future_cancel (futures[i]);
      xex_future_unref (futures[i]);
    }
}

static void
test_futures (TestPool *t)
{
  XexFuture *futures[N_FUTURES];

  test_pool_start (t, 1, 1);
  test_pool_job (t, RUNNING)->gate = t->gate;
  for (guint i = 0; i < N_FUTURES; i++)
    futures[i] = test_pool_submit (t, i);
  test_gate_wait_for_arrivals (t->gate, 1);

  t->data = futures;
  run_in_child (t, try_futures);

  test_gate_open (t->gate);
  for (guint i = 0; i < N_FUTURES; i++)
    {
      g_assert_cmpint (xex_future_get_int (futures[i], &t->error), ==, i);
      xex_future_unref (futures[i]);
    }
}

typedef struct
{
  XexOwnerExecutor *executor;
  GCancellable *cancellable;
  TestReply reply;
} Watchers;

static void
end_watchers (TestPool *t)
{
  Watchers *watchers = t->data;
  g_autoptr (GAsyncResult) result = NULL;

  g_clear_object (&watchers->executor);
  test_assert_jobs (t->ledger, 1, 3, 0, 1);

  g_cancellable_cancel (watchers->cancellable);
  result = test_reply_take (&watchers->reply, g_main_context_default ());
  test_assert_cancelled (t, xex_future_wait_finish (NULL, result, &t->error));
}

/* The callbacks are freed while the parent's list still links the second to the async wait. */
static void
test_watched_future (TestPool *t)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Watchers watchers = { xex_owner_executor_new (1, NULL), cancellable };
  g_autoptr (XexFuture) future = NULL;

  test_pool_start_held (t, 1, 1);
  future = test_pool_submit (t, 0);
  test_assert_ok (
      t, xex_future_on_done (future, watchers.executor, TEST_TASK (t->ledger, 1), &t->error));
  xex_future_wait_async (future, cancellable, test_reply_receive, &watchers.reply);
  test_assert_ok (
      t, xex_future_on_done (future, watchers.executor, TEST_TASK (t->ledger, 2), &t->error));

  t->data = &watchers;
  run_in_child (t, end_watchers);
  end_watchers (t);
  test_pool_drain (t);
}

static void
drop_executor (TestPool *t)
{
  g_object_unref (t->data);
}

/* A worker is stopped in mid-delivery, as it is when the pump that it wakes takes its CPU. */
static void
test_during_wake_up (TestPool *t)
{
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (1, NULL);

  xex_mailbox_begin_waking (&executor->mailbox);
  t->data = executor;
  run_in_child (t, drop_executor);
  xex_mailbox_end_waking (&executor->mailbox);
}

/* The child's only thread was a worker, which would run the job that it waits for. */
static void
try_as_former_worker (TestPool *t)
{
  XexPool *pool = t->pool;

  assert_not_supported (t, xex_future_wait (t->data, -1, NULL, &t->error));
  try_everything (t);

  /* The last reference has gone, but the job is not over. */
  assert_not_supported (t, xex_pool_wait_idle (pool, 0, NULL, &t->error));
}

static void
submit_and_fork (TestPool *t)
{
  g_autoptr (XexFuture) future = test_pool_submit (t, 0);

  t->data = future;
  run_in_child (t, try_as_former_worker);
  g_assert_cmpint (xex_future_get_int (future, &t->error), ==, 0);
}

static void
test_from_job (TestPool *t)
{
  test_pool_start (t, 1, 8);
  test_pool_run_in_job (t, submit_and_fork);
}

static void
exit_child (gpointer t)
{
  test_assert_untouched (((TestPool *) t)->ledger, 0);
  _exit (EXIT_SUCCESS);
}

static void
post_and_fork (TestPool *t)
{
  static GPrivate at_thread_exit = G_PRIVATE_INIT (exit_child);
  pid_t child;

  test_pool_post (t, 0, 1);
  child = fork_with_deadline ();
  if (child == 0)
    g_private_set (&at_thread_exit, t);
  else
    expect_success (t, child);
}

/* The queue is the parent's work, so in the child the worker exits instead of going on. */
static void
test_job_returns_in_child (TestPool *t)
{
  test_pool_start (t, 1, 8);
  test_pool_run_in_job (t, post_and_fork);

  test_pool_drain (t);
  test_assert_ran (t->ledger, 0);
}

/* Takes whatever locks the pool has, again and again. It allocates nothing, because the
 * sanitizers' allocators do not survive a fork in mid-call.
 */
static gboolean
churn (gpointer data, GError **error)
{
  TestPool *t = data;

  test_gate_pass (t->gate);
  while (xex_pool_post_with_context (t->pool, NULL, test_count_up, t->data, NULL, NULL))
    {
      if (test_pool_get_stats (t->pool).submitted % 16 == 0)
        xex_pool_cancel_pending (t->pool);
    }

  return TRUE;
}

static void
test_busy_pool (TestPool *t)
{
  atomic_uint runs = 0;
  TestCall *churners[2];

  test_pool_start_held (t, 2, 1);
  t->data = &runs;
  for (guint i = 0; i < G_N_ELEMENTS (churners); i++)
    churners[i] = test_call_start (churn, t);
  test_gate_wait_for_arrivals (t->gate, G_N_ELEMENTS (churners));
  test_gate_open (t->gate);
  test_gate_open (t->hold);

  for (guint round = 0; round < TEST_SCALE (50, 10); round++)
    run_in_child (t, try_everything);

  test_assert_ok (t, test_pool_call_shutdown (t, &t->error));
  for (guint i = 0; i < G_N_ELEMENTS (churners); i++)
    test_call_finish (churners[i], NULL);
  test_assert_stat (t, executed, 2 + runs);
}

static void
use_new_pool (TestPool *t)
{
  g_autoptr (XexPool) pool = test_pool_try_new (t->scheduling, 2, 1, &t->error);
  atomic_uint runs = 0;

  for (guint i = 0; i < 100; i++)
    {
      g_autoptr (XexFuture) future =
          xex_pool_submit (pool, NULL, test_count_up_task, &runs, NULL, &t->error);

      test_assert_ok (t, xex_future_wait (future, -1, NULL, &t->error));
    }

  test_assert_ok (t, xex_pool_shutdown (pool, NULL, &t->error));
  g_assert_cmpuint (runs, ==, 100);
}

static void
test_new_pool_in_child (TestPool *t)
{
  TestCall *waiter;

#ifdef TEST_THREAD_SANITIZED
  g_test_skip ("ThreadSanitizer lets no child of a threaded process start a thread");
  return;
#endif

  test_pool_start_held (t, 2, 8);
  waiter = test_call_start_asleep (test_pool_call_wait_idle, t);
  run_in_child (t, use_new_pool);

  test_gate_open (t->hold);
  test_assert_ok (t, test_call_finish (waiter, &t->error));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add ("/pool/fork/idle-pool", test_idle_pool);
  test_pool_add ("/pool/fork/jobs-in-flight", test_jobs_in_flight);
  test_pool_add ("/pool/fork/futures", test_futures);
  test_pool_add ("/pool/fork/watched-future", test_watched_future);
  test_pool_add ("/pool/fork/during-wake-up", test_during_wake_up);
  test_pool_add ("/pool/fork/from-job", test_from_job);
  test_pool_add ("/pool/fork/job-returns-in-child", test_job_returns_in_child);
  test_pool_add ("/pool/fork/busy-pool", test_busy_pool);
  test_pool_add ("/pool/fork/new-pool-in-child", test_new_pool_in_child);

  return g_test_run ();
}
