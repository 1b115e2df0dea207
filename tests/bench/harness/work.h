/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The jobs that every contender runs, and the counts that show they ran. */

#pragma once

#include "harness/contender.h"

G_BEGIN_DECLS

typedef enum
{
  BENCH_RAN,
  BENCH_DESTROYED,
  BENCH_REFUSED,
  BENCH_N_COUNTERS,
} BenchCounter;

/* Each thread counts on a cache line of its own, so counting adds no contention.
 * Whoever sees a count also sees what its thread did before. */
void bench_count (BenchCounter counter);
guint64 bench_total (BenchCounter counter);

/* Sets those of jobs run and destroyed back to 0. */
void bench_reset_totals (void);

/* Computes for about 4 cycles a round, in a way that no compiler can shorten. */
static inline void
bench_churn (guint64 rounds)
{
  guint64 state = rounds;

  for (guint64 i = 0; i < rounds; i++)
    {
      state = state * G_GUINT64_CONSTANT (6364136223846793005) + 1;
      __asm__ volatile("" : "+r"(state));
    }
}

/* Called once, before any trial, so that all contenders get the same jobs. A job
 * that watched the clock instead would count time off the CPU as work. */
void bench_calibrate_work (void);

/* Computes for BenchParams.job_ns and counts itself and its destructor. */
typedef struct
{
  BenchJob job;
  guint64 rounds;
} BenchWork;

BenchWork bench_work (const BenchParams *params);

/* The body of a job that has a result: counts itself and returns @input + 1. */
gint64 bench_answer (gint64 input);

G_END_DECLS
