/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-pace-private.h"

#include "xexec/xex-platform-private.h"
#include "xexec/xex-spin-private.h"

/* The kernel may add 50 microseconds to a nap, so a shorter one could let the queue run dry. */
#define MIN_NAP_NS 100000
#define MAX_NAP_NS 500000

/* The nap doubles from here, so it takes a run of waits to bring one about. */
#define FIRST_NAP_NS 8000

#define BUSY_LAPS 8

void
xex_pace_note_crowding (guint gap_ns)
{
  gint64 now = xex_platform_get_time ();

  if (now - xex_thread.paced_at < gap_ns)
    now = xex_spin_until (now + gap_ns);
  xex_thread.paced_at = now;
}

guint
xex_pace_begin_wait (XexPace *pace, XexQueue *queue)
{
  *pace = (XexPace){ queue, xex_queue_get_head (queue), xex_platform_get_time () };

  if (pace->start - xex_thread.paced_at > MAX_NAP_NS)
    xex_thread.nap_ns = 0;

  return xex_thread.nap_ns >= MIN_NAP_NS ? xex_thread.nap_ns : 0;
}

void
xex_pace_end_wait (XexPace *pace)
{
  gint64 now = xex_platform_get_time ();
  guint64 n_taken = xex_queue_count (pace->queue, pace->head, xex_queue_get_head (pace->queue));
  guint64 job_ns = (now - pace->start) / MAX (n_taken, 1);
  guint most = CLAMP (2 * xex_thread.nap_ns, FIRST_NAP_NS, MAX_NAP_NS);

  /* With very slow jobs a nap would only add a wake-up. */
  xex_thread.nap_ns =
      job_ns > MAX_NAP_NS / 2 ? 0 : MIN (job_ns * (pace->queue->capacity / 4), most);
  xex_thread.paced_at = now;
  xex_pace_note_progress (pace->queue, n_taken);
}

void
xex_pace_note_progress (XexQueue *queue, guint64 n_taken)
{
  if (n_taken > BUSY_LAPS * (guint64) queue->capacity)
    xex_spin_allow_yielding ();
}
