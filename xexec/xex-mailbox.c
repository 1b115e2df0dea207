/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-mailbox-private.h"

#include "xexec/xex-task-watch-private.h"

struct XexCallback
{
  XexMailbox *mailbox;
  XexCallback *next;
  XexPosition turn; /* it may run once the queue's head is here */
  XexWaiter waiter; /* its data is the future, with a reference */

  GList link; /* in registered */
  XexTaskFunc func;
  gpointer data;
  GDestroyNotify destroy;
};

void
xex_mailbox_init (XexMailbox *mailbox, XexQueue *queue, XexWaitList *consumers)
{
  mailbox->queue = queue;
  mailbox->consumers = consumers;
  g_mutex_init (&mailbox->lock);
}

void
xex_mailbox_clear (XexMailbox *mailbox)
{
  guint attempts = 0;

  while (xex_atomic_load (&mailbox->n_waking, seq_cst) > xex_mailbox_get_none_waking ())
    xex_back_off (&attempts);

  g_mutex_clear (&mailbox->lock);
}

static void
deliver (XexWaiter *waiter, XexStatus status)
{
  XexCallback *callback = XEX_CONTAINER_OF (waiter, XexCallback, waiter);
  XexMailbox *mailbox = callback->mailbox;

  xex_platform_prefetch_to_write (&mailbox->inbox);
  callback->turn = xex_queue_get_tail (mailbox->queue);
  callback->next = xex_atomic_load (&mailbox->inbox, relaxed);
  while (!xex_atomic_cas (&mailbox->inbox, &callback->next, callback))
    ;

  if (xex_wait_list_is_empty (mailbox->consumers))
    {
      xex_task_end_notice (waiter);
      return;
    }

  /* The pump that this wakes may take this CPU, and must not then spin for the notice to end. */
  xex_mailbox_begin_waking (mailbox);
  xex_task_end_notice (waiter);
  xex_wait_list_poll (mailbox->consumers);
  xex_mailbox_end_waking (mailbox);
}

static void
callback_free (XexCallback *callback)
{
  if (callback->destroy != NULL)
    callback->destroy (callback->data);
  xex_task_unref (callback->waiter.data);
  g_free (callback);
}

XexStatus
xex_mailbox_register (XexMailbox *mailbox, XexFuture *future, const XexTaskBody *body)
{
  XexStatus status = XEX_STATUS_OK;
  XexCallback *callback;

  g_mutex_lock (&mailbox->lock);

  if (xex_queue_is_closed (mailbox->queue))
    status = XEX_STATUS_CLOSED;
  else if ((callback = g_try_new (XexCallback, 1)) == NULL)
    status = XEX_STATUS_NO_MEMORY;
  else
    {
      callback->waiter.notify = deliver;
      callback->mailbox = mailbox;
      callback->link = (GList){ .data = callback };
      callback->func = body->func;
      callback->data = body->data;
      callback->destroy = body->destroy;

      g_queue_push_tail_link (&mailbox->registered, &callback->link);

      /* Closing takes the lock, so it orders this before any check for the terminal state. */
      xex_atomic_store (&mailbox->n_registered, mailbox->registered.length, relaxed);
      xex_task_watch (future, &callback->waiter);
    }

  g_mutex_unlock (&mailbox->lock);

  return status;
}

void
xex_mailbox_close (XexMailbox *mailbox)
{
  g_mutex_lock (&mailbox->lock);
  xex_queue_close (mailbox->queue);
  g_mutex_unlock (&mailbox->lock);
}

void
xex_mailbox_abandon (XexMailbox *mailbox)
{
  g_mutex_lock (&mailbox->lock);

  xex_atomic_store (&mailbox->abandoned, TRUE, seq_cst);
  for (GList *link = mailbox->registered.head; link != NULL; link = link->next)
    xex_task_unwatch (&((XexCallback *) link->data)->waiter);

  g_mutex_unlock (&mailbox->lock);
}

gboolean
xex_mailbox_is_blocked (XexMailbox *mailbox, XexProbe *probe)
{
  gboolean blocked = FALSE;

  g_mutex_lock (&mailbox->lock);
  for (GList *link = mailbox->registered.head; link != NULL; link = link->next)
    blocked |= xex_task_is_blocked (((XexCallback *) link->data)->waiter.data, probe);
  g_mutex_unlock (&mailbox->lock);

  return blocked && !xex_atomic_load (&mailbox->abandoned, seq_cst);
}

/* Moves the inbox to the empty ready list. */
static XexCallback *
collect (XexMailbox *mailbox)
{
  XexCallback *oldest = NULL, *next;

  g_mutex_lock (&mailbox->lock);

  for (XexCallback *newer = xex_atomic_swap (&mailbox->inbox, NULL); newer != NULL; newer = next)
    {
      /* Workers wrote to these cache lines last, so fetch them while this one is unlinked. */
      next = newer->next;
      if (next != NULL)
        {
          xex_platform_prefetch_to_write (&next->next);
          xex_platform_prefetch_to_write (&next->link.prev);
          xex_platform_prefetch_to_write (next);
        }
      xex_task_prefetch (newer->waiter.data);

      g_queue_unlink (&mailbox->registered, &newer->link);
      newer->next = oldest;
      oldest = newer;
    }

  xex_atomic_store (&mailbox->ready, oldest, release);
  xex_atomic_store (&mailbox->n_registered, mailbox->registered.length, release);
  g_mutex_unlock (&mailbox->lock);

  return oldest;
}

static void
pop (XexMailbox *mailbox, XexCallback *callback)
{
  xex_atomic_store (&mailbox->ready, callback->next, release);

  /* Delivery holds no reference to the executor, which may go once the callback has. */
  xex_task_sync (callback->waiter.data);
}

XexCallback *
xex_mailbox_take (XexMailbox *mailbox)
{
  XexCallback *callback = xex_atomic_load (&mailbox->ready, relaxed);

  if (callback == NULL)
    callback = collect (mailbox);
  if (callback == NULL || callback->turn > xex_queue_get_head (mailbox->queue) ||
      xex_atomic_load (&mailbox->abandoned, seq_cst))
    return NULL;

  pop (mailbox, callback);

  return callback;
}

GError *
xex_callback_run (XexCallback *callback)
{
  GError *error = NULL;

  callback->func (callback->waiter.data, callback->data, &error);
  callback_free (callback);

  return error;
}

void
xex_mailbox_discard (XexMailbox *mailbox)
{
  XexCallback *callback;
  GQueue abandoned;
  GList *link;

  g_mutex_lock (&mailbox->lock);
  abandoned = mailbox->registered;
  g_queue_init (&mailbox->registered);
  xex_atomic_store (&mailbox->inbox, NULL, seq_cst);
  g_mutex_unlock (&mailbox->lock);

  while ((callback = xex_atomic_load (&mailbox->ready, relaxed)) != NULL)
    {
      pop (mailbox, callback);
      callback_free (callback);
    }

  while ((link = g_queue_pop_head_link (&abandoned)) != NULL)
    callback_free (link->data);
}
