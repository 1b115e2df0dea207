/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Shutting an executor down from one of its own jobs. Later posts are
 * refused, and the jobs that were already accepted still run. */

#include <xexec/xexec.h>

static void
save (gpointer user_data, GError **error)
{
  g_print ("saving %s\n", (const char *) user_data);
}

static void
post_save (XexOwnerExecutor *executor, const char *name)
{
  g_autoptr (GError) error = NULL;

  if (!xex_owner_executor_try_post (executor, save, g_strdup (name), g_free, &error))
    g_print ("too late for %s: %s\n", name, error->message);
}

static void
quit (gpointer user_data, GError **error)
{
  XexOwnerExecutor *executor = user_data;

  g_print ("stopping\n");
  xex_owner_executor_stop (executor);
  post_save (executor, "the history");
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (8, &error);

  if (executor == NULL)
    g_error ("%s", error->message);

  post_save (executor, "the document");
  if (!xex_owner_executor_try_post (executor, quit, executor, NULL, &error))
    g_error ("%s", error->message);
  post_save (executor, "the settings");

  /* This returns once the executor is closed and has drained. */
  if (!xex_owner_executor_run (executor, &error))
    g_error ("%s", error->message);
  g_print ("drained\n");

  return 0;
}
