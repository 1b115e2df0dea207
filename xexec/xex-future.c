/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include <xexec/xex-future.h>

#include "xexec/xex-async-private.h"
#include "xexec/xex-owner-executor-private.h"
#include "xexec/xex-worker-private.h"

/**
 * SECTION:xex-future
 * @title: XexFuture
 * @short_description: The outcome of one job
 *
 * A future comes from xex_pool_submit() or xex_owner_executor_call(). The job puts its result there
 * with xex_future_return_value() or a sibling, or fails by setting its error. The future settles
 * once the job has returned and its data has been destroyed.
 *
 * A thread that may block reads the outcome with a getter such as xex_future_get_int(), which must
 * match the way the result was given. A main loop uses xex_future_on_done() or
 * xex_future_wait_async() first, after which the getters do not block.
 *
 * A future outlives its pool and does not keep it alive. Dropping it neither cancels the job nor
 * waits for it. A result that nobody took is destroyed with the future, and an error that no getter
 * read is logged then.
 */

/**
 * XexFuture:
 *
 * The reference-counted outcome of one job.
 *
 * Since: 1.0
 */

G_DEFINE_BOXED_TYPE (XexFuture, xex_future, xex_future_ref, xex_future_unref)

/**
 * xex_future_ref:
 * @self: a future
 *
 * Adds a reference.
 *
 * Returns: (transfer full): @self
 *
 * Since: 1.0
 */
XexFuture *
xex_future_ref (XexFuture *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  xex_task_ref (self);

  return self;
}

/**
 * xex_future_unref:
 * @self: (transfer full): a future
 *
 * Drops a reference. The job runs all the same.
 *
 * Since: 1.0
 */
void
xex_future_unref (XexFuture *self)
{
  g_return_if_fail (self != NULL);

  xex_task_unref (self);
}

/**
 * xex_future_get_state:
 * @self: a future
 *
 * Gets how far the job has come, without waiting.
 *
 * Returns: the state
 *
 * Since: 1.0
 */
XexFutureState
xex_future_get_state (XexFuture *self)
{
  g_return_val_if_fail (self != NULL, XEX_FUTURE_STATE_CANCELLED);

  return xex_task_get_state (self);
}

/**
 * xex_future_cancel:
 * @self: a future
 *
 * Keeps the job from starting, and wakes whoever waits for it. Its slot is freed and its data is
 * destroyed when the queue reaches it, never by this call. A running job is not disturbed.
 *
 * Returns: whether the future is cancelled, by this call or before
 *
 * Since: 1.0
 */
gboolean
xex_future_cancel (XexFuture *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return xex_task_cancel (self);
}

static XexStatus
await (XexFuture *self, gint64 timeout_us, GCancellable *cancellable, GError **error)
{
  XexStatus status = XEX_STATUS_OK;

  if (xex_task_is_settled (self))
    return XEX_STATUS_OK;
  if (G_UNLIKELY (xex_task_is_stranded (self)))
    return XEX_STATUS_FORKED;
  if (g_cancellable_is_cancelled (cancellable))
    return XEX_STATUS_CANCELLED;
  if (timeout_us == 0)
    return XEX_STATUS_TIMED_OUT;

  /* A cancel handler may drop the reference that the caller is using. */
  if (cancellable != NULL)
    xex_task_ref (self);

  if (timeout_us > 0 || !xex_worker_run_awaited (self))
    status = xex_task_wait (self, XEX_RANK_RESULT, timeout_us, cancellable, error);

  if (cancellable != NULL)
    xex_task_unref (self);

  return status;
}

/**
 * xex_future_wait:
 * @self: a future
 * @timeout_us: the longest to wait, in microseconds; negative for no limit, 0 to poll
 * @cancellable: (nullable): ends the wait, not the job
 * @error: return location for an error of the wait, never the job's
 *
 * Waits until the future has settled, whatever the outcome.
 *
 * A worker that waits without a limit for a job still queued in its own pool runs that job itself,
 * so jobs can wait for their children on a pool of any size.
 *
 * Returns: whether it has settled
 *
 * Since: 1.0
 */
gboolean
xex_future_wait (XexFuture *self, gint64 timeout_us, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return xex_status_report (await (self, timeout_us, cancellable, error), "future", error);
}

typedef struct
{
  XexAsync async;
  XexFuture *future;
} AsyncWait;

static XexStatus
finish_wait (XexAsync *async, XexStatus status, GError **error)
{
  xex_task_unref (((AsyncWait *) async)->future);

  return status;
}

/**
 * xex_future_wait_async:
 * @self: a future
 * @cancellable: (nullable): ends the wait, not the job
 * @callback: (scope async) (nullable): called once the future has settled, with no source object
 * @user_data: passed to @callback
 *
 * The form of xex_future_wait() that does not block. Where results are many, xex_future_on_done()
 * is much faster.
 *
 * Since: 1.0
 */
void
xex_future_wait_async (XexFuture *self,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data)
{
  static const XexAsyncClass klass = { "future", sizeof (AsyncWait), finish_wait };
  AsyncWait *wait;

  g_return_if_fail (self != NULL);

  wait = xex_async_new (&klass, NULL, xex_future_wait_async, cancellable, callback, user_data);
  wait->future = xex_future_ref (self);

  if (xex_task_is_stranded (self))
    xex_async_complete (&wait->async, XEX_STATUS_FORKED);
  else if (xex_task_is_settled (self))
    xex_async_complete (&wait->async, XEX_STATUS_OK);
  else
    xex_async_wait (&wait->async, &self->waiters, self->fork_generation, xex_task_poll, self);
}

/**
 * xex_future_wait_finish:
 * @self: a future
 * @result: what the callback was given
 * @error: return location for an error of the wait, never the job's
 *
 * Finishes xex_future_wait_async().
 *
 * Returns: whether the future has settled
 *
 * Since: 1.0
 */
gboolean
xex_future_wait_finish (XexFuture *self, GAsyncResult *result, GError **error)
{
  return xex_async_get_result (result, NULL, xex_future_wait_async, error);
}

/**
 * xex_future_on_done:
 * @self: a future
 * @executor: where to run @func
 * @func: (scope notified) (closure user_data) (destroy destroy): called with the settled future
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data, also if this call fails
 * @error: return location for an error
 *
 * Runs @func as a job of @executor once the future has settled, after the jobs that are queued
 * there by then. It uses no queue slot, so it never holds a worker up and is never lost to a full
 * queue. The executor does not reach its terminal state until @func has run, unless it is aborted.
 *
 * Several callbacks of one future on one executor run in the order in which they were added. An
 * error that @func sets goes to #XexOwnerExecutor::job-failed or is logged, and closes nothing.
 *
 * Returns: whether it was accepted; %FALSE if @executor is closed
 *
 * Since: 1.0
 */
gboolean
xex_future_on_done (XexFuture *self,
                    XexOwnerExecutor *executor,
                    XexTaskFunc func,
                    gpointer user_data,
                    GDestroyNotify destroy,
                    GError **error)
{
  XexTaskBody body = { .func = func, .data = user_data, .destroy = destroy };
  gboolean accepted;

  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (executor), FALSE);

  if (G_UNLIKELY (func == NULL))
    accepted = xex_status_report (XEX_STATUS_NO_FUNCTION, "future", error);
  else if (G_UNLIKELY (xex_task_is_stranded (self)))
    accepted = xex_status_report (XEX_STATUS_FORKED, "future", error);
  else
    accepted = xex_owner_executor_report (
        executor, xex_mailbox_register (&executor->mailbox, self, &body), error);

  if (G_UNLIKELY (!accepted))
    xex_task_body_destroy (&body);

  return accepted;
}

static gboolean
is_running (XexFuture *self)
{
  return self != NULL && xex_task_get_state (self) == XEX_FUTURE_STATE_RUNNING;
}

static void
replace_result (XexFuture *self, XexResultKind kind)
{
  xex_task_clear_result (self);
  xex_atomic_store (&self->result_kind, kind, relaxed);
}

/**
 * xex_future_return_value:
 * @self: the future of the running job
 * @value: the result, which is copied
 *
 * Sets the job's result, for xex_future_get_value(). It replaces any earlier one. If it is a plain
 * JavaScript object, the getters fail with %XEX_ERROR_NOT_SUPPORTED.
 *
 * Since: 1.0
 */
void
xex_future_return_value (XexFuture *self, const GValue *value)
{
  g_return_if_fail (is_running (self));
  g_return_if_fail (G_IS_VALUE (value));

  /* GJS's GValue does not keep the object from being collected: reading it later would crash. */
  if (G_VALUE_HOLDS_BOXED (value) && g_str_equal (G_VALUE_TYPE_NAME (value), "JSObject"))
    {
      replace_result (self, XEX_RESULT_UNROOTED);
      return;
    }

  replace_result (self, XEX_RESULT_VALUE);
  self->result.value = (GValue) G_VALUE_INIT;
  g_value_copy (value, g_value_init (&self->result.value, G_VALUE_TYPE (value)));
}

/**
 * xex_future_return_int:
 * @self: the future of the running job
 * @value: the result
 *
 * Sets the job's result, for xex_future_get_int(). It replaces any earlier one.
 *
 * Since: 1.0
 */
void
xex_future_return_int (XexFuture *self, gint64 value)
{
  g_return_if_fail (is_running (self));

  replace_result (self, XEX_RESULT_INT);
  self->result.number = value;
}

/**
 * xex_future_return_pointer: (skip)
 * @self: the future of the running job
 * @value: (transfer full) (nullable): the result
 * @destroy: (nullable): destroys @value if nobody takes it
 *
 * Sets the job's result, for xex_future_take_pointer(). It replaces any earlier one.
 *
 * Since: 1.0
 */
void
xex_future_return_pointer (XexFuture *self, gpointer value, GDestroyNotify destroy)
{
  g_return_if_fail (is_running (self));

  replace_result (self, XEX_RESULT_POINTER);
  self->result.pointer = value;
  self->result.destroy = destroy;
}

static gboolean
await_success (XexFuture *self, GError **error)
{
  XexStatus status = await (self, XEX_NO_TIMEOUT, NULL, error);

  if (status == XEX_STATUS_OK)
    status = xex_task_read_outcome (self, error);

  return xex_status_report (status, "future", error);
}

static void
report_wrong_kind (XexResultKind kind, GError **error)
{
  static const char *const getters[] = {
    [XEX_RESULT_VALUE] = "xex_future_get_value()",
    [XEX_RESULT_INT] = "xex_future_get_int()",
    [XEX_RESULT_POINTER] = "xex_future_take_pointer()",
  };

  if (kind == XEX_RESULT_NONE)
    xex_set_error (error, XEX_ERROR_INVALID_ARGUMENT, "future",
                   _("the job gave no result, or it has been taken"));
  else if (kind == XEX_RESULT_UNROOTED)
    xex_set_error (error, XEX_ERROR_NOT_SUPPORTED, "future",
                   _("a plain JavaScript object cannot be a result; assign it to a variable"));
  else
    xex_set_error (error, XEX_ERROR_INVALID_ARGUMENT, "future",
                   _("the result is of another type; read it with %s"), getters[kind]);
}

/**
 * xex_future_get_value:
 * @self: a future
 * @error: return location for the job's error, or the wait's
 *
 * Waits like xex_future_wait(), and gets the result of xex_future_return_value().
 *
 * Returns: (transfer none) (nullable): the result; %NULL on error, or with no error if the job gave
 *   no result
 *
 * Since: 1.0
 */
const GValue *
xex_future_get_value (XexFuture *self, GError **error)
{
  XexResultKind kind;

  g_return_val_if_fail (self != NULL, NULL);

  if (!await_success (self, error))
    return NULL;

  kind = xex_atomic_load (&self->result_kind, relaxed);
  if (kind == XEX_RESULT_VALUE)
    return &self->result.value;
  if (kind != XEX_RESULT_NONE)
    report_wrong_kind (kind, error);

  return NULL;
}

/**
 * xex_future_get_int:
 * @self: a future
 * @error: return location for the job's error, or the wait's
 *
 * Waits like xex_future_wait(), and gets the result of xex_future_return_int().
 *
 * Returns: the result, or -1 on error
 *
 * Since: 1.0
 */
gint64
xex_future_get_int (XexFuture *self, GError **error)
{
  XexResultKind kind;

  g_return_val_if_fail (self != NULL, -1);

  if (!await_success (self, error))
    return -1;

  kind = xex_atomic_load (&self->result_kind, relaxed);
  if (kind == XEX_RESULT_INT)
    return self->result.number;

  report_wrong_kind (kind, error);

  return -1;
}

/**
 * xex_future_take_pointer: (skip)
 * @self: a future
 * @error: return location for the job's error, or the wait's
 *
 * Waits like xex_future_wait(), and moves the result of xex_future_return_pointer() out. A second
 * call fails with %XEX_ERROR_INVALID_ARGUMENT.
 *
 * Returns: (transfer full) (nullable): the result, or %NULL on error
 *
 * Since: 1.0
 */
gpointer
xex_future_take_pointer (XexFuture *self, GError **error)
{
  guint8 kind = XEX_RESULT_POINTER;

  g_return_val_if_fail (self != NULL, NULL);

  if (!await_success (self, error))
    return NULL;
  if (xex_atomic_cas (&self->result_kind, &kind, XEX_RESULT_NONE))
    return self->result.pointer;

  report_wrong_kind (kind, error);

  return NULL;
}
