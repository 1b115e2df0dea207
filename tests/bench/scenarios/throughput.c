/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Detached jobs, timed from the first post until the last job has run. */

#include "scenarios/scenarios.h"

#define WARM_UP_SHARE 8

const BenchTarget bench_flat_memory[] = { { BENCH_AT_MOST, 512 }, { BENCH_END } };

typedef struct
{
  BenchTrial *trial;
  BenchWork work;
  guint64 share;
} Stream;

static gpointer
post_share (gpointer data)
{
  Stream *stream = data;

  bench_post (stream->trial, &stream->work.job, stream->share);
  return NULL;
}

static double
time_stream (BenchTrial *trial, guint64 at_least)
{
  const guint producers = trial->params.producers;
  Stream stream = { trial, bench_work (&trial->params), at_least / producers + 1 };
  gint64 start = bench_produce (trial, post_share, &stream);

  bench_settle (trial, stream.share * producers);
  return bench_ns_each (start, stream.share * producers);
}

static void
drive_stream (BenchTrial *trial)
{
  /* Preallocated slots are paged in once in a queue's life, by its first lap. */
  const guint64 lap =
      trial->contender->bounded && trial->params.job_ns == 0 ? bench_capacity (trial) : 0;

  time_stream (trial, MAX (trial->n / WARM_UP_SHARE, lap));
  trial->figures[0] = time_stream (trial, trial->n);
}

static void
measure_stream (BenchTrial *trial)
{
  bench_drive (trial, drive_stream);
}

/* Producers post as fast as they are let. */
const BenchScenario bench_stream = {
  .measure = measure_stream,
  .figures = { { NULL, "ns/job" } },
};

static void
drive_flood (BenchTrial *trial)
{
  gint64 before;

  time_stream (trial, bench_capacity (trial));
  before = bench_peak_kib ();
  time_stream (trial, trial->n);
  trial->figures[0] = (double) (bench_peak_kib () - before);
}

static void
measure_flood (BenchTrial *trial)
{
  bench_drive (trial, drive_flood);
}

/* How far peak memory grows when producers outrun the consumers. */
const BenchScenario bench_flood = {
  .measure = measure_flood,
  .n = 300000,
  .max_rounds = 1,
  .figures = { { NULL, "KiB" } },
};

/* A job that posts jobs. All those at one level of a tree share a node. */
typedef struct Node
{
  BenchJob job;
  void (*spawn) (gpointer self, BenchJob *job, guint64 n);
  gpointer instance;
  struct Node *child;
  guint64 left; /* in a chain, where one job runs at a time */
} Node;

static Node
make_node (BenchTrial *trial, void (*func) (gpointer, GError **), Node *child)
{
  const BenchContender *contender = trial->contender;

  return (Node){
    { func }, contender->spawn != NULL ? contender->spawn : contender->post, trial->instance, child
  };
}

static double
time_descendants (BenchTrial *trial, Node *root, guint64 n)
{
  gint64 start = bench_now ();

  bench_post (trial, &root->job, 1);
  bench_settle (trial, n);
  return bench_ns_each (start, n);
}

static void
run_link (gpointer job, GError **error)
{
  Node *node = job;

  if (--node->left > 0)
    node->spawn (node->instance, job, 1);
  bench_count (BENCH_RAN);
}

static void
drive_chain (BenchTrial *trial)
{
  Node link = make_node (trial, run_link, NULL);

  bench_warm_up (trial);
  link.left = trial->n;
  trial->figures[0] = time_descendants (trial, &link, trial->n);
}

static void
measure_chain (BenchTrial *trial)
{
  bench_drive (trial, drive_chain);
}

/* A job posts itself again. */
const BenchScenario bench_chain = {
  .measure = measure_chain,
  .figures = { { NULL, "ns/job" } },
};

static void
run_branch (gpointer job, GError **error)
{
  const Node *node = job;

  if (node->child != NULL)
    node->spawn (node->instance, &node->child->job, 2);
  bench_count (BENCH_RAN);
}

static void
drive_tree (BenchTrial *trial)
{
  const guint height = g_bit_storage (trial->n);
  const guint64 n = (G_GUINT64_CONSTANT (1) << height) - 1;
  g_autofree Node *levels = g_new (Node, height);

  for (guint i = 0; i < height; i++)
    levels[i] = make_node (trial, run_branch, i + 1 < height ? &levels[i + 1] : NULL);

  bench_warm_up (trial);
  trial->figures[0] = time_descendants (trial, levels, n);
  trial->figures[1] = 100 * (double) bench_total (BENCH_REFUSED) / (double) n;
}

static void
measure_tree (BenchTrial *trial)
{
  bench_drive (trial, drive_tree);
}

static const BenchTarget few_refused[] = { { BENCH_AT_MOST, 1 }, { BENCH_END } };

/* A binary tree of jobs that spawn jobs. A parent runs a refused child itself. */
const BenchScenario bench_tree = {
  .measure = measure_tree,
  .n = (1 << 22) - 1,
  .max_rounds = 3,
  .figures = { { NULL, "ns/job" }, { "refused", "%", few_refused } },
};

static void
drive_burst (BenchTrial *trial)
{
  BenchWork work = bench_work (&trial->params);
  gint64 start;

  bench_warm_up (trial);

  start = bench_now ();
  for (guint64 i = 0; i < trial->n; i++)
    {
      bench_post (trial, &work.job, trial->params.batch);
      bench_settle (trial, trial->params.batch);
    }
  trial->figures[0] = bench_ns_each (start, trial->n);
}

static void
measure_burst (BenchTrial *trial)
{
  bench_drive (trial, drive_burst);
}

/* Post a batch, wait until the pool is idle, and again. */
const BenchScenario bench_burst = {
  .measure = measure_burst,
  .figures = { { NULL, "ns/burst" } },
};
