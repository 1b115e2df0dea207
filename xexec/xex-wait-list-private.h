/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-atomic-private.h"
#include "xexec/xex-status-private.h"

/* Those who wait for something: sleeping threads, async calls, main loop sources.
 *
 * Whoever changes what they wait for does so with a sequentially consistent operation, and then
 * calls xex_wait_list_update(), which is one load while nobody waits. A waiter is linked first,
 * with a sequentially consistent store, and polled after. So either the poll sees the change or the
 * update sees the waiter, and no wake-up is lost. */

typedef struct XexWaiter XexWaiter;

/* Gives NOT_YET or NOT_ME to wait on, and anything else to end the wait with that status. It runs
 * on any thread and, if the waiter is listed, under the list's lock. It may act for the waiter, as
 * by queuing its job. */
typedef XexStatus (*XexPollFunc) (XexWaiter *waiter);

struct XexWaiter
{
  XexPollFunc poll;
  /* Called under the list's lock, once the waiter is off the list; but see xex_task_watch(). */
  void (*notify) (XexWaiter *waiter, XexStatus status);
  gpointer data;

  /* Guarded by the list's lock. The first waiter's @previous is the last one, so it is only NULL
   * while the waiter is not listed. */
  XexWaiter *next;
  XexWaiter *previous;
};

/* Ready when zeroed. */
typedef struct
{
  GMutex lock;
  _Atomic (XexWaiter *) first;
} XexWaitList;

void xex_wait_list_clear (XexWaitList *list);

/* These poll the list, so the waiter may have been notified by the time they return. */
void xex_wait_list_append (XexWaitList *list, XexWaiter *waiter);
void xex_wait_list_prepend (XexWaitList *list, XexWaiter *waiter);

/* Gives FALSE if the waiter was not listed. Either way, no notify of it is running afterwards. */
gboolean xex_wait_list_remove (XexWaitList *list, XexWaiter *waiter);

/* Polls the waiters in order, and notifies those whose wait is over. */
void xex_wait_list_poll (XexWaitList *list);

static inline gboolean
xex_waiter_is_listed (const XexWaiter *waiter)
{
  return waiter->previous != NULL;
}

static inline gboolean
xex_wait_list_is_empty (XexWaitList *list)
{
  return xex_atomic_load (&list->first, seq_cst) == NULL;
}

static inline void
xex_wait_list_update (XexWaitList *list)
{
  if (G_UNLIKELY (!xex_wait_list_is_empty (list)))
    xex_wait_list_poll (list);
}
