/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-intake-private.h"

/* What keeps a stream of small requests from starving a batch that waits for room.
 *
 * Once a whole capacity of jobs has gone by it, the batch claims precedence: outside threads that
 * are willing to wait stand back, and the queues drain. The claim expires, since those threads may
 * be what the running jobs wait for. To the wait graph they are timed sleepers, and never stuck. */

/* For each poll that finds no room for the @batch. */
void xex_precedence_note_wait (XexRequest *batch);

/* After any wait in line. */
void xex_precedence_give_up (XexRequest *request);

/* Sleeps while there is a claim, and takes that time off a positive *@timeout_us, which stays
 * positive. Gives OK or CANCELLED. */
XexStatus xex_precedence_respect (XexIntake *intake, gint64 *timeout_us, GCancellable *cancellable);

static inline gboolean
xex_precedence_is_claimed (XexIntake *intake)
{
  return xex_atomic_load (&intake->claimed_until, seq_cst) != 0;
}
