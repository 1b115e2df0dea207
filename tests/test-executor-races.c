/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Many threads on one XexOwnerExecutor at once. Each job is accounted for by itself. */

#include "support/fixture.h"
#include "support/scale.h"

#define N_PRODUCERS 4
#define BATCH 3

typedef struct
{
  TestFixture *f;
  TestLedger *ledger;
  guint n_jobs;
  TestCall *call;

  /* Jobs before this one were accepted. Valid once the call has returned. */
  guint accepted;
} Producer;

static gboolean
offer_until_taken (Producer *producer, guint n, GError **error)
{
  XexOwnerExecutor *executor = producer->f->executor;
  XexJob batch[BATCH];

  for (guint i = 0; i < n; i++)
    batch[i] = test_ledger_describe (producer->ledger, producer->accepted + i);

  while (!xex_owner_executor_offer (executor, batch, n, error))
    {
      if (!g_error_matches (*error, XEX_ERROR, XEX_ERROR_FULL))
        return FALSE;

      /* This sleeps until the queue has moved on. */
      g_clear_error (error);
      xex_owner_executor_run_sync (executor, NULL, test_do_nothing, NULL, NULL);
    }

  return TRUE;
}

static guint
get_batch_size (TestFixture *f)
{
  return f->step == TEST_STEP_OFFER ? MIN (f->capacity, BATCH) : 1;
}

/* Admits jobs in this case's way until there are no more or one is refused. */
static gboolean
produce (gpointer data, GError **error)
{
  Producer *producer = data;
  TestFixture *f = producer->f;
  guint n = get_batch_size (f);

  for (; producer->accepted < producer->n_jobs; producer->accepted += n)
    {
      TestStep step = { f->step, f->executor,
                        test_ledger_job (producer->ledger, producer->accepted) };

      if (f->step == TEST_STEP_OFFER ? !offer_until_taken (producer, n, error)
                                     : !test_step_take (step, error))
        return FALSE;
    }

  return TRUE;
}

/* Where each job of a batch ran among all the executor's jobs. */
static guint next_position;

static void
note_position (gpointer position, GError **error)
{
  *(guint *) position = next_position++;
}

static void
start_producers (TestFixture *f, Producer *producers, guint n_jobs, guint *positions)
{
  for (guint i = 0; i < N_PRODUCERS; i++)
    {
      producers[i] = (Producer){ f, test_ledger_new (n_jobs), n_jobs };
      for (guint j = 0; positions != NULL && j < n_jobs; j++)
        {
          test_ledger_job (producers[i].ledger, j)->func = note_position;
          test_ledger_job (producers[i].ledger, j)->data = &positions[i * n_jobs + j];
        }
    }

  for (guint i = 0; i < N_PRODUCERS; i++)
    producers[i].call = test_call_start (produce, &producers[i]);
}

static void
test_flood (TestFixture *f)
{
  const guint n_jobs = BATCH * (f->capacity > BATCH ? TEST_SCALE (400, 100) : TEST_SCALE (100, 30));
  g_autofree guint *positions = g_new0 (guint, N_PRODUCERS * n_jobs);
  TestCall *pump = test_start_endless_pump (f);
  Producer producers[N_PRODUCERS];

  start_producers (f, producers, n_jobs, positions);
  for (guint i = 0; i < N_PRODUCERS; i++)
    test_assert_ok (f, test_call_finish (producers[i].call, &f->error));
  xex_owner_executor_stop (f->executor);
  test_assert_ok (f, test_call_finish (pump, &f->error));

  for (guint i = 0; i < N_PRODUCERS; i++)
    {
      test_assert_jobs (producers[i].ledger, 0, n_jobs, 1, 1);
      test_assert_in_order (producers[i].ledger, 0, n_jobs);
      test_ledger_free (producers[i].ledger);
    }

  /* No batch was broken up. */
  for (guint i = 0; i < N_PRODUCERS * n_jobs; i++)
    if (i % get_batch_size (f) != 0)
      g_assert_cmpuint (positions[i], ==, positions[i - 1] + 1);
}

/* Gives TRUE if it was cut short, which only the executor's end may do. */
static gboolean
finish_producer (Producer *producer)
{
  g_autoptr (GError) error = NULL;
  TestFixture *f = producer->f;

  if (test_call_finish (producer->call, &error))
    return FALSE;

  if (f->step != TEST_STEP_RUN_SYNC || f->other_step != TEST_STEP_ABORT ||
      !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_assert_error (error, XEX_ERROR, XEX_ERROR_CLOSED);

  return TRUE;
}

static void
check_producer (Producer *producer, gboolean refused)
{
  TestFixture *f = producer->f;
  TestLedger *ledger = producer->ledger;
  guint ran = test_ledger_count_runs (ledger);
  guint taken = producer->accepted + (refused && f->step != TEST_STEP_OFFER ? 1 : 0);

  /* Abort may cut off the tail of what was accepted. */
  g_assert_cmpuint (ran, <=, producer->accepted);
  if (f->other_step != TEST_STEP_ABORT)
    g_assert_cmpuint (ran, ==, producer->accepted);

  test_assert_in_order (ledger, 0, ran);
  test_assert_jobs (ledger, 0, ran, 1, 1);
  test_assert_jobs (ledger, ran, taken, 0, 1);
  test_assert_jobs (ledger, taken, producer->n_jobs, 0, 0);
  test_ledger_free (ledger);
}

static void
test_admission_races_ending (TestFixture *f)
{
  TestCall *pump = test_start_endless_pump (f);
  guint head_start = (guint) g_test_rand_int_range (0, 20);
  Producer producers[N_PRODUCERS];
  gboolean refused[N_PRODUCERS];

  start_producers (f, producers, BATCH * 100, NULL);
  test_wait_until (test_ledger_count_runs (producers[0].ledger) >= head_start);
  test_assert_ok (f, test_step_take ((TestStep){ f->other_step, f->executor }, &f->error));

  test_assert_ok (f, test_call_finish (pump, &f->error));
  for (guint i = 0; i < N_PRODUCERS; i++)
    refused[i] = finish_producer (&producers[i]);

  /* After a stop nothing may be left, but an abort can come before the first pump. */
  g_assert_cmpuint (test_drain (f), ==, 0);
  test_assert_ok (f, xex_owner_executor_wait (f->executor, NULL, &f->error));
  for (guint i = 0; i < N_PRODUCERS; i++)
    check_producer (&producers[i], refused[i]);
}

/* Nobody pumps, so either the post is refused and the stop is the end, or neither. */
static void
test_post_races_idle_stop (TestFixture *f)
{
  TestCall *poster = test_step_start_racing (CASE_STEP (f, 0));
  gboolean ended;

  xex_owner_executor_stop (f->executor);
  ended = xex_owner_executor_wait (f->executor, NULL, NULL);

  if (test_call_finish (poster, NULL))
    {
      g_assert_false (ended);
      g_assert_cmpuint (test_drain (f), ==, 1);
    }
  else
    {
      test_assert_discarded (f->ledger, 0);
      g_assert_true (ended || xex_owner_executor_wait (f->executor, NULL, NULL));
    }
}

static void
test_cancel_races_pump (TestFixture *f)
{
  guint index = f->step == TEST_STEP_RUN_SYNC ? 0 : f->capacity;
  TestCall *caller, *canceller;
  gboolean accepted;

  test_post (f, 0, index);
  caller = test_step_start_racing (CASE_STEP (f, index));
  canceller = test_step_start_racing (STEP (CANCEL, f->cancellable));
  test_drain (f);

  test_assert_ok (f, test_call_finish (canceller, &f->error));
  accepted = test_call_finish (caller, &f->error);
  if (!accepted)
    test_assert_cancelled (f, accepted);

  test_drain (f);
  test_assert_job (f->ledger, index, accepted ? 1 : 0, 1);

  /* No slot has been lost on the way. */
  test_post (f, 20, 20 + f->capacity);
}

static gboolean
take_turns_pumping (gpointer data, GError **error)
{
  TestFixture *f = data;

  while (xex_owner_executor_get_pending (f->executor) > 0)
    {
      g_autoptr (GError) refusal = NULL;

      if (!xex_owner_executor_run_one (f->executor, &refusal) && refusal != NULL)
        {
          g_assert_error (refusal, XEX_ERROR, XEX_ERROR_ALREADY_PUMPING);
          g_thread_yield ();
        }
    }

  return TRUE;
}

/* The positions are plain memory, which only one pump at a time keeps in order. */
static void
test_pumps_race (TestFixture *f)
{
  g_autofree guint *positions = g_new0 (guint, f->capacity);
  TestCall *rival;

  for (guint i = 0; i < f->capacity; i++)
    test_set_job (f, i, note_position, &positions[i]);
  test_fill (f);

  rival = test_call_start_racing (take_turns_pumping, f);
  take_turns_pumping (f, NULL);
  test_assert_ok (f, test_call_finish (rival, &f->error));

  test_assert_jobs (f->ledger, 0, f->capacity, 1, 1);
  for (guint i = 1; i < f->capacity; i++)
    g_assert_cmpuint (positions[i], ==, positions[i - 1] + 1);
}

static void
test_context_dies_under_posters (TestFixture *f)
{
  Producer producers[N_PRODUCERS];
  gboolean refused[N_PRODUCERS];

  start_producers (f, producers, TEST_SCALE (300, 100), NULL);
  while (!test_call_has_returned (producers[0].call))
    {
      g_autoptr (GMainContext) context = g_main_context_new ();
      GSource *source = xex_owner_executor_create_source (f->executor);
      guint runs = test_ledger_count_runs (producers[0].ledger);

      g_source_attach (source, context);
      for (guint i = 0; i < 3; i++)
        g_main_context_iteration (context, FALSE);
      test_spin (test_draw_delay (4000));

      if (g_test_rand_bit ())
        g_source_destroy (source);
      g_source_unref (source);

      if (test_ledger_count_runs (producers[0].ledger) == runs)
        g_thread_yield ();
    }

  xex_owner_executor_stop (f->executor);
  test_assert_ok (f, xex_owner_executor_run (f->executor, &f->error));
  for (guint i = 0; i < N_PRODUCERS; i++)
    refused[i] = finish_producer (&producers[i]);
  for (guint i = 0; i < N_PRODUCERS; i++)
    check_producer (&producers[i], refused[i]);
}

/* The post that has to wake the source, against its end, at every distance. */
static void
test_wake_up_races_context_end (TestFixture *f)
{
  GSource *source = test_attach (f);
  TestCall *poster;

  test_iterate_until_idle (f->context);
  poster = test_step_start_racing (CASE_STEP (f, 0));
  if (g_test_rand_bit ())
    g_source_destroy (source);
  g_clear_pointer (&f->context, g_main_context_unref);

  test_assert_ok (f, test_call_finish (poster, &f->error));
  g_assert_cmpuint (test_drain (f), ==, f->step == TEST_STEP_STOP ? 0 : 1);
}

#define WAYS_IN TEST_STEP_POST, TEST_STEP_OFFER, TEST_STEP_CALL, TEST_STEP_RUN_SYNC

/* A wait that falls asleep asks what each callback depends on, while an abort drops them all. */
static void
test_abort_races_search_for_deadlock (TestFixture *f)
{
  TestCall *waiter;

  test_attach (f);
  test_iterate_pending (f->context);
  f->future = test_post_call (f, 0);
  for (guint i = 0; i < 2000; i++)
    test_assert_ok (f, xex_future_on_done (f->future, f->executor, test_do_nothing_task, NULL, NULL,
                                           &f->error));

  waiter = test_step_start_racing (STEP (WAIT, f->executor));
  test_spin (test_draw_delay (100000));
  xex_owner_executor_abort (f->executor);
  test_assert_ok (f, test_call_finish (waiter, &f->error));
}

int
main (int argc, char **argv)
{
  const guint rounds = TEST_SCALE (300, 60);

  test_init (&argc, &argv);

  test_add ("/executor/race/flood", test_flood, .variants = { TEST_ENDLESS_PUMPS },
            .steps = { WAYS_IN }, .capacities = TRUE);
  test_add ("/executor/race/ending", test_admission_races_ending,
            .variants = { TEST_ENDLESS_PUMPS }, .steps = { WAYS_IN },
            .other_steps = { TEST_ENDINGS }, .capacities = TRUE, .rounds = TEST_SCALE (5, 2));
  test_add ("/executor/race/idle-stop", test_post_races_idle_stop,
            .steps = { TEST_STEP_TRY_POST, TEST_STEP_CALL }, .rounds = rounds);
  test_add ("/executor/race/cancel", test_cancel_races_pump,
            .steps = { TEST_STEP_POST, TEST_STEP_RUN_SYNC }, .rounds = rounds);
  test_add ("/executor/race/pumps", test_pumps_race, .capacities = TRUE, .rounds = 20);
  test_add ("/executor/race/context-end/posters", test_context_dies_under_posters,
            .steps = { TEST_STEP_POST, TEST_STEP_RUN_SYNC });
  test_add ("/executor/race/context-end/wake-up", test_wake_up_races_context_end,
            .steps = { TEST_STEP_POST, TEST_STEP_STOP }, .rounds = rounds);
  test_add ("/executor/race/abort-and-wait", test_abort_races_search_for_deadlock,
            .rounds = TEST_SCALE (100, 20));

  return g_test_run ();
}
