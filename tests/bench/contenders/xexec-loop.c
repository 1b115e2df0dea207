/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* XexOwnerExecutor, with the admission form and the pump that the row asks for. */

#include "contenders/xexec.h"

#define FRAME_JOBS 1024
#define FRAME_BUDGET_US 1000

static gpointer
open_loop (const BenchParams *params)
{
  BenchXexec *self = bench_xexec_new (params, sizeof *self);

  bench_xexec_add_executor (self);
  return self;
}

static gpointer
open_singly (const BenchParams *params)
{
  BenchXexec *self = open_loop (params);

  self->params.form = BENCH_FORM_BLOCKING;
  return self;
}

static void
offer (BenchXexec *self, const XexJob *jobs, gsize n_jobs)
{
  while (!xex_owner_executor_offer (self->executor, jobs, n_jobs, NULL))
    g_thread_yield ();
}

static XexFuture *
submit (BenchXexec *self, XexTaskFunc func, gpointer data)
{
  return xex_owner_executor_call (self->executor, self->cancellable, func, data, NULL, NULL);
}

static void
post (gpointer data, BenchJob *job, guint64 n)
{
  BenchXexec *self = data;
  XexOwnerExecutor *executor = self->executor;
  GCancellable *cancellable = self->cancellable;
  const BenchJob body = *job;

  switch (self->params.form)
    {
    case BENCH_FORM_TIMEOUT:
      while (n-- > 0)
        g_assert_true (xex_owner_executor_post_with_timeout (executor, BENCH_XEXEC_TIMEOUT_US,
                                                             body.func, job, body.destroy, NULL));
      break;

    case BENCH_FORM_TRY:
      while (n-- > 0)
        while (!xex_owner_executor_try_post (executor, body.func, job, body.destroy, NULL))
          g_thread_yield ();
      break;

    case BENCH_FORM_OFFER:
      bench_xexec_offer (self, job, n, offer);
      break;

    case BENCH_FORM_FUTURE:
      while (n-- > 0)
        xex_future_unref (submit (self, bench_xexec_run_job, job));
      break;

    default:
      while (n-- > 0)
        g_assert_true (xex_owner_executor_post_with_context (executor, cancellable, body.func, job,
                                                             body.destroy, NULL));
    }
}

static guint64
try_post (gpointer data, BenchJob *job, guint64 n)
{
  BenchXexec *self = data;
  GError *refusal = NULL;
  GError **error = self->params.form == BENCH_FORM_TRY_WITH_ERROR ? &refusal : NULL;
  guint64 accepted = 0;

  while (n-- > 0)
    if (xex_owner_executor_try_post (self->executor, job->func, job, job->destroy, error))
      accepted++;
    else if (error != NULL)
      g_clear_error (error);

  return accepted;
}

/* Returns how many jobs ran. */
static gint
pump_by_hand (BenchXexec *self)
{
  switch (self->params.pump)
    {
    case BENCH_PUMP_RUN_ONE:
      return xex_owner_executor_run_one (self->executor, NULL);
    case BENCH_PUMP_DRAIN_PENDING:
      return xex_owner_executor_drain_pending (self->executor, FRAME_JOBS, NULL);
    default:
      return xex_owner_executor_drain_for (self->executor, FRAME_BUDGET_US, NULL);
    }
}

static void
run (gpointer data)
{
  BenchXexec *self = data;

  if (self->params.pump == BENCH_PUMP_SOURCE)
    bench_main_loop_run (self);
  else if (self->params.pump == BENCH_PUMP_RUN)
    g_assert_true (xex_owner_executor_run (self->executor, NULL));
  else
    while (!xex_owner_executor_get_closed (self->executor))
      {
        while (pump_by_hand (self) > 0)
          continue;
        g_thread_yield ();
      }
}

static void
quit (gpointer data)
{
  xex_owner_executor_stop (((BenchXexec *) data)->executor);
  bench_main_loop_quit (data);
}

static void
answer_in_place (gpointer value, GError **error)
{
  *(gint64 *) value = bench_answer (*(gint64 *) value);
}

static gint64
call (gpointer data, guint n)
{
  BenchXexec *self = data;
  gint64 sum = 0;

  if (self->params.form == BENCH_FORM_FUTURE)
    return bench_xexec_call (self, n, submit);

  for (guint i = 0; i < n; i++)
    {
      gint64 value = i;

      g_assert_true (xex_owner_executor_run_sync (self->executor, self->cancellable,
                                                  answer_in_place, &value, NULL));
      sum += value;
    }

  return sum;
}

const BenchContender bench_xexec_loop = {
  .name = "xexec",
  .bounded = TRUE,
  .open = open_loop,
  .close = bench_xexec_close,
  .post = post,
  .try_post = try_post,
  .run = run,
  .quit = quit,
  .set_timer = bench_main_loop_set_timer,
  .call = call,
};

const BenchContender bench_xexec_loop_singly = {
  .name = "xexec-singly",
  .role = BENCH_ROLE_REFERENCE,
  .bounded = TRUE,
  .open = open_singly,
  .close = bench_xexec_close,
  .post = post,
  .run = run,
  .quit = quit,
};
