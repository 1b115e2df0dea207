/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "deadlock.h"

TestActor *
test_owner_start (TestFixture *f)
{
  TestActor *owner;

  if (f->variant == TEST_OWNER_IN_JOB)
    return test_actor_start_in_pump (f->executor, TEST_STEP_RUN_ONE);

  if (f->variant != TEST_OWNER_BOUND)
    test_attach (f);
  if (f->variant == TEST_OWNER_IN_SOURCE_JOB)
    return test_actor_start_in_source (f->executor, f->context);

  owner = test_actor_start ();
  if (f->variant == TEST_OWNER_IN_LOOP)
    test_actor_do (owner, STEP (ACQUIRE, f->context));
  test_actor_do (owner, f->variant == TEST_OWNER_BOUND ? STEP (BIND, f->executor)
                                                       : STEP (ITERATE, f->context));

  return owner;
}

void
test_owner_finish (TestFixture *f, TestActor *owner, TestActor *waiter)
{
  if (f->variant == TEST_OWNER_IN_JOB || f->variant == TEST_OWNER_IN_SOURCE_JOB)
    {
      test_actor_free (owner);
      owner = test_actor_start ();
    }

  TEST_REPEAT_UNTIL (test_actor_do (owner, STEP (DRAIN_PENDING, f->executor)),
                     waiter == NULL || !test_actor_is_busy (waiter));
  test_actor_do (owner, STEP (DRAIN_PENDING, f->executor));

  if (f->variant == TEST_OWNER_IN_LOOP)
    test_actor_do (owner, STEP (RELEASE, f->context));
  test_actor_free (owner);
}

TestStep
test_prepare_blocked_step (TestFixture *f, XexOwnerExecutor *executor, TestStepKind kind)
{
  if (kind != TEST_STEP_RUN_SYNC)
    while (xex_owner_executor_try_post (executor, test_do_nothing, NULL, NULL, NULL))
      ;

  return (TestStep){ kind, executor, JOB (f, TEST_BLOCKED_JOB), f->cancellable };
}

static void
begin_both (TestSleeper earlier, TestSleeper later, void (*begin_later) (TestActor *, TestStep))
{
  test_actor_begin_asleep (earlier.actor, earlier.step);
  begin_later (later.actor, later.step);
}

void
test_close_cycle (TestFixture *f, TestSleeper a, TestSleeper b)
{
  begin_both (f->reversed ? b : a, f->reversed ? a : b, test_actor_begin);
}

void
test_put_to_sleep (TestFixture *f, TestSleeper a, TestSleeper b)
{
  begin_both (f->reversed ? b : a, f->reversed ? a : b, test_actor_begin_asleep);
}

void
test_assert_deadlock (TestActor *actor, const char *pattern, guint n_left)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (test_actor_finish (actor, &error));
  g_assert_error (error, XEX_ERROR, XEX_ERROR_WOULD_DEADLOCK);
  if (!g_pattern_match_simple (pattern, error->message))
    g_error ("“%s” does not match “%s”", error->message, pattern);

  test_wait_for_sleepers (n_left);
}
