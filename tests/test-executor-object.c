/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* XexOwnerExecutor as a GObject: construction, properties and finalization. */

#include "support/fixture.h"

#define MAX_SLOTS (1u << 24)

static void
test_bad_sizes (TestFixture *f)
{
  test_assert_refused (f, xex_owner_executor_new (0, &f->error), XEX_ERROR_INVALID_ARGUMENT);
  test_assert_refused (f, xex_owner_executor_new (MAX_SLOTS + 1, &f->error), XEX_ERROR_TOO_LARGE);
  test_assert_refused (f, xex_owner_executor_new (G_MAXUINT, &f->error), XEX_ERROR_TOO_LARGE);
  g_assert_null (xex_owner_executor_new (0, NULL));
}

static void
test_type (void)
{
  g_autoptr (GEnumClass) policies = g_type_class_ref (XEX_TYPE_ERROR_POLICY);

  g_assert_true (G_TYPE_IS_FINAL (XEX_TYPE_OWNER_EXECUTOR));
  g_assert_true (g_type_is_a (XEX_TYPE_OWNER_EXECUTOR, G_TYPE_INITABLE));
  g_assert_cmpstr (g_enum_get_value (policies, XEX_ERROR_POLICY_STOP)->value_nick, ==, "stop");
  g_assert_cmpuint (policies->n_values, ==, 2);
}

static void
replace_executor (TestFixture *f, XexOwnerExecutor *executor)
{
  g_object_unref (f->executor);
  f->executor = executor;
}

static void
test_plain_new (TestFixture *f)
{
  replace_executor (f, g_object_new (XEX_TYPE_OWNER_EXECUTOR, "queue-size", f->capacity, NULL));

  test_fill (f);
  test_assert_refused (
      f, test_step_take (STEP (TRY_POST, f->executor, JOB (f, f->capacity)), &f->error),
      XEX_ERROR_FULL);

  /* Initializing late, or twice, must not start it afresh. */
  test_assert_ok (f, g_initable_init (G_INITABLE (f->executor), NULL, &f->error));
  test_assert_ok (f, g_initable_init (G_INITABLE (f->executor), NULL, &f->error));

  g_assert_cmpuint (test_drain (f), ==, f->capacity);
  test_assert_jobs (f->ledger, 0, f->capacity, 1, 1);
}

static void
check_failed_construction (TestFixture *f, guint queue_size, XexError code, guint index)
{
  replace_executor (f, g_object_new (XEX_TYPE_OWNER_EXECUTOR, "queue-size", queue_size, NULL));

  test_assert_refused (f, test_step_take (CASE_STEP (f, index), &f->error), (gint) code);
  test_assert_refused (f, g_initable_init (G_INITABLE (f->executor), NULL, &f->error), (gint) code);

  xex_owner_executor_stop (f->executor);
  xex_owner_executor_abort (f->executor);
  g_assert_cmpuint (xex_owner_executor_get_pending (f->executor), ==, 0);
}

static void
test_failed_construction (TestFixture *f)
{
  check_failed_construction (f, 0, XEX_ERROR_INVALID_ARGUMENT, 0);
  check_failed_construction (f, MAX_SLOTS + 1, XEX_ERROR_TOO_LARGE, 1);
}

static void
test_failed_construction_ends_source (TestFixture *f)
{
  g_autoptr (XexOwnerExecutor) failed =
      g_object_new (XEX_TYPE_OWNER_EXECUTOR, "queue-size", 0, NULL);
  guint id = xex_owner_executor_attach (failed, f->context);

  test_iterate_pending (f->context);
  g_assert_null (g_main_context_find_source_by_id (f->context, id));
}

static void
test_failed_construction_frees_jobs (TestFixture *f)
{
  test_failed_construction (f);
  test_assert_jobs (f->ledger, 0, 2, 0, 1);
}

static void
test_defaults (void)
{
  g_autoptr (XexOwnerExecutor) executor = g_object_new (XEX_TYPE_OWNER_EXECUTOR, NULL);
  XexErrorPolicy policy;
  guint queue_size, pending;
  gboolean closed;
  gint64 budget;

  g_object_get (executor, "queue-size", &queue_size, "error-policy", &policy, "dispatch-budget",
                &budget, "pending", &pending, "closed", &closed, NULL);

  g_assert_cmpuint (queue_size, ==, 1024);
  g_assert_cmpint (policy, ==, XEX_ERROR_POLICY_STOP);
  g_assert_cmpint (budget, ==, 1000);
  g_assert_cmpuint (pending, ==, 0);
  g_assert_false (closed);
}

static GParamFlags
get_flags (TestFixture *f, const char *name)
{
  return g_object_class_find_property (G_OBJECT_GET_CLASS (f->executor), name)->flags;
}

static void
test_property_flags (TestFixture *f)
{
  g_assert_true (get_flags (f, "queue-size") & G_PARAM_CONSTRUCT_ONLY);
  g_assert_false (get_flags (f, "pending") & G_PARAM_WRITABLE);
  g_assert_false (get_flags (f, "closed") & G_PARAM_WRITABLE);
}

typedef struct
{
  guint count;
  guint thread;
} Notices;

static void
count_notice (GObject *object, GParamSpec *pspec, gpointer data)
{
  Notices *notices = data;

  notices->count++;
  notices->thread = test_thread_id ();
}

static void
test_accessors (TestFixture *f)
{
  Notices notices = { 0 };
  XexErrorPolicy policy;
  gint64 budget;

  g_signal_connect (f->executor, "notify", G_CALLBACK (count_notice), &notices);
  g_assert_cmpuint (xex_owner_executor_get_queue_size (f->executor), ==, f->capacity);

  xex_owner_executor_set_error_policy (f->executor, XEX_ERROR_POLICY_CONTINUE);
  xex_owner_executor_set_dispatch_budget (f->executor, G_MAXINT64);
  g_object_get (f->executor, "error-policy", &policy, "dispatch-budget", &budget, NULL);
  g_assert_cmpint (policy, ==, XEX_ERROR_POLICY_CONTINUE);
  g_assert_cmpint (budget, ==, G_MAXINT64);
  g_assert_cmpuint (notices.count, ==, 2);

  g_object_set (f->executor, "error-policy", XEX_ERROR_POLICY_STOP, "dispatch-budget", (gint64) 7,
                NULL);
  g_assert_cmpint (xex_owner_executor_get_error_policy (f->executor), ==, XEX_ERROR_POLICY_STOP);
  g_assert_cmpint (xex_owner_executor_get_dispatch_budget (f->executor), ==, 7);
  g_assert_cmpuint (notices.count, ==, 4);

  xex_owner_executor_set_error_policy (f->executor, XEX_ERROR_POLICY_STOP);
  xex_owner_executor_set_dispatch_budget (f->executor, 7);
  g_assert_cmpuint (notices.count, ==, 4);

  g_signal_handlers_disconnect_by_data (f->executor, &notices);
}

static void
test_pending (TestFixture *f)
{
  for (guint i = 0; i < f->capacity; i++)
    {
      g_assert_cmpuint (xex_owner_executor_get_pending (f->executor), ==, i);
      test_post (f, i, i + 1);
    }

  for (guint i = f->capacity; i > 0; i--)
    {
      g_assert_cmpuint (xex_owner_executor_get_pending (f->executor), ==, i);
      test_assert_ok (f, xex_owner_executor_run_one (f->executor, &f->error));
    }

  g_assert_cmpuint (xex_owner_executor_get_pending (f->executor), ==, 0);
}

static void
test_pending_notice (TestFixture *f)
{
  Notices notices = { 0 };

  g_signal_connect (f->executor, "notify::pending", G_CALLBACK (count_notice), &notices);

  test_fill (f);
  test_assert_refused (
      f, test_step_take_elsewhere (STEP (TRY_POST, f->executor, JOB (f, f->capacity)), &f->error),
      XEX_ERROR_FULL);
  g_assert_cmpuint (notices.count, ==, 0);

  g_assert_cmpuint (test_drain (f), ==, f->capacity);
  g_assert_cmpuint (notices.count, >=, 1);
  g_assert_cmpuint (notices.count, <=, 2);
  g_assert_cmpuint (notices.thread, ==, test_thread_id ());

  notices.count = 0;
  g_assert_cmpuint (test_drain (f), ==, 0);
  g_assert_cmpuint (notices.count, ==, 0);

  g_signal_handlers_disconnect_by_data (f->executor, &notices);
}

static void
test_closed_notice (TestFixture *f)
{
  Notices notices = { 0 };

  g_signal_connect (f->executor, "notify::closed", G_CALLBACK (count_notice), &notices);

  test_post (f, 0, 1);
  test_assert_ok (f, test_step_take_elsewhere (STEP (STOP, f->executor), &f->error));
  g_assert_true (xex_owner_executor_get_closed (f->executor));
  g_assert_cmpuint (notices.count, ==, 0);

  for (guint i = 0; i < 3; i++)
    test_assert_ok (f, test_step_take (CASE_STEP (f, 0), &f->error));
  g_assert_cmpuint (notices.count, ==, 1);
  g_assert_cmpuint (notices.thread, ==, test_thread_id ());

  g_signal_handlers_disconnect_by_data (f->executor, &notices);
}

/* A label bound to "closed" must hear of a stop that finds the executor idle. */
static void
test_closed_notice_from_source (TestFixture *f)
{
  Notices notices = { 0 };

  g_signal_connect (f->executor, "notify::closed", G_CALLBACK (count_notice), &notices);
  test_attach (f);
  test_iterate_pending (f->context);

  test_assert_ok (f, test_step_take_elsewhere (STEP (STOP, f->executor), &f->error));
  test_iterate_pending (f->context);
  g_assert_cmpuint (notices.count, ==, 1);
  g_assert_cmpuint (notices.thread, ==, test_thread_id ());

  g_signal_handlers_disconnect_by_data (f->executor, &notices);
}

static void
test_finalize_discards (TestFixture *f)
{
  g_autoptr (XexFuture) future = test_post_call (f, 0);

  test_post (f, 1, f->capacity);
  g_assert_finalize_object (g_steal_pointer (&f->executor));

  test_assert_jobs (f->ledger, 0, f->capacity, 0, 1);
  g_assert_cmpint (xex_future_get_state (future), ==, XEX_FUTURE_STATE_CANCELLED);
  test_assert_cancelled (f, xex_future_get_value (future, &f->error));
}

static void
test_finalize_after_foreign_abort (TestFixture *f)
{
  test_fill (f);
  test_assert_ok (f, test_step_take_elsewhere (STEP (ABORT, f->executor), &f->error));
  g_assert_finalize_object (g_steal_pointer (&f->executor));

  test_assert_jobs (f->ledger, 0, f->capacity, 0, 1);
}

static void
test_finalize_wakes_future (TestFixture *f)
{
  g_autoptr (XexFuture) future = test_post_call (f, 0);
  TestCall *getter = test_step_start_asleep (STEP (FUTURE_GET, future));

  g_clear_object (&f->executor);

  test_assert_cancelled (f, test_call_finish (getter, &f->error));
  test_assert_discarded (f->ledger, 0);
}

/* Bindings break reference cycles this way, while they still hold the object. */
static void
test_run_dispose (TestFixture *f)
{
  test_fill (f);
  g_object_run_dispose (G_OBJECT (f->executor));
  g_object_run_dispose (G_OBJECT (f->executor));
  test_step_take (STEP (TRY_POST, f->executor, JOB (f, f->capacity)), NULL);
  g_assert_finalize_object (g_steal_pointer (&f->executor));

  test_assert_jobs (f->ledger, 0, f->capacity + 1, 0, 1);
}

static void
drop_executor (gpointer data, GError **error)
{
  TestFixture *f = data;

  xex_owner_executor_stop (f->executor);
  g_clear_object (&f->executor);
}

static void
test_last_reference_dies_in_job (TestFixture *f)
{
  test_set_job (f, 0, drop_executor, f);
  test_post (f, 0, 3);

  test_assert_ok (f, test_step_take (CASE_STEP (f, 0), &f->error));

  test_assert_ran (f->ledger, 0);
  g_assert_cmpuint (test_ledger_count_destroys (f->ledger), ==, 3);
}

static void
test_name (void)
{
  g_autoptr (XexOwnerExecutor) unnamed = xex_owner_executor_new (1, NULL);
  g_autoptr (XexOwnerExecutor) named = g_object_new (XEX_TYPE_OWNER_EXECUTOR, "name", "ui", NULL);
  g_autofree char *name = NULL;

  g_object_get (named, "name", &name, NULL);
  g_assert_cmpstr (name, ==, "ui");
  g_assert_cmpstr (xex_owner_executor_get_name (named), ==, "ui");
  g_assert_null (xex_owner_executor_get_name (unnamed));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  g_test_add_func ("/executor/object/type", test_type);
  g_test_add_func ("/executor/object/defaults", test_defaults);
  g_test_add_func ("/executor/object/name", test_name);
  test_add ("/executor/object/bad-sizes", test_bad_sizes);
  test_add ("/executor/object/plain-new", test_plain_new, .capacities = TRUE);
  test_add ("/executor/object/failed-construction", test_failed_construction_frees_jobs,
            .steps = { TEST_ADMISSIONS });
  test_add ("/executor/object/failed-construction", test_failed_construction,
            .steps = { TEST_PUMPS, TEST_STEP_WAIT, TEST_STEP_BIND, TEST_STEP_ASSERT_OWNER });
  test_add ("/executor/object/failed-construction/source", test_failed_construction_ends_source);
  test_add ("/executor/object/property-flags", test_property_flags);
  test_add ("/executor/object/accessors", test_accessors);
  test_add ("/executor/object/pending", test_pending, .capacities = TRUE);
  test_add ("/executor/object/pending-notice", test_pending_notice, .capacities = TRUE);
  test_add ("/executor/object/closed-notice", test_closed_notice, .steps = { TEST_PUMPS });
  test_add ("/executor/object/closed-notice/source", test_closed_notice_from_source);
  test_add ("/executor/object/finalize/discards", test_finalize_discards, .capacities = TRUE);
  test_add ("/executor/object/finalize/after-foreign-abort", test_finalize_after_foreign_abort);
  test_add ("/executor/object/finalize/wakes-future", test_finalize_wakes_future);
  test_add ("/executor/object/run-dispose", test_run_dispose);
  test_add ("/executor/object/last-reference-dies-in-job", test_last_reference_dies_in_job,
            .steps = { TEST_PUMPS });

  return g_test_run ();
}
