/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* XexPool, with the scheduling and the admission form that the row asks for. */

#include "contenders/xexec.h"

static gpointer
open_pool (const BenchParams *params)
{
  BenchXexec *self = bench_xexec_new (params, sizeof *self);

  bench_xexec_add_pool (self);
  return self;
}

static gpointer
open_singly (const BenchParams *params)
{
  BenchXexec *self = open_pool (params);

  self->params.form = BENCH_FORM_BLOCKING;
  return self;
}

static void
offer (BenchXexec *self, const XexJob *jobs, gsize n_jobs)
{
  g_assert_true (xex_pool_offer (self->pool, jobs, n_jobs, -1, NULL, NULL));
}

static XexFuture *
submit (BenchXexec *self, XexTaskFunc func, gpointer data)
{
  switch (self->params.form)
    {
    case BENCH_FORM_TRY:
      return xex_pool_try_submit (self->pool, func, data, NULL, NULL);
    case BENCH_FORM_OFFER:
      return xex_pool_offer_task (self->pool, func, data, NULL, -1, NULL, NULL);
    default:
      return xex_pool_submit (self->pool, self->cancellable, func, data, NULL, NULL);
    }
}

static void
post (gpointer data, BenchJob *job, guint64 n)
{
  BenchXexec *self = data;
  XexPool *pool = self->pool;
  GCancellable *cancellable = self->cancellable;
  const BenchJob body = *job;

  switch (self->params.form)
    {
    case BENCH_FORM_TIMEOUT:
      while (n-- > 0)
        g_assert_true (xex_pool_post_with_timeout (pool, BENCH_XEXEC_TIMEOUT_US, body.func, job,
                                                   body.destroy, NULL));
      break;

    case BENCH_FORM_TRY:
      while (n-- > 0)
        while (!xex_pool_try_post (pool, body.func, job, body.destroy, NULL))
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
        g_assert_true (
            xex_pool_post_with_context (pool, cancellable, body.func, job, body.destroy, NULL));
    }
}

static void
spawn (gpointer data, BenchJob *job, guint64 n)
{
  XexPool *pool = ((BenchXexec *) data)->pool;

  while (n-- > 0)
    if (!xex_pool_try_post (pool, job->func, job, NULL, NULL))
      {
        bench_count (BENCH_REFUSED);
        job->func (job, NULL);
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
    if (xex_pool_try_post (self->pool, job->func, job, job->destroy, error))
      accepted++;
    else if (error != NULL)
      g_clear_error (error);

  return accepted;
}

static void
wait_idle (gpointer data)
{
  g_assert_true (xex_pool_wait_idle (((BenchXexec *) data)->pool, -1, NULL, NULL));
}

static gint64
call (gpointer data, guint n)
{
  return bench_xexec_call (data, n, submit);
}

static void
for_each (gpointer data, gsize n, BenchRangeFunc func, gpointer func_data)
{
  g_assert_true (
      xex_pool_for_each (((BenchXexec *) data)->pool, n, 0, NULL, func, func_data, NULL));
}

static GPtrArray *
map (gpointer data, gpointer *items, gsize n, BenchMapFunc func)
{
  return xex_pool_map (((BenchXexec *) data)->pool, items, n, NULL, NULL, func, NULL, NULL);
}

static gpointer
reduce (gpointer data, gpointer *items, gsize n, BenchCombineFunc func)
{
  return xex_pool_reduce_tree (((BenchXexec *) data)->pool, items, n, NULL, NULL, func, NULL, NULL);
}

const BenchContender bench_xexec_pool = {
  .name = "xexec",
  .bounded = TRUE,
  .open = open_pool,
  .close = bench_xexec_close,
  .post = post,
  .spawn = spawn,
  .try_post = try_post,
  .wait_idle = wait_idle,
  .call = call,
  .for_each = for_each,
  .map = map,
  .reduce = reduce,
};

const BenchContender bench_xexec_pool_singly = {
  .name = "xexec-singly",
  .role = BENCH_ROLE_REFERENCE,
  .bounded = TRUE,
  .open = open_singly,
  .close = bench_xexec_close,
  .post = post,
  .wait_idle = wait_idle,
};
