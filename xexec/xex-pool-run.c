/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-async-private.h"
#include "xexec/xex-pool-private.h"

/* Running an XexRunnable: an async wait for room, and then one for the job's future. */
typedef struct
{
  XexAsync async;
  XexRequest request;
  XexTaskBody body;
  XexWaiter job_waiter;
  XexRunnable *runnable;
  gboolean has_callback;
  gboolean admitted; /* written under the line's lock */
} AsyncRun;

static void
run_job (XexFuture *future, gpointer data, GError **error)
{
  AsyncRun *run = data;

  if (!xex_runnable_run (run->runnable, g_task_get_cancellable (run->async.task), error) &&
      *error == NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "pool: %s",
                 _("the runnable failed without saying why"));
}

static void
on_job_over (XexWaiter *waiter, XexStatus status)
{
  xex_async_complete (&XEX_CONTAINER_OF (waiter, AsyncRun, job_waiter)->async, status);
}

static void
await_job (XexAsync *async)
{
  AsyncRun *run = (AsyncRun *) async;
  XexFuture *future = run->request.future;

  run->admitted = TRUE;
  run->job_waiter = (XexWaiter){ .poll = xex_task_poll, .notify = on_job_over, .data = future };
  xex_wait_list_append (&future->waiters, &run->job_waiter);
}

static void
cancel_job (XexAsync *async)
{
  AsyncRun *run = (AsyncRun *) async;

  if (run->admitted)
    xex_task_cancel (run->request.future);
}

static XexStatus
finish_run (XexAsync *async, XexStatus status, GError **error)
{
  AsyncRun *run = (AsyncRun *) async;
  XexPool *self = g_task_get_source_object (async->task);
  g_autoptr (XexFuture) future = xex_request_finish (&run->request, run->admitted);

  g_clear_object (&run->runnable);

  if (future == NULL)
    {
      xex_pool_note_refusal (self, status, 1);
      return status == XEX_STATUS_REPORTED ? xex_pool_check_usable (self, error) : status;
    }

  /* With nobody to tell, a failure is left for the future to log. */
  return run->has_callback ? xex_task_read_outcome (future, error) : XEX_STATUS_OK;
}

/**
 * xex_pool_run_async:
 * @self: a pool
 * @runnable: what to run
 * @cancellable: (nullable): withdraws the job if it has not started, and is passed to it otherwise
 * @callback: (scope async) (nullable): called once the job has returned, or can no longer start
 * @user_data: passed to @callback
 *
 * Runs xex_runnable_run() on a worker, waiting for room without blocking. Jobs are accepted in the
 * order of the calls. The references to @self and @runnable are dropped on the caller's context.
 *
 * Since: 1.0
 */
void
xex_pool_run_async (XexPool *self,
                    XexRunnable *runnable,
                    GCancellable *cancellable,
                    GAsyncReadyCallback callback,
                    gpointer user_data)
{
  static const XexAsyncClass klass = { "pool", sizeof (AsyncRun), finish_run, await_job,
                                       cancel_job };
  gconstpointer func;
  XexStatus status;
  AsyncRun *run;

  g_return_if_fail (XEX_IS_POOL (self));
  g_return_if_fail (runnable == NULL || XEX_IS_RUNNABLE (runnable));

  run = xex_async_new (&klass, self, xex_pool_run_async, cancellable, callback, user_data);
  run->has_callback = callback != NULL;
  run->body = (XexTaskBody){ .func = run_job, .data = run };
  run->request = (XexRequest){ .intake = &self->scheduler.intake, .n_jobs = 1, .task = &run->body };
  g_set_object (&run->runnable, runnable);

  func = runnable != NULL ? XEX_RUNNABLE_GET_IFACE (runnable)->run : NULL;
  status = xex_pool_vet (self, xex_check_call (func, cancellable), func, NULL);

  /* A JavaScript class that names its method run(), and not vfunc_run(), leaves the slot empty. */
  if (status == XEX_STATUS_NO_FUNCTION && runnable != NULL && self->under_gjs)
    status = XEX_STATUS_JAVASCRIPT;

  if (status == XEX_STATUS_OK)
    xex_async_wait (&run->async, &self->scheduler.intake.line,
                    self->scheduler.intake.fork_generation, xex_request_poll, &run->request);
  else
    xex_async_complete (&run->async, status);
}

/**
 * xex_pool_run_finish:
 * @self: a pool
 * @result: what the callback was given
 * @error: return location for the runnable's error, or why it did not run
 *
 * Finishes xex_pool_run_async().
 *
 * Returns: whether the runnable ran and succeeded
 *
 * Since: 1.0
 */
gboolean
xex_pool_run_finish (XexPool *self, GAsyncResult *result, GError **error)
{
  return xex_async_get_result (result, self, xex_pool_run_async, error);
}
