/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "harness/drive.h"

/* Polling wakes a thread that then takes a CPU from the consumers, so it gets rarer the longer it
 * has gone on. It makes a figure about a hundredth too large. */
#define POLL_US 50
#define POLL_SHARE 64

void
bench_gate_add (BenchGate *gate)
{
  g_mutex_lock (&gate->mutex);
  gate->count++;
  g_cond_broadcast (&gate->cond);
  g_mutex_unlock (&gate->mutex);
}

void
bench_gate_wait (BenchGate *gate, guint64 count)
{
  g_mutex_lock (&gate->mutex);
  while (gate->count < count)
    g_cond_wait (&gate->cond, &gate->mutex);
  g_mutex_unlock (&gate->mutex);
}

typedef struct
{
  BenchJob job;
  BenchTrial *trial;
  BenchDriver driver;
} Drive;

static void
quit_loop (gpointer job, GError **error)
{
  BenchTrial *trial = ((Drive *) job)->trial;

  trial->contender->quit (trial->instance);
}

static gpointer
drive_loop (gpointer data)
{
  Drive *drive = data;

  drive->driver (drive->trial);
  bench_post (drive->trial, &drive->job, 1);
  return NULL;
}

void
bench_drive (BenchTrial *trial, BenchDriver driver)
{
  const BenchContender *contender = trial->contender;
  Drive drive = { { quit_loop }, trial, driver };

  trial->instance = contender->open (&trial->params);

  if (contender->run != NULL)
    {
      GThread *thread = g_thread_new ("driver", drive_loop, &drive);

      contender->run (trial->instance);
      g_thread_join (thread);
    }
  else
    driver (trial);

  contender->close (g_steal_pointer (&trial->instance));
}

void
bench_post (BenchTrial *trial, BenchJob *job, guint64 n)
{
  trial->contender->post (trial->instance, job, n);
}

void
bench_settle (BenchTrial *trial, guint64 n)
{
  const BenchCounter last = trial->params.destructor ? BENCH_DESTROYED : BENCH_RAN;

  if (trial->contender->wait_idle != NULL)
    trial->contender->wait_idle (trial->instance);
  else
    for (gulong waited = 0; bench_total (last) < n; waited += POLL_US + waited / POLL_SHARE)
      g_usleep (POLL_US + waited / POLL_SHARE);

  g_assert_cmpuint (bench_total (BENCH_RAN), ==, n);
  g_assert_cmpuint (bench_total (last), ==, n);
  bench_reset_totals ();
}

void
bench_warm_up (BenchTrial *trial)
{
  BenchWork work = bench_work (&trial->params);

  bench_post (trial, &work.job, 64);
  bench_settle (trial, 64);
}

typedef struct
{
  GThreadFunc func;
  gpointer data;
  BenchGate ready, go;
} Producers;

static gpointer
run_producer (gpointer data)
{
  Producers *producers = data;

  bench_gate_add (&producers->ready);
  bench_gate_wait (&producers->go, 1);
  return producers->func (producers->data);
}

gint64
bench_produce (BenchTrial *trial, GThreadFunc func, gpointer data)
{
  g_autoptr (GPtrArray) threads = g_ptr_array_new_with_free_func ((GDestroyNotify) g_thread_join);
  Producers producers = { func, data };
  gint64 start;

  for (guint i = 1; i < trial->params.producers; i++)
    g_ptr_array_add (threads, g_thread_new ("producer", run_producer, &producers));
  bench_gate_wait (&producers.ready, threads->len);

  start = bench_now ();
  bench_gate_add (&producers.go);
  func (data);
  g_ptr_array_set_size (threads, 0);

  return start;
}

static guint
count_consumers (const BenchTrial *trial)
{
  return trial->contender->run != NULL ? 1 : trial->params.workers;
}

static void
block_consumer (gpointer job, GError **error)
{
  BenchHold *hold = job;

  bench_gate_add (&hold->entered);
  bench_gate_wait (&hold->released, 1);
  bench_gate_add (&hold->left);
}

void
bench_hold (BenchTrial *trial, BenchHold *hold)
{
  *hold = (BenchHold){ .job = { block_consumer }, .consumers = count_consumers (trial) };

  for (guint i = 1; i <= hold->consumers; i++)
    {
      bench_post (trial, &hold->job, 1);
      bench_gate_wait (&hold->entered, i);
    }
}

void
bench_release (BenchHold *hold)
{
  bench_gate_add (&hold->released);
  bench_gate_wait (&hold->left, hold->consumers);
}

guint64
bench_capacity (const BenchTrial *trial)
{
  return (guint64) trial->params.queue_size * count_consumers (trial);
}
