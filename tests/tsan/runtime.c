/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include <stdlib.h>

#include "shim.h"

const char *__tsan_default_options (void);
const char *__tsan_default_suppressions (void);

/* Fallible allocations must fail, not abort, and forked children must be free to start threads. */
const char *
__tsan_default_options (void)
{
  return "halt_on_error=1:second_deadlock_stack=1:allocator_may_return_null=1:die_after_fork=0";
}

/* These only drop the calls to libc that GLib makes under its own locks. A "race:" line would also
 * drop every race that has GLib anywhere on a stack, which is nearly all of them.
 *
 * GLib unlocks a GRecMutex with a tail call, which seems to come from its caller and to have no
 * lock before it. Nothing here uses a pthread mutex itself. */
const char *
__tsan_default_suppressions (void)
{
  return "called_from_lib:libglib-2.0.so\n"
         "called_from_lib:libgobject-2.0.so\n"
         "called_from_lib:libgio-2.0.so\n"
         "mutex:pthread_mutex_unlock\n";
}

/* A free() that GLib calls is dropped too, and would race with nothing. */
SHIM (void, g_free, (gpointer memory)) { free (memory); }
