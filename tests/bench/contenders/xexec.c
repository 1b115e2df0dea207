/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "contenders/xexec.h"

#define MAX_BATCH 1024

gpointer
bench_xexec_new (const BenchParams *params, gsize size)
{
  BenchXexec *self = bench_main_loop_new (size);

  g_assert_cmpuint (params->batch, <=, MAX_BATCH);

  self->params = *params;
  if (params->form == BENCH_FORM_CANCELLABLE)
    self->cancellable = g_cancellable_new ();

  return self;
}

void
bench_xexec_add_executor (BenchXexec *self)
{
  g_autoptr (GError) error = NULL;

  self->executor = xex_owner_executor_new (self->params.queue_size, &error);
  g_assert_no_error (error);

  if (self->params.pump == BENCH_PUMP_SOURCE)
    {
      guint id = xex_owner_executor_attach (self->executor, NULL);

      self->source = g_source_ref (g_main_context_find_source_by_id (NULL, id));
    }
}

void
bench_xexec_add_pool (BenchXexec *self)
{
  const BenchParams *params = &self->params;
  g_autoptr (GError) error = NULL;

  if (params->fifo)
    self->pool = xex_pool_new_fifo (params->workers, params->workers * params->queue_size, &error);
  else
    self->pool = xex_pool_new (params->workers, params->queue_size, &error);
  g_assert_no_error (error);
}

void
bench_xexec_close (gpointer data)
{
  BenchXexec *self = data;

  if (self->source != NULL)
    g_source_destroy (self->source);

  g_clear_pointer (&self->pool, xex_pool_scope_exit);
  g_clear_pointer (&self->source, g_source_unref);
  g_clear_object (&self->executor);
  g_clear_object (&self->cancellable);
  bench_main_loop_close (self);
}

void
bench_xexec_run_job (XexFuture *future, gpointer job, GError **error)
{
  bench_job_run (job);
}

void
bench_xexec_answer (XexFuture *future, gpointer input, GError **error)
{
  xex_future_return_int (future, bench_answer ((gint64) GPOINTER_TO_SIZE (input)));
}

static void
free_job (gpointer job, gpointer context)
{
  ((BenchJob *) job)->destroy (job);
}

void
bench_xexec_offer (BenchXexec *self, BenchJob *job, guint64 n, BenchXexecOffer offer)
{
  const XexJob one = { job->func, job, job->destroy != NULL ? free_job : NULL };
  XexJob jobs[MAX_BATCH];

  /* Filled each time, as it would be by a caller whose jobs differ. */
  for (guint64 size; (size = MIN (n, self->params.batch)) > 0; n -= size)
    {
      for (guint64 i = 0; i < size; i++)
        jobs[i] = one;
      offer (self, jobs, size);
    }
}

gint64
bench_xexec_call (BenchXexec *self, guint n, BenchXexecSubmit submit)
{
  XexFuture *futures[MAX_BATCH];
  gint64 sum = 0;

  for (guint i = 0; i < n; i++)
    futures[i] = submit (self, bench_xexec_answer, GSIZE_TO_POINTER (i));

  for (guint i = 0; i < n; i++)
    {
      sum += xex_future_get_int (futures[i], NULL);
      xex_future_unref (futures[i]);
    }

  return sum;
}
