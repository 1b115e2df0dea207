/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "actor.h"

typedef enum
{
  STATE_UNSERVED,
  STATE_IDLE,
  STATE_BUSY,
  STATE_FINISHED,
  STATE_DISMISSED,
  STATE_GONE,
} State;

struct TestActor
{
  GMutex mutex;
  GCond changed;
  State state; /* guarded by mutex */

  /* Handed back and forth by the changes of state. */
  guint thread_id;
  TestStep step;
  GError *error;

  TestCall *thread; /* NULL on a borrowed thread */
};

static void
set_state (TestActor *actor, State from, State to)
{
  g_mutex_lock (&actor->mutex);
  g_assert_cmpint (actor->state, ==, from);
  actor->state = to;
  g_cond_broadcast (&actor->changed);
  g_mutex_unlock (&actor->mutex);
}

static State
wait_for_either (TestActor *actor, State one, State other)
{
  State state;

  g_mutex_lock (&actor->mutex);
  while (actor->state != one && actor->state != other)
    g_cond_wait (&actor->changed, &actor->mutex);
  state = actor->state;
  g_mutex_unlock (&actor->mutex);

  return state;
}

static void
wait_for_state (TestActor *actor, State state)
{
  wait_for_either (actor, state, state);
}

TestActor *
test_actor_new (void)
{
  TestActor *actor = g_new0 (TestActor, 1);

  g_mutex_init (&actor->mutex);
  g_cond_init (&actor->changed);

  return actor;
}

void
test_actor_serve (gpointer actor, GError **error)
{
  TestActor *self = actor;

  self->thread_id = test_thread_id ();
  set_state (self, STATE_UNSERVED, STATE_IDLE);
  while (wait_for_either (self, STATE_BUSY, STATE_DISMISSED) == STATE_BUSY)
    {
      test_step_take (self->step, &self->error);
      set_state (self, STATE_BUSY, STATE_FINISHED);
    }
  set_state (self, STATE_DISMISSED, STATE_GONE);
}

void
test_actor_wait_until_served (TestActor *actor)
{
  wait_for_state (actor, STATE_IDLE);
}

static gboolean
serve_on_thread (gpointer actor, GError **error)
{
  test_actor_serve (actor, error);
  return TRUE;
}

TestActor *
test_actor_start (void)
{
  TestActor *actor = test_actor_new ();

  actor->thread = test_call_start (serve_on_thread, actor);
  test_actor_wait_until_served (actor);

  return actor;
}

TestActor *
test_actor_start_in_pool (XexPool *pool)
{
  TestActor *actor = test_actor_new ();

  g_assert_true (xex_pool_try_post (pool, test_actor_serve, actor, NULL, NULL));
  test_actor_wait_until_served (actor);

  return actor;
}

static void
serve_as_task (XexFuture *future, gpointer actor, GError **error)
{
  test_actor_serve (actor, error);
  xex_future_return_int (future, 0);
}

TestActor *
test_actor_start_task (XexPool *pool, XexFuture **future)
{
  TestActor *actor = test_actor_new ();

  *future = xex_pool_try_submit (pool, serve_as_task, actor, NULL, NULL);
  g_assert_nonnull (*future);
  test_actor_wait_until_served (actor);

  return actor;
}

static TestActor *
start_in_job (XexOwnerExecutor *executor, TestStep pump)
{
  TestActor *actor = test_actor_new ();

  g_assert_true (xex_owner_executor_try_post (executor, test_actor_serve, actor, NULL, NULL));
  actor->thread = test_step_start (pump);
  test_actor_wait_until_served (actor);

  return actor;
}

TestActor *
test_actor_start_in_pump (XexOwnerExecutor *executor, TestStepKind pump)
{
  return start_in_job (executor, (TestStep){ pump, executor });
}

TestActor *
test_actor_start_in_source (XexOwnerExecutor *executor, GMainContext *context)
{
  return start_in_job (executor, STEP (ITERATE, context));
}

void
test_actor_free (TestActor *actor)
{
  g_autoptr (GError) error = NULL;

  set_state (actor, STATE_IDLE, STATE_DISMISSED);
  wait_for_state (actor, STATE_GONE);
  if (actor->thread != NULL)
    test_assert_succeeds (test_call_finish (actor->thread, &error), &error);

  g_cond_clear (&actor->changed);
  g_mutex_clear (&actor->mutex);
  g_free (actor);
}

void
test_actor_begin (TestActor *actor, TestStep step)
{
  actor->step = step;
  set_state (actor, STATE_IDLE, STATE_BUSY);
}

gboolean
test_actor_is_busy (TestActor *actor)
{
  gboolean busy;

  g_mutex_lock (&actor->mutex);
  busy = actor->state == STATE_BUSY;
  g_mutex_unlock (&actor->mutex);

  return busy;
}

gboolean
test_actor_finish (TestActor *actor, GError **error)
{
  test_wait_until (!test_actor_is_busy (actor));
  set_state (actor, STATE_FINISHED, STATE_IDLE);
  if (actor->error == NULL)
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&actor->error));
  return FALSE;
}

gboolean
test_actor_take (TestActor *actor, TestStep step, GError **error)
{
  test_actor_begin (actor, step);
  return test_actor_finish (actor, error);
}

static void
finish_well (TestActor *actor)
{
  g_autoptr (GError) error = NULL;

  if (!test_actor_finish (actor, &error))
    g_error ("The step %s failed: %s", test_step_get_name (actor->step.kind), error->message);
}

void
test_actor_do (TestActor *actor, TestStep step)
{
  test_actor_begin (actor, step);
  finish_well (actor);
}

void
test_actor_end (TestActor *actor)
{
  finish_well (actor);
  test_actor_free (actor);
}

guint
test_actor_get_thread_id (TestActor *actor)
{
  return actor->thread_id;
}
