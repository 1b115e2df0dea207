/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include <sched.h>
#include <unistd.h>

#include "../support/reply.h"
#include "../support/scale.h"
#include "stress.h"

/* Rounds are short and many: a lost wake-up only shows when no later call makes up for it. */
#define N_ROUNDS TEST_SCALE (100, 40)
#define MAX_STEPS 400
#define MAX_QUEUE_SIZE 5

/* A few are longer, with larger queues, for what the library only does once in so many jobs. */
#define LARGE_ROUND_ODDS 16
#define LARGE_ROUND_FACTOR 12

typedef enum
{
  PUMP_RUN,
  PUMP_SOURCE,
  PUMP_BY_HAND, /* on two threads, which contend for it */
} Pump;

typedef struct
{
  XexScheduling scheduling;
  Pump pump;
} Variant;

typedef struct
{
  Round round;
  Pump pump;
  GMainContext *context;
  atomic_bool is_over;
} Run;

static gboolean
produce (gpointer round, GError **error)
{
  g_autoptr (GMainContext) context = g_main_context_new ();

  g_main_context_push_thread_default (context);
  while (step_take (round, OUTSIDE, 0))
    ;
  g_main_context_pop_thread_default (context);

  return TRUE;
}

static void
pump_by_hand (Run *run)
{
  XexOwnerExecutor *executor = run->round.executor;

  for (guint turn = 0; !atomic_load (&run->is_over); turn++)
    {
      g_autoptr (GError) error = NULL;

      if (turn % 3 == 0)
        xex_owner_executor_run_one (executor, &error);
      else if (turn % 3 == 1)
        xex_owner_executor_drain_pending (executor, 3, &error);
      else
        xex_owner_executor_drain_for (executor, 20, &error);

      if (error != NULL)
        g_assert_error (error, XEX_ERROR, XEX_ERROR_ALREADY_PUMPING);
      g_thread_yield ();
    }
}

static gboolean
own (gpointer data, GError **error)
{
  Run *run = data;
  g_autoptr (GSource) source = NULL;

  switch (run->pump)
    {
    case PUMP_RUN:
      return xex_owner_executor_run (run->round.executor, error);

    case PUMP_SOURCE:
      source = xex_owner_executor_create_source (run->round.executor);
      g_source_attach (source, run->context);
      test_iterate_until (run->context, g_source_is_destroyed (source));
      return TRUE;

    default:
      pump_by_hand (run);
      return TRUE;
    }
}

static guint
draw_up_to (guint max)
{
  return test_draw (max) + 1;
}

static void
set_up (Run *run, const Variant *variant)
{
  Round *round = &run->round;
  guint factor = test_draw (LARGE_ROUND_ODDS) == 0 ? LARGE_ROUND_FACTOR : 1;
  GError *error = NULL;

  run->pump = variant->pump;
  run->context = g_main_context_new ();

  round->seed = (guint64) g_test_rand_int () << 32;
  round->patient = g_test_rand_bit () ? POOL : EXECUTOR;
  round->cancels_pending = g_test_rand_bit ();
  round->n_steps = draw_up_to (MAX_STEPS * factor);
  round->tickets = g_new0 (Ticket, round->n_steps * MAX_BATCH);
  round->cancellables = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 0; i < round->n_steps; i += STEPS_PER_CANCELLABLE)
    g_ptr_array_add (round->cancellables, g_cancellable_new ());

  /* Two rounds in three close it in their last quarter. */
  for (Host *host = round->hosts; host < round->hosts + G_N_ELEMENTS (round->hosts); host++)
    {
      host->queue_size = draw_up_to (MAX_QUEUE_SIZE * factor);
      host->closing_step = round->n_steps * (600 + draw_up_to (300)) / 800;
      host->ends_abruptly = g_test_rand_bit ();
    }

  /* The pool announces its statistics on the owner's context. */
  g_main_context_push_thread_default (run->context);
  round->pool = test_pool_try_new (variant->scheduling, draw_up_to (draw_up_to (MAX_WORKERS)),
                                   round->hosts[POOL].queue_size, &error);
  g_assert_no_error (error);
  g_main_context_pop_thread_default (run->context);

  round->executor = xex_owner_executor_new (round->hosts[EXECUTOR].queue_size, &error);
  g_assert_no_error (error);
}

static void
shut_down (Round *round)
{
  g_autoptr (GAsyncResult) result = NULL;
  TestReply reply = { 0 };
  GError *error = NULL;

  poke (&round->hosts[POOL].closing, TRUE);
  poke (&round->hosts[EXECUTOR].closing, TRUE);

  xex_owner_executor_stop (round->executor);
  xex_owner_executor_wait_async (round->executor, NULL, test_reply_receive, &reply);
  test_assert_succeeds (xex_pool_shutdown (round->pool, NULL, &error), &error);

  result = test_reply_take (&reply, g_main_context_default ());
  test_assert_succeeds (xex_owner_executor_wait_finish (round->executor, result, &error), &error);
}

static void
tear_down (Run *run)
{
  Round *round = &run->round;
  Ticket *stray = atomic_load (&round->stray);

  if (stray != NULL)
    xex_future_unref (stray->stray);

  /* This destroys what an abort has left. */
  g_assert_finalize_object (round->executor);
  audit (round);
  g_assert_finalize_object (round->pool);

  g_ptr_array_unref (round->cancellables);
  g_free (round->tickets);
  g_main_context_unref (run->context);
}

static void
finish_all (TestCall **calls, guint n_calls)
{
  GError *error = NULL;

  for (guint i = 0; i < n_calls; i++)
    test_assert_succeeds (test_call_finish (calls[i], &error), &error);
}

static void
run_round (const Variant *variant)
{
  guint n_owners = variant->pump == PUMP_BY_HAND ? MAX_OWNERS : 1;
  guint n_producers = draw_up_to (MAX_PRODUCERS);
  TestCall *owners[MAX_OWNERS], *producers[MAX_PRODUCERS];
  Run run = { 0 };

  set_up (&run, variant);
  for (guint i = 0; i < n_owners; i++)
    owners[i] = test_call_start (own, &run);
  for (guint i = 0; i < n_producers; i++)
    producers[i] = test_call_start (produce, &run.round);

  finish_all (producers, n_producers);
  shut_down (&run.round);
  atomic_store (&run.is_over, TRUE);
  finish_all (owners, n_owners);
  tear_down (&run);
}

static void
test_stress (gconstpointer variant)
{
  for (guint i = 0; i < N_ROUNDS; i++)
    {
      /* Nothing in a round has a timeout that would get it out of a hang. */
      alarm (TEST_PATIENCE_US / G_TIME_SPAN_SECOND);
      run_round (variant);
    }
}

/* The library counts the CPUs once, so this has to come first. */
static void
pin_to_one_cpu (void)
{
  cpu_set_t cpus;

  CPU_ZERO (&cpus);
  CPU_SET (sched_getcpu (), &cpus);
  g_assert_no_errno (sched_setaffinity (0, sizeof cpus, &cpus));
}

int
main (int argc, char **argv)
{
  static const char *const pump_names[] = { "run", "source", "by-hand" };
  static Variant variants[2 * G_N_ELEMENTS (pump_names)];

  test_init (&argc, &argv);
  if (g_strv_contains ((const char *const *) argv, "--one-cpu"))
    pin_to_one_cpu ();

  /* ThreadSanitizer does not see the lock under which a class is made. */
  g_object_unref (ticket_runnable_new (NULL));

  for (guint i = 0; i < G_N_ELEMENTS (variants); i++)
    {
      g_autofree char *path =
          g_strdup_printf ("/stress/%s/%s", i % 2 ? "fifo" : "work-stealing", pump_names[i / 2]);

      variants[i] = (Variant){ i % 2 ? XEX_SCHEDULING_FIFO : XEX_SCHEDULING_WORK_STEALING, i / 2 };
      g_test_add_data_func (path, &variants[i], test_stress);
    }

  return g_test_run ();
}
