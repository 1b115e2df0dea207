/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* What the hardware allows: a bounded ring for many producers and one consumer, with no closing,
 * errors, statistics or sleeping. Whoever has to wait backs off, and then yields. */

#include "contenders/contenders.h"

#include <stdatomic.h>

#define LINE 128

/* About a quarter of a microsecond, in which the other side gets a few cache lines ahead. */
#define BACK_OFF_ROUNDS 256
#define BACK_OFFS_BEFORE_YIELD 8

typedef struct
{
  _Atomic guint64 filled; /* the position after that of its job */
  BenchJob *job;
} Slot;

typedef struct
{
  Slot *slots;
  guint64 size; /* a power of two */
  _Alignas(LINE) _Atomic guint64 tail;
  _Atomic guint64 limit; /* head + size, when a producer last looked */
  _Alignas(LINE) _Atomic guint64 head;
  _Alignas(LINE) gboolean quit;
} Ring;

static gpointer
open_ring (const BenchParams *params)
{
  Ring *self = g_aligned_alloc0 (1, sizeof (Ring), LINE);

  self->size = params->queue_size;
  g_assert_cmpuint (self->size & (self->size - 1), ==, 0);
  self->slots = g_aligned_alloc0 (self->size, sizeof (Slot), LINE);
  return self;
}

static void
close_ring (gpointer data)
{
  g_aligned_free (((Ring *) data)->slots);
  g_aligned_free (data);
}

static void
back_off (guint attempt)
{
  if (attempt < BACK_OFFS_BEFORE_YIELD)
    bench_churn (BACK_OFF_ROUNDS);
  else
    g_thread_yield ();
}

static inline gboolean
push (Ring *self, BenchJob *job)
{
  guint64 tail = atomic_load_explicit (&self->tail, memory_order_relaxed);
  Slot *slot;

  do
    if (tail >= atomic_load_explicit (&self->limit, memory_order_acquire))
      {
        const guint64 limit = atomic_load_explicit (&self->head, memory_order_acquire) + self->size;

        if (tail >= limit)
          return FALSE;
        atomic_store_explicit (&self->limit, limit, memory_order_release);
      }
  while (!atomic_compare_exchange_weak (&self->tail, &tail, tail + 1));

  slot = &self->slots[tail & (self->size - 1)];
  slot->job = job;
  atomic_store_explicit (&slot->filled, tail + 1, memory_order_release);
  return TRUE;
}

static void
post (gpointer self, BenchJob *job, guint64 n)
{
  while (n-- > 0)
    for (guint attempt = 0; !push (self, job); attempt++)
      back_off (attempt);
}

static void
run (gpointer data)
{
  Ring *self = data;

  for (guint64 head = 0; !self->quit; head++)
    {
      Slot *slot = &self->slots[head & (self->size - 1)];
      BenchJob *job;

      for (guint attempt = 0;
           atomic_load_explicit (&slot->filled, memory_order_acquire) != head + 1; attempt++)
        back_off (attempt);

      job = slot->job;
      atomic_store_explicit (&self->head, head + 1, memory_order_release);
      bench_job_run (job);
    }
}

static void
quit (gpointer data)
{
  ((Ring *) data)->quit = TRUE;
}

const BenchContender bench_ring = {
  .name = "ring",
  .note = "bare, never sleeps",
  .role = BENCH_ROLE_REFERENCE,
  .bounded = TRUE,
  .open = open_ring,
  .close = close_ring,
  .post = post,
  .run = run,
  .quit = quit,
};
