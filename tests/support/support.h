/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <xexec/xexec.h>

#include "call.h"
#include "gate.h"
#include "ledger.h"
#include "sleepers.h"
#include "wait.h"

/* Call first in main(). */
void test_init (int *argc, char ***argv);

/* A number below @n, from the test's seed. */
guint test_draw (guint n);

/* An XexJobFunc and an XexTaskFunc. */
void test_do_nothing (gpointer data, GError **error);
void test_do_nothing_task (XexFuture *future, gpointer data, GError **error);

/* An XexRangeFunc for a bulk call that must be refused. */
void test_never_run_range (gsize begin, gsize end, gpointer data, GError **error);

/* Checks that a call returned FALSE or NULL and set *@error as given, then clears it. */
#define test_assert_fails(call, error, domain, code)                                               \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_assert_false (call);                                                                         \
    g_assert_error (*(error), domain, code);                                                       \
    g_clear_error (error);                                                                         \
  }                                                                                                \
  G_STMT_END

/* Checks that a call returned TRUE and left *@error alone. */
#define test_assert_succeeds(call, error)                                                          \
  G_STMT_START                                                                                     \
  {                                                                                                \
    gboolean succeeded_ = (call);                                                                  \
    g_assert_no_error (*(error));                                                                  \
    g_assert_true (succeeded_);                                                                    \
  }                                                                                                \
  G_STMT_END

/* The same for a call that was given &t->error, of either fixture: it succeeded, it failed with
 * @code of XEX_ERROR, or it was cancelled. */
#define test_assert_ok(t, call) test_assert_succeeds (call, &(t)->error)
#define test_assert_refused(t, call, code) test_assert_fails (call, &(t)->error, XEX_ERROR, code)
#define test_assert_cancelled(t, call)                                                             \
  test_assert_fails (call, &(t)->error, G_IO_ERROR, G_IO_ERROR_CANCELLED)
