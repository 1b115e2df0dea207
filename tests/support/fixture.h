/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "asleep.h"

/* What most tests of the executor, the async calls and deadlock refusal start from.
 * Whatever is still set here when the test returns is released.
 */
typedef struct
{
  /* This case of the test's matrix. */
  guint capacity;
  XexScheduling scheduling;
  gboolean reversed;
  TestStepKind step;
  TestStepKind other_step;
  guint variant;

  XexOwnerExecutor *executor; /* of that capacity */
  GMainContext *context;      /* new, and held by nobody */
  GCancellable *cancellable;
  TestLedger *ledger; /* with jobs enough to fill the executor several times */
  TestGate *gate;
  XexLock lock;
  GError *error;

  /* NULL until the test makes them. */
  XexPool *pool;
  XexPool *other_pool;
  XexFuture *future;
} TestFixture;

#define TEST_MAX_CHOICES 8

/* The cases to run a test for: every combination of what is set. */
typedef struct
{
  gboolean capacities;  /* 1, 3 and 1000, not just TEST_CAPACITY */
  gboolean schedulings; /* both, not just work stealing */
  gboolean orders;      /* with and without reversed */
  TestStepKind steps[TEST_MAX_CHOICES];
  TestStepKind other_steps[TEST_MAX_CHOICES];
  const char *variants[TEST_MAX_CHOICES]; /* names for what the test makes of each number */

  guint rounds; /* how often to run each case, with a new fixture; 0 is once */
} TestMatrix;

#define TEST_CAPACITY 4

#define TEST_MANUAL_PUMPS TEST_STEP_RUN_ONE, TEST_STEP_DRAIN_PENDING, TEST_STEP_DRAIN_FOR
#define TEST_PUMPS TEST_MANUAL_PUMPS, TEST_STEP_RUN
#define TEST_UNTIMED_ADMISSIONS TEST_STEP_POST, TEST_STEP_CALL, TEST_STEP_RUN_SYNC
#define TEST_BLOCKING_ADMISSIONS TEST_UNTIMED_ADMISSIONS, TEST_STEP_POST_TIMED
#define TEST_QUEUEING_ADMISSIONS                                                                   \
  TEST_STEP_TRY_POST, TEST_STEP_OFFER, TEST_STEP_POST, TEST_STEP_POST_TIMED, TEST_STEP_CALL
#define TEST_ENDINGS TEST_STEP_STOP, TEST_STEP_ABORT
#define TEST_ADMISSIONS TEST_QUEUEING_ADMISSIONS, TEST_STEP_RUN_SYNC

typedef void (*TestFixtureFunc) (TestFixture *f);

void test_add_matrix (const char *path, TestFixtureFunc func, TestMatrix matrix);

/* test_add ("/a/path", func, .capacities = TRUE) */
#define test_add(path, func, ...) test_add_matrix (path, func, (TestMatrix){ __VA_ARGS__ })

#define JOB(f, index) test_ledger_job ((f)->ledger, index)

/* This case's step, on the executor, with job @index. */
#define CASE_STEP(f, index)                                                                        \
  ((TestStep){ (f)->step, (f)->executor, JOB (f, index), (f)->cancellable })

/* For a call that was given &f->error. */
#define test_assert_job_failed(f, call, index)                                                     \
  test_assert_fails (call, &(f)->error, TEST_ERROR, index)

/* Posts jobs @begin to @end - 1, for which there must be room. */
void test_post (TestFixture *f, guint begin, guint end);

/* Posts jobs 0 to capacity - 1. */
void test_fill (TestFixture *f);

/* Pumps until the queue is empty, with no error, and gives the number of jobs run. */
guint test_drain (TestFixture *f);

/* Pumps until so many jobs of the ledger have run in all. */
void test_drain_until_run (TestFixture *f, guint n_runs);

/* Makes a call of job @index, for which there must be room. */
XexFuture *test_post_call (TestFixture *f, guint index);

/* Sets what job @index does. */
void test_set_job (TestFixture *f, guint index, XexJobFunc func, gpointer data);

/* Attaches the executor to f->context, which owns the source. */
GSource *test_attach (TestFixture *f);

/* A pool of this case's scheduling. */
XexPool *test_make_pool (TestFixture *f, const char *name, guint threads, guint queue_limit);

/* Makes f->pool with one worker, which is held at f->gate, and room for @queue_limit jobs. */
void test_make_held_pool (TestFixture *f, guint queue_limit);

/* Posts jobs @begin to @end - 1 to @pool, which must have room. */
void test_post_to_pool (TestFixture *f, XexPool *pool, guint begin, guint end);

/* Submits job @index to @pool, which must have room. */
XexFuture *test_submit (TestFixture *f, XexPool *pool, guint index);

/* An XexJobFunc that posts itself to @executor again, if there is room. */
void test_post_for_ever (gpointer executor, GError **error);

/* The variants of a test that needs a pump on a thread of its own. */
enum
{
  TEST_BY_RUN,
  TEST_BY_SOURCE,
};
#define TEST_ENDLESS_PUMPS [TEST_BY_RUN] = "run", [TEST_BY_SOURCE] = "source"

/* Starts that pump. It ends with the executor. */
TestCall *test_start_endless_pump (TestFixture *f);
