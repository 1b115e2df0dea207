/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-scheduler-private.h"

/* The mechanism behind every bulk call: a range of units, cut into pieces that the caller and idle
 * workers share. It lives on the caller's stack, and allocates nothing.
 *
 * Steps of the work have keys. When one fails, the steps with higher keys are skipped, and those
 * with lower keys still run, so the lowest failure wins whatever the timing. */

typedef struct XexLoop XexLoop;

/* Gets every unit exactly once, also after a failure, so that it can free what it skips. */
typedef void (*XexLoopBody) (XexLoop *loop, gsize begin, gsize end);

struct XexLoop
{
  XexScheduler *scheduler;
  GCancellable *cancellable;
  XexLoopBody body;

  /* The user's function, under which the cost of an item is remembered. NULL to presume that each
   * unit is slow, or blocks. */
  gconstpointer identity;

  _Atomic guint64 cutoff; /* the lowest key to skip; relaxed, since seeing it late is harmless */

  /* Guarded by the lock, as is writing the cutoff. */
  GMutex lock;
  GError *error;
  guint64 error_key;
};

/* @n_items is the size of the whole call. */
void xex_loop_init (XexLoop *loop,
                    XexScheduler *scheduler,
                    GCancellable *cancellable,
                    XexLoopBody body,
                    gconstpointer identity,
                    gsize n_items);

/* Returns when the body is done with all @n_units, which stand for @n_items of the user's. A loop
 * can be run several times, as for the passes of a reduction. */
void xex_loop_run (XexLoop *loop, gsize n_units, gsize n_items);

/* Clears the loop: OK, CANCELLED, or REPORTED with the winning error. */
XexStatus xex_loop_finish (XexLoop *loop, GError **error);

/* Takes @error, which may be NULL for a cancellation. */
void xex_loop_fail (XexLoop *loop, guint64 key, GError *error);

/* Whether the step with this key should run. */
static inline gboolean
xex_loop_admits (XexLoop *loop, guint64 key)
{
  if (G_UNLIKELY (key >= xex_atomic_load (&loop->cutoff, relaxed)))
    return FALSE;
  if (G_LIKELY (loop->cancellable == NULL || !g_cancellable_is_cancelled (loop->cancellable)))
    return TRUE;

  xex_loop_fail (loop, 0, NULL);

  return FALSE;
}

/* Contiguous parts of a range, of which the first few are one longer than the rest. */
typedef struct
{
  gsize length;
  gsize n_longer;
} XexSplit;

static inline XexSplit
xex_split (gsize total, gsize n_parts)
{
  return (XexSplit){ total / n_parts, total % n_parts };
}

/* Where a part begins, which is where the one before it ends. */
static inline gsize
xex_split_get_start (XexSplit split, gsize part)
{
  return part * split.length + MIN (part, split.n_longer);
}
