/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "../support/support.h"

/* Races that ThreadSanitizer must report. If a shim or a suppression hid one of them, its silence
 * about the other tests would mean nothing.
 *
 * Each has two steps on two threads. Relaxed atomics put them in order without synchronizing, so
 * the race happens every time. */

typedef struct
{
  const char *path;
  GCallback first;
  GCallback second;
  const char *report; /* a pattern, or NULL if there must be none */
} Canary;

static GMutex locks[2];
static int *word;
static atomic_bool first_is_done;

static void
write_word (void)
{
  *(volatile int *) word = 1;
}

static void
write_under (GMutex *lock)
{
  g_mutex_lock (lock);
  write_word ();
  g_mutex_unlock (lock);
}

static void
write_under_one_lock (void)
{
  write_under (&locks[0]);
}

static void
write_under_other_lock (void)
{
  write_under (&locks[1]);
}

static void
free_word (void)
{
  g_free (word);
}

static gboolean
cancel (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);

  return G_SOURCE_REMOVE;
}

/* With all of GLib's libraries on the stack, and after taking their global locks. */
static void
write_in_callbacks (void)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GSource) source = g_idle_source_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  g_signal_connect (cancellable, "cancelled", write_word, NULL);
  g_source_set_callback (source, cancel, cancellable, NULL);
  g_source_attach (source, context);
  g_main_context_iteration (context, FALSE);
}

static void
lock_both (GMutex *outer, GMutex *inner)
{
  g_mutex_lock (outer);
  write_under (inner);
  g_mutex_unlock (outer);
}

static void
lock_forwards (void)
{
  lock_both (&locks[0], &locks[1]);
}

static void
lock_backwards (void)
{
  lock_both (&locks[1], &locks[0]);
}

static void
take_first_step (gpointer data, GError **error)
{
  const Canary *canary = data;

  canary->first ();
  atomic_store_explicit (&first_is_done, TRUE, memory_order_relaxed);
  test_wait_until (!atomic_load_explicit (&first_is_done, memory_order_relaxed));
}

static void
test_canary (gconstpointer data)
{
  const Canary *canary = data;

  if (g_test_subprocess ())
    {
      g_autoptr (XexPoolScope) pool = xex_pool_new (1, 1, NULL);

      word = g_new0 (int, 1);

      g_assert_true (xex_pool_try_post (pool, take_first_step, (gpointer) canary, NULL, NULL));
      test_wait_until (atomic_load_explicit (&first_is_done, memory_order_relaxed));
      canary->second ();
      atomic_store_explicit (&first_is_done, FALSE, memory_order_relaxed);
      return;
    }

  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  if (canary->report == NULL)
    {
      g_test_trap_assert_passed ();
      return;
    }

  g_test_trap_assert_failed ();
  g_test_trap_assert_stderr (canary->report);
}

int
main (int argc, char **argv)
{
  static const char race[] = "*ThreadSanitizer: data race*";
  static const Canary canaries[] = {
    { "/canary/no-lock", write_word, write_word, race },
    { "/canary/different-locks", write_under_one_lock, write_under_other_lock, race },
    { "/canary/same-lock", write_under_one_lock, write_under_one_lock, NULL },
    { "/canary/free", write_word, free_word, race },
    { "/canary/callbacks", write_in_callbacks, write_in_callbacks, race },
    { "/canary/lock-order", lock_forwards, lock_backwards, "*lock-order-inversion*" },
  };

  test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (canaries); i++)
    g_test_add_data_func (canaries[i].path, &canaries[i], test_canary);

  return g_test_run ();
}
