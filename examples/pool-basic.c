/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A thousand detached jobs through a pool that holds far fewer. */

#include <xexec/xexec.h>

#define N_JOBS 1000

static void
count (gpointer user_data, GError **error)
{
  g_atomic_int_inc ((int *) user_data);
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  int n_completed = 0;

  {
    /* One worker for each CPU, and 16 slots for each worker. */
    g_autoptr (XexPoolScope) pool = xex_pool_new (0, 16, &error);

    if (pool == NULL)
      g_error ("%s", error->message);

    /* This sleeps whenever the pool is full. */
    for (guint i = 0; i < N_JOBS; i++)
      if (!xex_pool_post_with_context (pool, NULL, count, &n_completed, NULL, &error))
        g_error ("%s", error->message);

    /* Leaving the scope drains the pool and joins its workers. */
  }

  g_print ("completed: %d\n", n_completed);
  return 0;
}
