/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* How jobs get into a pool, and what becomes of those that do not. */

#include "support/pool.h"

typedef enum
{
  TRY_POST,
  POST_WITH_CONTEXT,
  POST_WITH_TIMEOUT,
  TRY_SUBMIT,
  SUBMIT,
  OFFER,
  OFFER_TASK,
  N_FORMS
} Form;

static const Form waiting_forms[] = { POST_WITH_CONTEXT, POST_WITH_TIMEOUT, SUBMIT, OFFER,
                                      OFFER_TASK };
static const Form cancellable_forms[] = { POST_WITH_CONTEXT, SUBMIT, OFFER, OFFER_TASK };
static const Form timed_forms[] = { POST_WITH_TIMEOUT, OFFER, OFFER_TASK };
static const Form polling_forms[] = { TRY_POST, TRY_SUBMIT, OFFER, OFFER_TASK };

static const guint limits[] = { 1, 3, 1000 };

/* One call of any form, for one job of the ledger. */
typedef struct
{
  TestPool *t;
  Form form;
  guint index;
  gint64 timeout_us; /* for the forms that take one */
  gboolean null_function;
} Attempt;

static gboolean
admit (gpointer data, GError **error)
{
  const Attempt *attempt = data;
  XexPool *pool = attempt->t->pool;
  GCancellable *cancellable = attempt->t->cancellable;
  gint64 timeout_us = attempt->timeout_us;
  XexJob job = test_ledger_describe (attempt->t->ledger, attempt->index);
  XexTaskFunc task = test_job_run_task;
  g_autoptr (XexFuture) future = NULL;

  if (attempt->null_function)
    {
      job.func = NULL;
      task = NULL;
    }

  switch (attempt->form)
    {
    case TRY_POST:
      return xex_pool_try_post (pool, job.func, job.data, test_job_destroy, error);
    case POST_WITH_CONTEXT:
      return xex_pool_post_with_context (pool, cancellable, job.func, job.data, test_job_destroy,
                                         error);
    case POST_WITH_TIMEOUT:
      return xex_pool_post_with_timeout (pool, timeout_us, job.func, job.data, test_job_destroy,
                                         error);
    case OFFER:
      return xex_pool_offer (pool, &job, 1, timeout_us, cancellable, error);
    case TRY_SUBMIT:
      future = xex_pool_try_submit (pool, task, job.data, test_job_destroy, error);
      break;
    case SUBMIT:
      future = xex_pool_submit (pool, cancellable, task, job.data, test_job_destroy, error);
      break;
    case OFFER_TASK:
      future = xex_pool_offer_task (pool, task, job.data, test_job_destroy, timeout_us, cancellable,
                                    error);
      break;
    case N_FORMS:
    default:
      g_assert_not_reached ();
    }

  return future != NULL;
}

/* An offer leaves a refused job with its caller. Every other form destroys it there. */
static void
check_refusal (const Attempt *attempt, guint thread_id, GQuark domain, gint code)
{
  TestPool *t = attempt->t;

  g_assert_error (t->error, domain, code);
  if (domain == XEX_ERROR)
    g_assert_true (g_str_has_prefix (t->error->message, "pool: "));
  g_clear_error (&t->error);

  if (attempt->form == OFFER || attempt->form == OFFER_TASK)
    {
      test_assert_untouched (t->ledger, attempt->index);
    }
  else
    {
      test_assert_discarded (t->ledger, attempt->index);
      test_assert_destroyed_on (t->ledger, attempt->index, thread_id);
    }
}

static void
expect_refusal (Attempt attempt, GQuark domain, gint code)
{
  g_assert_false (admit (&attempt, &attempt.t->error));
  check_refusal (&attempt, test_thread_id (), domain, code);
}

static void
expect_refusal_of_sleeper (const Attempt *attempt, TestCall *call, GQuark domain, gint code)
{
  guint thread_id = test_call_get_thread_id (call);

  g_assert_false (test_call_finish (call, &attempt->t->error));
  check_refusal (attempt, thread_id, domain, code);
}

/* One held worker, and job 0 in the only slot. */
static void
start_full (TestPool *t)
{
  test_pool_start_held (t, 1, 1);
  test_pool_post (t, 0, 1);
}

static void
test_every_form (TestPool *t)
{
  test_pool_start (t, 2, N_FORMS);

  for (Form form = 0; form < N_FORMS; form++)
    test_assert_ok (t, admit (&(Attempt){ t, form, form, G_MAXINT64 }, &t->error));
  test_pool_drain (t);

  test_assert_jobs (t->ledger, 0, N_FORMS, 1, 1);
  for (guint i = 0; i < N_FORMS; i++)
    {
      g_assert_cmpuint (test_pool_job (t, i)->run_thread, !=, test_thread_id ());
      test_assert_destroyed_on (t->ledger, i, test_pool_job (t, i)->run_thread);
    }
}

static void
test_no_destructor (TestPool *t)
{
  XexJob job = { test_gate_job, NULL };

  test_pool_start (t, 1, 2);
  job.data = t->gate;
  test_gate_open (t->gate);

  g_assert_true (xex_pool_try_post (t->pool, test_gate_job, t->gate, NULL, NULL));
  g_assert_true (xex_pool_offer (t->pool, &job, 1, 0, NULL, NULL));
  test_gate_wait_for_arrivals (t->gate, 2);

  xex_pool_close (t->pool);
  g_assert_false (xex_pool_try_post (t->pool, test_gate_job, t->gate, NULL, NULL));
  g_assert_null (xex_pool_try_submit (t->pool, test_job_run_task, NULL, NULL, NULL));
}

static void
fill_exactly (TestPool *t)
{
  guint capacity = xex_pool_get_capacity (t->pool);

  for (guint i = 0; i < capacity; i++)
    test_assert_ok (t, xex_pool_try_post (t->pool, TEST_JOB (t->ledger, i), &t->error));

  expect_refusal ((Attempt){ t, TRY_POST, capacity }, XEX_ERROR, XEX_ERROR_FULL);
  test_assert_stat (t, queued, capacity);
}

/* Running jobs hold no slot, and a submission tries every worker's queue. */
static void
test_exact_capacity (TestPool *t)
{
  for (guint threads = 1; threads <= 3; threads++)
    for (guint i = 0; i < G_N_ELEMENTS (limits); i++)
      {
        guint capacity = limits[i] * (t->scheduling == XEX_SCHEDULING_FIFO ? 1 : threads);

        test_pool_start_held (t, threads, limits[i]);
        g_assert_cmpuint (xex_pool_get_capacity (t->pool), ==, capacity);
        fill_exactly (t);
        test_pool_drain (t);
        test_assert_jobs (t->ledger, 0, capacity, 1, 1);
      }
}

static void
test_exact_capacity_from_job (TestPool *t)
{
  for (guint threads = 1; threads <= 3; threads++)
    for (guint i = 0; i < G_N_ELEMENTS (limits); i++)
      {
        test_pool_start (t, threads, limits[i]);
        test_pool_hold_workers (t, threads - 1);
        test_pool_run_in_job (t, fill_exactly);
        test_pool_drain (t);
        test_assert_jobs (t->ledger, 0, xex_pool_get_capacity (t->pool), 1, 1);
      }
}

static void
post_one_then_fill (TestPool *t)
{
  guint capacity = xex_pool_get_capacity (t->pool);

  g_assert_true (xex_pool_try_post (t->pool, TEST_JOB (t->ledger, 0), NULL));
  for (guint i = 1; i <= capacity; i++)
    {
      Attempt attempt = { t, TRY_POST, i };

      g_assert_cmpint (test_call_elsewhere (admit, &attempt, NULL), ==, i < capacity);
    }
  expect_refusal ((Attempt){ t, TRY_POST, capacity + 1 }, XEX_ERROR, XEX_ERROR_FULL);
}

/* Workers and outsiders draw on the same slots: neither has a reserve. */
static void
test_shared_capacity (TestPool *t)
{
  test_pool_start (t, 2, 5);
  test_pool_hold_workers (t, 1);
  test_pool_run_in_job (t, post_one_then_fill);
}

/* Slots that have been through a great many jobs are all still there. */
static void
test_capacity_after_use (TestPool *t)
{
  test_pool_start (t, 3, 7);
  test_pool_post (t, 100, TEST_POOL_JOBS);
  test_assert_ok (t, test_pool_call_wait_idle (t, &t->error));

  test_pool_hold_workers (t, 3);
  fill_exactly (t);
}

static void
test_full (TestPool *t)
{
  start_full (t);

  for (guint i = 0; i < G_N_ELEMENTS (polling_forms); i++)
    expect_refusal ((Attempt){ t, polling_forms[i], 1 + i }, XEX_ERROR, XEX_ERROR_FULL);

  test_assert_stat (t, rejected, G_N_ELEMENTS (polling_forms));
  test_assert_stat (t, submitted, 2);
}

static void
test_timeout (TestPool *t)
{
  start_full (t);

  for (guint i = 0; i < G_N_ELEMENTS (timed_forms); i++)
    {
      gint64 start = g_get_monotonic_time ();

      expect_refusal ((Attempt){ t, timed_forms[i], 1 + i, TEST_POOL_TIMEOUT_US }, XEX_ERROR,
                      XEX_ERROR_TIMED_OUT);
      g_assert_cmpint (g_get_monotonic_time () - start, >=, TEST_POOL_TIMEOUT_US);
    }

  test_assert_stat (t, rejected, G_N_ELEMENTS (timed_forms));
}

static void
test_time_already_spent (TestPool *t)
{
  static const gint64 timeouts[] = { 0, -1, G_MININT64 };

  test_pool_start (t, 1, 8);

  for (guint i = 0; i < G_N_ELEMENTS (timeouts); i++)
    expect_refusal ((Attempt){ t, POST_WITH_TIMEOUT, i, timeouts[i] }, XEX_ERROR,
                    XEX_ERROR_TIMED_OUT);

  test_assert_stat (t, submitted, 0);
  test_assert_stat (t, rejected, G_N_ELEMENTS (timeouts));
}

static void
test_room_beats_timeout (TestPool *t)
{
  test_pool_start (t, 1, 1000);

  for (guint i = 0; i < 999; i++)
    {
      Attempt attempt = { t, timed_forms[i % G_N_ELEMENTS (timed_forms)], i, 1 };

      test_assert_ok (t, admit (&attempt, &t->error));
    }
}

static void
check_waits_for_room (TestPool *t, Form form, gint64 timeout_us)
{
  Attempt attempt = { t, form, 1, timeout_us };
  TestCall *call;

  start_full (t);
  call = test_call_start_asleep (admit, &attempt);
  test_assert_untouched (t->ledger, 1);

  /* The slot comes free as job 0 starts, not as it ends. */
  test_pool_job (t, 0)->gate = t->gate;
  test_gate_open (t->hold);
  test_assert_ok (t, test_call_finish (call, &t->error));

  test_gate_open (t->gate);
  test_pool_drain (t);
  test_assert_jobs (t->ledger, 0, 2, 1, 1);
  test_assert_stat (t, rejected, 0);
}

static void
test_waits_for_room (TestPool *t)
{
  for (guint i = 0; i < G_N_ELEMENTS (waiting_forms); i++)
    check_waits_for_room (t, waiting_forms[i], G_MAXINT64);

  check_waits_for_room (t, OFFER, -1);
  check_waits_for_room (t, OFFER_TASK, G_MININT64);
}

/* Room for one job is enough to wake a sleeper, however large the queue. */
static void
test_one_slot_wakes_sleeper (TestPool *t)
{
  TestCall *call;

  test_pool_start_held (t, 1, 1000);
  for (guint i = 0; i <= 1000; i++)
    test_pool_job (t, i)->gate = t->gate;
  test_pool_post (t, 0, 1000);
  call = test_pool_post_asleep (t, 1000);

  test_gate_open (t->hold);
  test_assert_ok (t, test_call_finish (call, &t->error));
}

static void
test_many_sleepers (TestPool *t)
{
  TestCall *calls[8];

  start_full (t);
  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    calls[i] = test_pool_post_asleep (t, 1 + i);

  test_gate_open (t->hold);
  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    test_assert_ok (t, test_call_finish (calls[i], &t->error));

  test_pool_drain (t);
  test_assert_jobs (t->ledger, 0, 1 + G_N_ELEMENTS (calls), 1, 1);
}

static void
test_already_cancelled (TestPool *t)
{
  test_pool_start (t, 1, 8);
  g_cancellable_cancel (t->cancellable);

  for (guint i = 0; i < G_N_ELEMENTS (cancellable_forms); i++)
    expect_refusal ((Attempt){ t, cancellable_forms[i], i, -1 }, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  test_assert_stat (t, submitted, 0);
  test_assert_stat (t, rejected, 0);
}

static void
test_cancelled_asleep (TestPool *t)
{
  for (guint i = 0; i < G_N_ELEMENTS (cancellable_forms); i++)
    {
      Attempt attempt = { t, cancellable_forms[i], 1, -1 };
      TestCall *call;

      start_full (t);
      call = test_call_start_asleep (admit, &attempt);
      g_cancellable_cancel (t->cancellable);
      expect_refusal_of_sleeper (&attempt, call, G_IO_ERROR, G_IO_ERROR_CANCELLED);
      test_assert_stat (t, rejected, 0);
    }
}

static void
test_cancellable_bounds_admission_only (TestPool *t)
{
  test_pool_start_held (t, 1, 8);

  for (guint i = 0; i < G_N_ELEMENTS (cancellable_forms); i++)
    g_assert_true (admit (&(Attempt){ t, cancellable_forms[i], i, -1 }, NULL));
  g_cancellable_cancel (t->cancellable);

  test_pool_drain (t);
  test_assert_jobs (t->ledger, 0, G_N_ELEMENTS (cancellable_forms), 1, 1);
}

static void
test_closed (TestPool *t)
{
  test_pool_start (t, 1, 8);
  xex_pool_close (t->pool);

  for (Form form = 0; form < N_FORMS; form++)
    expect_refusal ((Attempt){ t, form, form, G_MAXINT64 }, XEX_ERROR, XEX_ERROR_CLOSED);

  test_assert_ok (t, test_pool_call_shutdown (t, &t->error));
  for (Form form = 0; form < N_FORMS; form++)
    expect_refusal ((Attempt){ t, form, N_FORMS + form, G_MAXINT64 }, XEX_ERROR, XEX_ERROR_CLOSED);

  test_assert_stat (t, rejected, N_FORMS + N_FORMS);
}

static void
close_and_post (TestPool *t)
{
  xex_pool_close (t->pool);

  for (Form form = 0; form < N_FORMS; form++)
    expect_refusal ((Attempt){ t, form, form, G_MAXINT64 }, XEX_ERROR, XEX_ERROR_CLOSED);
}

static void
test_closed_to_own_jobs (TestPool *t)
{
  test_pool_start (t, 2, 8);
  test_pool_run_in_job (t, close_and_post);
}

static void
check_ending_wakes_sleepers (TestPool *t, void (*end) (XexPool *pool))
{
  Attempt attempts[G_N_ELEMENTS (waiting_forms)];
  TestCall *calls[G_N_ELEMENTS (waiting_forms)];

  start_full (t);
  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    {
      attempts[i] = (Attempt){ t, waiting_forms[i], 1 + i, G_MAXINT64 };
      calls[i] = test_call_start_asleep (admit, &attempts[i]);
    }

  end (t->pool);
  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    expect_refusal_of_sleeper (&attempts[i], calls[i], XEX_ERROR, XEX_ERROR_CLOSED);

  test_assert_stat (t, rejected, G_N_ELEMENTS (calls));
}

static void
test_closed_asleep (TestPool *t)
{
  check_ending_wakes_sleepers (t, xex_pool_close);
  check_ending_wakes_sleepers (t, xex_pool_cancel);
}

static void
test_null_function (TestPool *t)
{
  test_pool_start (t, 1, 8);

  for (Form form = 0; form < N_FORMS; form++)
    expect_refusal ((Attempt){ t, form, form, G_MAXINT64, .null_function = TRUE }, XEX_ERROR,
                    XEX_ERROR_INVALID_ARGUMENT);

  test_assert_stat (t, submitted, 0);
  test_assert_stat (t, rejected, 0);
}

/* Arguments, cancelled, closed, too large, room: each hides those after it. */
static void
test_order_of_checks (TestPool *t)
{
  start_full (t);
  test_assert_refused (t, test_pool_offer (t, 1, 2, 0, &t->error), XEX_ERROR_FULL);
  test_assert_refused (t, test_pool_offer (t, 1, 3, 0, &t->error), XEX_ERROR_TOO_LARGE);

  xex_pool_close (t->pool);
  test_assert_refused (t, test_pool_offer (t, 1, 3, 0, &t->error), XEX_ERROR_CLOSED);

  g_cancellable_cancel (t->cancellable);
  test_assert_cancelled (t, test_pool_offer (t, 1, 3, 0, &t->error));
  for (guint i = 0; i < G_N_ELEMENTS (cancellable_forms); i++)
    expect_refusal ((Attempt){ t, cancellable_forms[i], 10 + i }, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  for (Form form = 0; form < N_FORMS; form++)
    expect_refusal ((Attempt){ t, form, 20 + form, .null_function = TRUE }, XEX_ERROR,
                    XEX_ERROR_INVALID_ARGUMENT);
}

static void
test_retry_refused_offer (TestPool *t)
{
  g_autoptr (XexFuture) future = NULL;

  start_full (t);
  expect_refusal ((Attempt){ t, OFFER, 1 }, XEX_ERROR, XEX_ERROR_FULL);
  expect_refusal ((Attempt){ t, OFFER_TASK, 2 }, XEX_ERROR, XEX_ERROR_FULL);

  test_pool_drain (t);
  test_assert_ok (t, test_pool_offer (t, 1, 2, 0, &t->error));
  future = xex_pool_offer_task (t->pool, TEST_TASK (t->ledger, 2), -1, NULL, &t->error);
  g_assert_cmpint (xex_future_get_int (future, &t->error), ==, 2);
}

static void
use_pool (gpointer data)
{
  TestPool *t = data;

  test_pool_get_stats (t->pool);
  xex_pool_cancel_pending (t->pool);
  g_assert_true (xex_pool_try_post (t->pool, TEST_JOB (t->ledger, 2), NULL));
}

/* It would hang if the pool held a lock around the destructor. */
static void
test_refused_destructor_uses_pool (TestPool *t)
{
  start_full (t);
  test_pool_job (t, 1)->destroy_func = use_pool;
  expect_refusal ((Attempt){ t, POST_WITH_TIMEOUT, 1, 1 }, XEX_ERROR, XEX_ERROR_TIMED_OUT);

  test_pool_drain (t);
  test_assert_discarded (t->ledger, 0);
  test_assert_ran (t->ledger, 2);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add ("/pool/admission/every-form", test_every_form);
  test_pool_add ("/pool/admission/no-destructor", test_no_destructor);
  test_pool_add ("/pool/admission/exact-capacity", test_exact_capacity);
  test_pool_add ("/pool/admission/exact-capacity-from-job", test_exact_capacity_from_job);
  test_pool_add ("/pool/admission/shared-capacity", test_shared_capacity);
  test_pool_add ("/pool/admission/capacity-after-use", test_capacity_after_use);
  test_pool_add ("/pool/admission/full", test_full);
  test_pool_add ("/pool/admission/timeout", test_timeout);
  test_pool_add ("/pool/admission/time-already-spent", test_time_already_spent);
  test_pool_add ("/pool/admission/room-beats-timeout", test_room_beats_timeout);
  test_pool_add ("/pool/admission/waits-for-room", test_waits_for_room);
  test_pool_add ("/pool/admission/one-slot-wakes-sleeper", test_one_slot_wakes_sleeper);
  test_pool_add ("/pool/admission/many-sleepers", test_many_sleepers);
  test_pool_add ("/pool/admission/already-cancelled", test_already_cancelled);
  test_pool_add ("/pool/admission/cancelled-asleep", test_cancelled_asleep);
  test_pool_add ("/pool/admission/cancellable-bounds-admission-only",
                 test_cancellable_bounds_admission_only);
  test_pool_add ("/pool/admission/closed", test_closed);
  test_pool_add ("/pool/admission/closed-to-own-jobs", test_closed_to_own_jobs);
  test_pool_add ("/pool/admission/closed-asleep", test_closed_asleep);
  test_pool_add ("/pool/admission/null-function", test_null_function);
  test_pool_add ("/pool/admission/order-of-checks", test_order_of_checks);
  test_pool_add ("/pool/admission/retry-refused-offer", test_retry_refused_offer);
  test_pool_add ("/pool/admission/refused-destructor-uses-pool", test_refused_destructor_uses_pool);

  return g_test_run ();
}
