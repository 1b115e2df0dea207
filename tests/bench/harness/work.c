/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "harness/work.h"

#include "harness/meter.h"

#include <stdatomic.h>

/* Peers start and end threads as they please, so tallies outlive theirs. */
typedef struct Tally
{
  _Alignas(128) _Atomic guint64 counts[BENCH_N_COUNTERS];
  struct Tally *next;
} Tally;

static Tally *_Atomic tallies;
static _Thread_local Tally *own_tally;
static guint64 totals_at_reset[BENCH_N_COUNTERS];
static double rounds_per_ns;

G_GNUC_NO_INLINE static void
add_tally (void)
{
  own_tally = g_aligned_alloc0 (1, sizeof (Tally), _Alignof(Tally));
  own_tally->next = atomic_load (&tallies);
  while (!atomic_compare_exchange_weak (&tallies, &own_tally->next, own_tally))
    continue;
}

void
bench_count (BenchCounter counter)
{
  _Atomic guint64 *count;

  if (G_UNLIKELY (own_tally == NULL))
    add_tally ();

  count = &own_tally->counts[counter];
  atomic_store_explicit (count, atomic_load_explicit (count, memory_order_relaxed) + 1,
                         memory_order_release);
}

guint64
bench_total (BenchCounter counter)
{
  guint64 total = 0;

  for (Tally *tally = atomic_load (&tallies); tally != NULL; tally = tally->next)
    total += atomic_load (&tally->counts[counter]);

  return total - totals_at_reset[counter];
}

void
bench_reset_totals (void)
{
  totals_at_reset[BENCH_RAN] += bench_total (BENCH_RAN);
  totals_at_reset[BENCH_DESTROYED] += bench_total (BENCH_DESTROYED);
}

void
bench_calibrate_work (void)
{
  const guint64 rounds = 200000;

  for (guint attempt = 0; attempt < 20; attempt++)
    {
      gint64 start = bench_now ();
      double rate;

      bench_churn (rounds);
      rate = 1 / bench_ns_each (start, rounds);
      rounds_per_ns = MAX (rounds_per_ns, rate);
    }
}

static void
run_empty (gpointer job, GError **error)
{
  bench_count (BENCH_RAN);
}

static void
run_busy (gpointer job, GError **error)
{
  bench_churn (((BenchWork *) job)->rounds);
  bench_count (BENCH_RAN);
}

static void
destroy_work (gpointer job)
{
  bench_count (BENCH_DESTROYED);
}

BenchWork
bench_work (const BenchParams *params)
{
  return (BenchWork){
    .job = { params->job_ns > 0 ? run_busy : run_empty, params->destructor ? destroy_work : NULL },
    .rounds = (guint64) (params->job_ns * rounds_per_ns),
  };
}

gint64
bench_answer (gint64 input)
{
  bench_count (BENCH_RAN);
  return input + 1;
}
