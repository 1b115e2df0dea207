/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-thread-private.h"

/* Where a thread blocks. It takes a ticket, checks what it waits for, and parks with the ticket: an
 * unpark in between makes the park return at once. A park may also return for no reason.
 *
 * Parkers are static, so it is safe to unpark a thread that has moved on, or has exited. */

#define XEX_NO_DEADLINE G_MAXINT64

guint xex_parker_get_ticket (void);

/* @deadline is in microseconds, as from g_get_monotonic_time(). */
void xex_parker_park (guint ticket, gint64 deadline);

void xex_parker_unpark (XexThreadId thread);
