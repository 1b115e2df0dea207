/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "wait.h"

static _Thread_local gboolean would_sleep;

void
test_iterate_pending (GMainContext *context)
{
  TEST_REPEAT_UNTIL ((void) 0, !g_main_context_iteration (context, FALSE));
}

static gint
poll_without_sleeping (GPollFD *fds, guint n_fds, gint timeout)
{
  gint n_ready = g_poll (fds, n_fds, 0);

  would_sleep = n_ready == 0 && timeout == -1;

  return n_ready;
}

void
test_iterate_until_idle (GMainContext *context)
{
  GPollFunc usual_poll = g_main_context_get_poll_func (context);

  g_main_context_set_poll_func (context, poll_without_sleeping);
  would_sleep = FALSE;
  TEST_REPEAT_UNTIL ((void) 0, !g_main_context_iteration (context, TRUE) && would_sleep);
  g_main_context_set_poll_func (context, usual_poll);
}
