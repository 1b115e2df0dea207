/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-pump-private.h"

typedef enum
{
  JOB_POSTED,
  JOB_SYNCHRONOUS,
  JOB_ON_DONE,
} JobKind;

/* Whether the running job merely passes on what an inline call gave it, which has been handled. */
static gboolean
is_echo (XexPump *pump, const GError *error)
{
  return pump->echo_job == pump->n_allowed &&
         g_error_matches (pump->echo, error->domain, error->code) &&
         g_strcmp0 (pump->echo->message, error->message) == 0;
}

/* Stores, signals, keeps or logs a failure, so that somebody hears of it. */
static void
handle_failure (XexPump *pump, const GError *error, JobKind kind)
{
  XexOwnerExecutor *self = pump->executor;
  gboolean stored = kind != JOB_ON_DONE &&
                    xex_atomic_load (&self->error_policy, relaxed) == XEX_ERROR_POLICY_STOP &&
                    xex_atomic_load (&self->stored_error, relaxed) == NULL;
  gboolean heard = kind == JOB_SYNCHRONOUS || is_echo (pump, error);

  if (stored)
    {
      xex_atomic_store (&self->stored_error, g_error_copy (error), seq_cst);
      xex_owner_executor_stop (self);
    }

  if (kind != JOB_ON_DONE && pump->reports && pump->error == NULL)
    {
      pump->error = g_error_copy (error);
      heard = TRUE;
    }

  if (kind != JOB_SYNCHRONOUS)
    {
      g_clear_error (&pump->echo);
      heard |= xex_owner_executor_emit_job_failed (self, error);
    }

  if (stored && heard)
    xex_atomic_store (&self->stored_error_seen, TRUE, relaxed);
  else if (!stored && !heard)
    xex_log_failure ("executor", error);
}

static void
consume_error (XexPump *pump, GError *error, JobKind kind)
{
  if (xex_is_failure (error))
    handle_failure (pump, error, kind);
  g_error_free (error);
}

/* Gives FALSE for a task that was cancelled. */
static gboolean
run_task (XexPump *pump, XexFuture *task)
{
  if (G_UNLIKELY (!xex_task_start (task)))
    {
      xex_task_discard (task);
      return FALSE;
    }

  xex_task_invoke (task);

  /* Before the caller wakes, so that it finds the executor closed. */
  if (G_UNLIKELY (task->body.sync_func != NULL && xex_is_failure (task->error)))
    handle_failure (pump, task->error, JOB_SYNCHRONOUS);

  xex_task_settle (task);

  return TRUE;
}

static inline gboolean
has_jobs (XexOwnerExecutor *self)
{
  return xex_mailbox_has_mail (&self->mailbox) || xex_queue_is_ready (&self->queue) ||
         !xex_queue_is_empty (&self->queue);
}

/* Gives FALSE if there was nothing to take. */
static inline gboolean
run_next (XexPump *pump, XexOwnerExecutor *self)
{
  JobKind kind = JOB_POSTED;
  XexCallback *callback;
  GError *error = NULL;
  XexJob job;

  if (xex_mailbox_has_mail (&self->mailbox) && (callback = xex_mailbox_take (&self->mailbox)))
    {
      kind = JOB_ON_DONE;
      error = xex_callback_run (callback);
    }
  else if (G_LIKELY (xex_queue_take_oldest (&self->queue, &job)))
    {
      xex_wait_list_update (&self->intake.line);
      if (G_LIKELY (job.func != NULL))
        error = xex_job_run (&job);
      else if (!run_task (pump, job.data))
        return TRUE;
    }
  else
    return FALSE;

  if (G_UNLIKELY (error != NULL))
    consume_error (pump, error, kind);

  pump->n_run++;

  /* The job may have set it to 0. */
  pump->n_allowed -= pump->n_allowed > 0;

  return TRUE;
}

static inline gboolean
must_stop (XexPump *pump)
{
  if (pump->budget == NULL)
    return FALSE;

  /* A caller is owed one job whatever its budget. A source is just dispatched again. */
  if (pump->source_detached == NULL)
    return pump->n_run > 0 && xex_budget_is_spent (pump->budget);

  return xex_atomic_load (pump->source_detached, relaxed) || xex_budget_is_spent (pump->budget);
}

/* The next job is being written, and later ones may be there already. If the pump has caught up
 * with a steady poster, it also lets that get ahead again. */
static void
let_poster_finish (XexPump *pump, guint *attempts)
{
  if (*attempts == 0 && pump->n_run > 1)
    xex_spin_until (xex_platform_get_time () + pump->executor->intake.gap_ns);
  xex_back_off (attempts);
}

static void
end_busy (XexOwnerExecutor *self)
{
  xex_atomic_store (&self->busy, FALSE, seq_cst);
  xex_owner_executor_review (self);
}

gboolean
xex_pump_drain (XexPump *pump)
{
  XexOwnerExecutor *self = pump->executor;
  guint attempts = 0;

  if (!has_jobs (self))
    return pump->n_allowed > 0;

  /* Taking a job publishes this, and so does collecting mail. Mail that has been collected already
   * is taken with a plain store, so then an abort must see this, or else the pump must see the
   * abort. */
  if (xex_mailbox_has_mail (&self->mailbox))
    xex_atomic_store (&self->busy, TRUE, seq_cst);
  else
    xex_atomic_store (&self->busy, TRUE, relaxed);

  while (pump->n_allowed > 0)
    {
      if (G_LIKELY (run_next (pump, self)))
        attempts = 0;
      else if (has_jobs (self))
        let_poster_finish (pump, &attempts);
      else
        break;

      if (G_UNLIKELY (must_stop (pump)))
        pump->n_allowed = 0;
    }

  end_busy (self);

  return pump->n_allowed > 0;
}

XexStatus
xex_pump_run_inline (XexPump *pump, XexJobFunc func, gpointer data, GError **error)
{
  XexOwnerExecutor *self = pump->executor;
  XexStatus status = XEX_STATUS_OK;
  GError *job_error = NULL;
  gboolean nested;

  if (xex_queue_is_closed (&self->queue))
    return XEX_STATUS_CLOSED;

  /* Against a stop: either it sees that a job is running, or this sees that it is closed. */
  nested = xex_atomic_swap (&self->busy, TRUE);
  if (xex_queue_is_closed (&self->queue))
    status = XEX_STATUS_CLOSED;
  else
    func (data, &job_error);

  if (job_error != NULL)
    {
      if (xex_is_failure (job_error))
        handle_failure (pump, job_error, JOB_SYNCHRONOUS);
      status = xex_copy_error (error, job_error);
      g_clear_error (&pump->echo);
      pump->echo = job_error;
      pump->echo_job = pump->n_allowed;
    }

  if (!nested)
    end_busy (self);

  return status;
}

XexStatus
xex_pump_begin (XexPump *pump, XexOwnerExecutor *executor)
{
  XexStatus status = xex_owner_executor_claim (executor, XEX_OWNER_PUMPING);

  if (G_LIKELY (status == XEX_STATUS_OK))
    {
      pump->executor = g_object_ref (executor);
      executor->pump = pump;
      if (xex_atomic_load (&executor->last_pumper, relaxed) != xex_thread.id)
        xex_atomic_store (&executor->last_pumper, xex_thread.id, relaxed);
    }

  return status;
}

XexStatus
xex_pump_end (XexPump *pump, GError **error)
{
  XexOwnerExecutor *self = pump->executor;
  XexStatus status = XEX_STATUS_OK;
  gboolean took_jobs = pump->n_run > 0;

  if (G_UNLIKELY (xex_atomic_load (&self->has_remains, seq_cst)))
    took_jobs |= xex_owner_executor_destroy_remains (self);
  xex_owner_executor_announce (self, took_jobs);

  self->pump = NULL;
  xex_owner_executor_end_pumping (self, pump->source_detached);

  if (G_UNLIKELY (pump->error != NULL))
    {
      g_propagate_error (error, pump->error);
      status = XEX_STATUS_REPORTED;
    }
  else if (pump->reports && xex_owner_executor_review (self))
    status = xex_owner_executor_read_outcome (self, error);

  if (G_UNLIKELY (pump->echo != NULL))
    g_error_free (pump->echo);
  g_object_unref (self);

  return status;
}

gboolean
xex_pump_is_needed (XexOwnerExecutor *executor)
{
  return has_jobs (executor) || xex_owner_executor_is_terminal (executor) ||
         (xex_atomic_load (&executor->closed, seq_cst) &&
          !xex_atomic_load (&executor->closed_announced, relaxed));
}

gboolean
xex_pump_is_spent (XexOwnerExecutor *executor)
{
  return xex_owner_executor_is_terminal (executor) &&
         !xex_atomic_load (&executor->has_remains, seq_cst) &&
         xex_atomic_load (&executor->closed_announced, relaxed);
}

XexStatus
xex_pump_poll (XexWaiter *waiter)
{
  return xex_pump_is_needed (waiter->data) ? XEX_STATUS_OK : XEX_STATUS_NOT_YET;
}
