/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "support/scale.h"
#include "support/support.h"

/* Random calls on an executor, in step with a sequential model of it. Jobs make such calls too.
 * After each call, every job and every property must be as the model says. */

#define N_SEQUENCES TEST_SCALE (2000, 300)
#define N_CALLS 60
#define MAX_JOBS 128
#define MAX_QUEUE_SIZE 5
#define MAX_DEPTH 3

/* Outcomes of a call: one of these, an XexError, or JOB_ERROR plus the number of the failed job. */
#define SUCCESS (-1)
#define CANCELLED (-2)
#define JOB_ERROR 1000

typedef enum
{
  KIND_POSTED,
  KIND_CALL,
  KIND_SYNC,
  KIND_ON_DONE,
} Kind;

typedef struct Model Model;

typedef struct
{
  Model *model;
  TestJob *real;
  Kind kind;
  int outcome;

  guint runs;
  guint destroys;
  gboolean dropped; /* by an abort that may have left its data to the next pump */

  XexFuture *future;
  XexFutureState state;
  GQueue callbacks; /* on_done jobs that wait for it */
} Job;

struct Model
{
  XexOwnerExecutor *executor;
  TestLedger *ledger;
  GError *error;
  guint n_signals;

  Job jobs[MAX_JOBS];
  guint n_jobs;
  guint queue_size;
  GQueue queue; /* with the on_done jobs that are ready, which hold no slot */
  guint n_callbacks_waiting;
  XexErrorPolicy policy;
  gboolean closed, waited, bound, has_pumped;
  int stored_error;
  guint n_failures_to_signal;

  /* The pump in progress. */
  guint depth; /* of jobs */
  guint n_run;
  int first_error;
};

static void make_random_call (Model *m);

static void
expect (Model *m, gboolean succeeded, int outcome)
{
  if (outcome == SUCCESS)
    test_assert_succeeds (succeeded, &m->error);
  else if (outcome == CANCELLED)
    test_assert_fails (succeeded, &m->error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  else if (outcome >= JOB_ERROR)
    test_assert_fails (succeeded, &m->error, TEST_ERROR, outcome - JOB_ERROR);
  else
    test_assert_fails (succeeded, &m->error, XEX_ERROR, outcome);
}

/* The model */

static guint
count_queued (Model *m)
{
  guint n = 0;

  for (GList *link = m->queue.head; link != NULL; link = link->next)
    n += ((Job *) link->data)->kind != KIND_ON_DONE;

  return n;
}

static gboolean
is_owner (Model *m)
{
  return m->depth > 0 || m->bound;
}

static gboolean
is_terminal (Model *m)
{
  return m->closed && m->queue.length == 0 && m->n_callbacks_waiting == 0 && m->depth == 0;
}

static int
predict_admission (Model *m, guint n_jobs, int if_full)
{
  if (m->closed)
    return XEX_ERROR_CLOSED;
  if (n_jobs > m->queue_size)
    return XEX_ERROR_TOO_LARGE;

  return count_queued (m) + n_jobs > m->queue_size ? if_full : SUCCESS;
}

static void
settle (Job *job, XexFutureState state)
{
  Model *m = job->model;

  job->state = state;
  m->n_callbacks_waiting -= job->callbacks.length;
  while (job->callbacks.length > 0)
    g_queue_push_tail (&m->queue, g_queue_pop_head (&job->callbacks));
}

/* A pump destroys a withdrawn job when it comes to it, which it need not before it stops. */
static void
skip_withdrawn (Model *m, gboolean surely)
{
  Job *job;

  while ((job = g_queue_peek_head (&m->queue)) != NULL &&
         job->state == XEX_FUTURE_STATE_CANCELLED && (surely || job->real->destroys > 0))
    ((Job *) g_queue_pop_head (&m->queue))->destroys++;
}

static void
destroy_dropped (Model *m)
{
  for (Job *job = m->jobs; job < m->jobs + m->n_jobs; job++)
    if (job->dropped)
      {
        job->dropped = FALSE;
        job->destroys++;
      }
}

static void
drop_all (Model *m)
{
  Job *job;

  m->closed = TRUE;
  while ((job = g_queue_pop_head (&m->queue)) != NULL)
    {
      job->dropped = TRUE;
      if (job->kind == KIND_CALL)
        settle (job, XEX_FUTURE_STATE_CANCELLED);
    }

  for (job = m->jobs; job < m->jobs + m->n_jobs; job++)
    while (job->callbacks.length > 0)
      ((Job *) g_queue_pop_head (&job->callbacks))->dropped = TRUE;
  m->n_callbacks_waiting = 0;
}

static void
start_job (Job *job)
{
  Model *m = job->model;

  if (job->kind != KIND_SYNC)
    {
      skip_withdrawn (m, TRUE);
      g_assert_true (g_queue_pop_head (&m->queue) == job);
      m->n_run++;
    }

  job->runs++;
  job->state = XEX_FUTURE_STATE_RUNNING;
  m->has_pumped = TRUE;
  m->depth++;
}

static void
end_job (Job *job)
{
  Model *m = job->model;
  gboolean failed = job->outcome >= JOB_ERROR;

  m->depth--;
  job->destroys += job->kind != KIND_SYNC;
  settle (job, failed                    ? XEX_FUTURE_STATE_FAILED
               : job->outcome == SUCCESS ? XEX_FUTURE_STATE_SUCCEEDED
                                         : XEX_FUTURE_STATE_CANCELLED);

  m->n_failures_to_signal += failed && (job->kind == KIND_POSTED || job->kind == KIND_ON_DONE);
  if (!failed || job->kind == KIND_CALL || job->kind == KIND_ON_DONE)
    return;

  if (m->first_error == SUCCESS)
    m->first_error = job->outcome;
  if (m->policy == XEX_ERROR_POLICY_STOP && m->stored_error == SUCCESS)
    {
      m->stored_error = job->outcome;
      m->closed = TRUE;
    }
}

static void
compare (Model *m)
{
  g_assert_cmpuint (xex_owner_executor_get_pending (m->executor), ==, count_queued (m));
  g_assert_cmpint (xex_owner_executor_get_closed (m->executor), ==, m->closed);
  g_assert_cmpint (xex_owner_executor_is_owner_thread (m->executor), ==, m->depth > 0);
  g_assert_cmpuint (m->n_signals, ==, m->n_failures_to_signal);

  for (Job *job = m->jobs; job < m->jobs + m->n_jobs; job++)
    {
      if (!job->dropped)
        test_assert_job (m->ledger, job->real->index, job->runs, job->destroys);
      if (job->future != NULL)
        g_assert_cmpint (xex_future_get_state (job->future), ==, job->state);
    }
}

/* The calls */

static void
run_job (gpointer data, GError **error)
{
  Job *job = data;
  Model *m = job->model;

  start_job (job);
  compare (m);
  while (m->depth < MAX_DEPTH && test_draw (3) == 0)
    make_random_call (m);
  end_job (job);

  if (job->outcome == CANCELLED)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "gave up");
}

static Job *
add_job (Model *m, Kind kind)
{
  Job *job = &m->jobs[m->n_jobs];
  guint luck = test_draw (16);

  *job = (Job){ m, test_ledger_job (m->ledger, m->n_jobs++), kind };
  job->outcome = luck == 0 ? JOB_ERROR + (int) job->real->index : luck == 1 ? CANCELLED : SUCCESS;
  job->real->func = run_job;
  job->real->data = job;
  job->real->fails = job->outcome >= JOB_ERROR;

  return job;
}

static void
expect_admission (Job *job, gboolean accepted, int outcome)
{
  expect (job->model, accepted, outcome);
  if (accepted)
    g_queue_push_tail (&job->model->queue, job);
  else
    job->destroys++;
}

static void
call_try_post (Model *m)
{
  Job *job = add_job (m, KIND_POSTED);

  expect_admission (job,
                    xex_owner_executor_try_post (m->executor, test_job_run, job->real,
                                                 test_job_destroy, &m->error),
                    predict_admission (m, 1, XEX_ERROR_FULL));
}

static void
call_post_with_timeout (Model *m)
{
  gint64 timeout_us = test_draw (4);
  int if_full = is_owner (m) ? XEX_ERROR_OWNER_CANNOT_WAIT : XEX_ERROR_TIMED_OUT;
  Job *job = add_job (m, KIND_POSTED);

  expect_admission (job,
                    xex_owner_executor_post_with_timeout (m->executor, timeout_us, test_job_run,
                                                          job->real, test_job_destroy, &m->error),
                    timeout_us > 0 ? predict_admission (m, 1, if_full) : XEX_ERROR_TIMED_OUT);
}

static void
call_blocking (Model *m)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  int outcome = predict_admission (m, 1, XEX_ERROR_OWNER_CANNOT_WAIT);
  Job *job = add_job (m, test_draw (3) == 0 ? KIND_POSTED : KIND_CALL);
  gboolean accepted;

  /* Nobody would end a sleep. */
  if (test_draw (16) == 0 || (outcome == XEX_ERROR_OWNER_CANNOT_WAIT && !is_owner (m)))
    {
      g_cancellable_cancel (cancellable);
      outcome = CANCELLED;
    }

  if (job->kind == KIND_POSTED)
    accepted = xex_owner_executor_post_with_context (m->executor, cancellable, test_job_run,
                                                     job->real, test_job_destroy, &m->error);
  else
    {
      job->future = xex_owner_executor_call (m->executor, cancellable, test_job_run_task, job->real,
                                             test_job_destroy, &m->error);
      accepted = job->future != NULL;
    }

  expect_admission (job, accepted, outcome);
}

static void
call_offer (Model *m)
{
  guint n_jobs = test_draw (m->queue_size + 2);
  int outcome = predict_admission (m, n_jobs, XEX_ERROR_FULL);
  XexJob batch[MAX_QUEUE_SIZE + 1];

  for (guint i = 0; i < n_jobs; i++)
    {
      Job *job = add_job (m, KIND_POSTED);

      batch[i] = test_ledger_describe (m->ledger, job->real->index);
      if (outcome == SUCCESS)
        g_queue_push_tail (&m->queue, job);
    }

  expect (m, xex_owner_executor_offer (m->executor, batch, n_jobs, &m->error),
          n_jobs > 0 ? outcome : XEX_ERROR_INVALID_ARGUMENT);
}

static void
call_run_sync (Model *m)
{
  Job *job;
  int outcome;

  if (!is_owner (m) && !m->closed)
    return;

  job = add_job (m, KIND_SYNC);
  outcome = m->closed ? XEX_ERROR_CLOSED : job->outcome;
  expect (m, xex_owner_executor_run_sync (m->executor, NULL, test_job_run, job->real, &m->error),
          outcome);
}

/* One of the latest, or NULL. */
static Job *
draw_job_with_future (Model *m)
{
  for (guint i = m->n_jobs; i > 0; i--)
    if (m->jobs[i - 1].future != NULL && test_draw (2) == 0)
      return &m->jobs[i - 1];

  return NULL;
}

static void
call_cancel (Model *m)
{
  Job *job = draw_job_with_future (m);

  if (job == NULL)
    return;

  if (job->state == XEX_FUTURE_STATE_PENDING)
    settle (job, XEX_FUTURE_STATE_CANCELLED);
  g_assert_cmpint (xex_future_cancel (job->future), ==, job->state == XEX_FUTURE_STATE_CANCELLED);
}

static void
call_on_done (Model *m)
{
  Job *awaited = draw_job_with_future (m);
  Job *job;

  if (awaited == NULL)
    return;

  job = add_job (m, KIND_ON_DONE);
  expect (m,
          xex_future_on_done (awaited->future, m->executor, test_job_run_task, job->real,
                              test_job_destroy, &m->error),
          m->closed ? XEX_ERROR_CLOSED : SUCCESS);

  if (m->closed)
    job->destroys++;
  else if (awaited->state > XEX_FUTURE_STATE_RUNNING)
    g_queue_push_tail (&m->queue, job);
  else
    {
      g_queue_push_tail (&awaited->callbacks, job);
      m->n_callbacks_waiting++;
    }
}

static void
begin_pump (Model *m)
{
  m->n_run = 0;
  m->first_error = SUCCESS;
  m->has_pumped = TRUE;
}

/* Gives what a manual pump that was allowed @limit jobs must report. */
static int
end_pump (Model *m, guint limit)
{
  g_assert_cmpuint (m->n_run, <=, limit);
  skip_withdrawn (m, m->n_run < limit);
  g_assert_true (m->n_run == limit || m->queue.length == 0);
  destroy_dropped (m);

  return m->first_error == SUCCESS && is_terminal (m) ? m->stored_error : m->first_error;
}

static void
call_drain (Model *m)
{
  guint limit = test_draw (4);
  gint n_run;

  if (m->depth == 0)
    begin_pump (m);

  n_run = limit > 0 ? xex_owner_executor_drain_pending (m->executor, (gint) limit, &m->error)
                    : xex_owner_executor_drain_for (m->executor, G_MAXINT64, &m->error);
  expect (m, n_run >= 0,
          m->depth > 0 ? XEX_ERROR_ALREADY_PUMPING : end_pump (m, limit > 0 ? limit : G_MAXUINT));
  g_assert_true (n_run == -1 || n_run == (gint) m->n_run);
}

static void
call_run_one (Model *m)
{
  gboolean ran;
  int outcome;

  if (m->depth == 0)
    begin_pump (m);

  ran = xex_owner_executor_run_one (m->executor, &m->error);
  outcome = m->depth > 0 ? XEX_ERROR_ALREADY_PUMPING : end_pump (m, 1);
  g_assert_cmpint (ran, ==, outcome == SUCCESS && m->n_run == 1);
  expect (m, m->error == NULL, outcome);
}

/* Runs every job, through `run` if that will return, and otherwise through a source. */
static void
call_loop (Model *m)
{
  g_autoptr (GSource) source = NULL;
  gboolean succeeded;

  if (m->depth > 0)
    return;

  if (m->closed && test_draw (2) == 0)
    {
      begin_pump (m);
      succeeded = xex_owner_executor_run (m->executor, &m->error);
      end_pump (m, G_MAXUINT);
      g_assert_true (is_terminal (m));
      expect (m, succeeded, m->stored_error);
    }
  else if (m->closed || m->queue.length > 0)
    {
      begin_pump (m);
      source = xex_owner_executor_create_source (m->executor);
      g_source_attach (source, NULL);
      test_iterate_pending (NULL);
      end_pump (m, G_MAXUINT);
      g_assert_cmpint (g_source_is_destroyed (source), ==, is_terminal (m));
      g_source_destroy (source);
    }
}

static void
call_wait (Model *m)
{
  int outcome = m->depth > 0      ? XEX_ERROR_WOULD_DEADLOCK
                : m->waited       ? XEX_ERROR_ALREADY_WAITED
                : is_terminal (m) ? m->stored_error
                : m->bound        ? XEX_ERROR_WOULD_DEADLOCK
                                  : XEX_ERROR_NOT_RUNNING;

  m->waited |= is_terminal (m);
  expect (m, xex_owner_executor_wait (m->executor, NULL, &m->error), outcome);
}

static void
call_seldom (Model *m)
{
  switch (test_draw (8))
    {
    case 0:
      xex_owner_executor_stop (m->executor);
      m->closed = TRUE;
      break;

    case 1:
      xex_owner_executor_abort (m->executor);
      drop_all (m);
      if (m->has_pumped || m->bound)
        destroy_dropped (m);
      break;

    case 2:
    case 3:
      expect (m, xex_owner_executor_bind_thread (m->executor, &m->error), SUCCESS);
      m->bound = TRUE;
      break;

    default:
      m->policy = test_draw (3) == 0 ? XEX_ERROR_POLICY_STOP : XEX_ERROR_POLICY_CONTINUE;
      xex_owner_executor_set_error_policy (m->executor, m->policy);
    }
}

static void
make_random_call (Model *m)
{
  static void (*const calls[]) (Model *) = {
    call_try_post, call_try_post, call_post_with_timeout, call_blocking, call_blocking,
    call_blocking, call_offer,    call_run_sync,          call_cancel,   call_on_done,
    call_drain,    call_run_one,  call_run_one,           call_loop,     call_wait,
    call_seldom,
  };

  if (m->n_jobs + MAX_QUEUE_SIZE + 1 > MAX_JOBS)
    return;

  calls[test_draw (G_N_ELEMENTS (calls))](m);
  compare (m);
}

static void
count_signal (Model *m)
{
  m->n_signals++;
}

static void
finish (Model *m)
{
  g_assert_finalize_object (m->executor);
  drop_all (m);
  destroy_dropped (m);

  for (Job *job = m->jobs; job < m->jobs + m->n_jobs; job++)
    {
      test_assert_job (m->ledger, job->real->index, job->runs, job->destroys);
      if (job->future == NULL)
        continue;

      expect (m, xex_future_get_int (job->future, &m->error) == job->real->index,
              job->runs > 0 ? job->outcome : CANCELLED);
      xex_future_unref (job->future);
    }

  test_ledger_free (m->ledger);
}

static void
test_random_calls (void)
{
  for (guint i = 0; i < N_SEQUENCES; i++)
    {
      Model m = { .queue_size = test_draw (MAX_QUEUE_SIZE) + 1, .stored_error = SUCCESS };

      m.ledger = test_ledger_new (MAX_JOBS);
      m.executor = xex_owner_executor_new (m.queue_size, NULL);
      g_signal_connect_swapped (m.executor, "job-failed", G_CALLBACK (count_signal), &m);

      for (guint n = test_draw (N_CALLS); n > 0; n--)
        make_random_call (&m);
      finish (&m);
    }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/executor/model/random-calls", test_random_calls);

  return g_test_run ();
}
