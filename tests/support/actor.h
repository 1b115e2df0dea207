/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "step.h"

/* A thread that takes one step at a time when the test says so, which lets a test
 * choose the order in which threads arrive. Between steps it is awake as far as the
 * library can tell.
 */
typedef struct TestActor TestActor;

/* Has no thread until one calls test_actor_serve(). */
TestActor *test_actor_new (void);

/* An XexJobFunc: takes @actor's steps until test_actor_free(). */
void test_actor_serve (gpointer actor, GError **error);
void test_actor_wait_until_served (TestActor *actor);

/* On a thread of its own. */
TestActor *test_actor_start (void);

/* As a job of @pool, which needs an idle worker. */
TestActor *test_actor_start_in_pool (XexPool *pool);

/* As a job of @pool with a future, which the caller owns. */
TestActor *test_actor_start_task (XexPool *pool, XexFuture **future);

/* As a job of the empty @executor, which a new thread pumps with @pump. Freeing the
 * actor waits for that pump to return.
 */
TestActor *test_actor_start_in_pump (XexOwnerExecutor *executor, TestStepKind pump);

/* The same, with a thread that iterates @context, to which @executor is attached. */
TestActor *test_actor_start_in_source (XexOwnerExecutor *executor, GMainContext *context);

/* Lets the job or thread end. */
void test_actor_free (TestActor *actor);

void test_actor_begin (TestActor *actor, TestStep step);

gboolean test_actor_is_busy (TestActor *actor);

/* Waits for the step that was begun, and gives its outcome. */
gboolean test_actor_finish (TestActor *actor, GError **error);

/* Begins and finishes a step. */
gboolean test_actor_take (TestActor *actor, TestStep step, GError **error);

/* Takes a step that must succeed. */
void test_actor_do (TestActor *actor, TestStep step);

/* Finishes the step that was begun, which must succeed, and frees @actor. */
void test_actor_end (TestActor *actor);

guint test_actor_get_thread_id (TestActor *actor);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestActor, test_actor_free)
