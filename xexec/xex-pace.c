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

/* A time slice that this thread lost did no harm if the consumers took so many laps of a queue,
 * which other posters must have fed, or so many jobs, which is worth a slice. */
#define BUSY_LAPS 8
#define BUSY_JOBS 65536

void
xex_pace_note_crowding (guint gap_ns)
{
  gint64 now = xex_platform_get_time ();

  if (now - xex_thread.paced_at < gap_ns)
    now = xex_spin_until (now + gap_ns);
  xex_thread.paced_at = now;
}

guint
xex_pace_begin_wait (XexPace *pace, guint64 n_taken)
{
  *pace = (XexPace){ n_taken, xex_platform_get_time () };

  if (pace->start - xex_thread.paced_at > MAX_NAP_NS)
    xex_thread.nap_ns = 0;

  return xex_thread.nap_ns >= MIN_NAP_NS ? xex_thread.nap_ns : 0;
}

void
xex_pace_end_wait (XexPace *pace, guint64 n_taken, guint capacity)
{
  gint64 now = xex_platform_get_time ();
  guint64 progress = n_taken - pace->n_taken;
  guint64 job_ns = (now - pace->start) / MAX (progress, 1);
  guint most = CLAMP (2 * xex_thread.nap_ns, FIRST_NAP_NS, MAX_NAP_NS);

  /* With very slow jobs a nap would only add a wake-up. */
  xex_thread.nap_ns = job_ns > MAX_NAP_NS / 2 ? 0 : MIN (job_ns * (capacity / 4), most);
  xex_thread.paced_at = now;
  xex_pace_note_progress (progress, capacity);
}

void
xex_pace_note_progress (guint64 n_taken, guint capacity)
{
  if (n_taken > MIN (BUSY_LAPS * (guint64) capacity, BUSY_JOBS))
    xex_spin_allow_yielding ();
}
