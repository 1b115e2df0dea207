/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A tour of a work-stealing pool: construct properties, all-or-nothing
 * batches, destructors with a context, jobs that spawn jobs, the three waits
 * and the statistics. */

#include <xexec/xexec.h>

#define QUEUE_LIMIT 8

typedef struct
{
  XexPool *pool;
  guint depth;
  int *n_leaves;
} Branch;

static void
square (gpointer user_data, GError **error)
{
  int *number = user_data;

  *number *= *number;
}

/* Stands for handing a buffer back to the allocator that it came from. */
static void
give_back (gpointer data, gpointer context)
{
  g_atomic_int_inc ((int *) context);
}

static void
show_batches (XexPool *pool)
{
  g_autoptr (GError) error = NULL;
  XexJob jobs[QUEUE_LIMIT + 1];
  int numbers[G_N_ELEMENTS (jobs)];
  int n_given_back = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (jobs); i++)
    {
      numbers[i] = (int) i + 1;
      jobs[i] = (XexJob){ square, &numbers[i], give_back, &n_given_back };
    }

  /* A batch goes whole into one worker's queue, and this one cannot. Refused
   * jobs stay with the caller, who may offer them again. */
  if (!xex_pool_offer (pool, jobs, G_N_ELEMENTS (jobs), 0, NULL, &error))
    g_print ("a batch of %zu: %s\n", G_N_ELEMENTS (jobs), error->message);
  g_print ("destructors run: %d\n", n_given_back);
  g_clear_error (&error);

  if (!xex_pool_offer (pool, jobs, 3, 0, NULL, &error) ||
      !xex_pool_wait_idle (pool, -1, NULL, &error))
    g_error ("%s", error->message);
  g_print ("a batch of 3: %d %d %d\n", numbers[0], numbers[1], numbers[2]);
  g_print ("destructors run: %d\n", n_given_back);
}

/* Children go to their parent's own queue, from which idle workers steal. */
static void
grow (gpointer user_data, GError **error)
{
  const Branch *branch = user_data;
  Branch child = *branch;

  if (branch->depth == 0)
    {
      g_atomic_int_inc (branch->n_leaves);
      return;
    }

  child.depth--;
  for (guint i = 0; i < 2; i++)
    if (!xex_pool_post_with_context (branch->pool, NULL, grow, g_memdup2 (&child, sizeof child),
                                     g_free, error))
      return;
}

static void
show_spawning (XexPool *pool)
{
  g_autoptr (GError) error = NULL;
  int n_leaves = 0;
  Branch trunk = { .pool = pool, .depth = 10, .n_leaves = &n_leaves };

  /* Closing the pool would refuse the children, so wait for it to fall idle. */
  if (!xex_pool_try_post (pool, grow, &trunk, NULL, &error) ||
      !xex_pool_wait_idle (pool, -1, NULL, &error))
    g_error ("%s", error->message);
  g_print ("leaves: %d\n", n_leaves);
}

static void
show_closing (XexPool *pool)
{
  g_autoptr (GError) error = NULL;
  int number = 2;

  if (!xex_pool_wait (pool, -1, NULL, &error))
    g_print ("waiting before closing: %s\n", error->message);
  g_clear_error (&error);

  xex_pool_close (pool);
  if (!xex_pool_try_post (pool, square, &number, NULL, &error))
    g_print ("posting after closing: %s\n", error->message);
  g_clear_error (&error);

  if (!xex_pool_wait (pool, 3 * G_TIME_SPAN_SECOND, NULL, &error) ||
      !xex_pool_shutdown (pool, NULL, &error))
    g_error ("%s", error->message);
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (XexPool) pool = NULL;
  XexPoolStats stats;

  pool = g_initable_new (XEX_TYPE_POOL, NULL, &error, "name", "tour", "threads", 2, "queue-limit",
                         QUEUE_LIMIT, "stack-size", (guint64) 1024 * 1024, NULL);
  if (pool == NULL)
    g_error ("%s", error->message);
  g_print ("capacity: %u\n", xex_pool_get_capacity (pool));

  show_batches (pool);
  show_spawning (pool);
  show_closing (pool);

  xex_pool_get_stats (pool, &stats);
  g_print ("submitted %" G_GUINT64_FORMAT ", completed %" G_GUINT64_FORMAT
           ", rejected %" G_GUINT64_FORMAT "\n",
           stats.submitted, stats.completed, stats.rejected);

  return 0;
}
