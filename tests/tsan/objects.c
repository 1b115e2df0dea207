/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include <dlfcn.h>

#include "shim.h"

static void (*real_unref) (gpointer object);

__attribute__ ((constructor)) static void
find_real_unref (void)
{
  real_unref = dlsym (RTLD_NEXT, "g_object_unref");
}

/* Counts down where ThreadSanitizer can see it, and leaves the last reference to GLib. This stands
 * in for the function itself, so as to see a GTask let go of its source object as well. No test
 * uses toggle references. */
void
g_object_unref (gpointer object)
{
  gint *count = (gint *) &((GObject *) object)->ref_count;
  gint seen;

  while ((seen = g_atomic_int_get (count)) > 1)
    if (g_atomic_int_compare_and_exchange (count, seen, seen - 1))
      return;

  real_unref (object);
}

static _Thread_local GDestroyNotify clear_box;

static void
acquire_and_clear_box (gpointer box)
{
  __tsan_acquire (box);
  if (clear_box != NULL)
    clear_box (box);
}

SHIM (void, g_atomic_rc_box_release_full, (gpointer box, GDestroyNotify clear))
{
  clear_box = clear;
  __tsan_release (box);
  __real_g_atomic_rc_box_release_full (box, acquire_and_clear_box);
}

SHIM (void, g_cancellable_cancel, (GCancellable * cancellable))
{
  if (cancellable != NULL)
    __tsan_release (cancellable);
  __real_g_cancellable_cancel (cancellable);
}

SHIM (gboolean, g_cancellable_is_cancelled, (GCancellable * cancellable))
{
  gboolean cancelled = __real_g_cancellable_is_cancelled (cancellable);

  if (cancelled)
    __tsan_acquire (cancellable);

  return cancelled;
}

static void
acquire_closure (gpointer data, GClosure *closure)
{
  __tsan_acquire (closure);
}

static void
release_closure (gpointer data, GClosure *closure)
{
  __tsan_release (closure);
}

/* Connecting a handler comes before each call of it, and those before the end of its data. */
SHIM (gulong,
      g_signal_connect_data,
      (gpointer instance,
       const char *signal,
       GCallback handler,
       gpointer data,
       GClosureNotify destroy,
       GConnectFlags flags))
{
  GClosure *closure =
      (flags & G_CONNECT_SWAPPED ? g_cclosure_new_swap : g_cclosure_new) (handler, data, destroy);

  g_closure_add_marshal_guards (closure, NULL, acquire_closure, NULL, release_closure);
  g_closure_add_invalidate_notifier (closure, NULL, acquire_closure);
  __tsan_release (closure);

  return g_signal_connect_closure (instance, signal, closure, (flags & G_CONNECT_AFTER) != 0);
}
