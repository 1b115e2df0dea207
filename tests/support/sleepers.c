/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "sleepers.h"

#include <xexec/xexec.h>

#include "wait.h"
#include "xexec/xex-wait-graph-private.h"

guint
test_count_sleepers (void)
{
  return xex_wait_graph_count_asleep ();
}

void
test_wait_for_sleepers (guint n)
{
  test_wait_until (test_count_sleepers () == n);
}

TestCall *
test_call_wait_until_asleep (TestCall *call, guint sleepers_before)
{
  g_autoptr (GError) error = NULL;

  test_wait_until (test_count_sleepers () > sleepers_before || test_call_has_returned (call));
  if (!test_call_has_returned (call))
    return call;

  test_call_finish (call, &error);
  g_error ("A call that should sleep returned: %s", error != NULL ? error->message : "no error");
}

TestCall *
test_call_start_asleep (TestCallFunc func, gpointer data)
{
  guint before = test_count_sleepers ();

  return test_call_wait_until_asleep (test_call_start (func, data), before);
}
