/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-budget-private.h"
#include "xexec/xex-owner-executor-private.h"

/* One turn of one thread at running an executor's jobs. It holds a reference, because a job may
 * drop the caller's. */
struct XexPump
{
  /* Set before beginning. */
  guint64 n_allowed; /* more jobs to run; setting it to 0 ends the pump after this one */
  XexBudget *budget; /* optional */
  const atomic_bool *source_detached; /* NULL unless it is a source's pump */
  gboolean reports;                   /* whether the first error goes to the caller */

  XexOwnerExecutor *executor;
  guint64 n_run;
  GError *error;
  GError *echo;     /* what an inline call failed with, which its job may pass on */
  guint64 echo_job; /* which job that is: @n_allowed while it runs */
};

/* OK, NOT_OWNER or ALREADY_PUMPING. */
XexStatus xex_pump_begin (XexPump *pump, XexOwnerExecutor *executor);

/* Runs jobs until there are none, and gives TRUE, or until a limit is reached. */
gboolean xex_pump_drain (XexPump *pump);

/* Runs a synchronous call on the pumping thread: OK, CLOSED, or REPORTED with its error. */
XexStatus xex_pump_run_inline (XexPump *pump, XexJobFunc func, gpointer data, GError **error);

/* OK, or REPORTED with the error that a pump that reports has to give. */
XexStatus xex_pump_end (XexPump *pump, GError **error);

/* For the list @consumers, with the executor as the data. */
XexStatus xex_pump_poll (XexWaiter *waiter);

/* Whether a pump would have anything to do. */
gboolean xex_pump_is_needed (XexOwnerExecutor *executor);

/* Whether no pump will ever have anything to do again. */
gboolean xex_pump_is_spent (XexOwnerExecutor *executor);
