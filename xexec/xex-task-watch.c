/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-task-watch-private.h"

/* @word is that of a settled task. */
static inline void
await_first_notice (XexFuture *task, guint word)
{
  guint attempts = 0;

  while ((word & XEX_TASK_HAS_FIRST) && !xex_atomic_load (&task->first_notified, acquire))
    xex_back_off (&attempts);
}

void
xex_task_sync (XexFuture *task)
{
  /* Pairs with the step that clears XEX_TASK_NOTIFYING. */
  guint word = xex_atomic_load (&task->word, acquire);

  if (G_UNLIKELY (xex_task_is_inherited (task)))
    return;

  await_first_notice (task, word);
  if (G_UNLIKELY (word & XEX_TASK_NOTIFYING))
    xex_wait_list_poll (&task->waiters);
}

/* The waiter's reference keeps the task alive until the notice ends. */
void
xex_task_notify_first (XexFuture *task)
{
  XexWaiter *waiter;
  guint attempts = 0;

  while (G_UNLIKELY ((waiter = xex_atomic_load (&task->first_waiter, acquire)) == NULL))
    xex_back_off (&attempts);

  waiter->notify (waiter, XEX_STATUS_OK);
}

/* Only a waiter that is not the first has a poll function. */
static XexStatus
poll_after_first (XexWaiter *waiter)
{
  XexFuture *task = waiter->data;
  guint word = xex_atomic_load (&task->word, seq_cst);

  if (!xex_task_word_is_settled (word))
    return XEX_STATUS_NOT_YET;

  await_first_notice (task, word);

  return XEX_STATUS_OK;
}

void
xex_task_watch (XexFuture *task, XexWaiter *waiter)
{
  guint word = xex_atomic_load (&task->word, relaxed), bit;

  do
    bit = word & (XEX_TASK_HAS_FIRST | XEX_TASK_WATCHED) ? XEX_TASK_WATCHED : XEX_TASK_HAS_FIRST;
  while (!xex_atomic_cas (&task->word, &word, (word + XEX_TASK_REF) | bit));

  waiter->data = task;
  if (bit == XEX_TASK_WATCHED && !xex_task_is_inherited (task))
    {
      waiter->poll = poll_after_first;
      xex_wait_list_append (&task->waiters, waiter);
      return;
    }

  waiter->poll = NULL;
  if (xex_task_word_is_settled (word))
    waiter->notify (waiter, XEX_STATUS_OK);
  else
    xex_atomic_store (&task->first_waiter, waiter, release);
}

void
xex_task_end_notice (XexWaiter *waiter)
{
  if (waiter->poll == NULL)
    xex_atomic_store (&((XexFuture *) waiter->data)->first_notified, TRUE, release);
}

void
xex_task_unwatch (XexWaiter *waiter)
{
  XexFuture *task = waiter->data;
  guint word = xex_atomic_load (&task->word, seq_cst);

  if (xex_task_is_inherited (task))
    return;

  if (waiter->poll != NULL)
    {
      xex_wait_list_remove (&task->waiters, waiter);
      return;
    }

  /* Being watched keeps a later waiter from becoming the first. */
  while (!xex_task_word_is_settled (word))
    if (xex_atomic_cas (&task->word, &word, (word & ~XEX_TASK_HAS_FIRST) | XEX_TASK_WATCHED))
      return;

  await_first_notice (task, word);
}
