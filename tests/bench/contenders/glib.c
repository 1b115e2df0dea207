/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* GLib's own ways. None of them is bounded. */

#include "contenders/main-loop.h"

#include <gio/gio.h>

#define ON_MAIN_LOOP                                                                               \
  .role = BENCH_ROLE_GLIB, .run = bench_main_loop_run, .quit = bench_main_loop_quit

static void
post_idle (gpointer self, BenchJob *job, guint64 n)
{
  while (n-- > 0)
    g_idle_add (bench_main_loop_run_job, job);
}

const BenchContender bench_idle_add = {
  ON_MAIN_LOOP,
  .name = "g_idle_add",
  .open = bench_main_loop_open,
  .close = bench_main_loop_close,
  .post = post_idle,
  .set_timer = bench_main_loop_set_timer,
};

static void
post_invoke (gpointer self, BenchJob *job, guint64 n)
{
  while (n-- > 0)
    g_main_context_invoke (NULL, bench_main_loop_run_job, job);
}

const BenchContender bench_invoke = {
  ON_MAIN_LOOP,
  .name = "g_main_context_invoke",
  .note = "with a GCond",
  .open = bench_main_loop_open,
  .close = bench_main_loop_close,
  .post = post_invoke,
};

/* A GAsyncQueue and a source that is woken when the queue stops being empty. */
typedef struct
{
  GSource source;
  GAsyncQueue *queue;
  GPtrArray *taken;
} QueueSource;

typedef struct
{
  BenchMainLoop base;
  QueueSource *source;
  guint batch;
} QueueLoop;

static gboolean
dispatch_queue (GSource *source, GSourceFunc callback, gpointer data)
{
  QueueSource *self = (QueueSource *) source;

  g_source_set_ready_time (source, -1);

  g_async_queue_lock (self->queue);
  for (gpointer job; (job = g_async_queue_try_pop_unlocked (self->queue)) != NULL;)
    g_ptr_array_add (self->taken, job);
  g_async_queue_unlock (self->queue);

  for (guint i = 0; i < self->taken->len; i++)
    bench_job_run (self->taken->pdata[i]);
  g_ptr_array_set_size (self->taken, 0);

  return G_SOURCE_CONTINUE;
}

static gpointer
open_queue (const BenchParams *params)
{
  static GSourceFuncs funcs = { .dispatch = dispatch_queue };
  QueueLoop *self = bench_main_loop_new (sizeof *self);

  self->batch = bench_handed_together (params);
  self->source = (QueueSource *) g_source_new (&funcs, sizeof (QueueSource));
  self->source->queue = g_async_queue_new ();
  self->source->taken = g_ptr_array_new ();
  g_source_set_priority (&self->source->source, G_PRIORITY_DEFAULT_IDLE);
  g_source_attach (&self->source->source, NULL);

  return self;
}

static void
close_queue (gpointer data)
{
  QueueSource *source = ((QueueLoop *) data)->source;

  g_source_destroy (&source->source);
  g_async_queue_unref (source->queue);
  g_ptr_array_unref (source->taken);
  g_source_unref (&source->source);
  bench_main_loop_close (data);
}

static void
post_queue (gpointer data, BenchJob *job, guint64 n)
{
  QueueLoop *self = data;
  GAsyncQueue *queue = self->source->queue;

  for (guint64 size; (size = MIN (n, self->batch)) > 0; n -= size)
    {
      gboolean was_empty;

      g_async_queue_lock (queue);
      was_empty = g_async_queue_length_unlocked (queue) == 0;
      for (guint64 i = 0; i < size; i++)
        g_async_queue_push_unlocked (queue, job);
      g_async_queue_unlock (queue);

      if (was_empty)
        g_source_set_ready_time (&self->source->source, 0);
    }
}

const BenchContender bench_async_queue = {
  ON_MAIN_LOOP,       .name = "GAsyncQueue", .note = "with a source",
  .open = open_queue, .close = close_queue,  .post = post_queue,
};

static void
run_in_pool (gpointer job, gpointer data)
{
  bench_job_run (job);
}

/* Exclusive, so that its threads are started once, like everybody else's. */
static gpointer
open_pool (const BenchParams *params)
{
  return g_thread_pool_new (run_in_pool, NULL, (gint) params->workers, TRUE, NULL);
}

static void
close_pool (gpointer pool)
{
  g_thread_pool_free (pool, FALSE, TRUE);
}

static void
post_pool (gpointer pool, BenchJob *job, guint64 n)
{
  while (n-- > 0)
    g_thread_pool_push (pool, job, NULL);
}

const BenchContender bench_thread_pool = {
  .name = "GThreadPool",
  .role = BENCH_ROLE_GLIB,
  .open = open_pool,
  .close = close_pool,
  .post = post_pool,
};

typedef struct
{
  BenchJob job;
  BenchRequest *request;
  gint64 result;
} Errand;

typedef struct
{
  QueueLoop *loop;
  GThreadPool *pool;
  Errand *errands; /* by BenchRequest.index */
} PoolBack;

static void
finish_errand (gpointer job, GError **error)
{
  Errand *errand = job;

  errand->request->done (errand->request, errand->result);
}

static void
work_and_post_back (gpointer job, gpointer loop)
{
  Errand *errand = job;

  errand->result = bench_answer (errand->request->input);
  post_queue (loop, job, 1);
}

static gpointer
open_pool_back (const BenchParams *params)
{
  PoolBack *self = g_new (PoolBack, 1);

  self->loop = open_queue (params);
  self->pool =
      g_thread_pool_new (work_and_post_back, self->loop, (gint) params->workers, TRUE, NULL);
  self->errands = g_new (Errand, params->batch);
  return self;
}

static void
close_pool_back (gpointer data)
{
  g_autofree PoolBack *self = data;

  close_pool (self->pool);
  close_queue (self->loop);
  g_free (self->errands);
}

static void
run_pool_back (gpointer data)
{
  bench_main_loop_run (((PoolBack *) data)->loop);
}

static void
quit_pool_back (gpointer data)
{
  bench_main_loop_quit (((PoolBack *) data)->loop);
}

static void
request_pool_back (gpointer data, BenchRequest *request)
{
  PoolBack *self = data;
  Errand *errand = &self->errands[request->index];

  *errand = (Errand){ { finish_errand }, request };
  g_thread_pool_push (self->pool, errand, NULL);
}

const BenchContender bench_thread_pool_back = {
  .name = "GThreadPool",
  .note = "back by GAsyncQueue",
  .role = BENCH_ROLE_GLIB,
  .open = open_pool_back,
  .close = close_pool_back,
  .run = run_pool_back,
  .quit = quit_pool_back,
  .request = request_pool_back,
};

static void
answer_task (GTask *task, gpointer source, gpointer input, GCancellable *cancellable)
{
  g_task_return_int (task, bench_answer ((gint64) GPOINTER_TO_SIZE (input)));
}

static void
on_task_done (GObject *source, GAsyncResult *result, gpointer data)
{
  BenchRequest *request = data;

  request->done (request, g_task_propagate_int ((GTask *) result, NULL));
}

static void
request_task (gpointer self, BenchRequest *request)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_task_done, request);

  g_task_set_task_data (task, GSIZE_TO_POINTER (request->input), NULL);
  g_task_run_in_thread (task, answer_task);
}

const BenchContender bench_gtask = {
  ON_MAIN_LOOP,
  .name = "g_task_run_in_thread",
  .open = bench_main_loop_open,
  .close = bench_main_loop_close,
  .request = request_task,
};

static gint64
call_task (gpointer self, guint n)
{
  gint64 sum = 0;

  for (guint i = 0; i < n; i++)
    {
      g_autoptr (GTask) task = g_task_new (NULL, NULL, NULL, NULL);

      g_task_set_task_data (task, GSIZE_TO_POINTER (i), NULL);
      g_task_run_in_thread_sync (task, answer_task);
      sum += g_task_propagate_int (task, NULL);
    }

  return sum;
}

const BenchContender bench_gtask_sync = {
  .name = "g_task_run_in_thread_sync",
  .role = BENCH_ROLE_GLIB,
  .open = bench_main_loop_open,
  .close = bench_main_loop_close,
  .call = call_task,
};
