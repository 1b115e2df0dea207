/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-idle-private.h"

#include "xexec/xex-cpu-private.h"

void
xex_idle_init (XexIdle *idle, guint n_workers)
{
  atomic_init (&idle->state, n_workers);
}

void
xex_idle_clear (XexIdle *idle)
{
  xex_wait_list_clear (&idle->sleepers);
}

gboolean
xex_idle_begin_search (XexIdle *idle)
{
  return xex_atomic_add (&idle->state, 1) % XEX_IDLE_SLEEPER < xex_cpu_count_cached ();
}

void
xex_idle_end_search (XexIdle *idle)
{
  xex_atomic_sub (&idle->state, 1);
}

void
xex_idle_prepare_sleep (XexIdle *idle)
{
  xex_atomic_add (&idle->state, XEX_IDLE_SLEEPER - 1);
}

void
xex_idle_wake_sleeper (XexIdle *idle)
{
  guint state = xex_atomic_load (&idle->state, seq_cst);

  while (xex_idle_state_needs_waking (state))
    if (xex_atomic_cas (&idle->state, &state, state - XEX_IDLE_SLEEPER + 1))
      {
        xex_atomic_add (&idle->permits, 1);
        xex_wait_list_update (&idle->sleepers);
        return;
      }
}

/* Only ever runs under the list's lock, so no two take the same permit. */
static XexStatus
take_permit (XexWaiter *waiter)
{
  XexIdle *idle = waiter->data;

  if (xex_idle_is_dismissed (idle))
    return XEX_STATUS_CLOSED;
  if (xex_atomic_load (&idle->permits, seq_cst) == 0)
    return XEX_STATUS_NOT_YET;

  xex_atomic_sub (&idle->permits, 1);

  return XEX_STATUS_OK;
}

gboolean
xex_idle_sleep (XexIdle *idle, XexSpin *spun)
{
  XexWait wait = {
    .list = &idle->sleepers,
    .poll = take_permit,
    .data = idle,
    .timeout_us = XEX_NO_TIMEOUT,
    .rank = XEX_RANK_NEVER,
    .spun = spun,
  };

  return xex_sleep (&wait, NULL) == XEX_STATUS_OK;
}

void
xex_idle_dismiss (XexIdle *idle)
{
  xex_atomic_store (&idle->dismissed, TRUE, seq_cst);
  xex_wait_list_update (&idle->sleepers);
}
