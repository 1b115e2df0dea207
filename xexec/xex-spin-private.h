/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-thread-private.h"

/* A short spin before a sleep. A wake-up costs tens of microseconds, so it pays to spin about that
 * long, but only when the wait is likely to end meanwhile. Each thread learns that from its recent
 * waits: where they are long it does not spin at all. On one CPU it only yields. */
typedef struct
{
  XexSpinKind kind;
  guint n_yields;
  gint64 start;
  gint64 now;
} XexSpin;

/* The gap for a poll that reads what a busy thread writes, and so takes its cache line away. */
#define XEX_SPIN_POLITE_GAP_NS 250

void xex_spin_begin (XexSpin *spin, XexSpinKind kind);

/* Lets at least @gap_ns go by, or gives FALSE when it is time to sleep. */
gboolean xex_spin_again (XexSpin *spin, guint gap_ns);

/* What was waited for came at @time, during the spin or after it. G_MAXINT64 if spinning could
 * never have brought it. */
void xex_spin_learn (XexSpin *spin, gint64 time);

/* Takes back the lesson that yielding costs this thread too much. */
void xex_spin_allow_yielding (void);

/* How long to leave a queue of @capacity alone after catching up with its other end, so that the
 * two ends work in bursts and do not fight for each cache line. */
guint xex_spin_get_gap (guint capacity);

/* Spins until @time, and gives the clock's last reading. On one CPU it does not wait. */
gint64 xex_spin_until (gint64 time);

/* After losing a compare-and-swap: lets the winner keep the cache line for a while. */
void xex_give_way (void);

/* Waits a little for a thread that is a few instructions from done, but may have been preempted.
 * @attempts starts at 0. */
void xex_back_off (guint *attempts);
