/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "race.h"
#include "support.h"

/* A call of the library held as a value, so that a test can give it to another thread
 * or run one body over several calls.
 */
typedef enum
{
  TEST_STEP_NONE,

  /* On an XexOwnerExecutor. */
  TEST_STEP_TRY_POST,
  TEST_STEP_POST,
  TEST_STEP_POST_TIMED,
  TEST_STEP_OFFER,
  TEST_STEP_RUN_SYNC,
  TEST_STEP_CALL,
  TEST_STEP_RUN,
  TEST_STEP_RUN_ONE,
  TEST_STEP_DRAIN_PENDING,
  TEST_STEP_DRAIN_FOR,
  TEST_STEP_STOP,
  TEST_STEP_ABORT,
  TEST_STEP_WAIT,
  TEST_STEP_BIND,
  TEST_STEP_ASSERT_OWNER,

  /* On an XexPool. */
  TEST_STEP_POOL_POST,
  TEST_STEP_POOL_POST_TIMED,
  TEST_STEP_POOL_SUBMIT,
  TEST_STEP_POOL_WAIT,
  TEST_STEP_POOL_WAIT_IDLE,
  TEST_STEP_POOL_WAIT_IDLE_TIMED,
  TEST_STEP_POOL_SHUTDOWN,
  TEST_STEP_POOL_UNREF,
  TEST_STEP_POOL_SCOPE_EXIT,

  /* On an XexFuture. */
  TEST_STEP_FUTURE_WAIT,
  TEST_STEP_FUTURE_WAIT_TIMED,
  TEST_STEP_FUTURE_GET,

  /* On an XexLock. */
  TEST_STEP_LOCK,
  TEST_STEP_UNLOCK,

  /* On a GMainContext. */
  TEST_STEP_ACQUIRE,
  TEST_STEP_RELEASE,
  TEST_STEP_ITERATE,

  /* On a GCancellable. */
  TEST_STEP_CANCEL,

  /* Calls func with object. */
  TEST_STEP_FUNC,
} TestStepKind;

typedef struct
{
  TestStepKind kind;
  gpointer object;
  TestJob *job;
  GCancellable *cancellable;
  TestCallFunc func;
} TestStep;

/* STEP (POST, executor, job) */
#define STEP(kind, ...) ((TestStep){ TEST_STEP_##kind, __VA_ARGS__ })

/* FUNC_STEP (func, data) */
#define FUNC_STEP(function, data) STEP (FUNC, data, .func = (TestCallFunc) (function))

const char *test_step_get_name (TestStepKind kind);

/* Makes the call, and gives FALSE if it set an error. Timed steps wait for
 * TEST_PATIENCE_US, drains have no limit, and a future is dropped unread.
 *
 * Every admission takes the job here: it is destroyed even after a run_sync or a
 * refused offer, so that tests can treat all admissions alike.
 */
gboolean test_step_take (TestStep step, GError **error);

/* As the functions in call.h and race.h. */
TestCall *test_step_start (TestStep step);
TestCall *test_step_start_racing (TestStep step);
gboolean test_step_take_elsewhere (TestStep step, GError **error);

/* An XexJobFunc that takes the TestStep at @step and fails if that does. */
void test_step_job (gpointer step, GError **error);
