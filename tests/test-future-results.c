/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* What a future's job leaves behind, and who gets it. */

#include "support/pool.h"
#include "support/scale.h"

static XexFuture *
submit (TestPool *t, XexTaskFunc func, gpointer data)
{
  XexFuture *future;

  if (t->pool == NULL)
    test_pool_start (t, 2, 8);

  future = xex_pool_submit (t->pool, NULL, func, data, NULL, &t->error);
  g_assert_no_error (t->error);

  return future;
}

static void
return_int (XexFuture *future, gpointer number, GError **error)
{
  xex_future_return_int (future, *(gint64 *) number);
}

static void
return_value (XexFuture *future, gpointer value, GError **error)
{
  xex_future_return_value (future, value);
}

/* The result is a job of the ledger, which counts how often it is destroyed. */
static void
return_job (XexFuture *future, gpointer job, GError **error)
{
  xex_future_return_pointer (future, job, job != NULL ? test_job_destroy : NULL);
}

static void
expect_wrong_type (TestPool *t, gboolean gave_result)
{
  g_assert_false (gave_result);
  g_assert_error (t->error, XEX_ERROR, XEX_ERROR_INVALID_ARGUMENT);
  g_assert_true (g_str_has_prefix (t->error->message, "future: "));
  g_clear_error (&t->error);
}

static void
expect_error_from_each_getter (TestPool *t, XexFuture *future, GQuark domain, gint code)
{
  test_assert_fails (xex_future_get_value (future, &t->error), &t->error, domain, code);
  test_assert_fails (xex_future_get_int (future, &t->error) != -1, &t->error, domain, code);
  test_assert_fails (xex_future_take_pointer (future, &t->error), &t->error, domain, code);
}

static void
test_int (TestPool *t)
{
  gint64 numbers[] = { 0, -1, 42, G_MININT64, G_MAXINT64 };

  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    {
      g_autoptr (XexFuture) future = submit (t, return_int, &numbers[i]);

      g_assert_cmpint (xex_future_get_int (future, &t->error), ==, numbers[i]);
      g_assert_cmpint (xex_future_get_int (future, &t->error), ==, numbers[i]);
      g_assert_no_error (t->error);
    }
}

static void
test_value (TestPool *t)
{
  g_auto (GValue) value = G_VALUE_INIT;
  g_autoptr (XexFuture) future = NULL;
  const GValue *result;

  g_value_set_string (g_value_init (&value, G_TYPE_STRING), "returned");
  future = submit (t, return_value, &value);
  result = xex_future_get_value (future, &t->error);

  /* The future has a copy. */
  g_value_set_string (&value, "changed");
  g_assert_cmpstr (g_value_get_string (result), ==, "returned");
  g_assert_true (xex_future_get_value (future, &t->error) == result);
}

static void
test_object_lives_as_long_as_future (TestPool *t)
{
  GValue value = G_VALUE_INIT;
  gpointer object = g_object_new (G_TYPE_OBJECT, NULL);
  XexFuture *future;

  g_object_add_weak_pointer (object, &object);
  g_value_take_object (g_value_init (&value, G_TYPE_OBJECT), object);
  future = submit (t, return_value, &value);
  test_pool_drain (t);

  g_value_unset (&value);
  g_assert_nonnull (object);
  g_assert_true (g_value_get_object (xex_future_get_value (future, &t->error)) == object);

  xex_future_unref (future);
  g_assert_null (object);
}

static void
test_pointer_is_taken_once (TestPool *t)
{
  XexFuture *future;

  test_pool_start (t, 1, 1);
  future = submit (t, return_job, test_pool_job (t, 0));

  g_assert_true (xex_future_take_pointer (future, &t->error) == test_pool_job (t, 0));
  g_assert_no_error (t->error);
  expect_wrong_type (t, xex_future_take_pointer (future, &t->error) != NULL);
  g_assert_cmpint (xex_future_get_state (future), ==, XEX_FUTURE_STATE_SUCCEEDED);

  xex_future_unref (future);
  test_pool_drain (t);
  test_assert_untouched (t->ledger, 0);
}

static void
test_null_pointer (TestPool *t)
{
  g_autoptr (XexFuture) future = submit (t, return_job, NULL);

  g_assert_null (xex_future_take_pointer (future, &t->error));
  g_assert_no_error (t->error);
  expect_wrong_type (t, xex_future_take_pointer (future, &t->error) != NULL);
}

static gboolean
take_pointer (gpointer future, GError **error)
{
  return xex_future_take_pointer (future, NULL) != NULL;
}

static void
test_racing_takers (TestPool *t)
{
  for (guint round = 0; round < TEST_SCALE (50, 20); round++)
    {
      g_autoptr (XexFuture) future = NULL;
      TestCall *takers[3];
      guint winners = 0;

      test_pool_start_held (t, 1, 1);
      future = submit (t, return_job, test_pool_job (t, 0));
      for (guint i = 0; i < G_N_ELEMENTS (takers); i++)
        takers[i] = test_call_start_asleep (take_pointer, future);

      test_gate_open (t->hold);
      for (guint i = 0; i < G_N_ELEMENTS (takers); i++)
        winners += test_call_finish (takers[i], NULL);
      g_assert_cmpuint (winners, ==, 1);
    }
}

static void
test_untaken_pointer (TestPool *t)
{
  XexFuture *future;

  test_pool_start_held (t, 1, 2);
  future = submit (t, return_job, test_pool_job (t, 0));
  xex_future_unref (submit (t, return_job, test_pool_job (t, 1)));
  test_pool_drain (t);
  test_assert_job (t->ledger, 1, 0, 1);

  xex_future_unref (xex_future_ref (future));
  test_assert_untouched (t->ledger, 0);
  xex_future_unref (future);
  test_assert_job (t->ledger, 0, 0, 1);
}

static void
return_job_then_int (XexFuture *future, gpointer job, GError **error)
{
  return_job (future, job, error);
  xex_future_return_int (future, 7);
}

static void
test_second_result_replaces_first (TestPool *t)
{
  g_autoptr (XexFuture) future = NULL;

  test_pool_start (t, 1, 1);
  future = submit (t, return_job_then_int, test_pool_job (t, 0));

  g_assert_cmpint (xex_future_get_int (future, &t->error), ==, 7);
  test_assert_job (t->ledger, 0, 0, 1);
}

static void
test_no_result (TestPool *t)
{
  g_autoptr (XexFuture) future = submit (t, test_do_nothing_task, NULL);

  g_assert_null (xex_future_get_value (future, &t->error));
  g_assert_no_error (t->error);
  g_assert_cmpint (xex_future_get_state (future), ==, XEX_FUTURE_STATE_SUCCEEDED);

  expect_wrong_type (t, xex_future_get_int (future, &t->error) != -1);
  expect_wrong_type (t, xex_future_take_pointer (future, &t->error) != NULL);
}

/* The mistake costs nothing: the right getter still gives the result. */
static void
test_wrong_getter (TestPool *t)
{
  g_auto (GValue) value = G_VALUE_INIT;
  gint64 seven = 7;
  g_autoptr (XexFuture) number = submit (t, return_int, &seven);
  g_autoptr (XexFuture) pointer = submit (t, return_job, test_pool_job (t, 0));
  g_autoptr (XexFuture) text = NULL;

  g_value_set_string (g_value_init (&value, G_TYPE_STRING), "7");
  text = submit (t, return_value, &value);

  expect_wrong_type (t, xex_future_take_pointer (number, &t->error) != NULL);
  expect_wrong_type (t, xex_future_get_value (number, &t->error) != NULL);
  expect_wrong_type (t, xex_future_get_int (pointer, &t->error) != -1);
  expect_wrong_type (t, xex_future_get_value (pointer, &t->error) != NULL);
  expect_wrong_type (t, xex_future_get_int (text, &t->error) != -1);
  expect_wrong_type (t, xex_future_take_pointer (text, &t->error) != NULL);

  g_assert_cmpint (xex_future_get_int (number, &t->error), ==, 7);
  g_assert_true (xex_future_take_pointer (pointer, &t->error) == test_pool_job (t, 0));
  g_assert_cmpstr (g_value_get_string (xex_future_get_value (text, &t->error)), ==, "7");
}

static XexFuture *
submit_failing_job (TestPool *t, guint index)
{
  test_pool_job (t, index)->fails = TRUE;

  return test_pool_submit (t, index);
}

static void
test_error (TestPool *t)
{
  g_autoptr (XexFuture) future = NULL;

  test_pool_start (t, 1, 1);
  future = submit_failing_job (t, 5);

  expect_error_from_each_getter (t, future, TEST_ERROR, 5);
  g_assert_cmpint (xex_future_get_state (future), ==, XEX_FUTURE_STATE_FAILED);

  g_assert_null (xex_future_get_value (future, &t->error));
  g_assert_cmpstr (t->error->message, ==, "job 5 failed");
  g_clear_error (&t->error);

  test_pool_post (t, 0, 1);
  test_pool_drain (t);
  test_assert_stat (t, failed, 1);
}

static void
return_job_and_fail (XexFuture *future, gpointer job, GError **error)
{
  return_job (future, job, error);
  g_set_error_literal (error, TEST_ERROR, 1, "failed after all");
}

static void
test_error_beats_result (TestPool *t)
{
  XexFuture *future;

  test_pool_start (t, 1, 1);
  future = submit (t, return_job_and_fail, test_pool_job (t, 0));
  expect_error_from_each_getter (t, future, TEST_ERROR, 1);

  xex_future_unref (future);
  test_pool_drain (t);
  test_assert_job (t->ledger, 0, 0, 1);
}

static void
stop_as_cancelled (XexFuture *future, gpointer data, GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "saw the flag");
}

static void
test_job_ends_as_cancelled (TestPool *t)
{
  g_autoptr (XexFuture) future = submit (t, stop_as_cancelled, NULL);

  expect_error_from_each_getter (t, future, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (xex_future_get_state (future), ==, XEX_FUTURE_STATE_CANCELLED);

  g_assert_null (xex_future_get_value (future, &t->error));
  g_assert_cmpstr (t->error->message, ==, "saw the flag");
  g_clear_error (&t->error);
}

static void
test_cancelled_before_start (TestPool *t)
{
  g_autoptr (XexFuture) future = NULL;

  test_pool_start_held (t, 1, 1);
  future = test_pool_submit (t, 0);
  xex_future_cancel (future);

  expect_error_from_each_getter (t, future, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

/* Any warning but the expected one is fatal. */
static void
test_unread_error_is_logged_once (TestPool *t)
{
  XexFuture *future;

  test_pool_start (t, 1, 1);
  future = submit_failing_job (t, 3);

  /* Neither of these tells the caller what went wrong. */
  test_assert_ok (t, xex_future_wait (future, -1, NULL, &t->error));
  g_assert_cmpint (xex_future_get_state (future), ==, XEX_FUTURE_STATE_FAILED);
  test_pool_drain (t);
  xex_future_unref (xex_future_ref (future));

  g_test_expect_message ("Xex", G_LOG_LEVEL_WARNING, "*job 3 failed*");
  xex_future_unref (future);
  g_test_assert_expected_messages ();
}

static void
test_error_of_dropped_future_is_logged (TestPool *t)
{
  test_pool_start_held (t, 1, 1);
  xex_future_unref (submit_failing_job (t, 3));

  g_test_expect_message ("Xex", G_LOG_LEVEL_WARNING, "*job 3 failed*");
  test_pool_drain (t);
  g_test_assert_expected_messages ();
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add ("/future/results/int", test_int);
  test_pool_add ("/future/results/value", test_value);
  test_pool_add ("/future/results/object-lives-as-long-as-future",
                 test_object_lives_as_long_as_future);
  test_pool_add ("/future/results/pointer-is-taken-once", test_pointer_is_taken_once);
  test_pool_add ("/future/results/null-pointer", test_null_pointer);
  test_pool_add ("/future/results/racing-takers", test_racing_takers);
  test_pool_add ("/future/results/untaken-pointer", test_untaken_pointer);
  test_pool_add ("/future/results/second-result-replaces-first", test_second_result_replaces_first);
  test_pool_add ("/future/results/no-result", test_no_result);
  test_pool_add ("/future/results/wrong-getter", test_wrong_getter);
  test_pool_add ("/future/results/error", test_error);
  test_pool_add ("/future/results/error-beats-result", test_error_beats_result);
  test_pool_add ("/future/results/job-ends-as-cancelled", test_job_ends_as_cancelled);
  test_pool_add ("/future/results/cancelled-before-start", test_cancelled_before_start);
  test_pool_add ("/future/results/unread-error-is-logged-once", test_unread_error_is_logged_once);
  test_pool_add ("/future/results/error-of-dropped-future-is-logged",
                 test_error_of_dropped_future_is_logged);

  return g_test_run ();
}
