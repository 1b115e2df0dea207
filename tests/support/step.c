/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "step.h"

static const char *const names[] = {
  [TEST_STEP_TRY_POST] = "try-post",
  [TEST_STEP_POST] = "post",
  [TEST_STEP_POST_TIMED] = "post-timed",
  [TEST_STEP_OFFER] = "offer",
  [TEST_STEP_RUN_SYNC] = "run-sync",
  [TEST_STEP_CALL] = "call",
  [TEST_STEP_RUN] = "run",
  [TEST_STEP_RUN_ONE] = "run-one",
  [TEST_STEP_DRAIN_PENDING] = "drain-pending",
  [TEST_STEP_DRAIN_FOR] = "drain-for",
  [TEST_STEP_STOP] = "stop",
  [TEST_STEP_ABORT] = "abort",
  [TEST_STEP_WAIT] = "wait",
  [TEST_STEP_BIND] = "bind",
  [TEST_STEP_ASSERT_OWNER] = "assert-owner",
  [TEST_STEP_POOL_POST] = "pool-post",
  [TEST_STEP_POOL_POST_TIMED] = "pool-post-timed",
  [TEST_STEP_POOL_SUBMIT] = "pool-submit",
  [TEST_STEP_POOL_WAIT] = "pool-wait",
  [TEST_STEP_POOL_WAIT_IDLE] = "pool-wait-idle",
  [TEST_STEP_POOL_WAIT_IDLE_TIMED] = "pool-wait-idle-timed",
  [TEST_STEP_POOL_SHUTDOWN] = "pool-shutdown",
  [TEST_STEP_POOL_UNREF] = "pool-unref",
  [TEST_STEP_POOL_SCOPE_EXIT] = "pool-scope-exit",
  [TEST_STEP_FUTURE_WAIT] = "future-wait",
  [TEST_STEP_FUTURE_WAIT_TIMED] = "future-wait-timed",
  [TEST_STEP_FUTURE_GET] = "future-get",
  [TEST_STEP_LOCK] = "lock",
  [TEST_STEP_UNLOCK] = "unlock",
  [TEST_STEP_ACQUIRE] = "acquire",
  [TEST_STEP_RELEASE] = "release",
  [TEST_STEP_ITERATE] = "iterate",
  [TEST_STEP_CANCEL] = "cancel",
  [TEST_STEP_FUNC] = "func",
};

const char *
test_step_get_name (TestStepKind kind)
{
  return names[kind];
}

static gboolean
drop_future (XexFuture *future)
{
  if (future == NULL)
    return FALSE;

  xex_future_unref (future);
  return TRUE;
}

static gboolean
offer (XexOwnerExecutor *executor, TestJob *job, GError **error)
{
  XexJob described = test_ledger_describe (job->ledger, job->index);

  if (xex_owner_executor_offer (executor, &described, 1, error))
    return TRUE;

  test_job_destroy (job);
  return FALSE;
}

static gboolean
run_sync (TestStep step, GError **error)
{
  gboolean ok =
      xex_owner_executor_run_sync (step.object, step.cancellable, test_job_run, step.job, error);

  test_job_destroy (step.job);
  return ok;
}

/* Gives the call's own verdict, or TRUE if it has none. */
static gboolean
dispatch (TestStep step, GError **error)
{
  gpointer self = step.object;
  GCancellable *cancellable = step.cancellable;
  TestJob *job = step.job;

  switch (step.kind)
    {
    case TEST_STEP_TRY_POST:
      return xex_owner_executor_try_post (self, test_job_run, job, test_job_destroy, error);
    case TEST_STEP_POST:
      return xex_owner_executor_post_with_context (self, cancellable, test_job_run, job,
                                                   test_job_destroy, error);
    case TEST_STEP_POST_TIMED:
      return xex_owner_executor_post_with_timeout (self, TEST_PATIENCE_US, test_job_run, job,
                                                   test_job_destroy, error);
    case TEST_STEP_OFFER:
      return offer (self, job, error);
    case TEST_STEP_RUN_SYNC:
      return run_sync (step, error);
    case TEST_STEP_CALL:
      return drop_future (xex_owner_executor_call (self, cancellable, test_job_run_task, job,
                                                   test_job_destroy, error));
    case TEST_STEP_RUN:
      return xex_owner_executor_run (self, error);
    case TEST_STEP_RUN_ONE:
      return xex_owner_executor_run_one (self, error) || *error == NULL;
    case TEST_STEP_DRAIN_PENDING:
      return xex_owner_executor_drain_pending (self, G_MAXINT, error) != -1;
    case TEST_STEP_DRAIN_FOR:
      return xex_owner_executor_drain_for (self, G_MAXINT64, error) != -1;
    case TEST_STEP_STOP:
      xex_owner_executor_stop (self);
      return TRUE;
    case TEST_STEP_ABORT:
      xex_owner_executor_abort (self);
      return TRUE;
    case TEST_STEP_WAIT:
      return xex_owner_executor_wait (self, cancellable, error);
    case TEST_STEP_BIND:
      return xex_owner_executor_bind_thread (self, error);
    case TEST_STEP_ASSERT_OWNER:
      return xex_owner_executor_assert_owner_thread (self, error);

    case TEST_STEP_POOL_POST:
      return xex_pool_post_with_context (self, cancellable, test_job_run, job, test_job_destroy,
                                         error);
    case TEST_STEP_POOL_POST_TIMED:
      return xex_pool_post_with_timeout (self, TEST_PATIENCE_US, test_job_run, job,
                                         test_job_destroy, error);
    case TEST_STEP_POOL_SUBMIT:
      return drop_future (
          xex_pool_submit (self, cancellable, test_job_run_task, job, test_job_destroy, error));
    case TEST_STEP_POOL_WAIT:
      xex_pool_close (self);
      return xex_pool_wait (self, -1, cancellable, error);
    case TEST_STEP_POOL_WAIT_IDLE:
      return xex_pool_wait_idle (self, -1, cancellable, error);
    case TEST_STEP_POOL_WAIT_IDLE_TIMED:
      return xex_pool_wait_idle (self, TEST_PATIENCE_US, cancellable, error);
    case TEST_STEP_POOL_SHUTDOWN:
      return xex_pool_shutdown (self, cancellable, error);
    case TEST_STEP_POOL_UNREF:
      g_object_unref (self);
      return TRUE;
    case TEST_STEP_POOL_SCOPE_EXIT:
      xex_pool_scope_exit (g_object_ref (self));
      return TRUE;

    case TEST_STEP_FUTURE_WAIT:
      return xex_future_wait (self, -1, cancellable, error);
    case TEST_STEP_FUTURE_WAIT_TIMED:
      return xex_future_wait (self, TEST_PATIENCE_US, cancellable, error);
    case TEST_STEP_FUTURE_GET:
      return xex_future_get_int (self, error) != -1;

    case TEST_STEP_LOCK:
      return xex_lock_acquire (self, error);
    case TEST_STEP_UNLOCK:
      xex_lock_release (self);
      return TRUE;

    case TEST_STEP_ACQUIRE:
      return g_main_context_acquire (self);
    case TEST_STEP_RELEASE:
      g_main_context_release (self);
      return TRUE;
    case TEST_STEP_ITERATE:
      test_iterate_pending (self);
      return TRUE;

    case TEST_STEP_CANCEL:
      g_cancellable_cancel (self);
      return TRUE;

    case TEST_STEP_FUNC:
      return step.func (self, error);
    case TEST_STEP_NONE:
    default:
      g_assert_not_reached ();
    }
}

gboolean
test_step_take (TestStep step, GError **error)
{
  GError *local_error = NULL;
  gboolean ok = dispatch (step, &local_error);

  g_assert_cmpint (ok, ==, local_error == NULL);
  if (!ok)
    g_propagate_error (error, local_error);

  return ok;
}

static gboolean
take_and_free (gpointer data, GError **error)
{
  g_autofree TestStep *step = data;

  return test_step_take (*step, error);
}

TestCall *
test_step_start (TestStep step)
{
  return test_call_start (take_and_free, g_memdup2 (&step, sizeof step));
}

TestCall *
test_step_start_racing (TestStep step)
{
  return test_call_start_racing (take_and_free, g_memdup2 (&step, sizeof step));
}

gboolean
test_step_take_elsewhere (TestStep step, GError **error)
{
  return test_call_finish (test_step_start (step), error);
}

void
test_step_job (gpointer step, GError **error)
{
  test_step_take (*(TestStep *) step, error);
}
