/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-sleep-private.h"

/* A pool's idle workers, and the rule for waking them.
 *
 * A worker is busy, searching or sleeping. Whoever adds work wakes a sleeper only if nobody is
 * searching, and counts it as searching at once, so a burst pays for one wake-up. In return a
 * worker that stops searching, whether to work or to sleep, looks for more work afterwards, and
 * wakes a sleeper for it. Both sides write first and read second, with sequential consistency, so
 * one of them sees the other. */
typedef struct
{
  atomic_uint state; /* sleeping * XEX_IDLE_SLEEPER + searching */
  XEX_CACHE_GAP;

  atomic_uint permits; /* wake-ups that no sleeper has picked up yet */
  atomic_bool dismissed;
  XexWaitList sleepers;
} XexIdle;

#define XEX_IDLE_SLEEPER (1u << 16)

/* The workers start out searching. */
void xex_idle_init (XexIdle *idle, guint n_workers);
void xex_idle_clear (XexIdle *idle);

/* From busy to searching. Gives whether the worker should spin: one for each CPU is enough. */
gboolean xex_idle_begin_search (XexIdle *idle);
void xex_idle_end_search (XexIdle *idle);

/* From searching to sleeping. The worker must look for work once more before it sleeps. */
void xex_idle_prepare_sleep (XexIdle *idle);

/* Returns with the worker searching again, or gives FALSE if the workers have been dismissed. */
gboolean xex_idle_sleep (XexIdle *idle, XexSpin *spun);

/* Ends every sleep, now and later, so that the workers exit. */
void xex_idle_dismiss (XexIdle *idle);

/* The slow half of xex_idle_wake(). */
void xex_idle_wake_sleeper (XexIdle *idle);

/* Some sleep, and none is searching. */
static inline gboolean
xex_idle_state_needs_waking (guint state)
{
  return state % XEX_IDLE_SLEEPER == 0 && state != 0;
}

/* Whether new work would go unnoticed by the idle workers. */
static inline gboolean
xex_idle_needs_waking (XexIdle *idle)
{
  return xex_idle_state_needs_waking (xex_atomic_load (&idle->state, seq_cst));
}

/* Call after adding work. */
static inline void
xex_idle_wake (XexIdle *idle)
{
  if (G_UNLIKELY (xex_idle_needs_waking (idle)))
    xex_idle_wake_sleeper (idle);
}

static inline gboolean
xex_idle_is_dismissed (XexIdle *idle)
{
  return xex_atomic_load (&idle->dismissed, seq_cst);
}

/* How many workers are searching or sleeping. */
static inline guint
xex_idle_count (XexIdle *idle)
{
  guint state = xex_atomic_load (&idle->state, seq_cst);

  return state / XEX_IDLE_SLEEPER + state % XEX_IDLE_SLEEPER;
}
