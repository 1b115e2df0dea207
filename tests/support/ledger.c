/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "ledger.h"

#include "call.h"

struct TestLedger
{
  TestJob *jobs;
  guint n_jobs;
  atomic_uint runs;
  atomic_uint destroys;
};

GQuark
test_error_quark (void)
{
  return g_quark_from_static_string ("xex-test-error-quark");
}

TestLedger *
test_ledger_new (guint n_jobs)
{
  TestLedger *ledger = g_new0 (TestLedger, 1);

  ledger->jobs = g_new0 (TestJob, n_jobs);
  ledger->n_jobs = n_jobs;
  for (guint i = 0; i < n_jobs; i++)
    {
      ledger->jobs[i].ledger = ledger;
      ledger->jobs[i].index = i;
    }

  return ledger;
}

void
test_ledger_free (TestLedger *ledger)
{
  g_free (ledger->jobs);
  g_free (ledger);
}

TestJob *
test_ledger_job (TestLedger *ledger, guint index)
{
  g_assert_cmpuint (index, <, ledger->n_jobs);

  return &ledger->jobs[index];
}

guint
test_ledger_count_runs (TestLedger *ledger)
{
  return ledger->runs;
}

guint
test_ledger_count_destroys (TestLedger *ledger)
{
  return ledger->destroys;
}

void
test_job_run (gpointer job, GError **error)
{
  TestJob *self = job;

  g_assert_nonnull (error);
  g_assert_no_error (*error);
  g_assert_cmpuint (self->destroys, ==, 0);

  self->running = TRUE;
  self->run_thread = test_thread_id ();
  g_assert_cmpuint (self->runs++, ==, 0);
  self->order = self->ledger->runs++;

  if (self->gate != NULL)
    test_gate_pass (self->gate);
  if (self->func != NULL)
    self->func (self->data, error);
  if (self->fails)
    g_set_error (error, TEST_ERROR, (gint) self->index, "job %u failed", self->index);

  self->running = FALSE;
}

void
test_job_run_task (XexFuture *future, gpointer job, GError **error)
{
  TestJob *self = job;

  test_job_run (self, error);

  /* As an on_done job it is handed a future that has already settled. */
  if (*error == NULL && xex_future_get_state (future) == XEX_FUTURE_STATE_RUNNING)
    xex_future_return_int (future, self->index);
}

void
test_job_destroy (gpointer job)
{
  TestJob *self = job;
  TestLedger *ledger = self->ledger;

  g_assert_false (self->running);

  if (self->destroy_gate != NULL)
    test_gate_pass (self->destroy_gate);
  if (self->destroy_func != NULL)
    self->destroy_func (self->data);

  self->destroy_thread = test_thread_id ();
  g_assert_cmpuint (self->destroys++, ==, 0);

  /* Last, because a test that waits for this total may free the ledger at once. */
  ledger->destroys++;
}

static void
free_job (gpointer job, gpointer ledger)
{
  g_assert_true (((TestJob *) job)->ledger == ledger);
  test_job_destroy (job);
}

XexJob
test_ledger_describe (TestLedger *ledger, guint index)
{
  return (XexJob){ test_job_run, test_ledger_job (ledger, index), free_job, ledger };
}

void
test_ledger_check_counts (TestLedger *ledger,
                          guint begin,
                          guint end,
                          guint runs,
                          guint destroys,
                          const char *location)
{
  for (guint i = begin; i < end; i++)
    {
      TestJob *job = test_ledger_job (ledger, i);
      guint seen_runs = job->runs;
      guint seen_destroys = job->destroys;

      if (seen_runs != runs || seen_destroys != destroys)
        g_error ("%s: job %u had %u runs and %u destroys, not %u and %u", location, i, seen_runs,
                 seen_destroys, runs, destroys);
    }
}

void
test_ledger_check_order (TestLedger *ledger, guint begin, guint end, const char *location)
{
  for (guint i = begin; i < end; i++)
    {
      TestJob *job = test_ledger_job (ledger, i);

      if (job->runs == 0)
        g_error ("%s: job %u has not run", location, i);
      if (i > begin && job->order < test_ledger_job (ledger, i - 1)->order)
        g_error ("%s: job %u started before job %u", location, i, i - 1);
    }
}
