/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Each of xexec's ways to have something done and hear of it on the main loop. */

#include "contenders/xexec.h"

/* The state of a request in flight, which is also the runnable that works it out. */
G_DECLARE_FINAL_TYPE (BenchErrand, bench_errand, BENCH, ERRAND, GObject)

struct _BenchErrand
{
  GObject parent_instance;
  XexOwnerExecutor *executor;
  BenchRequest *request;
  XexFuture *future; /* for wait_async */
  gint64 result;
  guint steps_left; /* for post_async, whose job and callback come in either order */
};

static gboolean
bench_errand_run (XexRunnable *runnable, GCancellable *cancellable, GError **error)
{
  BenchErrand *errand = (BenchErrand *) runnable;

  errand->result = bench_answer (errand->request->input);
  return TRUE;
}

static void
bench_errand_runnable_init (XexRunnableInterface *iface)
{
  iface->run = bench_errand_run;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (BenchErrand,
                               bench_errand,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (XEX_TYPE_RUNNABLE,
                                                      bench_errand_runnable_init))

static void
bench_errand_class_init (BenchErrandClass *klass)
{
}

static void
bench_errand_init (BenchErrand *errand)
{
}

typedef struct
{
  BenchXexec base;
  GPtrArray *errands; /* by BenchRequest.index */
} Delivery;

static gpointer
open_delivery (const BenchParams *params)
{
  Delivery *self = bench_xexec_new (params, sizeof *self);

  bench_xexec_add_executor (&self->base);
  bench_xexec_add_pool (&self->base);

  self->errands = g_ptr_array_new_with_free_func (g_object_unref);
  while (self->errands->len < params->batch)
    {
      BenchErrand *errand = g_object_new (bench_errand_get_type (), NULL);

      errand->executor = self->base.executor;
      g_ptr_array_add (self->errands, errand);
    }

  return self;
}

static void
close_delivery (gpointer data)
{
  GPtrArray *errands = ((Delivery *) data)->errands;

  bench_xexec_close (data);
  g_ptr_array_unref (errands);
}

static BenchErrand *
start_errand (Delivery *self, BenchRequest *request)
{
  BenchErrand *errand = self->errands->pdata[request->index];

  errand->request = request;
  return errand;
}

static void
finish_errand (gpointer data, GError **error)
{
  BenchErrand *errand = data;

  errand->request->done (errand->request, errand->result);
}

static XexFuture *
submit (BenchXexec *self, const BenchRequest *request)
{
  return xex_pool_submit (self->pool, NULL, bench_xexec_answer, GSIZE_TO_POINTER (request->input),
                          NULL, NULL);
}

static void
on_done (XexFuture *future, gpointer data, GError **error)
{
  BenchRequest *request = data;

  request->done (request, xex_future_get_int (future, NULL));
}

static void
request_on_done (gpointer data, BenchRequest *request)
{
  BenchXexec *self = data;
  g_autoptr (XexFuture) future = submit (self, request);

  g_assert_true (xex_future_on_done (future, self->executor, on_done, request, NULL, NULL));
}

static void
work_and_post_back (gpointer data, GError **error)
{
  BenchErrand *errand = data;

  bench_errand_run (data, NULL, NULL);
  g_assert_true (xex_owner_executor_post_with_context (errand->executor, NULL, finish_errand,
                                                       errand, NULL, NULL));
}

static void
request_post_back (gpointer data, BenchRequest *request)
{
  Delivery *self = data;

  g_assert_true (xex_pool_post_with_context (self->base.pool, NULL, work_and_post_back,
                                             start_errand (self, request), NULL, NULL));
}

static void
on_waited (GObject *source, GAsyncResult *result, gpointer data)
{
  BenchErrand *errand = data;
  g_autoptr (XexFuture) future = g_steal_pointer (&errand->future);

  g_assert_true (xex_future_wait_finish (future, result, NULL));
  on_done (future, errand->request, NULL);
}

static void
request_wait_async (gpointer data, BenchRequest *request)
{
  BenchErrand *errand = start_errand (data, request);

  errand->future = submit (data, request);
  xex_future_wait_async (errand->future, NULL, on_waited, errand);
}

static void
on_run (GObject *pool, GAsyncResult *result, gpointer errand)
{
  g_assert_true (xex_pool_run_finish ((XexPool *) pool, result, NULL));
  finish_errand (errand, NULL);
}

static void
request_run_async (gpointer data, BenchRequest *request)
{
  Delivery *self = data;
  BenchErrand *errand = start_errand (self, request);

  xex_pool_run_async (self->base.pool, (XexRunnable *) errand, NULL, on_run, errand);
}

static void
finish_step (BenchErrand *errand)
{
  if (--errand->steps_left == 0)
    finish_errand (errand, NULL);
}

static void
work_on_loop (gpointer errand, GError **error)
{
  bench_errand_run (errand, NULL, NULL);
  finish_step (errand);
}

static void
on_posted (GObject *executor, GAsyncResult *result, gpointer errand)
{
  g_assert_true (xex_owner_executor_post_finish ((XexOwnerExecutor *) executor, result, NULL));
  finish_step (errand);
}

static void
request_post_async (gpointer data, BenchRequest *request)
{
  BenchErrand *errand = start_errand (data, request);

  errand->steps_left = 2;
  xex_owner_executor_post_async (errand->executor, work_on_loop, errand, NULL, NULL, on_posted,
                                 errand);
}

#define DELIVERED_BY(func)                                                                         \
  {                                                                                                \
    .name = "xexec", .open = open_delivery, .close = close_delivery, .run = bench_main_loop_run,   \
    .quit = bench_main_loop_quit, .request = func,                                                 \
  }

const BenchContender bench_xexec_on_done = DELIVERED_BY (request_on_done);
const BenchContender bench_xexec_post_back = DELIVERED_BY (request_post_back);
const BenchContender bench_xexec_wait_async = DELIVERED_BY (request_wait_async);
const BenchContender bench_xexec_run_async = DELIVERED_BY (request_run_async);
const BenchContender bench_xexec_post_async = DELIVERED_BY (request_post_async);
