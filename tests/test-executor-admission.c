/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Getting jobs into an XexOwnerExecutor, and who owns a job that does not get in. */

#include "support/fixture.h"

static void
test_takes_job (TestFixture *f)
{
  for (guint i = 0; i < f->capacity; i++)
    test_assert_ok (f, test_step_take (CASE_STEP (f, i), &f->error));
  test_assert_jobs (f->ledger, 0, f->capacity, 0, 0);

  g_assert_cmpuint (test_drain (f), ==, f->capacity);
  test_assert_jobs (f->ledger, 0, f->capacity, 1, 1);
  test_assert_in_order (f->ledger, 0, f->capacity);
}

/* Frees and refills one slot at a time, so the limit is met at every offset in the ring. */
static void
test_capacity_is_exact (TestFixture *f)
{
  g_autoptr (TestLedger) refused = test_ledger_new (3 * f->capacity);

  test_fill (f);
  for (guint i = 0; i < 3 * f->capacity; i++)
    {
      test_assert_refused (
          f, xex_owner_executor_try_post (f->executor, TEST_JOB (refused, i), &f->error),
          XEX_ERROR_FULL);
      test_assert_discarded (refused, i);

      test_assert_ok (f, xex_owner_executor_run_one (f->executor, &f->error));
      test_post (f, f->capacity + i, f->capacity + i + 1);
    }

  g_assert_cmpuint (test_drain (f), ==, f->capacity);
  test_assert_jobs (f->ledger, 0, 4 * f->capacity, 1, 1);
  test_assert_in_order (f->ledger, 0, 4 * f->capacity);
}

static void
test_running_job_holds_no_slot (TestFixture *f)
{
  TestActor *owner = test_actor_start_in_pump (f->executor, f->step);

  test_fill (f);
  g_assert_cmpuint (xex_owner_executor_get_pending (f->executor), ==, f->capacity);
  g_assert_false (
      xex_owner_executor_try_post (f->executor, TEST_JOB (f->ledger, f->capacity), NULL));
  test_assert_discarded (f->ledger, f->capacity);

  xex_owner_executor_stop (f->executor);
  test_actor_free (owner);
  test_drain (f);
  test_assert_jobs (f->ledger, 0, f->capacity, 1, 1);
}

/* Jobs that a pump has not started still count, however it fetches them. */
static void
test_unstarted_jobs_hold_slots (TestFixture *f)
{
  TestCall *pump;

  JOB (f, 0)->gate = f->gate;
  test_fill (f);
  pump = test_step_start (STEP (DRAIN_PENDING, f->executor));
  test_gate_wait_for_arrivals (f->gate, 1);

  test_post (f, f->capacity, f->capacity + 1);
  g_assert_false (
      xex_owner_executor_try_post (f->executor, TEST_JOB (f->ledger, f->capacity + 1), NULL));

  test_gate_open (f->gate);
  test_assert_ok (f, test_call_finish (pump, &f->error));
  test_assert_jobs (f->ledger, 0, f->capacity + 1, 1, 1);
}

static void
test_messages (TestFixture *f)
{
  TestActor *owner = test_actor_start_in_pump (f->executor, TEST_STEP_RUN_ONE);

  test_fill (f);

  test_step_take (STEP (TRY_POST, f->executor, JOB (f, 10)), &f->error);
  g_assert_cmpstr (f->error->message, ==, "executor: queue is full");
  g_clear_error (&f->error);

  test_actor_take (owner, STEP (POST, f->executor, JOB (f, 11)), &f->error);
  g_assert_cmpstr (f->error->message, ==, "executor: owner thread cannot wait for queue capacity");
  g_clear_error (&f->error);

  xex_owner_executor_stop (f->executor);
  test_step_take (STEP (TRY_POST, f->executor, JOB (f, 12)), &f->error);
  g_assert_true (g_str_has_prefix (f->error->message, "executor: "));
  g_clear_error (&f->error);

  test_actor_free (owner);
}

static void
count_run (gpointer data, GError **error)
{
  (*(guint *) data)++;
}

static void
test_destroy_is_optional (TestFixture *f)
{
  guint runs = 0;
  XexJob job = { count_run, &runs };

  test_assert_ok (f, xex_owner_executor_try_post (f->executor, count_run, &runs, NULL, &f->error));
  test_assert_ok (f, xex_owner_executor_offer (f->executor, &job, 1, &f->error));
  g_assert_cmpuint (test_drain (f), ==, 2);

  test_assert_ok (f, xex_owner_executor_offer (f->executor, &job, 1, &f->error));
  xex_owner_executor_abort (f->executor);
  g_assert_false (xex_owner_executor_try_post (f->executor, count_run, &runs, NULL, NULL));
  g_assert_cmpuint (runs, ==, 2);
}

/* Everything else is wrong too: this check comes first. */
static void
test_null_function (TestFixture *f)
{
  XexOwnerExecutor *executor = f->executor;
  GError **error = &f->error;
  XexJob batch[] = { test_ledger_describe (f->ledger, 4), test_ledger_describe (f->ledger, 5) };

  batch[1].func = NULL;
  g_cancellable_cancel (f->cancellable);
  xex_owner_executor_stop (executor);

  test_assert_refused (
      f, xex_owner_executor_try_post (executor, NULL, JOB (f, 0), test_job_destroy, error),
      XEX_ERROR_INVALID_ARGUMENT);
  test_assert_refused (f,
                       xex_owner_executor_post_with_context (executor, f->cancellable, NULL,
                                                             JOB (f, 1), test_job_destroy, error),
                       XEX_ERROR_INVALID_ARGUMENT);
  test_assert_refused (
      f,
      xex_owner_executor_post_with_timeout (executor, 0, NULL, JOB (f, 2), test_job_destroy, error),
      XEX_ERROR_INVALID_ARGUMENT);
  test_assert_refused (
      f,
      xex_owner_executor_call (executor, f->cancellable, NULL, JOB (f, 3), test_job_destroy, error),
      XEX_ERROR_INVALID_ARGUMENT);
  test_assert_refused (f, xex_owner_executor_run_sync (executor, f->cancellable, NULL, NULL, error),
                       XEX_ERROR_INVALID_ARGUMENT);
  test_assert_refused (f, xex_owner_executor_offer (executor, batch, 2, error),
                       XEX_ERROR_INVALID_ARGUMENT);

  test_assert_jobs (f->ledger, 0, 4, 0, 1);
  test_assert_jobs (f->ledger, 4, 6, 0, 0);
}

static void
test_already_cancelled (TestFixture *f)
{
  g_cancellable_cancel (f->cancellable);
  test_assert_cancelled (f, test_step_take (CASE_STEP (f, 0), &f->error));

  xex_owner_executor_stop (f->executor);
  test_assert_cancelled (f, test_step_take (CASE_STEP (f, 1), &f->error));

  g_assert_cmpuint (test_drain (f), ==, 0);
  test_assert_jobs (f->ledger, 0, 2, 0, 1);
}

static gboolean
post_within (TestFixture *f, gint64 timeout_us, guint index)
{
  return xex_owner_executor_post_with_timeout (f->executor, timeout_us, TEST_JOB (f->ledger, index),
                                               &f->error);
}

static void
test_time_already_spent (TestFixture *f)
{
  test_assert_refused (f, post_within (f, 0, 0), XEX_ERROR_TIMED_OUT);
  test_assert_refused (f, post_within (f, -1, 1), XEX_ERROR_TIMED_OUT);
  test_assert_refused (f, post_within (f, G_MININT64, 2), XEX_ERROR_TIMED_OUT);

  /* Room beats a timeout, however short. */
  test_assert_ok (f, post_within (f, 1, 4));

  xex_owner_executor_stop (f->executor);
  test_assert_refused (f, post_within (f, 0, 3), XEX_ERROR_TIMED_OUT);

  g_assert_cmpuint (test_drain (f), ==, 1);
  test_assert_jobs (f->ledger, 0, 4, 0, 1);
}

static void
test_times_out (TestFixture *f)
{
  const gint64 timeout_us = 5000;
  gint64 start;

  test_fill (f);
  start = g_get_monotonic_time ();
  test_assert_refused (f, post_within (f, timeout_us, f->capacity), XEX_ERROR_TIMED_OUT);
  g_assert_cmpint (g_get_monotonic_time () - start, >=, timeout_us);
  test_assert_discarded (f->ledger, f->capacity);

  /* The sleeper has left no claim behind. */
  g_assert_cmpuint (test_drain (f), ==, f->capacity);
  test_post (f, f->capacity + 1, 2 * f->capacity + 1);
}

static gboolean
post_with_longest_timeout (gpointer data, GError **error)
{
  TestFixture *f = data;

  return xex_owner_executor_post_with_timeout (f->executor, G_MAXINT64,
                                               TEST_JOB (f->ledger, f->capacity), error);
}

static void
test_longest_timeout (TestFixture *f)
{
  TestCall *poster;

  test_fill (f);
  poster = test_call_start_asleep (post_with_longest_timeout, f);
  test_drain (f);
  test_assert_ok (f, test_call_finish (poster, &f->error));
  test_drain (f);
  test_assert_ran (f->ledger, f->capacity);
}

/* The queue is full and the caller is the owner: being closed comes before both. */
static void
test_closed (TestFixture *f)
{
  test_fill (f);
  test_assert_ok (f, xex_owner_executor_bind_thread (f->executor, &f->error));
  xex_owner_executor_stop (f->executor);

  test_assert_refused (f, test_step_take (CASE_STEP (f, 10), &f->error), XEX_ERROR_CLOSED);
  g_assert_cmpuint (test_drain (f), ==, f->capacity);
  test_assert_refused (f, test_step_take (CASE_STEP (f, 11), &f->error), XEX_ERROR_CLOSED);

  test_assert_jobs (f->ledger, 10, 12, 0, 1);
  test_assert_destroyed_on (f->ledger, 10, test_thread_id ());
}

static void
test_waits_for_room (TestFixture *f)
{
  TestCall *poster;

  test_fill (f);
  poster = test_step_start_asleep (CASE_STEP (f, f->capacity));
  test_assert_untouched (f->ledger, f->capacity);

  /* One free slot is enough. */
  test_assert_ok (f, xex_owner_executor_run_one (f->executor, &f->error));
  test_wait_until (xex_owner_executor_get_pending (f->executor) == f->capacity);

  test_drain_until_run (f, f->capacity + 1);
  test_assert_ok (f, test_call_finish (poster, &f->error));
  test_assert_jobs (f->ledger, 0, f->capacity + 1, 1, 1);
  test_assert_in_order (f->ledger, 0, f->capacity + 1);
}

/* The slot is free when its job starts, and that job may need the poster to get on. */
static void
test_room_opens_before_job_ends (TestFixture *f)
{
  TestCall *poster, *pump;

  JOB (f, 0)->gate = f->gate;
  test_fill (f);
  poster = test_step_start_asleep (STEP (POST, f->executor, JOB (f, f->capacity)));
  pump = test_step_start (STEP (DRAIN_PENDING, f->executor));

  test_wait_until (test_call_has_returned (poster));
  test_assert_ok (f, test_call_finish (poster, &f->error));

  test_gate_open (f->gate);
  test_assert_ok (f, test_call_finish (pump, &f->error));
  test_assert_jobs (f->ledger, 0, f->capacity + 1, 1, 1);
}

static void
test_cancel_wakes (TestFixture *f)
{
  TestCall *poster;
  guint poster_id;

  test_fill (f);
  poster = test_step_start_asleep (CASE_STEP (f, f->capacity));
  poster_id = test_call_get_thread_id (poster);

  g_cancellable_cancel (f->cancellable);
  test_assert_cancelled (f, test_call_finish (poster, &f->error));

  g_assert_cmpuint (test_drain (f), ==, f->capacity);
  test_assert_discarded (f->ledger, f->capacity);
  test_assert_destroyed_on (f->ledger, f->capacity, poster_id);
}

static void
test_cancelled_sleeper_passes_its_turn_on (TestFixture *f)
{
  TestCall *first, *second;

  test_fill (f);
  first = test_step_start_asleep (STEP (POST, f->executor, JOB (f, 10), f->cancellable));
  second = test_step_start_asleep (STEP (POST, f->executor, JOB (f, 11)));

  g_cancellable_cancel (f->cancellable);
  test_assert_cancelled (f, test_call_finish (first, &f->error));
  test_assert_ok (f, xex_owner_executor_run_one (f->executor, &f->error));
  test_assert_ok (f, test_call_finish (second, &f->error));

  test_drain (f);
  test_assert_discarded (f->ledger, 10);
  test_assert_ran (f->ledger, 11);
}

static void
test_bounds_admission_only (TestFixture *f)
{
  gint64 deadline;

  test_assert_ok (f,
                  test_step_take (STEP (POST, f->executor, JOB (f, 0), f->cancellable), &f->error));
  test_assert_ok (f,
                  test_step_take (STEP (CALL, f->executor, JOB (f, 1), f->cancellable), &f->error));
  test_assert_ok (f, post_within (f, 10, 2));

  deadline = g_get_monotonic_time () + 10;
  g_cancellable_cancel (f->cancellable);
  test_wait_until (g_get_monotonic_time () > deadline);

  g_assert_cmpuint (test_drain (f), ==, 3);
  test_assert_jobs (f->ledger, 0, 3, 1, 1);
}

static void
test_every_sleeper_gets_in (TestFixture *f)
{
  TestCall *posters[8];
  guint total = f->capacity + G_N_ELEMENTS (posters);

  test_fill (f);
  for (guint i = 0; i < G_N_ELEMENTS (posters); i++)
    posters[i] = test_step_start_asleep (STEP (POST, f->executor, JOB (f, f->capacity + i)));

  test_drain_until_run (f, total);

  for (guint i = 0; i < G_N_ELEMENTS (posters); i++)
    test_assert_ok (f, test_call_finish (posters[i], &f->error));
  test_assert_jobs (f->ledger, 0, total, 1, 1);
}

/* The worst rival there is: each job takes the slot that it has just left, on the very
 * thread that freed it, long before a sleeper could wake.
 */
static void
test_sleeper_is_not_starved (TestFixture *f)
{
  TestCall *poster;

  for (guint i = 0; i < f->capacity; i++)
    test_post_for_ever (f->executor, NULL);
  poster = test_step_start_asleep (CASE_STEP (f, 0));

  TEST_REPEAT_UNTIL (
      (xex_owner_executor_run_one (f->executor, NULL), test_post_for_ever (f->executor, NULL)),
      JOB (f, 0)->runs == 1);

  test_assert_ok (f, test_call_finish (poster, &f->error));
  test_assert_ran (f->ledger, 0);
}

static gboolean
offer (TestFixture *f, guint begin, guint n)
{
  g_autofree XexJob *batch = g_new (XexJob, n + 1);

  for (guint i = 0; i < n; i++)
    batch[i] = test_ledger_describe (f->ledger, begin + i);

  return xex_owner_executor_offer (f->executor, batch, n, &f->error);
}

static void
test_offer_is_all_or_nothing (TestFixture *f)
{
  guint n = f->capacity;

  test_post (f, 0, 1);
  test_assert_refused (f, offer (f, 1, n), XEX_ERROR_FULL);
  g_assert_cmpuint (test_drain (f), ==, 1);
  test_assert_jobs (f->ledger, 1, n + 1, 0, 0);

  /* The same jobs again, now across the end of the ring. */
  test_assert_ok (f, offer (f, 1, n));
  g_assert_cmpuint (test_drain (f), ==, n);
  test_assert_jobs (f->ledger, 0, n + 1, 1, 1);
  test_assert_in_order (f->ledger, 0, n + 1);
}

static void
test_offer_refusals (TestFixture *f)
{
  test_assert_refused (f, offer (f, 0, 0), XEX_ERROR_INVALID_ARGUMENT);
  test_assert_refused (f, xex_owner_executor_offer (f->executor, NULL, 0, &f->error),
                       XEX_ERROR_INVALID_ARGUMENT);
  test_assert_refused (f, offer (f, 0, f->capacity + 1), XEX_ERROR_TOO_LARGE);
  g_assert_cmpuint (test_drain (f), ==, 0);

  xex_owner_executor_stop (f->executor);
  test_assert_refused (f, offer (f, 0, f->capacity), XEX_ERROR_CLOSED);

  g_clear_object (&f->executor);
  test_assert_jobs (f->ledger, 0, f->capacity + 1, 0, 0);
}

static void
post_job_10 (gpointer data)
{
  TestFixture *f = data;

  test_step_take (STEP (TRY_POST, f->executor, JOB (f, 10)), NULL);
  xex_owner_executor_stop (f->executor);
}

/* It would hang if the destructor ran under one of the executor's locks. */
static void
test_refused_destructor_may_reenter (TestFixture *f)
{
  TestCall *poster;

  JOB (f, 9)->destroy_func = post_job_10;
  JOB (f, 9)->data = f;
  test_fill (f);
  poster = test_step_start_asleep (CASE_STEP (f, 9));

  g_cancellable_cancel (f->cancellable);
  test_assert_cancelled (f, test_call_finish (poster, &f->error));
  test_assert_jobs (f->ledger, 9, 11, 0, 1);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add ("/executor/admission/takes-job", test_takes_job, .capacities = TRUE,
            .steps = { TEST_QUEUEING_ADMISSIONS });
  test_add ("/executor/admission/capacity-is-exact", test_capacity_is_exact, .capacities = TRUE);
  test_add ("/executor/admission/running-job-holds-no-slot", test_running_job_holds_no_slot,
            .capacities = TRUE, .steps = { TEST_PUMPS });
  test_add ("/executor/admission/unstarted-jobs-hold-slots", test_unstarted_jobs_hold_slots,
            .capacities = TRUE);
  test_add ("/executor/admission/messages", test_messages);
  test_add ("/executor/admission/destroy-is-optional", test_destroy_is_optional);
  test_add ("/executor/admission/null-function", test_null_function);
  test_add ("/executor/admission/already-cancelled", test_already_cancelled,
            .steps = { TEST_UNTIMED_ADMISSIONS });
  test_add ("/executor/admission/time-already-spent", test_time_already_spent);
  test_add ("/executor/admission/times-out", test_times_out, .capacities = TRUE);
  test_add ("/executor/admission/longest-timeout", test_longest_timeout);
  test_add ("/executor/admission/closed", test_closed, .steps = { TEST_ADMISSIONS });
  test_add ("/executor/admission/waits-for-room", test_waits_for_room, .capacities = TRUE,
            .steps = { TEST_BLOCKING_ADMISSIONS });
  test_add ("/executor/admission/room-opens-before-job-ends", test_room_opens_before_job_ends,
            .capacities = TRUE);
  test_add ("/executor/admission/cancel-wakes", test_cancel_wakes,
            .steps = { TEST_UNTIMED_ADMISSIONS });
  test_add ("/executor/admission/cancelled-sleeper-passes-its-turn-on",
            test_cancelled_sleeper_passes_its_turn_on);
  test_add ("/executor/admission/bounds-admission-only", test_bounds_admission_only);
  test_add ("/executor/admission/every-sleeper-gets-in", test_every_sleeper_gets_in,
            .capacities = TRUE);
  test_add ("/executor/admission/sleeper-is-not-starved", test_sleeper_is_not_starved,
            .capacities = TRUE, .steps = { TEST_BLOCKING_ADMISSIONS });
  test_add ("/executor/admission/offer/all-or-nothing", test_offer_is_all_or_nothing,
            .capacities = TRUE);
  test_add ("/executor/admission/offer/refusals", test_offer_refusals, .capacities = TRUE);
  test_add ("/executor/admission/refused-destructor-may-reenter",
            test_refused_destructor_may_reenter, .steps = { TEST_STEP_POST, TEST_STEP_CALL });

  return g_test_run ();
}
