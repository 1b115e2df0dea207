/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "support/pool.h"
#include "support/scale.h"

/* Random calls on a pool, in step with a sequential model of it. Every job waits at a gate of its
 * own, so after each call the pool comes to rest, and must then be as the model says. Where work
 * stealing is free to choose, the model checks that the choice was allowed, and follows it. */

#define N_SEQUENCES TEST_SCALE (200, 50)
#define N_CALLS 60
#define MAX_THREADS 3
#define MAX_QUEUE_LIMIT 3
#define MAX_JOBS (N_CALLS * (MAX_QUEUE_LIMIT + 1))
#define MAX_SLEEPERS 3

/* The outcome of a call, if it is not an XexError. */
#define SUCCESS (-1)

typedef struct
{
  TestJob *real;
  guint runs;
  guint destroys;

  XexFuture *future;
  XexFutureState state;
  TestCall *sleeper; /* the thread that waits to post it */
} Job;

typedef struct
{
  TestPool *t;
  guint threads;
  guint queue_limit;
  guint capacity;

  Job jobs[MAX_JOBS];
  guint n_jobs;
  GQueue line, queue, running;
  XexPoolStats totals;
  guint n_released;
} Model;

static void
expect (Model *m, gboolean succeeded, int outcome)
{
  if (outcome == SUCCESS)
    test_assert_succeeds (succeeded, &m->t->error);
  else
    test_assert_refused (m->t, succeeded, outcome);
}

/* The model */

static int
predict_admission (Model *m, guint n_jobs, gint64 timeout_us)
{
  if (m->totals.closed)
    return XEX_ERROR_CLOSED;
  if (n_jobs > m->queue_limit)
    return XEX_ERROR_TOO_LARGE;
  if (m->queue.length + n_jobs <= m->capacity)
    return SUCCESS;

  return timeout_us == 0 ? XEX_ERROR_FULL : XEX_ERROR_TIMED_OUT;
}

static void
accept (Model *m, Job *job)
{
  g_queue_push_tail (&m->queue, job);
  m->totals.submitted++;
}

static void
discard (Model *m, Job *job)
{
  g_queue_remove (&m->queue, job);
  job->state = XEX_FUTURE_STATE_CANCELLED;
  job->destroys++;
  m->totals.cancelled++;
}

static void
discard_queue (Model *m)
{
  while (m->queue.length > 0)
    discard (m, g_queue_peek_head (&m->queue));
}

/* Sleepers get room in the order that they came. */
static void
serve_line (Model *m)
{
  while (m->line.length > 0 && (m->totals.closed || m->queue.length < m->capacity))
    {
      Job *job = g_queue_pop_head (&m->line);

      expect (m, test_call_finish (job->sleeper, &m->t->error), predict_admission (m, 1, -1));
      if (!m->totals.closed)
        accept (m, job);

      job->destroys += m->totals.closed;
      m->totals.rejected += m->totals.closed;
    }
}

/* What a free worker takes next. */
static Job *
pick (Model *m)
{
  Job *started = NULL;

  if (m->t->scheduling == XEX_SCHEDULING_FIFO)
    return g_queue_peek_head (&m->queue);

  for (GList *link = m->queue.head; link != NULL; link = link->next)
    {
      Job *job = link->data;

      if (job->state == XEX_FUTURE_STATE_CANCELLED && job->real->destroys > 0)
        return job;
      if (job->real->runs > 0)
        started = job;
    }

  g_assert_nonnull (started);

  return started;
}

/* No job stays queued while a worker is free. */
static void
advance (Model *m)
{
  for (serve_line (m); m->running.length < m->threads && m->queue.length > 0; serve_line (m))
    {
      Job *job = pick (m);

      if (job->state == XEX_FUTURE_STATE_CANCELLED)
        {
          discard (m, job);
          continue;
        }

      g_queue_remove (&m->queue, job);
      g_queue_push_tail (&m->running, job);
      job->state = XEX_FUTURE_STATE_RUNNING;
      job->runs++;
    }
}

/* Whether each worker is either held at a gate or out of work. */
static gboolean
is_at_rest (Model *m)
{
  guint n_held = test_ledger_count_runs (m->t->ledger) - m->n_released;
  XexPoolStats stats = test_pool_get_stats (m->t->pool);

  return stats.executed == m->n_released && stats.running == n_held &&
         (n_held == m->threads || stats.queued == 0);
}

static void
compare (Model *m)
{
  XexPoolStats stats;

  test_wait_until (is_at_rest (m));
  advance (m);

  stats = test_pool_get_stats (m->t->pool);
  g_assert_cmpuint (stats.queued, ==, m->queue.length);
  g_assert_cmpuint (stats.running, ==, m->running.length);
  g_assert_cmpuint (stats.submitted, ==, m->totals.submitted);
  g_assert_cmpuint (stats.cancelled, ==, m->totals.cancelled);
  g_assert_cmpuint (stats.rejected, ==, m->totals.rejected);
  g_assert_cmpuint (stats.failed, ==, m->totals.failed);
  g_assert_cmpint (stats.closed, ==, m->totals.closed);
  g_assert_cmpint (stats.cancelling, ==, m->totals.cancelling);
  g_assert_cmpuint (test_count_sleepers (), ==, m->line.length);

  for (Job *job = m->jobs; job < m->jobs + m->n_jobs; job++)
    {
      test_assert_job (m->t->ledger, job->real->index, job->runs, job->destroys);
      if (job->future != NULL)
        g_assert_cmpint (xex_future_get_state (job->future), ==, job->state);
    }
}

/* The calls */

static Job *
add_job (Model *m)
{
  Job *job = &m->jobs[m->n_jobs];

  job->real = test_pool_job (m->t, m->n_jobs++);
  job->real->gate = test_gate_new ();

  return job;
}

static void
expect_admission (Model *m, Job *first, guint n_jobs, gboolean accepted, int outcome)
{
  expect (m, accepted, outcome);
  for (guint i = 0; i < n_jobs; i++)
    if (accepted)
      accept (m, first + i);
    else
      m->totals.rejected++;
}

static void
call_post (Model *m)
{
  TestPool *t = m->t;
  gint64 timeout_us = (gint64) test_draw (3) - 1;
  int outcome = predict_admission (m, 1, timeout_us);
  guint index = m->n_jobs;
  gboolean accepted;
  Job *job;

  if (timeout_us < 0 && outcome == XEX_ERROR_TIMED_OUT)
    {
      if (m->line.length < MAX_SLEEPERS)
        {
          job = add_job (m);
          job->sleeper = test_pool_post_asleep (t, index);
          g_queue_push_tail (&m->line, job);
        }
      return;
    }

  job = add_job (m);
  if (timeout_us < 0)
    accepted = xex_pool_post_with_context (t->pool, NULL, TEST_JOB (t->ledger, index), &t->error);
  else if (timeout_us == 0)
    accepted = xex_pool_try_post (t->pool, TEST_JOB (t->ledger, index), &t->error);
  else
    accepted = xex_pool_post_with_timeout (t->pool, 1, TEST_JOB (t->ledger, index), &t->error);

  expect_admission (m, job, 1, accepted, outcome);
  job->destroys += !accepted;
}

static void
call_submit (Model *m)
{
  TestPool *t = m->t;
  gint64 timeout_us = test_draw (2);
  int outcome = predict_admission (m, 1, timeout_us);
  guint index = m->n_jobs;
  Job *job = add_job (m);

  job->real->fails = test_draw (4) == 0;
  if (timeout_us == 0)
    job->future = xex_pool_try_submit (t->pool, TEST_TASK (t->ledger, index), &t->error);
  else
    job->future = xex_pool_offer_task (t->pool, TEST_TASK (t->ledger, index), 1, NULL, &t->error);

  expect_admission (m, job, 1, job->future != NULL, outcome);
  job->destroys += job->future == NULL && timeout_us == 0;
}

static void
call_offer (Model *m)
{
  guint n_jobs = test_draw (m->queue_limit + 1) + 1, n_queues = m->capacity / m->queue_limit;
  int outcome = predict_admission (m, n_jobs, 0);
  guint first = m->n_jobs;
  gboolean accepted;

  for (guint i = 0; i < n_jobs; i++)
    add_job (m);
  accepted = test_pool_offer (m->t, first, m->n_jobs, 0, &m->t->error);

  /* The free slots may be spread so that no one queue has enough. */
  if (!accepted && outcome == SUCCESS && m->capacity - m->queue.length <= n_queues * (n_jobs - 1))
    outcome = XEX_ERROR_FULL;

  expect_admission (m, &m->jobs[first], n_jobs, accepted, outcome);
}

static void
call_release (Model *m)
{
  Job *job;

  if (m->running.length == 0)
    return;

  job = g_queue_pop_nth (&m->running, test_draw (m->running.length));
  test_gate_open (job->real->gate);
  job->state = job->real->fails ? XEX_FUTURE_STATE_FAILED : XEX_FUTURE_STATE_SUCCEEDED;
  job->destroys++;
  m->totals.failed += job->real->fails;
  m->n_released++;

  /* A job is counted before its future settles, so the statistics do not show when that has. */
  if (job->future != NULL)
    {
      test_wait_until (xex_future_get_state (job->future) != XEX_FUTURE_STATE_RUNNING);
      test_assert_stat (m->t, executed, m->n_released);
    }
}

static void
call_future (Model *m)
{
  Job *job = NULL;

  for (guint i = m->n_jobs; i > 0 && job == NULL; i--)
    if (m->jobs[i - 1].future != NULL && test_draw (2) == 0)
      job = &m->jobs[i - 1];
  if (job == NULL)
    return;

  expect (m, xex_future_wait (job->future, test_draw (2), NULL, &m->t->error),
          job->state > XEX_FUTURE_STATE_RUNNING ? SUCCESS : XEX_ERROR_TIMED_OUT);

  /* It keeps its slot until a worker comes to it. */
  if (job->state == XEX_FUTURE_STATE_PENDING)
    job->state = XEX_FUTURE_STATE_CANCELLED;
  g_assert_cmpint (xex_future_cancel (job->future), ==, job->state == XEX_FUTURE_STATE_CANCELLED);
}

static void
call_waits (Model *m)
{
  int outcome = m->running.length == 0 ? SUCCESS : XEX_ERROR_TIMED_OUT;

  expect (m, xex_pool_wait_idle (m->t->pool, test_draw (2), NULL, &m->t->error), outcome);
  expect (m, xex_pool_wait (m->t->pool, test_draw (2), NULL, &m->t->error),
          m->totals.closed ? outcome : XEX_ERROR_NOT_CLOSED);
}

static void
call_seldom (Model *m)
{
  switch (test_draw (6))
    {
    case 0:
      xex_pool_close (m->t->pool);
      m->totals.closed = TRUE;
      break;

    case 1:
      xex_pool_cancel (m->t->pool);
      m->totals.closed = m->totals.cancelling = TRUE;
      discard_queue (m);
      break;

    default:
      g_assert_cmpuint (xex_pool_cancel_pending (m->t->pool), ==, m->queue.length);
      discard_queue (m);
    }
}

static void
finish (Model *m)
{
  TestPool *t = m->t;

  while (m->running.length > 0)
    {
      call_release (m);
      compare (m);
    }
  expect (m, xex_pool_shutdown (t->pool, NULL, &t->error), SUCCESS);

  for (Job *job = m->jobs; job < m->jobs + m->n_jobs; job++)
    {
      g_autoptr (XexFuture) future = job->future;

      g_clear_pointer (&job->real->gate, test_gate_free);
      if (future == NULL)
        continue;

      if (job->runs == 0)
        test_assert_cancelled (t, xex_future_get_int (future, &t->error) >= 0);
      else if (job->real->fails)
        test_assert_fails (xex_future_get_int (future, &t->error) >= 0, &t->error, TEST_ERROR,
                           (gint) job->real->index);
      else
        g_assert_cmpint (xex_future_get_int (future, NULL), ==, job->real->index);
    }
}

static void
test_random_calls (TestPool *t)
{
  static void (*const calls[]) (Model *) = {
    call_post,    call_post,   call_post,   call_post,    call_submit,  call_submit,
    call_submit,  call_offer,  call_offer,  call_release, call_release, call_release,
    call_release, call_future, call_future, call_waits,   call_seldom,
  };

  for (guint i = 0; i < N_SEQUENCES; i++)
    {
      Model m = { t, test_draw (MAX_THREADS) + 1, test_draw (MAX_QUEUE_LIMIT) + 1 };

      m.capacity = m.queue_limit * (t->scheduling == XEX_SCHEDULING_FIFO ? 1 : m.threads);
      test_pool_start (t, m.threads, m.queue_limit);

      for (guint n = test_draw (N_CALLS); n > 0; n--)
        {
          calls[test_draw (G_N_ELEMENTS (calls))](&m);
          compare (&m);
        }
      finish (&m);
    }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_pool_add ("/pool/model/random-calls", test_random_calls);

  return g_test_run ();
}
