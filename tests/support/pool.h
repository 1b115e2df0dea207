/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "support.h"

#define TEST_POOL_JOBS 4096

/* For waits that are meant to time out. */
#define TEST_POOL_TIMEOUT_US (2 * G_TIME_SPAN_MILLISECOND)

/* What a test of a pool starts with. Afterwards both gates are opened, the pool is
 * shut down, and every job of the ledger that ran must have been destroyed.
 */
typedef struct
{
  XexScheduling scheduling;
  gconstpointer variant;
  XexPool *pool;      /* NULL until started; a test may take the reference */
  TestLedger *ledger; /* TEST_POOL_JOBS jobs, whose data is this structure */
  TestGate *hold;     /* where test_pool_hold_workers() keeps them */
  TestGate *gate;     /* for the test's own use */
  GCancellable *cancellable;
  GError *error;
  gpointer data; /* for the test's own use */
} TestPool;

typedef void (*TestPoolFunc) (TestPool *t);

/* Adds @path/fifo or @path/work-stealing. */
void test_pool_add_for (XexScheduling scheduling, const char *path, TestPoolFunc func);

/* Adds both. */
void test_pool_add (const char *path, TestPoolFunc func);

/* Adds both, with t->variant set. */
void test_pool_add_variant (const char *path, TestPoolFunc func, gconstpointer variant);

XexPool *
test_pool_try_new (XexScheduling scheduling, guint threads, guint queue_limit, GError **error);

/* Sets t->pool, after shutting down the one before, and renews the rest of @t. */
void test_pool_start (TestPool *t, guint threads, guint queue_limit);

/* Gives @n workers a job each that waits at t->hold, so that later jobs stay queued.
 * Those jobs are not in the ledger, but they count in the statistics.
 */
void test_pool_hold_workers (TestPool *t, guint n);

/* Starts a pool and holds all its workers. */
void test_pool_start_held (TestPool *t, guint threads, guint queue_limit);

/* Opens t->hold and waits until the pool is idle. */
void test_pool_drain (TestPool *t);

TestJob *test_pool_job (TestPool *t, guint index);

/* These wait for room, and fail the test on a refusal. */
void test_pool_post (TestPool *t, guint begin, guint end);
XexFuture *test_pool_submit (TestPool *t, guint index);

/* Offers jobs @begin to @end - 1 as one batch, with t->cancellable. */
gboolean test_pool_offer (TestPool *t, guint begin, guint end, gint64 timeout_us, GError **error);

/* A TestCallFunc that takes a TestJob and posts it, with t->cancellable. */
gboolean test_pool_call_post (gpointer data, GError **error);

/* Posts job @index to a full pool from another thread, which falls asleep. */
#define test_pool_post_asleep(t, index)                                                            \
  test_call_start_asleep (test_pool_call_post, test_pool_job (t, index))

/* Runs @func as a job, which is not in the ledger, and returns once it has returned.
 * The caller stays awake, so it takes no part in deadlock refusal.
 */
void test_pool_run_in_job (TestPool *t, TestPoolFunc func);

/* TestCallFuncs that take a TestPool and wait without limit, with its cancellable. */
gboolean test_pool_call_wait (gpointer t, GError **error);
gboolean test_pool_call_wait_idle (gpointer t, GError **error);
gboolean test_pool_call_shutdown (gpointer t, GError **error);

/* Jobs that add one to the atomic_uint at @counter, for when the ledger is too small. */
void test_count_up (gpointer counter, GError **error);
void test_count_up_task (XexFuture *future, gpointer counter, GError **error);

/* A snapshot, checked for what must hold in every one. */
XexPoolStats test_pool_get_stats (XexPool *pool);

#define test_assert_stat(t, field, value)                                                          \
  g_assert_cmpuint (test_pool_get_stats ((t)->pool).field, ==, value)
