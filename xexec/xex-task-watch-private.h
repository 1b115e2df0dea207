/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-task-private.h"

/* Watching a task, for waiters that are not threads. They are notified in the order in which they
 * came.
 *
 * Most tasks only ever have one, so the first is not listed and costs no lock: it claims
 * XEX_TASK_HAS_FIRST, and then publishes itself. Whoever needs its notice to be over spins for
 * that. So a notify function must not block before it has called xex_task_end_notice(), and must
 * touch neither the task nor the waiter after that. */

/* Adds a reference, and has @waiter notified once the task has settled, which may be at once. Only
 * its notify function need be set; its data becomes the task. */
void xex_task_watch (XexFuture *task, XexWaiter *waiter);

/* Afterwards the notice is either over or will never come. The reference stays. */
void xex_task_unwatch (XexWaiter *waiter);

void xex_task_end_notice (XexWaiter *waiter);

/* Of a settled task: waits until the notices of the waiters that it had then are over. */
void xex_task_sync (XexFuture *task);

/* For the thread that settled the task and found XEX_TASK_HAS_FIRST. */
void xex_task_notify_first (XexFuture *task);
