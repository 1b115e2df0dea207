/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "shim.h"

static void
begin_lock (GMutex *mutex)
{
  __tsan_mutex_pre_lock (mutex, 0);
}

static void
end_lock (GMutex *mutex)
{
  __tsan_mutex_post_lock (mutex, 0, 0);
}

SHIM (void, g_mutex_lock, (GMutex * mutex))
{
  begin_lock (mutex);
  __real_g_mutex_lock (mutex);
  end_lock (mutex);
}

SHIM (void, g_mutex_unlock, (GMutex * mutex))
{
  __tsan_mutex_pre_unlock (mutex, 0);
  __real_g_mutex_unlock (mutex);
  __tsan_mutex_post_unlock (mutex, 0);
}

/* Counts as a write, so it races with any use that is not known to be over. */
SHIM (void, g_mutex_clear, (GMutex * mutex))
{
  __tsan_mutex_destroy (mutex, 0);
  __real_g_mutex_clear (mutex);
}

static void
begin_wait (GMutex *mutex)
{
  __tsan_mutex_pre_unlock (mutex, 0);
  __tsan_mutex_post_unlock (mutex, 0);
  begin_lock (mutex);
}

SHIM (void, g_cond_wait, (GCond * cond, GMutex *mutex))
{
  begin_wait (mutex);
  __real_g_cond_wait (cond, mutex);
  end_lock (mutex);
}

SHIM (gboolean, g_cond_wait_until, (GCond * cond, GMutex *mutex, gint64 end_time))
{
  gboolean signalled;

  begin_wait (mutex);
  signalled = __real_g_cond_wait_until (cond, mutex, end_time);
  end_lock (mutex);

  return signalled;
}

/* The macro of this name acquires the location by itself, unless it has to wait. */
SHIM (gboolean, g_once_init_enter, (volatile void *location))
{
  gboolean first = __real_g_once_init_enter (location);

  __tsan_acquire ((gpointer) location);

  return first;
}

SHIM (void, g_once_init_leave, (volatile void *location, gsize result))
{
  __tsan_release ((gpointer) location);
  __real_g_once_init_leave (location, result);
}
