/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The smallest use of an owner executor: another thread posts a change, and
 * it happens on the main thread, when the main thread asks for it. */

#include <xexec/xexec.h>

/* Only the owner touches this, so it needs no lock. */
static const char *status = "waiting";

static void
set_status (gpointer user_data, GError **error)
{
  status = user_data;
}

static gpointer
download (gpointer user_data)
{
  XexOwnerExecutor *executor = user_data;
  g_autoptr (GError) error = NULL;

  if (!xex_owner_executor_try_post (executor, set_status, (gpointer) "downloaded", NULL, &error))
    g_error ("%s", error->message);

  return NULL;
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (8, &error);

  if (executor == NULL)
    g_error ("%s", error->message);

  g_thread_join (g_thread_new ("download", download, executor));
  g_print ("after the post: %s\n", status);

  /* FALSE with no error means that there was nothing to run. */
  if (!xex_owner_executor_run_one (executor, &error) && error != NULL)
    g_error ("%s", error->message);
  g_print ("after the pump: %s\n", status);

  xex_owner_executor_stop (executor);
  if (!xex_owner_executor_wait (executor, NULL, &error))
    g_error ("%s", error->message);

  return 0;
}
