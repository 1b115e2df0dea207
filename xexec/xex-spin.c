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

#define MAX_GAP_NS 2000
#define GAP_NS_PER_SLOT 2

void
xex_spin_begin (XexSpin *spin, XexSpinKind kind)
{
  spin->kind = kind;
  spin->start = spin->now = xex_platform_get_time ();
}

gboolean
xex_spin_again (XexSpin *spin, guint gap_ns)
{
  gint64 spent = spin->now - spin->start;
  gint64 until = spin->now + gap_ns;

  if (spent >= xex_thread.spin_ns[spin->kind])
    return FALSE;

  if (spent >= YIELD_AFTER_NS)
    g_thread_yield ();

  do
    {
      xex_platform_pause ();
      spin->now = xex_platform_get_time ();
    }
  while (spin->now < until);

  return TRUE;
}

void
xex_spin_learn (XexSpin *spin, gint64 time)
{
  guint *limit = &xex_thread.spin_ns[spin->kind];
  gint64 waited = MAX (time - spin->start, 0);

  if (waited > MAX_SPIN_NS)
    *limit = *limit / 2 >= MIN_SPIN_NS ? *limit / 2 : 0;
  else if (xex_cpu_count_cached () > 1)
    *limit = CLAMP (2 * waited + MIN_SPIN_NS, *limit, MAX_SPIN_NS);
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
  if (attempt < 32 && xex_cpu_count_cached () > 1)
    xex_platform_pause ();
  else if (attempt < 256)
    g_thread_yield ();
  else
    g_usleep (50);
}
