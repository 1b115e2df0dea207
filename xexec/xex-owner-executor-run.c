/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-pump-private.h"

/* The pumps that the owner calls by hand. */

static gboolean
begin (XexPump *pump, XexOwnerExecutor *self, GError **error)
{
  XexStatus status =
      self->construct_error != NULL ? XEX_STATUS_CLOSED : xex_pump_begin (pump, self);

  xex_owner_executor_report (self, status, error);

  return status == XEX_STATUS_OK;
}

static gint
drain (XexOwnerExecutor *self, gint max_jobs, XexBudget *budget, GError **error)
{
  XexPump pump = { .n_allowed = max_jobs, .budget = budget, .reports = TRUE };

  if (!begin (&pump, self, error))
    return -1;

  xex_pump_drain (&pump);

  return xex_pump_end (&pump, error) == XEX_STATUS_OK ? (gint) pump.n_run : -1;
}

/**
 * xex_owner_executor_run_one:
 * @self: an executor
 * @error: return location for an error; see xex_owner_executor_drain_pending()
 *
 * Runs the next job, if there is one. It never waits.
 *
 * Returns: whether a job ran and there is no error to report
 *
 * Since: 1.0
 */
gboolean
xex_owner_executor_run_one (XexOwnerExecutor *self, GError **error)
{
  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), FALSE);

  return drain (self, 1, NULL, error) > 0;
}

/**
 * xex_owner_executor_drain_pending:
 * @self: an executor
 * @max_jobs: the most jobs to run; positive
 * @error: return location for an error
 *
 * Runs jobs until there are none or @max_jobs have run, including those posted meanwhile. It never
 * waits, and goes on past a job that fails.
 *
 * The error is the first that a posted or synchronous job raised during this call. Failing that, a
 * terminal executor gives its stored error on every call.
 *
 * Returns: the number of jobs run, or -1 on error
 *
 * Since: 1.0
 */
gint
xex_owner_executor_drain_pending (XexOwnerExecutor *self, gint max_jobs, GError **error)
{
  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), -1);

  if (max_jobs > 0)
    return drain (self, max_jobs, NULL, error);

  xex_set_error (error, XEX_ERROR_INVALID_ARGUMENT, "executor",
                 _("the number of jobs to run must be positive"));

  return -1;
}

/**
 * xex_owner_executor_drain_for:
 * @self: an executor
 * @budget_us: for how long to start jobs, in microseconds
 * @error: return location for an error
 *
 * Like xex_owner_executor_drain_pending(), limited by time. If there is a job it runs at least one,
 * whatever the budget.
 *
 * Returns: the number of jobs run, or -1 on error
 *
 * Since: 1.0
 */
gint
xex_owner_executor_drain_for (XexOwnerExecutor *self, gint64 budget_us, GError **error)
{
  XexBudget budget;

  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), -1);

  xex_budget_begin (&budget, budget_us);

  return drain (self, G_MAXINT, &budget, error);
}

/* OK at the terminal state, or CANCELLED if a binding interrupts it. */
static XexStatus
run_until_terminal (XexPump *pump)
{
  XexOwnerExecutor *self = pump->executor;
  XexWait wait = {
    .list = &self->consumers,
    .poll = xex_pump_poll,
    .data = self,
    .timeout_us = XEX_NO_TIMEOUT,
    .rank = XEX_RANK_RESULT,
    .spin_kind = XEX_SPIN_WORK,
  };

  while (xex_pump_drain (pump))
    {
      if (xex_owner_executor_review (self))
        return XEX_STATUS_OK;

      /* A single job may be a request whose sender waits, so only stand back after a stream. */
      wait.gap_ns = pump->n_run > 1 ? self->intake.gap_ns : 0;
      xex_owner_executor_announce (self, pump->n_run > 0);
      pump->n_run = 0;

      if (xex_sleep (&wait, NULL) != XEX_STATUS_OK)
        break;
    }

  return XEX_STATUS_CANCELLED;
}

/**
 * xex_owner_executor_run:
 * @self: an executor
 * @error: return location for the stored error, or the call's
 *
 * Runs jobs, sleeping when there are none, until the executor is terminal. If it is already, this
 * returns the same result at once, so starting it late is no race.
 *
 * Returns: whether it ended with no stored error
 *
 * Since: 1.0
 */
gboolean
xex_owner_executor_run (XexOwnerExecutor *self, GError **error)
{
  XexPump pump = { .n_allowed = G_MAXUINT64 };
  XexStatus status;

  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), FALSE);

  if (!begin (&pump, self, error))
    return FALSE;

  xex_atomic_store (&self->run_active, TRUE, seq_cst);
  status = run_until_terminal (&pump);
  xex_atomic_store (&self->run_active, FALSE, seq_cst);

  if (status == XEX_STATUS_OK)
    status = xex_owner_executor_read_outcome (self, error);
  xex_pump_end (&pump, NULL);

  return xex_status_report (status, "executor", error);
}
