/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "asleep.h"

TestCall *
test_step_start_asleep (TestStep step)
{
  guint before = test_count_sleepers ();

  return test_call_wait_until_asleep (test_step_start (step), before);
}

void
test_actor_begin_asleep (TestActor *actor, TestStep step)
{
  guint before = test_count_sleepers ();
  g_autoptr (GError) error = NULL;

  test_actor_begin (actor, step);
  test_wait_until (test_count_sleepers () > before || !test_actor_is_busy (actor));
  if (test_actor_is_busy (actor))
    return;

  test_actor_finish (actor, &error);
  g_error ("The step %s should sleep, but returned: %s", test_step_get_name (step.kind),
           error != NULL ? error->message : "no error");
}
