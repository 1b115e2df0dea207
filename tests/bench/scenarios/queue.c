/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* What a queue costs apart from running jobs: being full, large, or new. */

#include "scenarios/scenarios.h"

#include <math.h>

static void
drive_refusal (BenchTrial *trial)
{
  BenchWork work = bench_work (&trial->params);
  BenchHold hold;
  guint64 accepted, more;
  gint64 start;

  bench_hold (trial, &hold);
  accepted = trial->contender->try_post (trial->instance, &work.job, 4 * bench_capacity (trial));

  start = bench_now ();
  more = trial->contender->try_post (trial->instance, &work.job, trial->n);
  trial->figures[0] = bench_ns_each (start, trial->n);
  g_assert_cmpuint (more, ==, 0);

  bench_release (&hold);
  bench_settle (trial, accepted);
}

static void
measure_refusal (BenchTrial *trial)
{
  bench_drive (trial, drive_refusal);
}

/* Try to post to a full queue. */
const BenchScenario bench_refusal = {
  .measure = measure_refusal,
  .figures = { { NULL, "ns/refusal" } },
};

static void
drive_footprint (BenchTrial *trial)
{
  BenchWork work = bench_work (&trial->params);
  BenchHold hold;

  bench_hold (trial, &hold);
  bench_post (trial, &work.job, bench_capacity (trial));
  bench_release (&hold);
  bench_settle (trial, bench_capacity (trial));
}

static void
measure_footprint (BenchTrial *trial)
{
  BenchTrial small = *trial;
  gint64 before;

  /* What does not grow with the queue, such as code and stacks, comes first. */
  small.params.queue_size = 1;
  bench_drive (&small, drive_footprint);

  before = bench_peak_kib ();
  bench_drive (trial, drive_footprint);
  trial->figures[0] =
      round ((double) (bench_peak_kib () - before) * 1024 / (double) bench_capacity (trial));
}

/* The memory for each job of a large queue that is filled to the brim. */
const BenchScenario bench_footprint = {
  .measure = measure_footprint,
  .n = 1,
  .max_rounds = 1,
  .figures = { { NULL, "bytes/job" } },
};

static void
measure_lifetime (BenchTrial *trial)
{
  const BenchContender *contender = trial->contender;
  BenchWork work = bench_work (&trial->params);
  gint64 start = bench_now ();

  for (guint64 i = 0; i < trial->n; i++)
    {
      gpointer instance = contender->open (&trial->params);

      if (contender->run == NULL)
        contender->post (instance, &work.job, 1);
      contender->close (instance);
    }

  trial->figures[0] = bench_ns_each (start, trial->n);
  g_assert_cmpuint (bench_total (BENCH_RAN), ==, contender->run == NULL ? trial->n : 0);
  bench_reset_totals ();
}

/* Construct and shut down: a loop's queue empty, a pool with one job to finish. */
const BenchScenario bench_lifetime = {
  .measure = measure_lifetime,
  .figures = { { NULL, "ns" } },
};
