/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The classic hang on quitting: the main thread joins a pool while a job
 * waits for the main thread. Here the join fails with an error that names the
 * cycle, and the program can put things right without losing any work. */

#include <locale.h>
#include <xexec/xexec.h>

static void
show_notification (gpointer user_data, GError **error)
{
  g_print ("the export has finished\n");
}

static void
export_document (gpointer user_data, GError **error)
{
  XexOwnerExecutor *ui = user_data;

  xex_owner_executor_run_sync (ui, NULL, show_notification, NULL, error);
}

static void
on_shut_down (GObject *pool, GAsyncResult *result, gpointer user_data)
{
  XexOwnerExecutor *ui = user_data;
  g_autoptr (GError) error = NULL;

  if (!xex_pool_shutdown_finish (XEX_POOL (pool), result, &error))
    g_error ("%s", error->message);

  g_print ("the pool has shut down\n");
  xex_owner_executor_stop (ui);
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (XexOwnerExecutor) ui =
      g_initable_new (XEX_TYPE_OWNER_EXECUTOR, NULL, &error, "name", "ui", NULL);
  g_autoptr (XexPool) pool = NULL;

  setlocale (LC_ALL, "");

  if (ui == NULL || !xex_owner_executor_bind_thread (ui, &error))
    g_error ("%s", error->message);
  xex_owner_executor_attach (ui, NULL);

  pool = g_initable_new (XEX_TYPE_POOL, NULL, &error, "name", "exports", "threads", 1, NULL);
  if (pool == NULL || !xex_pool_try_post (pool, export_document, ui, NULL, &error))
    g_error ("%s", error->message);

  /* The mistake. It is this call that is refused, whoever sleeps first. */
  if (!xex_pool_shutdown (pool, NULL, &error))
    g_print ("%s\n", error->message);

  /* The cure: keep the main loop running while the pool drains. */
  xex_pool_shutdown_async (pool, NULL, on_shut_down, ui);
  while (!xex_owner_executor_get_closed (ui))
    g_main_context_iteration (NULL, TRUE);

  return 0;
}
