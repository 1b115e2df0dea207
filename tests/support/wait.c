/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "wait.h"

void
test_iterate_pending (GMainContext *context)
{
  TEST_REPEAT_UNTIL ((void) 0, !g_main_context_iteration (context, FALSE));
}
