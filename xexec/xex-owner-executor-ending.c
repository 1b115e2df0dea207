/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-async-private.h"
#include "xexec/xex-pump-private.h"

/* An executor's way from open to terminal. */

/* In this order: a job is marked as running, or as being aborted, before it leaves its queue. */
static gboolean
has_run_dry (XexOwnerExecutor *self)
{
  return xex_queue_is_empty (&self->queue) && !xex_mailbox_expects_mail (&self->mailbox) &&
         !xex_atomic_load (&self->busy, seq_cst) && !xex_atomic_load (&self->aborting, seq_cst);
}

gboolean
xex_owner_executor_review (XexOwnerExecutor *self)
{
  if (G_LIKELY (!xex_atomic_load (&self->closed, seq_cst)))
    return FALSE;

  if (!xex_owner_executor_is_terminal (self) && has_run_dry (self))
    {
      xex_atomic_store (&self->terminal, TRUE, seq_cst);
      xex_wait_list_update (&self->terminal_waiters);
      xex_wait_list_update (&self->consumers);
    }

  return xex_owner_executor_is_terminal (self);
}

static void
close_intake (XexOwnerExecutor *self)
{
  xex_mailbox_close (&self->mailbox);
  xex_atomic_store (&self->closed, TRUE, seq_cst);
  xex_wait_list_update (&self->intake.line);
  xex_wait_list_update (&self->consumers);
}

/**
 * xex_owner_executor_stop:
 * @self: an executor
 *
 * Closes the executor. Those who wait for room get %XEX_ERROR_CLOSED, and accepted jobs still run.
 * It neither blocks nor runs a job, and can be repeated.
 *
 * Since: 1.0
 */
void
xex_owner_executor_stop (XexOwnerExecutor *self)
{
  g_return_if_fail (XEX_IS_OWNER_EXECUTOR (self));

  /* A pump that sees it closed may end, and its thread drop the reference that the caller uses. */
  g_object_ref (self);
  close_intake (self);
  xex_owner_executor_review (self);
  g_object_unref (self);
}

void
xex_owner_executor_drop_jobs (XexOwnerExecutor *self)
{
  g_mutex_lock (&self->abort_lock);

  if (!self->aborted)
    {
      self->aborted = TRUE;
      xex_atomic_store (&self->aborting, TRUE, seq_cst);
      close_intake (self);

      self->remains = xex_queue_seize (&self->queue);
      xex_mailbox_abandon (&self->mailbox);
      xex_atomic_store (&self->has_remains, TRUE, seq_cst);
      xex_job_cancel_span (&self->queue, self->remains);
      xex_atomic_store (&self->aborting, FALSE, seq_cst);
    }

  g_mutex_unlock (&self->abort_lock);
  xex_owner_executor_review (self);
}

gboolean
xex_owner_executor_destroy_remains (XexOwnerExecutor *self)
{
  XexSpan remains;

  g_mutex_lock (&self->abort_lock);
  remains = self->remains;
  self->remains.begin = self->remains.end;
  xex_atomic_store (&self->has_remains, FALSE, seq_cst);
  g_mutex_unlock (&self->abort_lock);

  xex_mailbox_discard (&self->mailbox);

  return xex_job_discard_span (&self->queue, remains) > 0;
}

/**
 * xex_owner_executor_abort:
 * @self: an executor
 *
 * Like xex_owner_executor_stop(), for when nobody will pump again. Queued jobs and
 * xex_future_on_done() callbacks never run, and whoever waits for one of those jobs gets
 * %G_IO_ERROR_CANCELLED at once. The executor is terminal as soon as no job is running.
 *
 * The dropped jobs' data is destroyed by this call if the caller is the owner or the thread that
 * pumped last. Otherwise that is left to the current or next pump, or to the last reference.
 *
 * Since: 1.0
 */
void
xex_owner_executor_abort (XexOwnerExecutor *self)
{
  XexPump pump = { 0 };

  g_return_if_fail (XEX_IS_OWNER_EXECUTOR (self));

  g_object_ref (self);
  xex_owner_executor_drop_jobs (self);

  if (xex_owner_executor_is_owner_thread (self))
    xex_owner_executor_destroy_remains (self);
  else if ((xex_owner_is_here (xex_atomic_load (&self->owner, seq_cst)) ||
            xex_owner_executor_is_owner (self)) &&
           xex_pump_begin (&pump, self) == XEX_STATUS_OK)
    xex_pump_end (&pump, NULL);

  g_object_unref (self);
}

XexStatus
xex_owner_executor_read_outcome (XexOwnerExecutor *self, GError **error)
{
  const GError *stored_error = xex_atomic_load (&self->stored_error, seq_cst);

  if (stored_error == NULL)
    return XEX_STATUS_OK;

  xex_atomic_store (&self->stored_error_seen, TRUE, relaxed);

  return xex_copy_error (error, stored_error);
}

XexStatus
xex_owner_executor_poll_terminal (XexWaiter *waiter)
{
  return xex_owner_executor_is_terminal (waiter->data) ? XEX_STATUS_OK : XEX_STATUS_NOT_YET;
}

static gboolean
is_wait_blocked (gpointer data, XexProbe *probe)
{
  XexOwnerExecutor *self = data;
  gboolean blocked = xex_mailbox_is_blocked (&self->mailbox, probe);

  /* An open executor waits for its owner even with no jobs: that an outsider might stop it does not
   * count. One that is closed and dry is about to be found terminal by whoever made it so. */
  gboolean needs_owner = !xex_queue_is_closed (&self->queue) || !has_run_dry (self);

  return (needs_owner && xex_owner_executor_is_stalled (&self->intake, probe)) || blocked;
}

static char *
describe_wait (gpointer data)
{
  return xex_intake_describe_last_job (&((XexOwnerExecutor *) data)->intake);
}

static XexStatus
await_terminal (XexOwnerExecutor *self, GCancellable *cancellable, GError **error)
{
  static const XexCause cause = { is_wait_blocked, describe_wait };
  XexWait wait = {
    .list = &self->terminal_waiters,
    .poll = xex_owner_executor_poll_terminal,
    .data = self,
    .timeout_us = XEX_NO_TIMEOUT,
    .cancellable = cancellable,
    .cause = &cause,
    .rank = XEX_RANK_RESULT,
    .subject = "executor",
    .spin_kind = XEX_SPIN_RESULT,
  };

  /* Read before the state: these pumps only go away once it is terminal. */
  gboolean is_pumped =
      xex_atomic_load (&self->run_active, seq_cst) || xex_owner_executor_has_polled_source (self);

  if (self->construct_error != NULL)
    return XEX_STATUS_CLOSED;
  if (xex_owner_executor_is_owner_thread (self))
    return XEX_STATUS_WAITS_FOR_ITSELF;
  if (xex_atomic_load (&self->waited, seq_cst))
    return XEX_STATUS_ALREADY_WAITED;
  if (xex_owner_executor_review (self))
    return XEX_STATUS_OK;
  if (xex_owner_executor_is_owner (self))
    return XEX_STATUS_WAITS_FOR_ITSELF;

  return is_pumped ? xex_sleep (&wait, error) : XEX_STATUS_NOT_RUNNING;
}

/**
 * xex_owner_executor_wait:
 * @self: an executor
 * @cancellable: (nullable): ends the wait
 * @error: return location for the stored error, or the wait's
 *
 * Waits until the executor is terminal. Only one call gets that result; later ones fail with
 * %XEX_ERROR_ALREADY_WAITED. A call that is refused or cancelled does not use it up.
 *
 * A wait that could not end is refused: with %XEX_ERROR_WOULD_DEADLOCK in a job, or on the owner
 * before the end, and with %XEX_ERROR_NOT_RUNNING unless xex_owner_executor_run() is active or an
 * attached source has been iterated.
 *
 * Returns: whether it ended with no stored error
 *
 * Since: 1.0
 */
gboolean
xex_owner_executor_wait (XexOwnerExecutor *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (XexOwnerExecutor) kept = NULL;
  XexStatus status;

  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), FALSE);

  kept = g_object_ref (self);
  status = await_terminal (self, cancellable, error);
  if (status == XEX_STATUS_OK)
    status = xex_atomic_swap (&self->waited, TRUE) ? XEX_STATUS_ALREADY_WAITED
                                                   : xex_owner_executor_read_outcome (self, error);

  return xex_owner_executor_report (self, status, error);
}

static XexStatus
finish_wait (XexAsync *async, XexStatus status, GError **error)
{
  XexOwnerExecutor *self = g_task_get_source_object (async->task);

  if (self->construct_error != NULL)
    return xex_copy_error (error, self->construct_error);

  return status == XEX_STATUS_OK ? xex_owner_executor_read_outcome (self, error) : status;
}

/**
 * xex_owner_executor_wait_async:
 * @self: an executor
 * @cancellable: (nullable): ends the wait
 * @callback: (scope async) (nullable): called once the executor is terminal
 * @user_data: passed to @callback
 *
 * The form of xex_owner_executor_wait() that does not block. The owner may use it, it needs no pump
 * to be running yet, and it can be called any number of times.
 *
 * Since: 1.0
 */
void
xex_owner_executor_wait_async (XexOwnerExecutor *self,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data)
{
  static const XexAsyncClass klass = { "executor", sizeof (XexAsync), finish_wait };
  XexAsync *async;

  g_return_if_fail (XEX_IS_OWNER_EXECUTOR (self));

  async =
      xex_async_new (&klass, self, xex_owner_executor_wait_async, cancellable, callback, user_data);
  if (xex_owner_executor_is_terminal (self))
    xex_async_complete (async, XEX_STATUS_OK);
  else
    xex_async_wait (async, &self->terminal_waiters, self->intake.fork_generation,
                    xex_owner_executor_poll_terminal, self);
}

/**
 * xex_owner_executor_wait_finish:
 * @self: an executor
 * @result: what the callback was given
 * @error: return location for the stored error, or the wait's
 *
 * Finishes xex_owner_executor_wait_async().
 *
 * Returns: whether it ended with no stored error
 *
 * Since: 1.0
 */
gboolean
xex_owner_executor_wait_finish (XexOwnerExecutor *self, GAsyncResult *result, GError **error)
{
  return xex_async_get_result (result, self, xex_owner_executor_wait_async, error);
}
