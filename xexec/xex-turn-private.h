/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

/* Taking turns at an interpreter's global lock.
 *
 * A binding drops that lock around each call into the library. If another thread is waiting for
 * it, every drop is a system call and may be a hand-over, which costs many times a short job. So a
 * thread that is about to enter the interpreter first lets a rapid run of another's calls end, for
 * a bounded time. This only changes timing, so all its accesses are relaxed. */
void xex_turn_take (void);

/* The calling thread is about to wait, so others need not watch for a lull. */
void xex_turn_end (void);
