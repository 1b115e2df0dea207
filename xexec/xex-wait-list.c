/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-wait-list-private.h"

void
xex_wait_list_clear (XexWaitList *list)
{
  g_mutex_clear (&list->lock);
}

static void
unlink_locked (XexWaitList *list, XexWaiter *waiter)
{
  XexWaiter *first = xex_atomic_load (&list->first, relaxed);

  (waiter->next != NULL ? waiter->next : first)->previous = waiter->previous;

  /* An update that still sees the waiter only takes the lock in vain. One that sees the list empty
   * acquires what the last poll did. */
  if (waiter == first)
    xex_atomic_store (&list->first, waiter->next, release);
  else
    waiter->previous->next = waiter->next;

  waiter->previous = NULL;
}

static void
poll_locked (XexWaitList *list)
{
  XexWaiter *next;

  for (XexWaiter *waiter = xex_atomic_load (&list->first, relaxed); waiter != NULL; waiter = next)
    {
      XexStatus status = waiter->poll (waiter);

      if (status == XEX_STATUS_NOT_YET)
        break;

      next = waiter->next;
      if (status != XEX_STATUS_NOT_ME)
        {
          unlink_locked (list, waiter);
          waiter->notify (waiter, status);
        }
    }
}

void
xex_wait_list_poll (XexWaitList *list)
{
  g_mutex_lock (&list->lock);
  poll_locked (list);
  g_mutex_unlock (&list->lock);
}

static void
add (XexWaitList *list, XexWaiter *waiter, gboolean in_front)
{
  XexWaiter *first;

  g_mutex_lock (&list->lock);

  first = xex_atomic_load (&list->first, relaxed);
  waiter->next = in_front ? first : NULL;
  waiter->previous = first != NULL ? first->previous : waiter;
  if (first != NULL)
    first->previous = waiter;

  if (first == NULL || in_front)
    xex_atomic_store (&list->first, waiter, seq_cst);
  else
    waiter->previous->next = waiter;

  poll_locked (list);
  g_mutex_unlock (&list->lock);
}

void
xex_wait_list_append (XexWaitList *list, XexWaiter *waiter)
{
  add (list, waiter, FALSE);
}

void
xex_wait_list_prepend (XexWaitList *list, XexWaiter *waiter)
{
  add (list, waiter, TRUE);
}

gboolean
xex_wait_list_remove (XexWaitList *list, XexWaiter *waiter)
{
  gboolean listed;

  g_mutex_lock (&list->lock);
  listed = xex_waiter_is_listed (waiter);
  if (listed)
    unlink_locked (list, waiter);
  g_mutex_unlock (&list->lock);

  return listed;
}
