/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-cost-private.h"

#include "xexec/xex-atomic-private.h"

/* Each stands alone, so they are read and written relaxed. */
typedef struct
{
  _Alignas(8) float item_ns;
  guint16 func_hash; /* never 0 */
  guint16 tick_hash; /* the lowest bit says that it is the second measurement */
} Entry;

#define INDEX_BITS 6

static _Atomic Entry entries[1 << INDEX_BITS];

/* Fibonacci hashing: the high bits are the good ones. */
static guint64
hash (guint64 value)
{
  return value * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
}

/* Gives the slot for @func, and fills in the hashes. */
static _Atomic Entry *
find (gconstpointer func, gint64 tick, Entry *wanted)
{
  guint64 func_hash = hash (GPOINTER_TO_SIZE (func));

  wanted->func_hash = func_hash >> 40 | 1;
  wanted->tick_hash = hash (tick) >> 48 | 1;

  return &entries[func_hash >> (64 - INDEX_BITS)];
}

XexCost
xex_cost_look_up (gconstpointer func, gsize n_items, gint64 tick)
{
  Entry wanted, entry = xex_atomic_load (find (func, tick, &wanted), relaxed);

  if (func == NULL || entry.func_hash != wanted.func_hash)
    return (XexCost){ G_MAXDOUBLE, FALSE };

  return (XexCost){ entry.item_ns * (double) n_items, entry.tick_hash == wanted.tick_hash };
}

void
xex_cost_record (gconstpointer func, gsize n_items, double ns, gint64 tick)
{
  Entry entry = { .item_ns = (float) (ns / (double) n_items) };
  _Atomic Entry *slot = find (func, tick, &entry);
  Entry old = xex_atomic_load (slot, relaxed);

  /* The first measurement in this tick may have met cold caches, so its lowest bit is cleared. */
  if (old.func_hash != entry.func_hash || (old.tick_hash | 1) != entry.tick_hash)
    entry.tick_hash--;
  if (func != NULL)
    xex_atomic_store (slot, entry, relaxed);
}
