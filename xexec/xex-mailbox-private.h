/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-task-private.h"

/* An executor's on_done callbacks. They use no queue slot: each is its own list node, which watches
 * its future and then comes here. A callback runs after the jobs that were queued when its future
 * settled, so a job's last progress report comes before its result. */

typedef struct XexCallback XexCallback;

typedef struct
{
  /* Constant. */
  XexQueue *queue;
  XexWaitList *consumers;
  XEX_CACHE_GAP;

  /* Delivered, the newest first. Pushed by the threads that settle futures. */
  _Atomic (XexCallback *) inbox;

  /* How many of those still use @consumers after their notice, under the fork generation in the
   * high half: a child has none of its parent's threads to wait for. */
  _Atomic guint64 n_waking;
  XEX_CACHE_GAP;

  /* Moved from the inbox, the oldest first. Only the pump writes it. Its release pairs with the
   * check for the terminal state, and shows that the pump is busy. */
  _Atomic (XexCallback *) ready;

  /* Written under the lock, as is closing the queue. */
  GMutex lock;
  GQueue registered; /* the callbacks that wait for their futures, or are in the inbox */
  atomic_uint n_registered;
  atomic_bool abandoned;
} XexMailbox;

/* @consumers is updated on each delivery. */
void xex_mailbox_init (XexMailbox *mailbox, XexQueue *queue, XexWaitList *consumers);

/* Call while @consumers is still there. */
void xex_mailbox_clear (XexMailbox *mailbox);

/* OK, CLOSED or NO_MEMORY. @body is only taken on success. */
XexStatus xex_mailbox_register (XexMailbox *mailbox, XexFuture *future, const XexTaskBody *body);

/* Closes the queue, and with it the mailbox. */
void xex_mailbox_close (XexMailbox *mailbox);

/* After closing: no callback starts any more. Runs no user code. */
void xex_mailbox_abandon (XexMailbox *mailbox);

/* Whether a callback waits for a future that stuck threads hold up. */
gboolean xex_mailbox_is_blocked (XexMailbox *mailbox, XexProbe *probe);

/* For the pump: takes the next callback, if its turn has come. */
XexCallback *xex_mailbox_take (XexMailbox *mailbox);

/* Runs and frees a callback that was taken, and gives its error. */
GError *xex_callback_run (XexCallback *callback);

/* For the pump or the last reference: destroys the abandoned callbacks. */
void xex_mailbox_discard (XexMailbox *mailbox);

static inline guint64
xex_mailbox_get_none_waking (void)
{
  return (guint64) xex_fork_generation << 32;
}

/* Between these two, xex_mailbox_clear() waits. */
static inline void
xex_mailbox_begin_waking (XexMailbox *mailbox)
{
  guint64 n_waking = xex_atomic_load (&mailbox->n_waking, relaxed);

  while (!xex_atomic_cas (&mailbox->n_waking, &n_waking,
                          MAX (n_waking, xex_mailbox_get_none_waking ()) + 1))
    ;
}

static inline void
xex_mailbox_end_waking (XexMailbox *mailbox)
{
  xex_atomic_sub (&mailbox->n_waking, 1);
}

/* Whether a callback has been delivered and is yet to start. */
static inline gboolean
xex_mailbox_has_mail (XexMailbox *mailbox)
{
  return (xex_atomic_load (&mailbox->ready, seq_cst) != NULL ||
          xex_atomic_load (&mailbox->inbox, seq_cst) != NULL) &&
         !xex_atomic_load (&mailbox->abandoned, seq_cst);
}

/* Whether any callback is yet to start, delivered or not. The two lists are read in the order in
 * which a callback moves through them, so that none slips by. */
static inline gboolean
xex_mailbox_expects_mail (XexMailbox *mailbox)
{
  return (xex_atomic_load (&mailbox->n_registered, seq_cst) > 0 ||
          xex_atomic_load (&mailbox->ready, seq_cst) != NULL) &&
         !xex_atomic_load (&mailbox->abandoned, seq_cst);
}
