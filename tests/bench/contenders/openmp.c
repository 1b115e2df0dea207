/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The compiler's OpenMP, whose caller is one of the workers. */

#include "contenders/contenders.h"

static gpointer
open_openmp (const BenchParams *params)
{
  return g_memdup2 (params, sizeof *params);
}

static void
for_each (gpointer self, gsize n, BenchRangeFunc func, gpointer data)
{
  const BenchParams *params = self;
  const gsize count = bench_count_ranges (params);

  if (params->uneven)
    {
#pragma omp parallel for schedule(dynamic) num_threads(params->workers)
      for (gsize i = 0; i < count; i++)
        func (n * i / count, n * (i + 1) / count, data, NULL);
      return;
    }

#pragma omp parallel for schedule(static) num_threads(params->workers)
  for (gsize i = 0; i < count; i++)
    func (n * i / count, n * (i + 1) / count, data, NULL);
}

const BenchContender bench_openmp = {
  .name = "OpenMP",
  .open = open_openmp,
  .close = g_free,
  .for_each = for_each,
};

/* When a few tasks are queued, the runtime runs further ones in place, unasked. That is what the
 * parent of a refused job does with xexec, so it is counted alike. */
static _Thread_local gboolean spawning;

static void
run_task (BenchJob *job)
{
  if (spawning)
    bench_count (BENCH_REFUSED);
  spawning = FALSE;
  bench_job_run (job);
}

static void
spawn (gpointer self, BenchJob *job, guint64 n)
{
  while (n-- > 0)
    {
      spawning = TRUE;
#pragma omp task
      run_task (job);
      spawning = FALSE;
    }
}

/* Tasks exist only inside a region, so this returns when they have all run. */
static void
post (gpointer self, BenchJob *job, guint64 n)
{
#pragma omp parallel num_threads(((BenchParams *) self)->workers)
#pragma omp single
  spawn (self, job, n);
}

const BenchContender bench_openmp_tasks = {
  .name = "OpenMP",
  .note = "queues few of them",
  .role = BENCH_ROLE_REFERENCE,
  .open = open_openmp,
  .close = g_free,
  .post = post,
  .spawn = spawn,
};
