/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Closing and waiting for a pool, and letting go of it. */

#include "support/pool.h"
#include "support/process.h"

static const TestCallFunc waits[] = { test_pool_call_wait, test_pool_call_wait_idle,
                                      test_pool_call_shutdown };

static void
test_close_drains (TestPool *t)
{
  test_pool_start_held (t, 2, 8);
  test_pool_post (t, 0, 8);

  xex_pool_close (t->pool);
  xex_pool_close (t->pool);
  test_assert_stat (t, closed, TRUE);
  test_assert_stat (t, cancelling, FALSE);
  test_assert_jobs (t->ledger, 0, 8, 0, 0);

  test_gate_open (t->hold);
  test_assert_ok (t, test_pool_call_wait (t, &t->error));
  test_assert_jobs (t->ledger, 0, 8, 1, 1);
}

static void
test_wait_needs_close (TestPool *t)
{
  test_pool_start (t, 1, 1);

  test_assert_refused (t, xex_pool_wait (t->pool, -1, NULL, &t->error), XEX_ERROR_NOT_CLOSED);
  test_assert_refused (t, xex_pool_wait (t->pool, 0, NULL, &t->error), XEX_ERROR_NOT_CLOSED);
  test_assert_stat (t, closed, FALSE);
}

static void
test_timeouts (TestPool *t)
{
  gboolean (*const timed_waits[]) (XexPool *, gint64, GCancellable *,
                                   GError **) = { xex_pool_wait, xex_pool_wait_idle };

  for (guint i = 0; i < G_N_ELEMENTS (timed_waits); i++)
    {
      gint64 start;

      test_pool_start_held (t, 1, 1);
      xex_pool_close (t->pool);

      test_assert_refused (t, timed_waits[i](t->pool, 0, NULL, &t->error), XEX_ERROR_TIMED_OUT);
      start = g_get_monotonic_time ();
      test_assert_refused (t, timed_waits[i](t->pool, TEST_POOL_TIMEOUT_US, NULL, &t->error),
                           XEX_ERROR_TIMED_OUT);
      g_assert_cmpint (g_get_monotonic_time () - start, >=, TEST_POOL_TIMEOUT_US);

      test_gate_open (t->hold);
      test_assert_ok (t, timed_waits[i](t->pool, G_MAXINT64, NULL, &t->error));

      /* It can be repeated, and being drained beats having no time. */
      test_assert_ok (t, timed_waits[i](t->pool, 0, NULL, &t->error));
      test_assert_ok (t, timed_waits[i](t->pool, -1, NULL, &t->error));
    }
}

static void
test_poll_unused_pool (TestPool *t)
{
  test_pool_start (t, 4, 1);
  test_assert_ok (t, xex_pool_wait_idle (t->pool, 0, NULL, &t->error));

  xex_pool_close (t->pool);
  test_assert_ok (t, xex_pool_wait (t->pool, 0, NULL, &t->error));
}

static void
test_cancel_a_wait (TestPool *t)
{
  for (guint i = 0; i < G_N_ELEMENTS (waits); i++)
    {
      TestCall *call;

      test_pool_start_held (t, 1, 1);
      test_pool_post (t, 0, 1);
      if (waits[i] == test_pool_call_wait)
        xex_pool_close (t->pool);

      call = test_call_start_asleep (waits[i], t);
      g_cancellable_cancel (t->cancellable);
      test_assert_cancelled (t, test_call_finish (call, &t->error));
      test_assert_cancelled (t, waits[i](t, &t->error));

      test_assert_stat (t, closed, waits[i] != test_pool_call_wait_idle);
      test_pool_drain (t);
      test_assert_ran (t->ledger, 0);
    }
}

/* Two of each kind of wait sleep on a closed pool until t->gate opens. */
static void
check_waits_sleep_until_gate (TestPool *t)
{
  TestCall *calls[2 * G_N_ELEMENTS (waits)];

  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    calls[i] = test_call_start_asleep (waits[i / 2], t);

  test_gate_open (t->gate);
  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    {
      test_assert_ok (t, test_call_finish (calls[i], &t->error));
      g_assert_cmpuint (test_pool_job (t, 0)->destroys, ==, 1);
    }
}

static void
test_waits_cover_destructor (TestPool *t)
{
  test_pool_start (t, 2, 1);
  test_pool_job (t, 0)->destroy_gate = t->gate;
  test_pool_post (t, 0, 1);
  test_gate_wait_for_arrivals (t->gate, 1);
  test_assert_stat (t, running, 1);

  xex_pool_close (t->pool);
  check_waits_sleep_until_gate (t);
}

static gboolean
call_cancel (gpointer data, GError **error)
{
  xex_pool_cancel (((TestPool *) data)->pool);

  return TRUE;
}

static void
test_waits_cover_cancel_elsewhere (TestPool *t)
{
  TestCall *canceller;

  test_pool_start_held (t, 1, 1);
  test_pool_job (t, 0)->destroy_gate = t->gate;
  test_pool_post (t, 0, 1);
  canceller = test_call_start (call_cancel, t);
  test_gate_wait_for_arrivals (t->gate, 1);

  test_gate_open (t->hold);
  test_wait_until (test_pool_get_stats (t->pool).executed == 1);
  test_assert_stat (t, running, 1);

  check_waits_sleep_until_gate (t);
  test_call_finish (canceller, NULL);
}

static void
try_each_wait (gpointer data)
{
  TestPool *t = data;

  for (guint i = 0; i < G_N_ELEMENTS (waits); i++)
    test_assert_refused (t, waits[i](t, &t->error), XEX_ERROR_WOULD_DEADLOCK);

  test_assert_refused (t, xex_pool_wait (t->pool, G_MAXINT64, NULL, &t->error),
                       XEX_ERROR_WOULD_DEADLOCK);
  test_assert_refused (t, xex_pool_wait_idle (t->pool, 0, NULL, &t->error),
                       XEX_ERROR_WOULD_DEADLOCK);
}

static void
try_each_wait_in_job (gpointer t, GError **error)
{
  try_each_wait (t);
}

static void
test_wait_from_own_job (TestPool *t)
{
  test_pool_start_held (t, 2, 1);
  test_pool_job (t, 0)->func = try_each_wait_in_job;
  test_pool_job (t, 0)->destroy_func = try_each_wait;
  test_pool_post (t, 0, 1);
  xex_pool_close (t->pool);

  test_pool_drain (t);
  test_assert_ran (t->ledger, 0);
}

static void
test_wait_from_discarded_destructor (TestPool *t)
{
  test_pool_start_held (t, 1, 1);
  test_pool_job (t, 0)->destroy_func = try_each_wait;
  test_pool_post (t, 0, 1);

  xex_pool_cancel (t->pool);
  test_assert_discarded (t->ledger, 0);
}

static void
use_another_pool (TestPool *t)
{
  g_autoptr (XexPool) other = test_pool_try_new (t->scheduling, 1, 1, NULL);

  g_assert_true (xex_pool_is_worker_thread (t->pool));
  g_assert_false (xex_pool_is_worker_thread (other));

  g_assert_true (xex_pool_try_post (other, TEST_JOB (t->ledger, 0), NULL));
  test_assert_ok (t, xex_pool_wait_idle (other, -1, NULL, &t->error));
  test_assert_ok (t, xex_pool_shutdown (other, NULL, &t->error));
  test_assert_ran (t->ledger, 0);
  g_assert_cmpuint (test_pool_job (t, 0)->run_thread, !=, test_thread_id ());
}

static void
test_wait_from_other_pool (TestPool *t)
{
  test_pool_start (t, 1, 1);
  g_assert_false (xex_pool_is_worker_thread (t->pool));
  test_pool_run_in_job (t, use_another_pool);
}

static void
test_wait_idle_again_and_again (TestPool *t)
{
  test_pool_start (t, 3, 2);

  for (guint i = 0; i < TEST_POOL_JOBS; i++)
    {
      test_pool_post (t, i, i + 1);
      test_pool_drain (t);
      test_assert_ran (t->ledger, i);
    }
}

static GPrivate exit_notice = G_PRIVATE_INIT (test_job_destroy);

#define EXIT_NOTICES 4000

/* Destroys a job of the ledger as the worker's thread exits, which only a join waits for. */
static void
leave_exit_notice (gpointer job, GError **error)
{
  g_private_set (&exit_notice, job);
  test_gate_pass (((TestPool *) ((TestJob *) job)->data)->hold);
}

/* Two held workers, each with an exit notice, and jobs 0 to 7 queued. */
static void
start_with_backlog (TestPool *t)
{
  test_pool_start (t, 2, 8);
  for (guint i = 0; i < 2; i++)
    g_assert_true (xex_pool_try_post (t->pool, leave_exit_notice,
                                      test_pool_job (t, EXIT_NOTICES + i), NULL, NULL));
  test_gate_wait_for_arrivals (t->hold, 2);
  test_pool_post (t, 0, 8);
}

static void
check_drains_and_joins (TestPool *t, TestCallFunc end)
{
  TestCall *call = test_call_start_asleep (end, t);

  test_gate_open (t->hold);
  test_assert_ok (t, test_call_finish (call, &t->error));
  test_assert_jobs (t->ledger, 0, 8, 1, 1);
  test_assert_jobs (t->ledger, EXIT_NOTICES, EXIT_NOTICES + 2, 0, 1);
}

static void
test_shutdown (TestPool *t)
{
  start_with_backlog (t);
  check_drains_and_joins (t, test_pool_call_shutdown);

  for (guint i = 0; i < G_N_ELEMENTS (waits); i++)
    test_assert_ok (t, waits[i](t, &t->error));
  g_assert_cmpuint (xex_pool_cancel_pending (t->pool), ==, 0);
  xex_pool_cancel (t->pool);
  test_assert_stat (t, executed, 10);
}

static gboolean
shut_down_and_check_joined (gpointer data, GError **error)
{
  TestPool *t = data;
  gboolean result = test_pool_call_shutdown (t, error);

  test_assert_jobs (t->ledger, EXIT_NOTICES, EXIT_NOTICES + 2, 0, 1);

  return result;
}

static void
test_concurrent_shutdowns (TestPool *t)
{
  TestCall *calls[4];

  start_with_backlog (t);
  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    calls[i] = test_call_start_asleep (shut_down_and_check_joined, t);

  test_gate_open (t->hold);
  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    test_assert_ok (t, test_call_finish (calls[i], &t->error));
}

static gboolean
leave_scope (gpointer data, GError **error)
{
  g_autoptr (XexPoolScope) scope = g_object_ref (((TestPool *) data)->pool);

  return scope != NULL;
}

static void
test_scope (TestPool *t)
{
  gpointer weak;

  start_with_backlog (t);
  check_drains_and_joins (t, leave_scope);
  test_assert_stat (t, closed, TRUE);

  /* The scope dropped its reference and no other. */
  weak = t->pool;
  g_object_add_weak_pointer (weak, &weak);
  g_clear_object (&t->pool);
  g_assert_null (weak);
}

static void
leave_scope_in_job (TestPool *t)
{
  test_pool_post (t, 0, 4);
  leave_scope (t, NULL);
  test_assert_stat (t, closed, TRUE);
}

static void
test_scope_on_own_worker (TestPool *t)
{
  test_pool_start (t, 1, 8);
  test_pool_run_in_job (t, leave_scope_in_job);

  test_assert_ok (t, test_pool_call_wait (t, &t->error));
  test_assert_jobs (t->ledger, 0, 4, 1, 1);
}

/* t->data is the pool, and whoever calls this has the last reference. */
static void
drop_pool (gpointer data)
{
  g_object_unref (((TestPool *) data)->data);
}

static gboolean
call_drop_pool (gpointer t, GError **error)
{
  drop_pool (t);

  return TRUE;
}

static void
drop_pool_in_job (gpointer t, GError **error)
{
  drop_pool (t);
}

static void
use_dropped_pool (gpointer data, GError **error)
{
  g_autoptr (XexPool) pool = g_object_ref (((TestPool *) data)->data);
  g_autoptr (GError) refusal = NULL;

  g_assert_true (XEX_IS_POOL (pool));
  g_assert_true (xex_pool_is_worker_thread (pool));
  g_assert_true (test_pool_get_stats (pool).closed);
  test_assert_fails (xex_pool_try_post (pool, test_gate_job, NULL, NULL, &refusal), &refusal,
                     XEX_ERROR, XEX_ERROR_CLOSED);
}

static void
test_last_unref (TestPool *t)
{
  start_with_backlog (t);
  for (guint i = 0; i < 8; i++)
    test_pool_job (t, i)->func = use_dropped_pool;

  t->data = g_steal_pointer (&t->pool);
  check_drains_and_joins (t, call_drop_pool);
}

static void
note_finalized (gpointer flag)
{
  *(atomic_bool *) flag = TRUE;
}

static void
use_pool_once_dropped (gpointer data, GError **error)
{
  TestPool *t = data;

  test_wait_until (test_pool_get_stats (t->data).closed);
  use_dropped_pool (t, error);
}

static void
check_last_unref_on_worker (TestPool *t, guint threads, gboolean in_destructor)
{
  guint threads_before;
  atomic_bool finalized = FALSE;

  test_pool_start (t, threads, 8);
  threads_before = test_count_threads ();
  g_object_set_data_full (G_OBJECT (t->pool), "finalized", &finalized, note_finalized);

  test_pool_job (t, 0)->gate = t->gate;
  if (in_destructor)
    test_pool_job (t, 0)->destroy_func = drop_pool;
  else
    test_pool_job (t, 0)->func = drop_pool_in_job;
  t->data = t->pool;
  test_pool_post (t, 0, 1);
  test_gate_wait_for_arrivals (t->gate, 1);

  for (guint i = 1; i < 8; i++)
    test_pool_job (t, i)->func = use_pool_once_dropped;
  test_pool_post (t, 1, 8);

  t->pool = NULL;
  test_gate_open (t->gate);
  test_wait_until (finalized);
  test_assert_jobs (t->ledger, 0, 8, 1, 1);
  test_wait_until (test_count_threads () <= threads_before - threads);
}

static void
test_last_unref_in_job (TestPool *t)
{
  for (guint round = 0; round < 30; round++)
    check_last_unref_on_worker (t, 1 + round % 3, FALSE);
}

static void
test_last_unref_in_destructor (TestPool *t)
{
  for (guint round = 0; round < 30; round++)
    check_last_unref_on_worker (t, 1 + round % 3, TRUE);
}

static gboolean
cancel_pending_without_reference (gpointer t, GError **error)
{
  return xex_pool_cancel_pending (((TestPool *) t)->data) == 4;
}

/* The shutdown cannot wait for the destructor that causes it, so it follows the discarding. */
static void
test_last_unref_in_discarded_destructor (TestPool *t)
{
  atomic_bool finalized = FALSE;
  TestCall *call;

  test_pool_start_held (t, 1, 8);
  g_object_set_data_full (G_OBJECT (t->pool), "finalized", &finalized, note_finalized);
  test_pool_job (t, 1)->destroy_func = drop_pool;
  test_pool_post (t, 0, 4);

  t->data = g_steal_pointer (&t->pool);
  call = test_call_start_asleep (cancel_pending_without_reference, t);
  test_assert_jobs (t->ledger, 0, 4, 0, 1);

  test_gate_open (t->hold);
  g_assert_true (test_call_finish (call, NULL));
  g_assert_true (finalized);
}

static void
test_run_dispose (TestPool *t)
{
  test_pool_start (t, 2, 8);
  test_pool_post (t, 0, 8);

  g_object_run_dispose (G_OBJECT (t->pool));
  test_assert_jobs (t->ledger, 0, 8, 1, 1);
  test_assert_refused (t, test_pool_offer (t, 8, 9, 0, &t->error), XEX_ERROR_CLOSED);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add ("/pool/ending/close-drains", test_close_drains);
  test_pool_add ("/pool/ending/wait-needs-close", test_wait_needs_close);
  test_pool_add ("/pool/ending/timeouts", test_timeouts);
  test_pool_add ("/pool/ending/poll-unused-pool", test_poll_unused_pool);
  test_pool_add ("/pool/ending/cancel-a-wait", test_cancel_a_wait);
  test_pool_add ("/pool/ending/waits-cover-destructor", test_waits_cover_destructor);
  test_pool_add ("/pool/ending/waits-cover-cancel-elsewhere", test_waits_cover_cancel_elsewhere);
  test_pool_add ("/pool/ending/wait-from-own-job", test_wait_from_own_job);
  test_pool_add ("/pool/ending/wait-from-discarded-destructor",
                 test_wait_from_discarded_destructor);
  test_pool_add ("/pool/ending/wait-from-other-pool", test_wait_from_other_pool);
  test_pool_add ("/pool/ending/wait-idle-again-and-again", test_wait_idle_again_and_again);
  test_pool_add ("/pool/ending/shutdown", test_shutdown);
  test_pool_add ("/pool/ending/concurrent-shutdowns", test_concurrent_shutdowns);
  test_pool_add ("/pool/ending/scope", test_scope);
  test_pool_add ("/pool/ending/scope-on-own-worker", test_scope_on_own_worker);
  test_pool_add ("/pool/ending/last-unref", test_last_unref);
  test_pool_add ("/pool/ending/last-unref-in-job", test_last_unref_in_job);
  test_pool_add ("/pool/ending/last-unref-in-destructor", test_last_unref_in_destructor);
  test_pool_add ("/pool/ending/last-unref-in-discarded-destructor",
                 test_last_unref_in_discarded_destructor);
  test_pool_add ("/pool/ending/run-dispose", test_run_dispose);

  return g_test_run ();
}
