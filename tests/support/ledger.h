/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <stdatomic.h>
#include <xexec/xexec.h>

#include "gate.h"

/* The domain of the errors that ledger jobs fail with. The code is the job's index. */
#define TEST_ERROR (test_error_quark ())
GQuark test_error_quark (void);

/* Numbered jobs that record what was done to each of them: a total would hide a loss
 * plus a duplicate. Running a job twice, or destroying it twice or too early, fails
 * the test on the spot. Nothing allocates after test_ledger_new() unless a job fails.
 */
typedef struct TestLedger TestLedger;

typedef struct
{
  TestLedger *ledger;
  guint index;

  /* What the job does, in this order. All optional; set them before submitting it. */
  TestGate *gate;
  XexJobFunc func; /* called with data */
  gpointer data;
  gboolean fails; /* with TEST_ERROR */

  /* What its destructor does, in this order, before it is counted. */
  TestGate *destroy_gate;
  GDestroyNotify destroy_func; /* called with data */

  /* What happened. Threads are test_thread_id()s, or 0. */
  atomic_uint runs;  /* counted as the job starts */
  atomic_uint order; /* how many of the ledger's jobs started before it */
  atomic_uint run_thread;
  atomic_bool running;
  atomic_uint destroys;
  atomic_uint destroy_thread;
} TestJob;

TestLedger *test_ledger_new (guint n_jobs);
void test_ledger_free (TestLedger *ledger);

TestJob *test_ledger_job (TestLedger *ledger, guint index);

/* Totals so far, for waiting on; assert on single jobs. */
guint test_ledger_count_runs (TestLedger *ledger);
guint test_ledger_count_destroys (TestLedger *ledger);

/* Describes job @index for an offer; the ledger is the context of its free function. */
XexJob test_ledger_describe (TestLedger *ledger, guint index);

/* These take a TestJob. A task's result is its index, as an integer. */
void test_job_run (gpointer job, GError **error);
void test_job_run_task (XexFuture *future, gpointer job, GError **error);
void test_job_destroy (gpointer job);

/* The function, data and destroy arguments of a post, and of a submit or call. */
#define TEST_JOB(ledger, index) test_job_run, test_ledger_job (ledger, index), test_job_destroy
#define TEST_TASK(ledger, index)                                                                   \
  test_job_run_task, test_ledger_job (ledger, index), test_job_destroy

void test_ledger_check_counts (TestLedger *ledger,
                               guint begin,
                               guint end,
                               guint runs,
                               guint destroys,
                               const char *location);
void test_ledger_check_order (TestLedger *ledger, guint begin, guint end, const char *location);

/* Each of jobs @begin to @end - 1 has been run and destroyed so many times. */
#define test_assert_jobs(ledger, begin, end, runs, destroys)                                       \
  test_ledger_check_counts (ledger, begin, end, runs, destroys, G_STRLOC)

/* Jobs @begin to @end - 1 have all started, in the order of their indices. */
#define test_assert_in_order(ledger, begin, end)                                                   \
  test_ledger_check_order (ledger, begin, end, G_STRLOC)

#define test_assert_job(ledger, index, runs, destroys)                                             \
  test_assert_jobs (ledger, index, (index) + 1, runs, destroys)
#define test_assert_untouched(ledger, index) test_assert_job (ledger, index, 0, 0)
#define test_assert_discarded(ledger, index) test_assert_job (ledger, index, 0, 1)
#define test_assert_ran(ledger, index) test_assert_job (ledger, index, 1, 1)

#define test_assert_ran_on(ledger, index, thread_id)                                               \
  g_assert_cmpuint (test_ledger_job (ledger, index)->run_thread, ==, thread_id)
#define test_assert_destroyed_on(ledger, index, thread_id)                                         \
  g_assert_cmpuint (test_ledger_job (ledger, index)->destroy_thread, ==, thread_id)

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestLedger, test_ledger_free)
