/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* How promptly jobs and timers run, and what it costs to wait for them. */

#include "scenarios/scenarios.h"

#include <stdatomic.h>

#define FRAME_NS (1000000000 / 60)

/* Shorter gaps are spun away: the kernel cannot sleep so precisely. */
#define SHORTEST_SLEEP_NS 100000

typedef struct
{
  BenchJob job;
  gint64 posted;
  gint64 ran;
} Probe;

static void
run_probe (gpointer job, GError **error)
{
  ((Probe *) job)->ran = bench_now ();
  bench_count (BENCH_RAN);
}

static void
pause_for (gint64 gap_ns)
{
  const gint64 end = bench_now () + gap_ns;

  if (gap_ns >= SHORTEST_SLEEP_NS)
    g_usleep (gap_ns / 1000);
  while (bench_now () < end)
    continue;
}

/* Each probe comes after a pause, and after the rest of its batch. */
static void
drive_probes (BenchTrial *trial)
{
  const guint batch = trial->params.batch;
  g_autofree Probe *probes = g_new (Probe, trial->n);
  g_autofree double *delays = g_new (double, trial->n);
  BenchWork work = bench_work (&trial->params);
  gint64 cpu_time;

  for (guint64 i = 0; i < trial->n; i++)
    probes[i] = (Probe){ { run_probe } };
  bench_warm_up (trial);

  cpu_time = bench_cpu_time ();
  for (guint64 i = 0; i < trial->n; i++)
    {
      pause_for (trial->params.gap_ns);
      if (batch > 1)
        bench_post (trial, &work.job, batch - 1);

      probes[i].posted = bench_now ();
      bench_post (trial, &probes[i].job, 1);
    }

  /* Waiting too early would let a caller that helps run the last probe. */
  pause_for (trial->params.gap_ns);
  cpu_time = bench_cpu_time () - cpu_time;
  bench_settle (trial, trial->n * batch);

  for (guint64 i = 0; i < trial->n; i++)
    delays[i] = (double) (probes[i].ran - probes[i].posted) / 1000;

  trial->figures[0] = bench_median (delays, trial->n);
  trial->figures[1] = bench_percentile (delays, trial->n, 99);
  trial->figures[2] = (double) cpu_time / 1000 / (double) trial->n;
}

static void
measure_probes (BenchTrial *trial)
{
  bench_drive (trial, drive_probes);
}

static const BenchTarget frugal[] = { { BENCH_WITHIN, 1.1, BENCH_GLIB }, { BENCH_END } };

/* From post to run, when the consumers have had time to fall asleep; and the CPU
 * time of the whole process, the producer's own sleeping included. */
const BenchScenario bench_trickle = {
  .measure = measure_probes,
  .n = 200,
  .figures = { { "median", "us" }, { "p99", "us" }, { "cpu", "us/job", frugal } },
};

/* From post to run, under load. */
const BenchScenario bench_latency = {
  .measure = measure_probes,
  .n = 2000,
  .figures = { { "median", "us" }, { "p99", "us" } },
};

typedef struct
{
  BenchJob job;
  BenchTrial *trial;
  BenchWork work;
  double *lateness;
  guint64 frames;
  gint64 deadline;
  gint64 flood_end;
  _Atomic guint64 posted;
  BenchGate finished;
} Clock;

static void
tick (gpointer job, GError **error)
{
  Clock *clock = job;
  BenchTrial *trial = clock->trial;
  const gint64 now = bench_now ();

  /* Frames that were skipped are late too. */
  for (; clock->deadline <= now && clock->frames < trial->n; clock->deadline += FRAME_NS)
    clock->lateness[clock->frames++] = (double) (now - clock->deadline) / 1e6;

  if (clock->frames < trial->n)
    trial->contender->set_timer (trial->instance, clock->deadline, job);
  else
    bench_gate_add (&clock->finished);
}

static gpointer
flood_loop (gpointer data)
{
  Clock *clock = data;

  while (bench_now () < clock->flood_end)
    {
      bench_post (clock->trial, &clock->work.job, 256);
      clock->posted += 256;
    }

  return NULL;
}

static void
drive_timer (BenchTrial *trial)
{
  g_autofree double *lateness = g_new (double, trial->n);
  Clock clock = { { tick }, trial, bench_work (&trial->params), lateness };
  gint64 memory;

  bench_warm_up (trial);
  memory = bench_peak_kib ();

  clock.deadline = bench_now () + FRAME_NS;
  clock.flood_end = clock.deadline + (gint64) trial->n * FRAME_NS;
  bench_post (trial, &clock.job, 1);
  bench_produce (trial, flood_loop, &clock);
  bench_gate_wait (&clock.finished, 1);
  bench_settle (trial, clock.posted);

  trial->figures[0] = bench_percentile (lateness, trial->n, 99);
  trial->figures[1] = (double) (bench_peak_kib () - memory);
}

static void
measure_timer (BenchTrial *trial)
{
  bench_drive (trial, drive_timer);
}

/* How late the loop's own 60 Hz timer is while producers flood the loop. */
const BenchScenario bench_timer = {
  .measure = measure_timer,
  .n = 100,
  .max_rounds = 3,
  .figures = { { "p99", "ms late" }, { "memory", "KiB", bench_flat_memory } },
};

static void
drive_idle (BenchTrial *trial)
{
  const gulong span_us = trial->n * 1000;
  gint64 switches, cpu_time;

  bench_warm_up (trial);
  g_usleep (span_us / 2);

  switches = bench_others_switches ();
  cpu_time = bench_cpu_time ();
  g_usleep (span_us);
  trial->figures[1] = (double) (bench_cpu_time () - cpu_time) * 1000 / (double) span_us;
  trial->figures[0] = (double) (bench_others_switches () - switches) * 1e6 / (double) span_us;
}

static void
measure_idle (BenchTrial *trial)
{
  bench_drive (trial, drive_idle);
}

/* Some jobs, a pause to settle, then n ms of nothing. A thread that spins is
 * never woken, so it shows only in the CPU time, which includes our one sleep. */
const BenchScenario bench_idle = {
  .measure = measure_idle,
  .n = 500,
  .max_rounds = 1,
  .figures = { { NULL, "wake-ups/s" }, { "cpu", "us/s" } },
};
