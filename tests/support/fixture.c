/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "fixture.h"

typedef struct
{
  TestFixtureFunc func;
  TestFixture fixture;
  guint rounds;
} Case;

static void
run_round (TestFixtureFunc func, TestFixture *f)
{
  f->executor = xex_owner_executor_new (f->capacity, &f->error);
  g_assert_no_error (f->error);
  f->context = g_main_context_new ();
  f->cancellable = g_cancellable_new ();
  f->ledger = test_ledger_new (4 * f->capacity + 200);
  f->gate = test_gate_new ();

  func (f);

  g_assert_no_error (f->error);

  test_gate_open (f->gate);
  g_clear_object (&f->pool);
  g_clear_object (&f->other_pool);
  g_clear_pointer (&f->future, xex_future_unref);
  g_clear_pointer (&f->context, g_main_context_unref);
  if (f->executor != NULL)
    g_assert_finalize_object (f->executor);
  g_test_assert_expected_messages ();

  g_clear_object (&f->cancellable);
  test_gate_free (f->gate);
  test_ledger_free (f->ledger);
}

static void
run_case (gconstpointer data)
{
  const Case *test = data;

  for (guint i = 0; i < MAX (test->rounds, 1); i++)
    {
      TestFixture fixture = test->fixture;

      run_round (test->func, &fixture);
    }
}

/* Takes the next digit off a case's number. Where there is nothing to choose it is 0. */
static guint
choose (guint *number, guint n_choices)
{
  guint choice = *number % MAX (n_choices, 1);

  *number /= MAX (n_choices, 1);

  return choice;
}

static TestStepKind
choose_step (guint *number, const TestStepKind *steps, GString *path)
{
  guint n = 0;
  TestStepKind step;

  while (n < TEST_MAX_CHOICES && steps[n] != TEST_STEP_NONE)
    n++;

  step = steps[choose (number, n)];
  if (n > 0)
    g_string_append_printf (path, "/%s", test_step_get_name (step));

  return step;
}

static guint
choose_name (guint *number, const char *const *names, GString *path)
{
  guint n = 0;
  guint choice;

  while (n < TEST_MAX_CHOICES && names != NULL && names[n] != NULL)
    n++;

  choice = choose (number, n);
  if (n > 0)
    g_string_append_printf (path, "/%s", names[choice]);

  return choice;
}

/* Gives FALSE if @number is past the last case. */
static gboolean
choose_case (const TestMatrix *matrix, guint number, TestFixture *f, GString *path)
{
  static const char *const schedulings[] = { "work-stealing", "fifo", NULL };
  static const char *const orders[] = { "forward", "reversed", NULL };
  static const guint capacities[] = { 1, 3, 1000 };

  f->variant = choose_name (&number, matrix->variants, path);
  f->step = choose_step (&number, matrix->steps, path);
  f->other_step = choose_step (&number, matrix->other_steps, path);
  f->scheduling = choose_name (&number, matrix->schedulings ? schedulings : NULL, path);
  f->reversed = choose_name (&number, matrix->orders ? orders : NULL, path) == 1;
  f->capacity = TEST_CAPACITY;
  if (matrix->capacities)
    {
      f->capacity = capacities[choose (&number, G_N_ELEMENTS (capacities))];
      g_string_append_printf (path, "/capacity-%u", f->capacity);
    }

  return number == 0;
}

void
test_add_matrix (const char *path, TestFixtureFunc func, TestMatrix matrix)
{
  for (guint number = 0;; number++)
    {
      g_autoptr (GString) case_path = g_string_new (path);
      Case test = { func, .rounds = matrix.rounds };

      if (!choose_case (&matrix, number, &test.fixture, case_path))
        return;

      g_test_add_data_func_full (case_path->str, g_memdup2 (&test, sizeof test), run_case, g_free);
    }
}

void
test_post (TestFixture *f, guint begin, guint end)
{
  for (guint i = begin; i < end; i++)
    test_assert_ok (f, test_step_take (STEP (TRY_POST, f->executor, JOB (f, i)), &f->error));
}

void
test_fill (TestFixture *f)
{
  test_post (f, 0, f->capacity);
}

guint
test_drain (TestFixture *f)
{
  gint n = xex_owner_executor_drain_pending (f->executor, G_MAXINT, &f->error);

  g_assert_no_error (f->error);
  g_assert_cmpint (n, >=, 0);

  return (guint) n;
}

void
test_drain_until_run (TestFixture *f, guint n_runs)
{
  test_wait_until ((test_drain (f), test_ledger_count_runs (f->ledger) == n_runs));
}

XexFuture *
test_post_call (TestFixture *f, guint index)
{
  XexFuture *future =
      xex_owner_executor_call (f->executor, NULL, TEST_TASK (f->ledger, index), &f->error);

  test_assert_ok (f, future != NULL);

  return future;
}

void
test_set_job (TestFixture *f, guint index, XexJobFunc func, gpointer data)
{
  JOB (f, index)->func = func;
  JOB (f, index)->data = data;
}

GSource *
test_attach (TestFixture *f)
{
  guint id = xex_owner_executor_attach (f->executor, f->context);

  g_assert_cmpuint (id, >, 0);

  return g_main_context_find_source_by_id (f->context, id);
}

XexPool *
test_make_pool (TestFixture *f, const char *name, guint threads, guint queue_limit)
{
  XexPool *pool = g_initable_new (XEX_TYPE_POOL, NULL, &f->error, "name", name, "threads", threads,
                                  "queue-limit", queue_limit, "scheduling", f->scheduling, NULL);

  test_assert_ok (f, pool != NULL);

  return pool;
}

void
test_make_held_pool (TestFixture *f, guint queue_limit)
{
  f->pool = test_make_pool (f, "held", 1, queue_limit);
  test_assert_ok (f, xex_pool_try_post (f->pool, test_gate_job, f->gate, NULL, &f->error));
  test_gate_wait_for_arrivals (f->gate, 1);
}

void
test_post_to_pool (TestFixture *f, XexPool *pool, guint begin, guint end)
{
  for (guint i = begin; i < end; i++)
    test_assert_ok (f, xex_pool_try_post (pool, TEST_JOB (f->ledger, i), &f->error));
}

XexFuture *
test_submit (TestFixture *f, XexPool *pool, guint index)
{
  XexFuture *future = xex_pool_try_submit (pool, TEST_TASK (f->ledger, index), &f->error);

  test_assert_ok (f, future != NULL);

  return future;
}

void
test_post_for_ever (gpointer executor, GError **error)
{
  xex_owner_executor_try_post (executor, test_post_for_ever, executor, NULL, NULL);
}

static gboolean
pump_to_the_end (gpointer data, GError **error)
{
  TestFixture *f = data;
  g_autoptr (GSource) source = NULL;

  if (f->variant == TEST_BY_RUN)
    return xex_owner_executor_run (f->executor, error);

  source = xex_owner_executor_create_source (f->executor);
  g_source_attach (source, f->context);
  while (!g_source_is_destroyed (source))
    g_main_context_iteration (f->context, TRUE);

  return TRUE;
}

TestCall *
test_start_endless_pump (TestFixture *f)
{
  return test_call_start (pump_to_the_end, f);
}
