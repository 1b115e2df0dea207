/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "harness/distance.h"

#include "harness/meter.h"

#include <math.h>
#include <sched.h>
#include <stdatomic.h>

#define TRIPS_PER_LAP 32
#define LAPS 32
#define LIMIT_NS 10000000
#define SPINS_PER_CLOCK_READ 4096

/* The ball is odd on its way there, and even on its way back. */
typedef struct
{
  _Alignas(128) _Atomic guint ball;
  _Alignas(128) cpu_set_t allowed;
  gint64 deadline;
} Rally;

/* Moves the calling thread to the allowed CPU that has @rank others before it. */
static void
take_side (const Rally *rally, guint rank)
{
  cpu_set_t one;
  int cpu = 0;

  while (!CPU_ISSET (cpu, &rally->allowed) || rank-- > 0)
    cpu++;

  CPU_ZERO (&one);
  CPU_SET (cpu, &one);
  g_assert_no_errno (sched_setaffinity (0, sizeof one, &one));
}

/* Waits for @ball and sends it on, unless time runs out. */
static gboolean
hit (Rally *rally, guint ball)
{
  for (guint spins = 1; atomic_load_explicit (&rally->ball, memory_order_relaxed) != ball; spins++)
    if (spins % SPINS_PER_CLOCK_READ == 0 && bench_now () > rally->deadline)
      return FALSE;

  atomic_store_explicit (&rally->ball, ball + 1, memory_order_relaxed);
  return TRUE;
}

static gpointer
return_balls (gpointer data)
{
  guint ball = 1;

  take_side (data, 1);
  while (ball < 2 * LAPS * TRIPS_PER_LAP && hit (data, ball))
    ball += 2;

  return NULL;
}

static double
time_lap (Rally *rally, guint lap)
{
  const gint64 start = bench_now ();

  for (guint trip = 0; trip < TRIPS_PER_LAP; trip++)
    if (!hit (rally, 2 * (lap * TRIPS_PER_LAP + trip)))
      return INFINITY;

  return bench_ns_each (start, TRIPS_PER_LAP);
}

static void
measure_distance (BenchTrial *trial)
{
  Rally rally = { .deadline = bench_now () + LIMIT_NS };
  double laps[LAPS];
  GThread *partner;

  trial->figures[0] = INFINITY;
  g_assert_no_errno (sched_getaffinity (0, sizeof rally.allowed, &rally.allowed));
  if (CPU_COUNT (&rally.allowed) < 2)
    return;

  partner = g_thread_new ("partner", return_balls, &rally);
  take_side (&rally, 0);
  for (guint lap = 0; lap < LAPS; lap++)
    laps[lap] = time_lap (&rally, lap);
  g_thread_join (partner);

  trial->figures[0] = bench_median (laps, LAPS);
}

const BenchScenario bench_distance = { .measure = measure_distance, .n = 1 };
