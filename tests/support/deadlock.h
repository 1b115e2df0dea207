/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "fixture.h"

/* The ways in which a thread can be the one that an executor's jobs wait for. */
typedef enum
{
  TEST_OWNER_BOUND,
  TEST_OWNER_IN_JOB,
  TEST_OWNER_IN_SOURCE_JOB,
  TEST_OWNER_IN_LOOP, /* in another callback of the loop */
  TEST_OWNER_AFTER_LOOP,
} TestOwnerKind;

/* Their names, as the variants of a matrix. */
#define TEST_OWNERS "bound", "in-job", "in-source-job", "in-loop", "after-loop"
#define TEST_EVERY_OWNER_AND_ORDER .variants = { TEST_OWNERS }, .orders = TRUE

#define TEST_BLOCKED_STEPS TEST_STEP_POST, TEST_STEP_RUN_SYNC
#define TEST_POOL_WAITS TEST_STEP_POOL_SHUTDOWN, TEST_STEP_POOL_WAIT, TEST_STEP_POOL_WAIT_IDLE
#define TEST_FUTURE_WAITS TEST_STEP_FUTURE_WAIT, TEST_STEP_FUTURE_GET

/* A thread that owns the empty f->executor in the way that f->variant says. */
TestActor *test_owner_start (TestFixture *f);

/* Frees @owner, after seeing to it that jobs run until @waiter, if any, has ended its step. */
void test_owner_finish (TestFixture *f, TestActor *owner, TestActor *waiter);

/* A step of @kind with job TEST_BLOCKED_JOB that will have to wait for @executor's owner. The
 * queue is filled, unless the step waits with room too.
 */
TestStep test_prepare_blocked_step (TestFixture *f, XexOwnerExecutor *executor, TestStepKind kind);

#define TEST_BLOCKED_JOB 100

/* An actor, and the step in which it is to sleep. */
typedef struct
{
  TestActor *actor;
  TestStep step;
} TestSleeper;

#define SLEEPER(actor, step) ((TestSleeper){ actor, step })

/* Begins both steps, the later once the earlier sleeps. f->reversed lets @b go first. */
void test_close_cycle (TestFixture *f, TestSleeper a, TestSleeper b);

/* The same, and both must fall asleep. */
void test_put_to_sleep (TestFixture *f, TestSleeper a, TestSleeper b);

/* Checks that @actor's step ends as a deadlock, with a message that matches @pattern, and that
 * @n_left threads sleep on.
 */
void test_assert_deadlock (TestActor *actor, const char *pattern, guint n_left);
