/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-async-private.h"

#include "xexec/xex-thread-private.h"

static void
async_clear (gpointer data)
{
  g_mutex_clear (&((XexAsync *) data)->lock);
}

static void
async_release (gpointer async, GClosure *closure)
{
  g_atomic_rc_box_release_full (async, async_clear);
}

gpointer
xex_async_new (const XexAsyncClass *klass,
               gpointer source_object,
               gpointer source_tag,
               GCancellable *cancellable,
               GAsyncReadyCallback callback,
               gpointer user_data)
{
  XexAsync *async = g_atomic_rc_box_alloc0 (klass->size);

  async->klass = klass;
  async->task = g_task_new (source_object, cancellable, callback, user_data);
  async->courier = xex_courier_book (g_task_get_context (async->task));
  g_task_set_source_tag (async->task, source_tag);

  /* A job that was accepted, or has run, must not be reported as cancelled. */
  g_task_set_check_cancellable (async->task, FALSE);

  return async;
}

/* Gives whether it was still listed. In a forked child a pool's lists are never polled, and may be
 * locked for ever or lead to waiters that are gone. */
static gboolean
leave_list (XexAsync *async, XexWaitList *list)
{
  if (G_UNLIKELY (xex_is_inherited (async->fork_generation)))
    return g_steal_pointer (&async->waiter.previous) != NULL;

  return xex_wait_list_remove (list, &async->waiter);
}

static void
on_complete (XexParcel *parcel)
{
  XexAsync *async = XEX_CONTAINER_OF (parcel, XexAsync, parcel);
  g_autoptr (GTask) task = async->task;
  GError *error = NULL;
  XexWaitList *list;
  XexStatus status;

  g_mutex_lock (&async->lock);
  list = g_steal_pointer (&async->list);
  g_mutex_unlock (&async->lock);

  /* Taking the two locks waits for the thread that completed it to be done with the list. */
  if (list != NULL)
    leave_list (async, list);
  if (async->cancel_handler != 0)
    g_signal_handler_disconnect (g_task_get_cancellable (task), async->cancel_handler);

  status = async->klass->finish (async, async->status, &error);
  if (xex_status_report (status, async->klass->subject, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);

  async_release (async, NULL);
}

void
xex_async_complete (XexAsync *async, XexStatus status)
{
  async->status = status;
  async->parcel.open = on_complete;
  xex_courier_send (async->courier, &async->parcel);
}

static void
on_wait_over (XexWaiter *waiter, XexStatus status)
{
  XexAsync *async = XEX_CONTAINER_OF (waiter, XexAsync, waiter);

  if (status == XEX_STATUS_OK && async->klass->proceed != NULL)
    async->klass->proceed (async);
  else
    xex_async_complete (async, status);
}

static void
cancel_locked (XexAsync *async)
{
  if (async->list == NULL)
    return;

  if (leave_list (async, async->list))
    xex_async_complete (async, XEX_STATUS_CANCELLED);
  else if (async->klass->cancel != NULL)
    async->klass->cancel (async);
}

static void
on_cancelled (GCancellable *cancellable, XexAsync *async)
{
  g_mutex_lock (&async->lock);
  cancel_locked (async);
  g_mutex_unlock (&async->lock);
}

void
xex_async_wait (XexAsync *async,
                XexWaitList *list,
                guint fork_generation,
                XexPollFunc poll,
                gpointer data)
{
  GCancellable *cancellable = g_task_get_cancellable (async->task);

  if (g_cancellable_is_cancelled (cancellable))
    {
      xex_async_complete (async, XEX_STATUS_CANCELLED);
      return;
    }

  /* Unlike g_cancellable_connect()'s, this handler can be disconnected from anywhere. */
  if (cancellable != NULL)
    async->cancel_handler =
        g_signal_connect_data (cancellable, "cancelled", G_CALLBACK (on_cancelled),
                               g_atomic_rc_box_acquire (async), async_release, 0);

  async->waiter = (XexWaiter){ .poll = poll, .notify = on_wait_over, .data = data };

  g_mutex_lock (&async->lock);
  async->list = list;
  async->fork_generation = fork_generation;
  xex_wait_list_append (list, &async->waiter);
  if (g_cancellable_is_cancelled (cancellable))
    cancel_locked (async);
  g_mutex_unlock (&async->lock);
}

gboolean
xex_async_get_result (GAsyncResult *result,
                      gpointer source_object,
                      gpointer source_tag,
                      GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, source_object), FALSE);
  g_return_val_if_fail (g_async_result_is_tagged (result, source_tag), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}
