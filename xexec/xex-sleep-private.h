/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-spin-private.h"
#include "xexec/xex-wait-graph-private.h"
#include "xexec/xex-wait-list-private.h"

#define XEX_NO_TIMEOUT (-1)

/* What to sleep for. */
typedef struct
{
  XexWaitList *list;
  XexPollFunc poll;
  gpointer data; /* for @poll and @cause */

  gint64 timeout_us;
  GCancellable *cancellable;

  /* NULL for a thread that waits for work. Anybody could wake that one, so it is never stuck. It
   * goes to the front of the list, where the warmest thread is woken first. */
  const XexCause *cause;
  XexRank rank;
  const char *subject; /* of the error message for a deadlock */

  /* How to spin first; or the spin that the caller has been through already. */
  XexSpinKind spin_kind;
  guint gap_ns;
  XexSpin *spun;

  guint nap_ns; /* to sleep before anything else, whatever happens meanwhile */
} XexWait;

/* The one function in which a thread sleeps. Gives the status that the poll ended the wait with, or
 * else TIMED_OUT, CANCELLED, RUN_HERE, or REPORTED for a deadlock: only then is @error set. */
XexStatus xex_sleep (const XexWait *wait, GError **error);
