/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <glib.h>

/* Long enough that only a hang reaches it, on any machine and under any sanitizer. */
#define TEST_PATIENCE_US (60 * G_TIME_SPAN_SECOND)

#define TEST_REPEAT_UNTIL(step, condition)                                                         \
  G_STMT_START                                                                                     \
  {                                                                                                \
    gint64 deadline_ = g_get_monotonic_time () + TEST_PATIENCE_US;                                 \
    while (!(condition))                                                                           \
      {                                                                                            \
        if (g_get_monotonic_time () > deadline_)                                                   \
          g_error ("%s: gave up waiting for %s", G_STRLOC, #condition);                            \
        step;                                                                                      \
      }                                                                                            \
  }                                                                                                \
  G_STMT_END

/* Polls for something that another thread is about to make true. */
#define test_wait_until(condition) TEST_REPEAT_UNTIL (g_thread_yield (), condition)

/* Runs @context until one of its callbacks has made @condition true. It blocks with
 * no timer, so a lost wake-up hangs the test instead of going unnoticed.
 */
#define test_iterate_until(context, condition)                                                     \
  TEST_REPEAT_UNTIL (g_main_context_iteration (context, TRUE), condition)

/* Runs @context until no source is ready. */
void test_iterate_pending (GMainContext *context);

/* Runs @context until it would sleep with no timeout and nothing to wake it. The test fails
 * if a source keeps a timer or spins.
 */
void test_iterate_until_idle (GMainContext *context);
