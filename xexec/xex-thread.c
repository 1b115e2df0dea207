/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-thread-private.h"

#include <stdatomic.h>

_Thread_local XexThread xex_thread;
guint xex_fork_generation = 1;

XEX_DEFINE_FORK_HANDLER (count_fork) { xex_fork_generation++; }

XexThreadId
xex_thread_assign_id (void)
{
  static _Atomic XexThreadId next_id = 1;

  /* Not xex_atomic_add(): a chaos build asks for the id in there. */
  xex_thread.id = atomic_fetch_add (&next_id, 1);

  /* The golden ratio spreads threads evenly over the queues of a pool. */
  xex_thread.queue_hint = xex_thread.id * 0x9e3779b9u;

  return xex_thread.id;
}
