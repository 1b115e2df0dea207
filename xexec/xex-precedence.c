/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-precedence-private.h"

/* A claim lasts twice as long as that capacity of jobs took, within these bounds. */
#define MIN_CLAIM_US G_TIME_SPAN_MILLISECOND
#define MAX_CLAIM_US (10 * G_TIME_SPAN_SECOND)

void
xex_precedence_note_wait (XexRequest *batch)
{
  guint64 n_taken = xex_intake_count_taken (batch->intake);
  gint64 now = g_get_monotonic_time ();

  /* A round starts with the wait, and again after each claim. */
  if (batch->round_start != 0 && now >= batch->claimed_until)
    {
      if (n_taken <= batch->taken_before_round + xex_intake_get_capacity (batch->intake))
        return;

      batch->claimed_until =
          now + CLAMP (2 * (now - batch->round_start), MIN_CLAIM_US, MAX_CLAIM_US);
      xex_atomic_store (&batch->intake->claimed_until, batch->claimed_until, seq_cst);
    }

  batch->round_start = now;
  batch->taken_before_round = n_taken;
}

void
xex_precedence_give_up (XexRequest *request)
{
  gint64 claimed_until = request->claimed_until;

  /* Another batch may have made a claim since. */
  if (claimed_until != 0 && xex_atomic_cas (&request->intake->claimed_until, &claimed_until, 0))
    xex_wait_list_update (&request->intake->line);
}

static XexStatus
poll_given_up (XexWaiter *waiter)
{
  return xex_precedence_is_claimed (waiter->data) ? XEX_STATUS_NOT_ME : XEX_STATUS_OK;
}

XexStatus
xex_precedence_respect (XexIntake *intake, gint64 *timeout_us, GCancellable *cancellable)
{
  /* The graph asks nothing of a timed sleeper's cause. */
  static const XexCause cause = { NULL };
  gint64 start = g_get_monotonic_time ();
  gint64 left_us = xex_atomic_load (&intake->claimed_until, seq_cst) - start;
  XexWait wait = {
    .list = &intake->line,
    .poll = poll_given_up,
    .data = intake,
    .timeout_us = *timeout_us > 0 ? MIN (left_us, *timeout_us) : left_us,
    .cancellable = cancellable,
    .cause = &cause,
    .spin_kind = XEX_SPIN_ROOM,
  };

  if (left_us > 0 && xex_sleep (&wait, NULL) == XEX_STATUS_CANCELLED)
    return XEX_STATUS_CANCELLED;

  if (*timeout_us > 0)
    {
      gint64 spent_us = g_get_monotonic_time () - start;

      *timeout_us = MAX (*timeout_us - spent_us, 1);
    }

  return XEX_STATUS_OK;
}
