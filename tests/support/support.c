/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "support.h"

void
test_init (int *argc, char ***argv)
{
  /* Tests match messages, so they must come untranslated. */
  g_setenv ("LANGUAGE", "C", TRUE);
  g_test_init (argc, argv, NULL);
}

guint
test_draw (guint n)
{
  return g_test_rand_int_range (0, (gint32) n);
}

void
test_do_nothing (gpointer data, GError **error)
{
}

void
test_do_nothing_task (XexFuture *future, gpointer data, GError **error)
{
}

void
test_never_run_range (gsize begin, gsize end, gpointer data, GError **error)
{
  g_assert_not_reached ();
}
