/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-mailbox-private.h"

struct XexCallback
{
  XexWaiter waiter; /* its data is the future, with a reference */
  XexMailbox *mailbox;
  XexCallback *next;
  XexPosition turn; /* it may run once the queue's head is here */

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
  g_mutex_clear (&mailbox->lock);
}

static void
deliver (XexWaiter *waiter, XexStatus status)
{
  XexCallback *callback = XEX_CONTAINER_OF (waiter, XexCallback, waiter);
  XexMailbox *mailbox = callback->mailbox;

  callback->turn = xex_queue_get_tail (mailbox->queue);
  callback->next = NULL;
  while (!xex_atomic_cas (&mailbox->inbox, &callback->next, callback))
    ;

  xex_wait_list_update (mailbox->consumers);
}

/* Delivery holds no reference to the executor, but it does hold the future's lock. So after this,
 * no thread is using the mailbox on the callback's account. */
static void
detach (XexCallback *callback)
{
  XexFuture *future = callback->waiter.data;

  xex_wait_list_remove (&future->waiters, &callback->waiter);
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
      callback->waiter = (XexWaiter){ .poll = xex_task_poll, .notify = deliver, .data = future };
      callback->mailbox = mailbox;
      callback->link = (GList){ .data = callback };
      callback->func = body->func;
      callback->data = body->data;
      callback->destroy = body->destroy;

      xex_task_ref (future);
      g_queue_push_tail_link (&mailbox->registered, &callback->link);

      /* Closing takes the lock, so it orders this before any check for the terminal state. */
      xex_atomic_store (&mailbox->n_expected, mailbox->registered.length, relaxed);
      xex_wait_list_append (&future->waiters, &callback->waiter);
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

  mailbox->abandoned = TRUE;
  for (GList *link = mailbox->registered.head; link != NULL; link = link->next)
    detach (link->data);
  xex_atomic_store (&mailbox->n_expected, 0, seq_cst);

  g_mutex_unlock (&mailbox->lock);
}

gboolean
xex_mailbox_is_blocked (XexMailbox *mailbox, XexProbe *probe)
{
  gboolean blocked = FALSE;

  g_mutex_lock (&mailbox->lock);
  for (GList *link = mailbox->registered.head; link && !mailbox->abandoned; link = link->next)
    blocked |= xex_task_is_blocked (((XexCallback *) link->data)->waiter.data, probe);
  g_mutex_unlock (&mailbox->lock);

  return blocked;
}

static XexCallback *
peek (XexMailbox *mailbox)
{
  XexCallback *oldest = xex_atomic_load (&mailbox->ready, relaxed);
  XexCallback *next;

  if (oldest != NULL)
    return oldest;

  for (XexCallback *newer = xex_atomic_swap (&mailbox->inbox, NULL); newer != NULL; newer = next)
    {
      next = newer->next;
      newer->next = oldest;
      oldest = newer;
    }

  /* Relaxed: others only act on it once the pump has ended, which publishes it. */
  xex_atomic_store (&mailbox->ready, oldest, relaxed);

  return oldest;
}

XexCallback *
xex_mailbox_take (XexMailbox *mailbox)
{
  XexCallback *callback = peek (mailbox);

  if (callback == NULL || callback->turn > xex_queue_get_head (mailbox->queue))
    return NULL;

  xex_atomic_store (&mailbox->ready, callback->next, relaxed);
  detach (callback);

  g_mutex_lock (&mailbox->lock);
  if (mailbox->abandoned)
    callback = NULL;
  else
    {
      /* Pairs with the check for the terminal state, and shows it that the pump is busy. */
      g_queue_unlink (&mailbox->registered, &callback->link);
      xex_atomic_store (&mailbox->n_expected, mailbox->registered.length, release);
    }
  g_mutex_unlock (&mailbox->lock);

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
  GQueue abandoned;
  GList *link;

  g_mutex_lock (&mailbox->lock);
  abandoned = mailbox->registered;
  g_queue_init (&mailbox->registered);
  g_mutex_unlock (&mailbox->lock);

  xex_atomic_store (&mailbox->ready, NULL, relaxed);
  xex_atomic_store (&mailbox->inbox, NULL, relaxed);
  while ((link = g_queue_pop_head_link (&abandoned)) != NULL)
    callback_free (link->data);
}
