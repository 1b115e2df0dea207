/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A game loop that pumps by hand. However many jobs are waiting, a frame runs
 * only a few; xex_owner_executor_drain_for() bounds it by time instead. */

#include <xexec/xexec.h>

#define N_SPAWNS 10
#define JOBS_PER_FRAME 4

static void
spawn_enemy (gpointer user_data, GError **error)
{
  guint *n_enemies = user_data;

  (*n_enemies)++;
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (16, &error);
  guint n_enemies = 0;

  /* Binding tells the executor who its owner is between frames, too. */
  if (executor == NULL || !xex_owner_executor_bind_thread (executor, &error))
    g_error ("%s", error->message);

  for (guint i = 0; i < N_SPAWNS; i++)
    if (!xex_owner_executor_try_post (executor, spawn_enemy, &n_enemies, NULL, &error))
      g_error ("%s", error->message);

  for (guint frame = 1; xex_owner_executor_get_pending (executor) > 0; frame++)
    {
      int n_run = xex_owner_executor_drain_pending (executor, JOBS_PER_FRAME, &error);

      if (n_run < 0)
        g_error ("%s", error->message);

      g_print ("frame %u: ran %d jobs, drew %u enemies\n", frame, n_run, n_enemies);
    }

  return 0;
}
