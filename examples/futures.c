/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A FIFO pool with results. Submit jobs, cancel those that have not started,
 * shut down and read the futures; then map and reduce. */

#include <xexec/xexec.h>

/* Lets main() hold the first job in the middle of its run, so that the output
 * is the same every time. */
typedef struct
{
  GAsyncQueue *started;
  GAsyncQueue *resume;
} Pause;

typedef struct
{
  gint64 quantity;
  Pause *pause;
} Order;

static void
price_order (XexFuture *future, gpointer user_data, GError **error)
{
  Order *order = user_data;

  if (order->pause != NULL)
    {
      g_async_queue_push (order->pause->started, order);
      g_async_queue_pop (order->pause->resume);
    }

  if (order->quantity > 0)
    xex_future_return_int (future, order->quantity * 25);
  else
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "nothing was ordered");
}

static XexFuture *
submit_order (XexPool *pool, gint64 quantity, Pause *pause)
{
  g_autoptr (GError) error = NULL;
  Order order = { quantity, pause };
  XexFuture *future;

  future =
      xex_pool_submit (pool, NULL, price_order, g_memdup2 (&order, sizeof order), g_free, &error);
  if (future == NULL)
    g_error ("%s", error->message);

  return future;
}

static void
print_outcome (guint number, XexFuture *future)
{
  g_autoptr (GError) error = NULL;
  gint64 price = xex_future_get_int (future, &error);

  if (error == NULL)
    g_print ("order %u: %" G_GINT64_FORMAT "\n", number, price);
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_print ("order %u: cancelled\n", number);
  else
    g_print ("order %u failed: %s\n", number, error->message);
}

static void
show_futures (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GAsyncQueue) started = g_async_queue_new ();
  g_autoptr (GAsyncQueue) resume = g_async_queue_new ();
  g_autoptr (GPtrArray) futures =
      g_ptr_array_new_with_free_func ((GDestroyNotify) xex_future_unref);
  g_autoptr (XexPool) pool = xex_pool_new_fifo (1, 2, &error);
  Pause pause = { started, resume };

  if (pool == NULL)
    g_error ("%s", error->message);

  /* One job occupies the only worker, and two more fill the queue. */
  g_ptr_array_add (futures, submit_order (pool, 1, &pause));
  g_async_queue_pop (started);
  g_ptr_array_add (futures, submit_order (pool, 2, NULL));
  g_ptr_array_add (futures, submit_order (pool, 3, NULL));

  /* The running job is left alone. The pool stays open, with its slots free. */
  g_print ("cancelled %u pending jobs\n", xex_pool_cancel_pending (pool));
  g_ptr_array_add (futures, submit_order (pool, 4, NULL));
  g_ptr_array_add (futures, submit_order (pool, 0, NULL));

  g_async_queue_push (resume, &pause);
  if (!xex_pool_shutdown (pool, NULL, &error))
    g_error ("%s", error->message);
  g_clear_object (&pool);

  /* Futures outlive their pool. */
  for (guint i = 0; i < futures->len; i++)
    print_outcome (i + 1, g_ptr_array_index (futures, i));
}

static gpointer
shout (gconstpointer item, gpointer user_data, GError **error)
{
  return g_utf8_strup (item, -1);
}

/* A combining function owns both of its arguments. */
static gpointer
bracket (gpointer left, gpointer right, gpointer user_data, GError **error)
{
  g_autofree char *first = left;
  g_autofree char *second = right;

  return g_strdup_printf ("(%s %s)", first, second);
}

static void
show_map_and_reduce (void)
{
  const char *words[] = { "one", "two", "three", "four", "five" };
  g_autoptr (GError) error = NULL;
  g_autoptr (XexPoolScope) pool = xex_pool_new_fifo (4, 8, &error);
  g_autoptr (GPtrArray) shouted = NULL;
  g_autofree gpointer *items = NULL;
  g_autofree char *tree = NULL;
  gsize n_items;

  if (pool == NULL)
    g_error ("%s", error->message);

  /* The results are in the order of the input, whichever finished first. */
  shouted = xex_pool_map (pool, (const gpointer *) words, G_N_ELEMENTS (words), g_free, NULL, shout,
                          NULL, &error);
  if (shouted == NULL)
    g_error ("%s", error->message);

  g_print ("map:");
  for (guint i = 0; i < shouted->len; i++)
    g_print (" %s", (const char *) g_ptr_array_index (shouted, i));
  g_print ("\n");

  /* The reduction consumes its items. The shape of its tree depends on their
   * number alone, so the function need not be associative. */
  items = g_ptr_array_steal (shouted, &n_items);
  tree = xex_pool_reduce_tree (pool, items, n_items, g_free, NULL, bracket, NULL, &error);
  if (error != NULL)
    g_error ("%s", error->message);
  g_print ("reduce: %s\n", tree);
}

int
main (void)
{
  show_futures ();
  show_map_and_reduce ();

  return 0;
}
