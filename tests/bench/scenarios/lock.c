/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* XexLock against the GMutex that it replaces. */

#include "scenarios/scenarios.h"

#include <xexec/xexec.h>

const BenchContender bench_xexec_lock = { .name = "xexec" };
const BenchContender bench_gmutex = { .name = "GMutex",
                                      .note = "no deadlock refusal",
                                      .role = BENCH_ROLE_GLIB };

typedef struct
{
  XexLock lock;
  GMutex mutex;
  guint64 count;
  guint64 share;
} Guarded;

static gpointer
count_under_lock (gpointer data)
{
  Guarded *guarded = data;

  for (guint64 left = guarded->share; left > 0; left--)
    {
      g_assert_true (xex_lock_acquire (&guarded->lock, NULL));
      guarded->count++;
      xex_lock_release (&guarded->lock);
    }

  return NULL;
}

static gpointer
count_under_mutex (gpointer data)
{
  Guarded *guarded = data;

  for (guint64 left = guarded->share; left > 0; left--)
    {
      g_mutex_lock (&guarded->mutex);
      guarded->count++;
      g_mutex_unlock (&guarded->mutex);
    }

  return NULL;
}

static void
measure_lock (BenchTrial *trial)
{
  Guarded guarded = { .share = trial->n / trial->params.producers + 1 };
  gint64 start = bench_produce (
      trial, trial->contender == &bench_gmutex ? count_under_mutex : count_under_lock, &guarded);

  trial->figures[0] = bench_ns_each (start, guarded.count);
  g_assert_cmpuint (guarded.count, ==, guarded.share * trial->params.producers);
}

/* Each producer locks, counts and unlocks. */
const BenchScenario bench_lock = {
  .measure = measure_lock,
  .figures = { { NULL, "ns" } },
};
