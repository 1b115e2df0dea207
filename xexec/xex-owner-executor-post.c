/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-async-private.h"
#include "xexec/xex-owner-executor-private.h"

/* The ways into an executor. They check only that @self is not NULL: a type check would cost a
 * sizeable part of a post, and read a line that every pump writes. */

XexStatus
xex_owner_executor_push (XexRequest *request)
{
  XexOwnerExecutor *self = XEX_CONTAINER_OF (request->intake, XexOwnerExecutor, intake);
  XexStatus status = xex_request_push (request, &self->queue);

  if (status == XEX_STATUS_OK)
    xex_wait_list_update (&self->consumers);

  return status;
}

/* The one admission function. @status is what checking the call's arguments gave. */
static gboolean
admit (XexOwnerExecutor *self,
       XexStatus status,
       XexRequest *request,
       gint64 timeout_us,
       GCancellable *cancellable,
       GError **error)
{
  g_autoptr (XexOwnerExecutor) kept = NULL;

  request->intake = &self->intake;
  request->paced = xex_atomic_load (&self->last_pumper, relaxed) != xex_thread_get_id ();

  if (G_UNLIKELY (self->construct_error != NULL))
    status = XEX_STATUS_CLOSED;
  else if (status == XEX_STATUS_OK && request->n_jobs > self->queue_size)
    status = xex_queue_is_closed (&self->queue) ? XEX_STATUS_CLOSED : XEX_STATUS_BATCH_TOO_LARGE;
  else if (status == XEX_STATUS_OK)
    status = xex_request_try (request);

  if (status == XEX_STATUS_FULL && timeout_us != 0)
    {
      /* A cancel handler may drop the reference that the caller is using. */
      kept = g_object_ref (self);
      status = xex_owner_executor_is_owner (self)
                   ? XEX_STATUS_OWNER_CANNOT_WAIT
                   : xex_request_wait (request, XEX_RANK_ADMISSION, timeout_us, cancellable, error);
    }

  return xex_owner_executor_report (self, status, error);
}

/* The first step of admit(), inlined: all that most jobs need. */
XEX_ALWAYS_INLINE gboolean
admit_directly (XexOwnerExecutor *self, const XexJob *jobs, gsize n_jobs)
{
  XexPosition position;

  if (!xex_intake_push_directly (&self->intake, &self->queue, jobs, n_jobs, &position))
    return FALSE;

  xex_wait_list_update (&self->consumers);

  return TRUE;
}

XEX_DEFINE_POST (post, XexOwnerExecutor, admit_directly, admit)

XexFuture *
xex_owner_executor_submit (XexOwnerExecutor *self,
                           XexStatus status,
                           const XexTaskBody *body,
                           GCancellable *cancellable,
                           GError **error)
{
  XexFuture *future = NULL;
  XexRequest request;

  if (G_LIKELY (status == XEX_STATUS_OK))
    status = xex_intake_make_task (&self->intake, &self->queue, body, &future);
  if (G_LIKELY (future != NULL && admit_directly (self, &(XexJob){ .data = future }, 1)))
    return future;

  request = (XexRequest){ .n_jobs = 1, .task = body, .future = future };

  return xex_request_finish (&request,
                             admit (self, status, &request, XEX_NO_TIMEOUT, cancellable, error));
}

/**
 * xex_owner_executor_try_post:
 * @self: an executor
 * @func: (scope notified) (closure user_data) (destroy destroy): the job
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data, also if the job is refused
 * @error: return location for an error
 *
 * Queues a job if there is room now, and otherwise fails with %XEX_ERROR_FULL.
 *
 * Returns: whether the job was accepted
 *
 * Since: 1.0
 */
gboolean
xex_owner_executor_try_post (XexOwnerExecutor *self,
                             XexJobFunc func,
                             gpointer user_data,
                             GDestroyNotify destroy,
                             GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return post (self, xex_check_call (func, NULL), func, user_data, destroy, 0, NULL, error);
}

/**
 * xex_owner_executor_post_with_context:
 * @self: an executor
 * @cancellable: (nullable): ends the wait for room; it does not affect an accepted job
 * @func: (scope notified) (closure user_data) (destroy destroy): the job
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data, also if the job is refused
 * @error: return location for an error
 *
 * Queues a job, waiting for room if need be.
 *
 * Returns: whether the job was accepted
 *
 * Since: 1.0
 */
gboolean
xex_owner_executor_post_with_context (XexOwnerExecutor *self,
                                      GCancellable *cancellable,
                                      XexJobFunc func,
                                      gpointer user_data,
                                      GDestroyNotify destroy,
                                      GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return post (self, xex_check_call (func, cancellable), func, user_data, destroy, XEX_NO_TIMEOUT,
               cancellable, error);
}

/**
 * xex_owner_executor_post_with_timeout:
 * @self: an executor
 * @timeout_us: the time left to wait for room, in microseconds
 * @func: (scope notified) (closure user_data) (destroy destroy): the job
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data, also if the job is refused
 * @error: return location for an error
 *
 * Queues a job, waiting for room for a limited time. If @timeout_us is not positive the time is up
 * already, and the call fails with %XEX_ERROR_TIMED_OUT even if there is room.
 *
 * Returns: whether the job was accepted
 *
 * Since: 1.0
 */
gboolean
xex_owner_executor_post_with_timeout (XexOwnerExecutor *self,
                                      gint64 timeout_us,
                                      XexJobFunc func,
                                      gpointer user_data,
                                      GDestroyNotify destroy,
                                      GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return post (self, xex_check_timed_call (func, timeout_us), func, user_data, destroy, timeout_us,
               NULL, error);
}

/**
 * xex_owner_executor_offer: (skip)
 * @self: an executor
 * @jobs: (array length=n_jobs): the jobs, which are copied
 * @n_jobs: how many; from 1 to #XexOwnerExecutor:queue-size
 * @error: return location for an error
 *
 * Queues all the jobs, in order and with no other between them, or none. It never waits. Unlike a
 * post it destroys nothing when it fails: the jobs stay with the caller, to retry, run or free.
 *
 * Returns: whether the jobs were accepted
 *
 * Since: 1.0
 */
gboolean
xex_owner_executor_offer (XexOwnerExecutor *self, const XexJob *jobs, gsize n_jobs, GError **error)
{
  XexStatus status = xex_job_check_batch (jobs, n_jobs);

  g_return_val_if_fail (self != NULL, FALSE);

  return (G_LIKELY (status == XEX_STATUS_OK) && admit_directly (self, jobs, n_jobs)) ||
         admit (self, status, &(XexRequest){ .jobs = jobs, .n_jobs = n_jobs }, 0, NULL, error);
}

/**
 * xex_owner_executor_call:
 * @self: an executor
 * @cancellable: (nullable): ends the wait for room; it does not affect an accepted job
 * @func: (scope notified) (closure user_data) (destroy destroy): the job
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data, also if the job is refused
 * @error: return location for an error
 *
 * Like xex_owner_executor_post_with_context(), with a future for the outcome. The job's error
 * belongs to the future alone, and never closes the executor.
 *
 * Returns: (transfer full): the job's future, or %NULL if it was refused
 *
 * Since: 1.0
 */
XexFuture *
xex_owner_executor_call (XexOwnerExecutor *self,
                         GCancellable *cancellable,
                         XexTaskFunc func,
                         gpointer user_data,
                         GDestroyNotify destroy,
                         GError **error)
{
  XexTaskBody body = { .func = func, .data = user_data, .destroy = destroy };
  XexFuture *future;

  g_return_val_if_fail (self != NULL, NULL);

  future = xex_owner_executor_submit (self, xex_check_call (func, cancellable), &body, cancellable,
                                      error);
  if (future == NULL)
    xex_task_body_destroy (&body);

  return future;
}

typedef struct
{
  XexAsync async;
  XexRequest request;
  XexJob job;
} AsyncPost;

static XexStatus
finish_post (XexAsync *async, XexStatus status, GError **error)
{
  if (xex_owner_executor_report (g_task_get_source_object (async->task), status, error))
    return XEX_STATUS_OK;

  xex_job_destroy (&((AsyncPost *) async)->job);

  return XEX_STATUS_REPORTED;
}

/**
 * xex_owner_executor_post_async:
 * @self: an executor
 * @func: (scope notified) (closure func_data) (destroy destroy): the job
 * @func_data: passed to @func
 * @destroy: (nullable): destroys @func_data, also if the job is refused
 * @cancellable: (nullable): ends the wait for room; it does not affect an accepted job
 * @callback: (scope async) (closure user_data) (nullable): called once the job is accepted or
 *   refused
 * @user_data: passed to @callback
 *
 * Queues a job once there is room, without blocking, so the owner may use it too. Jobs are accepted
 * in the order of the calls. Each waiting call holds memory: to stay bounded, wait for @callback
 * before posting the next.
 *
 * Since: 1.0
 */
void
xex_owner_executor_post_async (XexOwnerExecutor *self,
                               XexJobFunc func,
                               gpointer func_data,
                               GDestroyNotify destroy,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data)
{
  static const XexAsyncClass klass = { "executor", sizeof (AsyncPost), finish_post };
  XexStatus status = xex_check_call (func, cancellable);
  XexJob job = xex_job_make (func, func_data, destroy);
  AsyncPost *call;

  g_return_if_fail (XEX_IS_OWNER_EXECUTOR (self));

  call =
      xex_async_new (&klass, self, xex_owner_executor_post_async, cancellable, callback, user_data);
  call->job = job;
  call->request = (XexRequest){ .intake = &self->intake, .jobs = &call->job, .n_jobs = 1 };

  if (status == XEX_STATUS_OK)
    status = xex_request_try (&call->request);

  if (status == XEX_STATUS_FULL)
    {
      xex_async_wait (&call->async, &self->intake.line, self->intake.fork_generation,
                      xex_request_poll, &call->request);
      return;
    }

  /* A job that is refused at once is destroyed at once, so finish_post() must leave it alone. */
  call->job.free_func = NULL;
  if (status != XEX_STATUS_OK)
    xex_job_destroy (&job);
  xex_async_complete (&call->async, status);
}

/**
 * xex_owner_executor_post_finish:
 * @self: an executor
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes xex_owner_executor_post_async().
 *
 * Returns: whether the job was accepted
 *
 * Since: 1.0
 */
gboolean
xex_owner_executor_post_finish (XexOwnerExecutor *self, GAsyncResult *result, GError **error)
{
  return xex_async_get_result (result, self, xex_owner_executor_post_async, error);
}
