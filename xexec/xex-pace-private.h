/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-queue-private.h"

/* Slowing down a thread that posts faster than its jobs are run.
 *
 * Left alone it would hover at a full queue and refill it slot by slot. With short jobs it then
 * fights the consumer for every cache line; with longer ones it spins, or is woken, for each. So it
 * stands back until a good part of the queue is free, which the consumer never notices. All this is
 * about one thread's recent posts: an occasional one is never delayed. */

/* The thread has just found the queue nearly full. */
void xex_pace_note_crowding (guint gap_ns);

/* A wait for room. */
typedef struct
{
  guint64 n_taken;
  gint64 start;
} XexPace;

/* @n_taken is how many jobs have ever left the queues, and @capacity how many fit. The first gives
 * how long to nap before joining the line. */
guint xex_pace_begin_wait (XexPace *pace, guint64 n_taken);
void xex_pace_end_wait (XexPace *pace, guint64 n_taken, guint capacity);

/* So many jobs were taken while this thread waited. If that is a lot, a time slice that it lost
 * went to threads that kept the queues going, and did no harm. */
void xex_pace_note_progress (guint64 n_taken, guint capacity);

/* Whether @room free slots count as nearly full. */
static inline gboolean
xex_pace_is_crowded (XexQueue *queue, guint64 room)
{
  return room < queue->capacity / 8;
}
