/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-pump-private.h"

/* Synchronous calls. The owner runs the job at once; any other thread queues it and waits. */

/* NOT_OWNER unless the caller is the owner. */
static XexStatus
run_as_owner (XexOwnerExecutor *self, XexJobFunc func, gpointer data, GError **error)
{
  XexPump pump = { 0 };
  XexStatus status;

  if (!xex_owner_executor_is_owner (self))
    return XEX_STATUS_NOT_OWNER;
  if (xex_owner_executor_is_owner_thread (self))
    return xex_pump_run_inline (self->pump, func, data, error);
  if (xex_pump_begin (&pump, self) != XEX_STATUS_OK)
    return XEX_STATUS_NOT_OWNER;

  status = xex_pump_run_inline (&pump, func, data, error);
  xex_pump_end (&pump, NULL);

  return status;
}

static XexStatus
await_sync_job (XexFuture *task, GCancellable *cancellable, GError **error)
{
  XexStatus status = xex_task_wait (task, XEX_RANK_ADMISSION, XEX_NO_TIMEOUT, cancellable, error);
  gboolean borrows = task->body.destroy == NULL;

  if (status != XEX_STATUS_OK)
    {
      if (xex_task_cancel (task))
        return status;

      /* Too late to withdraw. Only an interrupted caller may leave, and only if it lent nothing. */
      if (!borrows && status == XEX_STATUS_CANCELLED && !g_cancellable_is_cancelled (cancellable))
        return status;

      g_clear_error (error);
      status = xex_task_wait (task, borrows ? XEX_RANK_NEVER : XEX_RANK_ADMISSION, XEX_NO_TIMEOUT,
                              NULL, error);
    }

  return status == XEX_STATUS_OK ? xex_task_read_outcome (task, error) : status;
}

gboolean
xex_owner_executor_run_body (XexOwnerExecutor *self,
                             const XexTaskBody *body,
                             GCancellable *cancellable,
                             GError **error)
{
  XexStatus status = xex_check_call (body->sync_func, cancellable);
  XexStatus ran = XEX_STATUS_NOT_OWNER;
  XexFuture *task = NULL;
  gboolean succeeded = FALSE;

  if (status == XEX_STATUS_OK)
    ran = run_as_owner (self, body->sync_func, body->data, error);

  if (ran == XEX_STATUS_NOT_OWNER)
    task = xex_owner_executor_submit (self, status, body, cancellable, error);
  else
    succeeded = xex_owner_executor_report (self, ran, error);

  if (task != NULL)
    {
      succeeded = xex_status_report (await_sync_job (task, cancellable, error), "executor", error);
      xex_task_unref (task);
    }
  else
    xex_task_body_destroy (body);

  return succeeded;
}

/**
 * xex_owner_executor_run_sync:
 * @self: an executor
 * @cancellable: (nullable): withdraws the job if it has not started
 * @func: (scope call) (closure user_data): the job
 * @user_data: passed to @func
 * @error: return location for the job's error, or the call's
 *
 * Runs a job on the owner thread, and waits for it. The job never runs after this call has
 * returned, so it may use the caller's stack. On the owner it runs at once, ahead of the queue.
 *
 * The job's failure counts for #XexOwnerExecutor:error-policy, even if the caller handles it.
 *
 * Returns: whether the job ran and succeeded
 *
 * Since: 1.0
 */
gboolean
xex_owner_executor_run_sync (XexOwnerExecutor *self,
                             GCancellable *cancellable,
                             XexJobFunc func,
                             gpointer user_data,
                             GError **error)
{
  XexTaskBody body = { .sync_func = func, .data = user_data };

  g_return_val_if_fail (self != NULL, FALSE);

  return xex_owner_executor_run_body (self, &body, cancellable, error);
}
