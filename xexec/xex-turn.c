/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-turn-private.h"

#include "xexec/xex-atomic-private.h"
#include "xexec/xex-cpu-private.h"
#include "xexec/xex-platform-private.h"
#include "xexec/xex-spin-private.h"

/* A run is at least MIN_RUN entries into the interpreter by one thread. A lull ends it. */
#define MIN_RUN 4
#define LULL_NS 20000

/* Under the 5 ms for which Python itself lets a thread keep the lock. */
#define MAX_WAIT_NS 2000000

/* Each look takes the cache line from the holder. */
#define LOOK_INTERVAL_NS 3000

static struct
{
  XEX_CACHE_GAP;
  _Atomic XexThreadId holder; /* who entered last */
  atomic_uint run;            /* how many times in a row */
  XEX_CACHE_GAP;
  GMutex watcher; /* one waiter spins, and any others sleep here */
  XEX_CACHE_GAP;
} turn;

XEX_DEFINE_FORK_HANDLER (forget_watcher) { g_mutex_init (&turn.watcher); }

/* Gives FALSE if the time ran out first. */
static gboolean
wait_for_lull (void)
{
  gint64 deadline = xex_platform_get_time () + MAX_WAIT_NS;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&turn.watcher);
  gint64 now = xex_platform_get_time (), changed = now;
  guint run = xex_atomic_load (&turn.run, relaxed);

  while (run >= MIN_RUN && now - changed < LULL_NS && now < deadline)
    {
      guint before = run;

      now = xex_spin_until (now + LOOK_INTERVAL_NS);
      run = xex_atomic_load (&turn.run, relaxed);
      if (run != before)
        changed = now;
    }

  return now < deadline;
}

void
xex_turn_take (void)
{
  XexThreadId self = xex_thread_get_id ();
  guint run = xex_atomic_load (&turn.run, relaxed);

  if (G_UNLIKELY (xex_atomic_load (&turn.holder, relaxed) != self))
    {
      /* Cutting in counts as a run, or the other thread would take the turn straight back. */
      run = run >= MIN_RUN && xex_cpu_count_cached () > 1 && !wait_for_lull () ? MIN_RUN : 0;
      xex_atomic_store (&turn.holder, self, relaxed);
    }

  xex_atomic_store (&turn.run, run + 1, relaxed);
}

void
xex_turn_end (void)
{
  if (xex_atomic_load (&turn.holder, relaxed) == xex_thread_get_id ())
    xex_atomic_store (&turn.run, 0, relaxed);
}
