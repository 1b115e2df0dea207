/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Calls that share an array out among the workers. Every contender runs the same
 * machine code for a range or an item, reached through a pointer. */

#include "scenarios/scenarios.h"

#include <math.h>
#include <stdatomic.h>

/* An item costs a few nanoseconds. In uneven work, those of the first sixteenth
 * cost twice as much as all the others together. */
#define CHEAP_ROUNDS 4
#define HEAVY_ROUNDS 128
#define HEAVY_SHARE 16

/* An item is an even number, plus this bit if it is heavy. */
#define HEAVY ((gsize) 1)

typedef struct
{
  float *in, *out;
} Floats;

static void
add_floats (gsize begin, gsize end, gpointer data, GError **error)
{
  const float *restrict in = ((Floats *) data)->in;
  float *restrict out = ((Floats *) data)->out;

  for (gsize i = begin; i < end; i++)
    out[i] += 0.5F * in[i];
}

static void
add_roots (gsize begin, gsize end, gpointer data, GError **error)
{
  const float *restrict in = ((Floats *) data)->in;
  float *restrict out = ((Floats *) data)->out;

  for (gsize i = begin; i < end; i++)
    out[i] += sqrtf (in[i]);
}

static void
drive_floats (BenchTrial *trial)
{
  const gsize n = trial->params.items;
  const BenchRangeFunc func = trial->params.roots ? add_roots : add_floats;
  /* Both functions add 2 for an input of 4, which is exact for 2^24 calls. */
  const guint64 calls = MIN (trial->n, 1 << 23), warm_up = calls / 8 + 1;
  g_autofree float *in = g_new (float, n);
  g_autofree float *out = g_new0 (float, n);
  Floats floats = { in, out };
  gint64 start = 0;

  for (gsize i = 0; i < n; i++)
    in[i] = 4;

  for (guint64 i = 0; i < warm_up + calls; i++)
    {
      if (i == warm_up)
        start = bench_now ();
      trial->contender->for_each (trial->instance, n, func, &floats);
    }
  trial->figures[0] = bench_ns_each (start, calls);

  for (gsize i = 0; i < n; i++)
    g_assert_cmpuint ((guint64) out[i], ==, 2 * (warm_up + calls));
}

static void
measure_floats (BenchTrial *trial)
{
  bench_drive (trial, drive_floats);
}

/* A short loop over floats, again and again: what counts is the cost of a call. */
const BenchScenario bench_floats = {
  .measure = measure_floats,
  .figures = { { NULL, "ns/call" } },
};

static gsize
item_at (const BenchParams *params, gsize i)
{
  return 2 * i + (params->uneven && i < params->items / HEAVY_SHARE ? HEAVY : 0);
}

static gpointer
triple (gconstpointer item, gpointer data, GError **error)
{
  bench_churn (GPOINTER_TO_SIZE (item) & HEAVY ? HEAVY_ROUNDS : CHEAP_ROUNDS);
  return GSIZE_TO_POINTER (3 * GPOINTER_TO_SIZE (item));
}

/* A sum is heavy if its last item is, so a tree and a fold cost the same. */
static gpointer
add (gpointer left, gpointer right, gpointer data, GError **error)
{
  bench_churn (GPOINTER_TO_SIZE (right) & HEAVY ? HEAVY_ROUNDS : CHEAP_ROUNDS);
  return GSIZE_TO_POINTER ((GPOINTER_TO_SIZE (left) & ~HEAVY) + GPOINTER_TO_SIZE (right));
}

typedef struct
{
  gpointer *in, *out;
  /* Volatile, so that these are no more inlined here than inside xexec. */
  volatile BenchMapFunc map;
  volatile BenchCombineFunc combine;
  _Atomic gsize sum;
} Items;

static void
triple_range (gsize begin, gsize end, gpointer data, GError **error)
{
  gpointer *items = ((Items *) data)->in;

  for (gsize i = begin; i < end; i++)
    items[i] = triple (items[i], NULL, NULL);
}

static void
map_range (gsize begin, gsize end, gpointer data, GError **error)
{
  const Items *items = data;
  const BenchMapFunc map = items->map;

  for (gsize i = begin; i < end; i++)
    items->out[i] = map (items->in[i], NULL, NULL);
}

static void
fold_range (gsize begin, gsize end, gpointer data, GError **error)
{
  Items *items = data;
  const BenchCombineFunc combine = items->combine;
  gpointer sum = NULL;

  for (gsize i = begin; i < end; i++)
    sum = combine (sum, items->in[i], NULL, NULL);
  items->sum += GPOINTER_TO_SIZE (sum) & ~HEAVY;
}

/* Each of these makes one call on the first @n items, and returns its time. */
typedef double (*Call) (BenchTrial *trial, Items *items, gsize n);

static void
check_tripled (const BenchTrial *trial, const gpointer *results, gsize n)
{
  g_assert (results != NULL);
  for (gsize i = 0; i < n; i++)
    g_assert_cmpuint (GPOINTER_TO_SIZE (results[i]), ==, 3 * item_at (&trial->params, i));
}

static double
call_for_each (BenchTrial *trial, Items *items, gsize n)
{
  gint64 start = bench_now ();
  double each;

  trial->contender->for_each (trial->instance, n, triple_range, items);
  each = bench_ns_each (start, n);

  check_tripled (trial, items->in, n);
  return each;
}

static double
call_map (BenchTrial *trial, Items *items, gsize n)
{
  g_autoptr (GPtrArray) array = NULL;
  g_autofree gpointer *results = NULL;
  gint64 start = bench_now ();
  double each;

  if (trial->contender->map != NULL)
    array = trial->contender->map (trial->instance, items->in, n, triple);
  else
    {
      items->out = results = g_new (gpointer, n);
      trial->contender->for_each (trial->instance, n, map_range, items);
    }
  each = bench_ns_each (start, n);

  check_tripled (trial, array != NULL ? array->pdata : results, n);
  return each;
}

/* Peers may add in any order, which is easier than xexec's fixed tree. */
static double
call_reduce (BenchTrial *trial, Items *items, gsize n)
{
  gint64 start = bench_now ();
  double each;

  if (trial->contender->reduce != NULL)
    items->sum = GPOINTER_TO_SIZE (trial->contender->reduce (trial->instance, items->in, n, add));
  else
    trial->contender->for_each (trial->instance, n, fold_range, items);
  each = bench_ns_each (start, n);

  g_assert_cmpuint (items->sum & ~HEAVY, ==, n * (n - 1));
  return each;
}

static double
time_items (BenchTrial *trial, Call call, gsize n)
{
  g_autofree gpointer *in = g_new (gpointer, n);
  Items items = { in, NULL, triple, add };

  for (gsize i = 0; i < n; i++)
    in[i] = GSIZE_TO_POINTER (item_at (&trial->params, i));

  return call (trial, &items, n);
}

static void
measure_items (BenchTrial *trial, Call call)
{
  trial->instance = trial->contender->open (&trial->params);
  time_items (trial, call, trial->params.items / 200);
  trial->figures[0] = time_items (trial, call, trial->params.items);
  trial->contender->close (g_steal_pointer (&trial->instance));
}

static void
measure_for_each (BenchTrial *trial)
{
  measure_items (trial, call_for_each);
}

static void
measure_map (BenchTrial *trial)
{
  measure_items (trial, call_map);
}

static void
measure_reduce (BenchTrial *trial)
{
  measure_items (trial, call_reduce);
}

/* One call over many items. A map includes allocating its result. */
const BenchScenario bench_for_each = {
  .measure = measure_for_each,
  .n = 1,
  .max_rounds = 3,
  .figures = { { NULL, "ns/item" } },
};

const BenchScenario bench_map = {
  .measure = measure_map,
  .n = 1,
  .max_rounds = 3,
  .figures = { { NULL, "ns/item" } },
};

const BenchScenario bench_reduce = {
  .measure = measure_reduce,
  .n = 1,
  .max_rounds = 3,
  .figures = { { NULL, "ns/item" } },
};
