/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-pool-private.h"

/* Emits a pool's `notify` signals. While any worker is busy it is a timer that compares snapshots,
 * so jobs pay nothing for it. Otherwise it is a waiter in the scheduler's list of watchers. */

#define INTERVAL_US (100 * G_TIME_SPAN_MILLISECOND)

struct XexNotifier
{
  GSource source;
  GMainContext *context; /* held, since workers wake it */
  guint fork_generation;
  GWeakRef weak_pool;
  XexWaiter waiter;

  /* Guarded by the lock, and constant while the waiter is listed. */
  GMutex lock;
  XexPool *pool; /* NULL once it is disposed */
  XexPoolStats announced;
  gint64 next_time;
};

static XexStatus
poll_activity (XexWaiter *waiter)
{
  XexNotifier *self = waiter->data;
  XexScheduler *scheduler = &self->pool->scheduler;
  XexPoolStats stats = self->announced;

  if (xex_idle_count (&scheduler->idle) < scheduler->n_workers)
    return XEX_STATUS_OK;

  xex_scheduler_get_stats (scheduler, &stats);

  return xex_pool_compare_stats (&self->announced, &stats) != 0 ? XEX_STATUS_OK
                                                                : XEX_STATUS_NOT_YET;
}

static void
start_timer (XexWaiter *waiter, XexStatus status)
{
  XexNotifier *self = waiter->data;

  g_source_set_ready_time (&self->source, self->next_time);
}

/* Gives the changes that somebody listens for. */
static guint
collect_changes_locked (XexNotifier *self)
{
  XexPoolStats before = self->announced;

  xex_scheduler_get_stats (&self->pool->scheduler, &self->announced);

  if (g_signal_handler_find (self->pool, G_SIGNAL_MATCH_ID,
                             g_signal_lookup ("notify", G_TYPE_OBJECT), 0, NULL, NULL, NULL) == 0)
    return 0;

  return xex_pool_compare_stats (&before, &self->announced);
}

static gboolean
notifier_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  XexNotifier *self = (XexNotifier *) source;
  guint changes = 0;
  XexPool *pool;

  if (self->fork_generation != xex_fork_generation)
    return G_SOURCE_REMOVE;

  g_mutex_lock (&self->lock);
  if (self->pool != NULL)
    {
      g_source_set_ready_time (source, -1);
      changes = collect_changes_locked (self);
    }
  g_mutex_unlock (&self->lock);

  /* Only takes a reference if it must: that could turn out to be the last one, which would leave
   * the shutdown to this thread. Taking it may run a binding's toggle handler, so it is done
   * with no lock held. */
  if (changes != 0 && (pool = g_weak_ref_get (&self->weak_pool)) != NULL)
    {
      xex_pool_notify_stats (pool, changes);
      g_object_unref (pool);
    }

  g_mutex_lock (&self->lock);
  self->next_time = g_get_monotonic_time () + INTERVAL_US;
  if (self->pool != NULL)
    xex_wait_list_append (&self->pool->scheduler.watchers, &self->waiter);
  g_mutex_unlock (&self->lock);

  return G_SOURCE_CONTINUE;
}

static void
notifier_finalize (GSource *source)
{
  XexNotifier *self = (XexNotifier *) source;

  g_weak_ref_clear (&self->weak_pool);
  g_mutex_clear (&self->lock);
}

XexNotifier *
xex_notifier_new (XexPool *pool)
{
  static GSourceFuncs funcs = { .dispatch = notifier_dispatch, .finalize = notifier_finalize };
  XexNotifier *self = (XexNotifier *) g_source_new (&funcs, sizeof (XexNotifier));

  self->context = g_main_context_ref_thread_default ();
  self->fork_generation = xex_fork_generation;
  self->waiter = (XexWaiter){ .poll = poll_activity, .notify = start_timer, .data = self };
  self->pool = pool;
  g_weak_ref_init (&self->weak_pool, pool);
  g_mutex_init (&self->lock);

  g_source_set_static_name (&self->source, "[xexec] pool statistics");
  g_source_attach (&self->source, self->context);
  xex_wait_list_append (&pool->scheduler.watchers, &self->waiter);

  return self;
}

void
xex_notifier_free (XexNotifier *self)
{
  GMainContext *context = self->context;

  g_mutex_lock (&self->lock);
  xex_wait_list_remove (&self->pool->scheduler.watchers, &self->waiter);
  self->pool = NULL;
  g_mutex_unlock (&self->lock);

  g_source_destroy (&self->source);
  g_source_unref (&self->source);
  g_main_context_unref (context);
}
