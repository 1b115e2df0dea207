/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include <xexec/xex-binding.h>

#include "xexec/xex-pool-private.h"
#include "xexec/xex-pump-private.h"
#include "xexec/xex-worker-private.h"

/**
 * SECTION:xex-binding
 * @title: Interpreters
 * @short_description: What a language binding needs to host the library
 *
 * An interpreter has a state for each thread, a lock, signal handlers of its own and often an event
 * loop that is not GLib's. These functions, with #XexDispatcher, let a binding fit the library to
 * them. Applications have no use for them.
 */

typedef struct
{
  GList link; /* in wrappings; its data is the pool, which outlives its workers */
  guint group;
  XexWorkerFunc func;
  gpointer data;
  GDestroyNotify destroy;
} Wrapping;

/* The wrapped pools that still have workers, oldest first. */
static GMutex wrappings_lock;
static GQueue wrappings;

XEX_DEFINE_FORK_HANDLER (forget_wrappings)
{
  g_mutex_init (&wrappings_lock);
  g_queue_init (&wrappings);
}

static void
enter_wrapping (gpointer data)
{
  Wrapping *wrapping = data;

  wrapping->func (xex_thread.worker->index, wrapping->data);
}

/* Leaves the list last, so that a pool is only missing from it once it is done with the binding. */
static void
end_wrapping (gpointer data)
{
  g_autofree Wrapping *wrapping = data;

  if (wrapping->destroy != NULL)
    wrapping->destroy (wrapping->data);

  g_mutex_lock (&wrappings_lock);
  g_queue_unlink (&wrappings, &wrapping->link);
  g_mutex_unlock (&wrappings_lock);
}

/**
 * xex_binding_wrap_workers:
 * @pool: a pool
 * @group: any number, for xex_binding_shut_down_pools()
 * @func: (scope notified) (closure user_data) (destroy destroy): called once by each worker, when
 *   it next finds work after being idle
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data, at the latest when the last worker exits
 *
 * Has each worker run the rest of its life inside one call to @func, so that its jobs share one
 * interpreter state. It does nothing to a pool that is wrapped already or has no workers, or if
 * @func is JavaScript.
 *
 * A garbage collector may drop a pool while holding the lock that its jobs need. So the last
 * reference to a wrapped pool only closes it, and the binding must call
 * xex_binding_shut_down_pools() before the interpreter ends.
 *
 * Since: 1.0
 */
void
xex_binding_wrap_workers (XexPool *pool,
                          guint group,
                          XexWorkerFunc func,
                          gpointer user_data,
                          GDestroyNotify destroy)
{
  Wrapping *wrapping;

  g_return_if_fail (XEX_IS_POOL (pool));
  g_return_if_fail (func != NULL);

  wrapping = g_new (Wrapping, 1);
  *wrapping = (Wrapping){ { .data = pool }, group, func, user_data, destroy };

  g_mutex_lock (&wrappings_lock);
  g_queue_push_tail_link (&wrappings, &wrapping->link);
  g_mutex_unlock (&wrappings_lock);

  if (xex_pool_vet (pool, XEX_STATUS_OK, func, NULL) != XEX_STATUS_OK ||
      !xex_scheduler_wrap (&pool->scheduler,
                           (XexWrapper){ enter_wrapping, wrapping, end_wrapping }))
    end_wrapping (wrapping);
}

/**
 * xex_binding_serve:
 *
 * Runs the calling worker's jobs until its pool has been closed and has drained. Only an
 * #XexWorkerFunc may call it.
 *
 * Since: 1.0
 */
void
xex_binding_serve (void)
{
  g_return_if_fail (xex_thread.worker != NULL && xex_thread.worker->wrapped);

  xex_worker_serve (xex_thread.worker);
}

static XexPool *
ref_oldest_pool (guint group)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&wrappings_lock);

  for (GList *link = wrappings.head; link != NULL; link = link->next)
    if (XEX_CONTAINER_OF (link, Wrapping, link)->group == group)
      return g_object_ref (link->data);

  return NULL;
}

/**
 * xex_binding_shut_down_pools:
 * @group: the number that was given to xex_binding_wrap_workers()
 * @error: return location for an error
 *
 * Calls xex_pool_shutdown() for each wrapped pool of @group, oldest first, including those that
 * have been dropped and are still draining. It stops at the first error, and can be repeated.
 *
 * Returns: whether none of them has a worker left
 *
 * Since: 1.0
 */
gboolean
xex_binding_shut_down_pools (guint group, GError **error)
{
  for (;;)
    {
      g_autoptr (XexPool) pool = ref_oldest_pool (group);

      if (pool == NULL)
        return TRUE;
      if (!xex_pool_shutdown (pool, NULL, error))
        return FALSE;
    }
}

/**
 * xex_binding_set_interrupt_func:
 * @func: (scope notified) (closure user_data) (destroy destroy) (nullable): gives whether to end
 *   the call that is sleeping
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data when the thread next calls this, and not when it exits
 *
 * Lets an interpreter handle its signals while the calling thread sleeps in the library. @func is
 * called every 40 ms of such a sleep, and if it returns %TRUE, the call fails with
 * %G_IO_ERROR_CANCELLED. It is called once more if the sleep ends in a failure, such as a timeout.
 * It is not asked during a wait that it makes itself, nor while a job is using the caller's memory.
 *
 * Since: 1.0
 */
void
xex_binding_set_interrupt_func (GSourceFunc func, gpointer user_data, GDestroyNotify destroy)
{
  static _Thread_local GDestroyNotify destroy_previous;

  if (destroy_previous != NULL)
    destroy_previous (xex_thread.interrupt_data);

  xex_thread.is_interrupted = func;
  xex_thread.interrupt_data = user_data;
  destroy_previous = destroy;
}

/**
 * xex_binding_ignore_failure:
 * @future: a future, settled or not
 *
 * Keeps the job's failure from being logged. It is for the parts of a bulk call that has reported
 * an earlier one.
 *
 * Since: 1.0
 */
void
xex_binding_ignore_failure (XexFuture *future)
{
  g_return_if_fail (future != NULL);

  /* Published by the caller's unref. */
  xex_atomic_store (&future->error_read, TRUE, relaxed);
}

#define WATCH_KEY "xex-binding-watch"

typedef struct
{
  XexWaiter waiter; /* its data is the executor */
  XexBell bell;
} Watch;

static void
ring_watch (XexWaiter *waiter, XexStatus status)
{
  xex_bell_ring (&XEX_CONTAINER_OF (waiter, Watch, waiter)->bell);
}

static void
free_watch (gpointer data, GObject *object)
{
  g_autofree Watch *watch = data;

  xex_wait_list_remove (&XEX_OWNER_EXECUTOR (object)->consumers, &watch->waiter);
  xex_bell_clear (&watch->bell);
}

static Watch *
get_watch (XexOwnerExecutor *executor)
{
  Watch *watch = g_object_get_data (G_OBJECT (executor), WATCH_KEY);

  if (watch == NULL)
    {
      watch = g_new (Watch, 1);
      watch->waiter = (XexWaiter){ .poll = xex_pump_poll, .notify = ring_watch, .data = executor };
      xex_bell_init (&watch->bell);
      g_object_set_data (G_OBJECT (executor), WATCH_KEY, watch);

      /* The data would only be freed after the executor's lists. */
      g_object_weak_ref (G_OBJECT (executor), free_watch, watch);
    }

  return watch;
}

/**
 * xex_binding_watch_executor:
 * @executor: an executor
 *
 * Lets an event loop other than GLib's know when to pump. The descriptor becomes readable as soon
 * as a pump would have something to do, and stays so until this is called again, which the loop
 * does after each pump. Only one thread at a time may call it for an executor.
 *
 * Returns: a file descriptor, always the same one, which @executor owns
 *
 * Since: 1.0
 */
int
xex_binding_watch_executor (XexOwnerExecutor *executor)
{
  Watch *watch;

  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (executor), -1);

  watch = get_watch (executor);
  xex_wait_list_remove (&executor->consumers, &watch->waiter);
  xex_bell_silence (&watch->bell);
  xex_wait_list_append (&executor->consumers, &watch->waiter);

  return watch->bell.read_fd;
}
