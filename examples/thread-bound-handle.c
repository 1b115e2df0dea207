/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Some foreign libraries insist that a handle is opened, used and closed on
 * one thread. Give the handle a thread with a bound executor, and any other
 * thread can use it through futures. */

#include <xexec/xexec.h>

/* The foreign library */

typedef struct
{
  GThread *thread;
  gint64 n_rows;
} Database;

static Database *
database_open (void)
{
  Database *database = g_new0 (Database, 1);

  database->thread = g_thread_self ();
  return database;
}

static void
database_check_thread (Database *database)
{
  if (database->thread != g_thread_self ())
    g_error ("the database was used on the wrong thread");
}

static gint64
database_insert (Database *database)
{
  database_check_thread (database);
  return ++database->n_rows;
}

static void
database_close (Database *database)
{
  database_check_thread (database);
  g_print ("closed with %" G_GINT64_FORMAT " rows\n", database->n_rows);
  g_free (database);
}

/* The program */

typedef struct
{
  XexOwnerExecutor *executor;
  Database *database; /* the owner's */
} Service;

static gpointer
serve (gpointer user_data)
{
  Service *service = user_data;
  g_autoptr (GError) error = NULL;

  if (!xex_owner_executor_bind_thread (service->executor, &error))
    g_error ("%s", error->message);

  service->database = database_open ();
  if (!xex_owner_executor_run (service->executor, &error))
    g_error ("%s", error->message);
  g_clear_pointer (&service->database, database_close);

  return NULL;
}

static void
insert (XexFuture *future, gpointer user_data, GError **error)
{
  Service *service = user_data;

  xex_future_return_int (future, database_insert (service->database));
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (8, &error);
  Service service = { .executor = executor };
  GThread *owner;

  if (executor == NULL)
    g_error ("%s", error->message);
  owner = g_thread_new ("database", serve, &service);

  for (guint i = 0; i < 3; i++)
    {
      g_autoptr (XexFuture) future = NULL;
      gint64 row;

      future = xex_owner_executor_call (executor, NULL, insert, &service, NULL, &error);
      if (future == NULL)
        g_error ("%s", error->message);

      row = xex_future_get_int (future, &error);
      if (error != NULL)
        g_error ("%s", error->message);
      g_print ("inserted row %" G_GINT64_FORMAT "\n", row);
    }

  xex_owner_executor_stop (executor);
  g_thread_join (owner);

  /* The binding is for good: no other thread can pump by mistake. */
  if (!xex_owner_executor_run_one (executor, &error) && error != NULL)
    g_print ("pumping on the main thread: %s\n", error->message);

  return 0;
}
