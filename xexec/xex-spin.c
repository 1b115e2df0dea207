/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-spin-private.h"

#include "xexec/xex-cpu-private.h"
#include "xexec/xex-platform-private.h"

/* About one sleep and wake-up. */
#define MAX_SPIN_NS 60000
#define MIN_SPIN_NS 1000

/* From here on the other thread may well be waiting for this CPU. */
#define YIELD_AFTER_NS 2500

/* If that seems so, this many of the next spins start with the yield. */
#define N_EARLY_YIELDS 32

/* A yield that takes this long has given a whole time slice to a thread that keeps the CPU busy,
 * where a sleeper would have got it back at once. Yielding is then banned for a while, and for
 * longer if it recurs. */
#define LOST_SLICE_NS 500000
#define BAN_FACTOR 8
#define MAX_BAN_NS 1000000000

/* On one CPU. The kernel does not always take the first hint. */
#define MAX_YIELDS_ALONE 3

/* After so many attempts, backing off goes from pausing to yielding, and from that to sleeping. */
#define BACK_OFF_PAUSES 32
#define BACK_OFF_YIELDS 256
#define BACK_OFF_SLEEP_US 50

#define GIVE_WAY_NS 500
#define MAX_GAP_NS 2000
#define GAP_NS_PER_SLOT 2

void
xex_spin_begin (XexSpin *spin, XexSpinKind kind)
{
  spin->kind = kind;
  spin->n_yields = 0;
  spin->start = spin->now = xex_platform_get_time ();
}

gint64
xex_spin_until (gint64 time)
{
  gint64 now;

  do
    {
      xex_platform_pause ();
      now = xex_platform_get_time ();
    }
  while (now < time && xex_cpu_count_cached () > 1);

  return now;
}

static void
yield (XexSpin *spin)
{
  gint64 before = spin->now;

  g_thread_yield ();
  spin->n_yields++;
  spin->now = xex_platform_get_time ();

  if (spin->now - before > LOST_SLICE_NS)
    {
      gboolean recurs = before - xex_thread.yield_ban_end < xex_thread.yield_ban_ns;
      gint64 ban = BAN_FACTOR * (recurs ? (gint64) xex_thread.yield_ban_ns : spin->now - before);

      xex_thread.yield_ban_ns = MIN (ban, MAX_BAN_NS);
      xex_thread.yield_ban_end = spin->now + xex_thread.yield_ban_ns;
    }
}

gboolean
xex_spin_again (XexSpin *spin, guint gap_ns)
{
  gint64 spent = spin->now - spin->start;
  gint64 until = spin->now + gap_ns;
  gboolean may_yield = spin->now >= xex_thread.yield_ban_end;
  gboolean alone = xex_cpu_count_cached () == 1;

  if (spent >= xex_thread.spin_ns[spin->kind])
    return FALSE;

  if (may_yield && (alone ? spin->n_yields < MAX_YIELDS_ALONE
                          : spin->n_yields == 0 && xex_thread.n_early_yields > 0))
    {
      yield (spin);
      return TRUE;
    }

  if (alone || (spent >= YIELD_AFTER_NS && !may_yield))
    return FALSE;

  if (spent >= YIELD_AFTER_NS)
    yield (spin);
  spin->now = xex_spin_until (until);

  return TRUE;
}

void
xex_spin_learn (XexSpin *spin, gint64 time)
{
  guint *limit = &xex_thread.spin_ns[spin->kind];
  gint64 waited = MAX (time - spin->start, 0);

  /* If it came right after the first yield, the thread that brought it was waiting for this CPU. */
  if (xex_thread.n_early_yields > 0)
    xex_thread.n_early_yields--;
  else if (spin->n_yields == 1 && time == spin->now)
    xex_thread.n_early_yields = N_EARLY_YIELDS;

  if (waited > MAX_SPIN_NS)
    *limit = *limit / 2 >= MIN_SPIN_NS ? *limit / 2 : 0;
  else
    *limit = CLAMP (2 * waited + MIN_SPIN_NS, *limit, MAX_SPIN_NS);
}

void
xex_spin_allow_yielding (void)
{
  xex_thread.yield_ban_end = 0;
}

void
xex_give_way (void)
{
  xex_spin_until (xex_platform_get_time () + GIVE_WAY_NS);
}

guint
xex_spin_get_gap (guint capacity)
{
  return MIN (capacity * GAP_NS_PER_SLOT, MAX_GAP_NS);
}

void
xex_back_off (guint *attempts)
{
  guint attempt = (*attempts)++;

  /* A yield does not give way to a lower real-time priority. A sleep does. */
  if (attempt < BACK_OFF_PAUSES && xex_cpu_count_cached () > 1)
    xex_platform_pause ();
  else if (attempt < BACK_OFF_YIELDS)
    g_thread_yield ();
  else
    g_usleep (BACK_OFF_SLEEP_US);
}
