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

void
xex_pace_note_crowding (guint gap_ns)
{
  gint64 now = xex_platform_get_time ();

  if (now - xex_thread.paced_at < gap_ns)
    now = xex_spin_until (now + gap_ns);
  xex_thread.paced_at = now;
}

guint
xex_pace_begin_wait (void)
{
  gint64 now = xex_platform_get_time ();

  if (now - xex_thread.paced_at > MAX_NAP_NS)
    xex_thread.nap_ns = 0;
  xex_thread.paced_at = now;

  return xex_thread.nap_ns >= MIN_NAP_NS ? xex_thread.nap_ns : 0;
}

void
xex_pace_end_wait (XexQueue *queue)
{
  gint64 now = xex_platform_get_time ();
  gint64 waited = now - xex_thread.paced_at;
  guint n_freed = queue->capacity - xex_queue_get_length (queue) + 1;
  gint64 quarter_ns = waited * (queue->capacity / 4) / n_freed;
  guint most = CLAMP (2 * xex_thread.nap_ns, FIRST_NAP_NS, MAX_NAP_NS);

  /* With jobs this slow a nap would only add a wake-up. */
  xex_thread.nap_ns = waited / n_freed > MAX_NAP_NS / 2 ? 0 : MIN (quarter_ns, most);
  xex_thread.paced_at = now;
}
