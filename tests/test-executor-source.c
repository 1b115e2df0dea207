/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* An XexOwnerExecutor pumped by a GMainContext. */

#include "support/fixture.h"

/* Where GTK draws. */
#define PRIORITY_REDRAW (G_PRIORITY_HIGH_IDLE + 20)

/* Longer than the default budget and the longest kernel tick together. */
#define SLOW_JOB_US (15 * G_TIME_SPAN_MILLISECOND)

static void
test_runs_jobs (TestFixture *f)
{
  GSource *source = test_attach (f);

  g_assert_cmpint (g_source_get_priority (source), ==, G_PRIORITY_DEFAULT_IDLE);

  for (guint round = 0; round < 3; round++)
    {
      test_post (f, round * f->capacity, (round + 1) * f->capacity);
      test_iterate_until_idle (f->context);
      test_assert_jobs (f->ledger, 0, (round + 1) * f->capacity, 1, 1);
    }
  test_assert_in_order (f->ledger, 0, 3 * f->capacity);
  test_assert_ran_on (f->ledger, 0, test_thread_id ());
}

static void
test_default_context (TestFixture *f)
{
  guint id;

  test_post (f, 0, 1);
  g_main_context_push_thread_default (f->context);
  id = xex_owner_executor_attach (f->executor, NULL);
  g_main_context_pop_thread_default (f->context);

  test_iterate_pending (f->context);
  test_assert_untouched (f->ledger, 0);
  test_iterate_pending (NULL);
  test_assert_ran (f->ledger, 0);
  g_assert_true (g_source_remove (id));
}

static gboolean
run_job_once (gpointer job)
{
  g_autoptr (GError) error = NULL;

  test_job_run (job, &error);
  test_job_destroy (job);

  return G_SOURCE_REMOVE;
}

/* Takes @source, which is to run job @index. */
static void
add_rival (TestFixture *f, GSource *source, gint priority, guint index)
{
  g_source_set_priority (source, priority);
  g_source_set_callback (source, run_job_once, JOB (f, index), NULL);
  g_source_attach (source, f->context);
  g_source_unref (source);
}

static void
test_drawing_comes_first (TestFixture *f)
{
  test_attach (f);
  test_post (f, 2, 3);
  add_rival (f, g_idle_source_new (), PRIORITY_REDRAW, 1);
  add_rival (f, g_timeout_source_new (0), G_PRIORITY_DEFAULT, 0);

  test_iterate_pending (f->context);
  test_assert_in_order (f->ledger, 0, 3);
}

static void
test_other_priority (TestFixture *f)
{
  g_autoptr (GSource) source = xex_owner_executor_create_source (f->executor);

  g_assert_null (g_source_get_context (source));
  add_rival (f, g_timeout_source_new (0), G_PRIORITY_DEFAULT, 1);
  test_post (f, 0, 1);
  g_source_set_priority (source, G_PRIORITY_HIGH);
  g_source_attach (source, f->context);

  test_iterate_pending (f->context);
  test_assert_in_order (f->ledger, 0, 2);
}

/* The fixture checks that it has let go of the executor. */
static void
test_never_attached (TestFixture *f)
{
  g_autoptr (GSource) source = xex_owner_executor_create_source (f->executor);

  test_post (f, 0, 1);
  g_assert_false (g_source_is_destroyed (source));
  test_assert_refused (f, xex_owner_executor_wait (f->executor, NULL, &f->error),
                       XEX_ERROR_NOT_RUNNING);
  g_assert_cmpuint (test_drain (f), ==, 1);
}

/* Leaves f->executor as a weak pointer. */
static void
give_up_executor (TestFixture *f)
{
  g_object_add_weak_pointer (G_OBJECT (f->executor), (gpointer *) &f->executor);
  g_object_unref (f->executor);
}

static void
test_keeps_executor_until_terminal (TestFixture *f)
{
  g_autoptr (GSource) source = g_source_ref (test_attach (f));

  give_up_executor (f);
  test_iterate_until_idle (f->context);
  g_assert_nonnull (f->executor);

  test_fill (f);
  xex_owner_executor_stop (f->executor);
  test_iterate_until_idle (f->context);

  test_assert_jobs (f->ledger, 0, f->capacity, 1, 1);
  g_assert_true (g_source_is_destroyed (source));
  g_assert_null (f->executor);
}

static void
test_ending_wakes_the_loop (TestFixture *f)
{
  g_autoptr (GSource) source = g_source_ref (test_attach (f));
  TestCall *ender;

  test_iterate_until_idle (f->context);
  ender = test_step_start_racing (CASE_STEP (f, 0));
  test_iterate_until (f->context, g_source_is_destroyed (source));
  test_assert_ok (f, test_call_finish (ender, &f->error));
}

static void
test_attached_when_terminal (TestFixture *f)
{
  g_autoptr (GSource) source = NULL;

  xex_owner_executor_stop (f->executor);
  source = g_source_ref (test_attach (f));

  test_iterate_until_idle (f->context);
  g_assert_true (g_source_is_destroyed (source));
}

static void
test_ended_by_another_pump (TestFixture *f)
{
  g_autoptr (GSource) source = g_source_ref (test_attach (f));

  test_iterate_until_idle (f->context);
  test_fill (f);
  xex_owner_executor_stop (f->executor);
  test_assert_ok (f, test_step_take_elsewhere (STEP (RUN, f->executor), &f->error));

  test_iterate_until_idle (f->context);
  g_assert_true (g_source_is_destroyed (source));
}

static void
test_destroying_only_detaches (TestFixture *f)
{
  GSource *source = test_attach (f);

  test_iterate_until_idle (f->context);
  test_fill (f);
  g_source_destroy (source);
  test_iterate_until_idle (f->context);

  g_assert_false (xex_owner_executor_get_closed (f->executor));
  test_assert_jobs (f->ledger, 0, f->capacity, 0, 0);

  test_attach (f);
  test_iterate_until_idle (f->context);
  test_assert_jobs (f->ledger, 0, f->capacity, 1, 1);
}

/* A binding may hold on to a destroyed source for as long as it likes. */
static void
test_destroying_lets_go_at_once (TestFixture *f)
{
  g_autoptr (GSource) source = g_source_ref (test_attach (f));

  test_post (f, 0, 1);
  give_up_executor (f);
  g_source_destroy (source);

  g_assert_null (f->executor);
  test_assert_discarded (f->ledger, 0);
}

static gboolean
never_called (gpointer data)
{
  g_assert_not_reached ();
}

/* Generic code sets a callback on whatever source it is given. */
static void
test_callback_is_ignored (TestFixture *f)
{
  GSource *source = test_attach (f);

  g_source_set_callback (source, never_called, JOB (f, 1), test_job_destroy);
  test_post (f, 0, 1);
  test_iterate_until_idle (f->context);
  test_assert_ran (f->ledger, 0);

  g_source_destroy (source);
  test_assert_discarded (f->ledger, 1);
}

static void
test_two_sources_on_one_context (TestFixture *f)
{
  g_autoptr (GSource) first = g_source_ref (test_attach (f));
  g_autoptr (GSource) second = g_source_ref (test_attach (f));

  test_fill (f);
  test_iterate_until_idle (f->context);
  test_assert_in_order (f->ledger, 0, f->capacity);

  xex_owner_executor_stop (f->executor);
  test_iterate_until_idle (f->context);
  g_assert_true (g_source_is_destroyed (first));
  g_assert_true (g_source_is_destroyed (second));
}

static gboolean
destroy_source (gpointer source, GError **error)
{
  g_source_destroy (source);
  return TRUE;
}

static void
test_destroyed_by_another_thread (TestFixture *f)
{
  g_autoptr (GSource) source = g_source_ref (test_attach (f));
  TestCall *destroyer;

  test_fill (f);
  destroyer = test_call_start_racing (destroy_source, source);
  test_iterate_until_idle (f->context);
  test_assert_ok (f, test_call_finish (destroyer, &f->error));

  test_drain (f);
  test_assert_jobs (f->ledger, 0, f->capacity, 1, 1);
}

static void
destroy_current_source (gpointer data, GError **error)
{
  g_source_destroy (g_main_current_source ());
}

static void
test_destroyed_by_its_job (TestFixture *f)
{
  test_set_job (f, 0, destroy_current_source, NULL);
  test_fill (f);
  test_attach (f);
  give_up_executor (f);

  test_iterate_until_idle (f->context);

  g_assert_null (f->executor);
  test_assert_ran (f->ledger, 0);
  g_assert_cmpuint (test_ledger_count_destroys (f->ledger), ==, f->capacity);
}

static void
test_two_contexts (TestFixture *f)
{
  g_autoptr (GMainContext) other = g_main_context_new ();
  GSource *source = test_attach (f);

  xex_owner_executor_attach (f->executor, other);
  for (guint i = 0; i < 4; i++)
    {
      test_iterate_until_idle (f->context);
      test_iterate_until_idle (other);
      test_post (f, i, i + 1);
      test_iterate_pending (i % 2 == 0 ? f->context : other);
      test_assert_ran (f->ledger, i);
    }

  g_source_destroy (source);
  test_post (f, 4, 5);
  test_iterate_pending (other);
  test_assert_ran (f->ledger, 4);
}

static void
test_not_ready_on_unbound_thread (TestFixture *f)
{
  g_autoptr (TestActor) owner = test_actor_start ();

  test_actor_do (owner, STEP (BIND, f->executor));
  test_attach (f);
  test_post (f, 0, 1);

  test_iterate_until_idle (f->context);
  test_assert_untouched (f->ledger, 0);

  test_actor_do (owner, STEP (ITERATE, f->context));
  test_assert_ran (f->ledger, 0);
}

static gboolean
free_actor (gpointer actor, GError **error)
{
  test_actor_free (actor);
  return TRUE;
}

/* No post comes to wake the loop: the pump that leaves the job behind has to. */
static void
test_ready_when_other_pump_ends (TestFixture *f)
{
  TestActor *pump = test_actor_start_in_pump (f->executor, TEST_STEP_RUN_ONE);
  TestCall *ender;

  test_attach (f);
  test_post (f, 0, 1);
  test_iterate_until_idle (f->context);
  test_assert_untouched (f->ledger, 0);

  ender = test_call_start_racing (free_actor, pump);
  test_iterate_until (f->context, JOB (f, 0)->runs == 1);
  test_assert_ok (f, test_call_finish (ender, &f->error));
}

static void
take_long (gpointer data, GError **error)
{
  g_usleep (SLOW_JOB_US);
}

/* After many short jobs, a source that reads the clock only now and then would overrun. */
static void
test_budget_with_mixed_jobs (TestFixture *f)
{
  static const guint slow_jobs[] = { 0, 700, 701, 703, 998 };
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (1000, NULL);
  g_autoptr (TestLedger) ledger = test_ledger_new (1000);

  for (guint i = 0; i < G_N_ELEMENTS (slow_jobs); i++)
    test_ledger_job (ledger, slow_jobs[i])->func = take_long;
  for (guint i = 0; i < 1000; i++)
    test_assert_ok (f, xex_owner_executor_try_post (executor, TEST_JOB (ledger, i), &f->error));
  xex_owner_executor_attach (executor, f->context);

  for (guint i = 0; i < G_N_ELEMENTS (slow_jobs); i++)
    {
      test_iterate_until (f->context, test_ledger_count_runs (ledger) > slow_jobs[i]);
      g_assert_cmpuint (test_ledger_count_runs (ledger), ==, slow_jobs[i] + 1);
    }

  test_iterate_until_idle (f->context);
  test_assert_jobs (ledger, 0, 1000, 1, 1);
}

static void
test_longest_budget (TestFixture *f)
{
  xex_owner_executor_set_dispatch_budget (f->executor, G_MAXINT64);
  test_set_job (f, 0, take_long, NULL);
  test_fill (f);
  test_attach (f);

  g_assert_true (g_main_context_iteration (f->context, FALSE));
  test_assert_jobs (f->ledger, 0, f->capacity, 1, 1);
}

static void
test_no_budget (TestFixture *f)
{
  xex_owner_executor_set_dispatch_budget (f->executor, 0);
  test_fill (f);
  test_attach (f);

  for (guint i = 0; i < f->capacity; i++)
    {
      g_assert_true (g_main_context_iteration (f->context, FALSE));
      test_assert_ran (f->ledger, i);
      test_assert_untouched (f->ledger, i + 1);
    }
}

/* A source is on time if the first iteration to begin after it is due dispatches it. */
static void
test_endless_job (TestFixture *f)
{
  test_attach (f);
  test_post_for_ever (f->executor, &f->error);

  for (guint i = 0; i < 10; i += 2)
    {
      GSource *timer = g_timeout_source_new (3);
      gint64 due = g_source_get_ready_time (timer);

      add_rival (f, timer, G_PRIORITY_DEFAULT, i);
      while (JOB (f, i)->runs == 0)
        {
          gboolean is_due = g_get_monotonic_time () >= due;

          g_assert_true (g_main_context_iteration (f->context, TRUE));
          g_assert_true (!is_due || JOB (f, i)->runs == 1);
        }

      add_rival (f, g_idle_source_new (), PRIORITY_REDRAW, i + 1);
      g_assert_true (g_main_context_iteration (f->context, TRUE));
      test_assert_ran (f->ledger, i + 1);
    }

  g_assert_cmpuint (xex_owner_executor_get_pending (f->executor), ==, 1);
}

static void
run_modal_dialog (gpointer data, GError **error)
{
  TestFixture *f = data;

  test_iterate_until_idle (f->context);
  test_assert_ok (f, test_step_take_elsewhere (STEP (POST, f->executor, JOB (f, 2)), &f->error));
  add_rival (f, g_idle_source_new (), G_PRIORITY_LOW, 10);
  test_iterate_until_idle (f->context);

  test_assert_ran (f->ledger, 10);
  test_assert_jobs (f->ledger, 1, 3, 0, 0);
}

static void
test_nested_loop (TestFixture *f)
{
  gboolean by_source = f->step == TEST_STEP_ITERATE;
  TestCall *poster;

  test_attach (f);
  test_set_job (f, 0, run_modal_dialog, f);
  test_post (f, 0, 2);

  test_assert_ok (
      f, test_step_take (by_source ? STEP (ITERATE, f->context) : CASE_STEP (f, 0), &f->error));
  test_iterate_until_idle (f->context);
  test_assert_in_order (f->ledger, 0, 3);

  poster = test_step_start_racing (STEP (POST, f->executor, JOB (f, 3)));
  test_iterate_until (f->context, JOB (f, 3)->runs == 1);
  test_assert_ok (f, test_call_finish (poster, &f->error));
}

static void
end_during_dialog (gpointer data, GError **error)
{
  TestFixture *f = data;

  test_assert_ok (f, test_step_take_elsewhere (CASE_STEP (f, 0), &f->error));
  test_iterate_until_idle (f->context);
  test_assert_untouched (f->ledger, 1);
}

static void
test_ended_in_nested_loop (TestFixture *f)
{
  g_autoptr (GSource) source = g_source_ref (test_attach (f));

  test_set_job (f, 0, end_during_dialog, f);
  test_post (f, 0, 2);

  test_iterate_until (f->context, g_source_is_destroyed (source));
  test_assert_job (f->ledger, 1, f->step == TEST_STEP_STOP ? 1 : 0, 1);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add ("/executor/source/runs-jobs", test_runs_jobs, .capacities = TRUE);
  test_add ("/executor/source/default-context", test_default_context);
  test_add ("/executor/source/two-contexts", test_two_contexts);
  test_add ("/executor/source/two-on-one-context", test_two_sources_on_one_context);
  test_add ("/executor/source/callback-is-ignored", test_callback_is_ignored);
  test_add ("/executor/source/never-attached", test_never_attached);
  test_add ("/executor/source/priority/drawing-comes-first", test_drawing_comes_first);
  test_add ("/executor/source/priority/other", test_other_priority);

  test_add ("/executor/source/ending/keeps-executor-until-then", test_keeps_executor_until_terminal,
            .capacities = TRUE);
  test_add ("/executor/source/ending/wakes-the-loop", test_ending_wakes_the_loop,
            .steps = { TEST_ENDINGS }, .rounds = 50);
  test_add ("/executor/source/ending/before-attaching", test_attached_when_terminal);
  test_add ("/executor/source/ending/by-another-pump", test_ended_by_another_pump);

  test_add ("/executor/source/destroy/only-detaches", test_destroying_only_detaches,
            .capacities = TRUE);
  test_add ("/executor/source/destroy/lets-go-at-once", test_destroying_lets_go_at_once);
  test_add ("/executor/source/destroy/by-another-thread", test_destroyed_by_another_thread,
            .rounds = 200);
  test_add ("/executor/source/destroy/by-its-job", test_destroyed_by_its_job, .capacities = TRUE);

  test_add ("/executor/source/ready/not-on-unbound-thread", test_not_ready_on_unbound_thread);
  test_add ("/executor/source/ready/when-other-pump-ends", test_ready_when_other_pump_ends,
            .rounds = 50);

  test_add ("/executor/source/budget/mixed-jobs", test_budget_with_mixed_jobs);
  test_add ("/executor/source/budget/longest", test_longest_budget, .capacities = TRUE);
  test_add ("/executor/source/budget/none", test_no_budget);
  test_add ("/executor/source/budget/endless-job", test_endless_job);

  test_add ("/executor/source/nested-loop/in", test_nested_loop,
            .steps = { TEST_STEP_ITERATE, TEST_MANUAL_PUMPS });
  test_add ("/executor/source/nested-loop/ended-by", test_ended_in_nested_loop,
            .steps = { TEST_ENDINGS });

  return g_test_run ();
}
