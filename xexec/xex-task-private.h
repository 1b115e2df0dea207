/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <xexec/xex-future.h>

#include "xexec/xex-queue-private.h"
#include "xexec/xex-sleep-private.h"

/* A job with a future, as its queue and its runner see it. Job and future are one allocation. */

typedef struct XexIntake XexIntake;

typedef enum
{
  XEX_RESULT_NONE,
  XEX_RESULT_VALUE,
  XEX_RESULT_INT,
  XEX_RESULT_POINTER,
  XEX_RESULT_UNROOTED, /* a JavaScript object, which could not be kept */
} XexResultKind;

/* The bits of the word. With the count in it, settling and dropping the queue's reference are one
 * step, so whoever has seen the future settle and lets go of it last also frees it. */
#define XEX_TASK_STATE_MASK 7u /* an XexFutureState */
#define XEX_TASK_WATCHED 8u    /* a waiter has been listed, so settling must poll the list */
#define XEX_TASK_NOTIFYING 16u /* the thread that settled it has not finished doing that */
#define XEX_TASK_HAS_FIRST 32u /* settling must notify the first waiter, which is in no list */
#define XEX_TASK_REF 64u

/* What to run: @func, or for a synchronous call @sync_func. */
typedef struct
{
  XexTaskFunc func;
  XexJobFunc sync_func;
  gpointer data;
  GDestroyNotify destroy;
} XexTaskBody;

static inline void
xex_task_body_destroy (const XexTaskBody *body)
{
  if (body->destroy != NULL)
    body->destroy (body->data);
}

struct _XexFuture
{
  atomic_uint word;

  /* Written by the job, and published by settling, so the atomics are relaxed. */
  _Atomic guint8 result_kind;
  atomic_bool error_read;

  /* See xex-task-watch-private.h. Each is written once, and its release pairs with a spinning
   * acquire. */
  atomic_bool first_notified;
  _Atomic (XexWaiter *) first_waiter;

  GError *error;
  union
  {
    GValue value;
    gint64 number;
    struct
    {
      gpointer pointer;
      GDestroyNotify destroy;
    };
  } result;

  /* Constant once queued. The intake is only alive until the future settles. */
  XexTaskBody body;
  XexIntake *intake;
  guint queue_index;
  guint fork_generation; /* 0 if a fork makes no difference to it */

  union
  {
    XexThreadId runner;        /* published by starting */
    XexFuture *next_discarded; /* for the thread that took it from its queue instead */
  };
  XexWaitList waiters;
};

/* Beyond this, glibc frees a block by merging it with its neighbours, under a lock. */
G_STATIC_ASSERT (sizeof (XexFuture) <= 120);

/* With one reference for the queue and one for the submitter, or NULL if memory is out. */
XexFuture *xex_task_new (const XexTaskBody *body, XexIntake *intake);

void xex_task_ref (XexFuture *task);
void xex_task_unref (XexFuture *task);
void xex_task_clear_result (XexFuture *task);

/* The thread that takes a task from its queue starts it, invokes it and settles it. If it was
 * cancelled, starting fails, and the thread discards it. Both ends drop the queue's reference. */
gboolean xex_task_start (XexFuture *task);
void xex_task_invoke (XexFuture *task);
void xex_task_settle (XexFuture *task);
void xex_task_discard (XexFuture *task);

/* Gives whether the state is now CANCELLED. Runs no user code. */
gboolean xex_task_cancel (XexFuture *task);

/* Of a settled task: OK, JOB_CANCELLED, or REPORTED with its error, which then counts as read. */
XexStatus xex_task_read_outcome (XexFuture *task, GError **error);

/* For a waiter in the task's list whose data is the task. */
XexStatus xex_task_poll (XexWaiter *waiter);
gboolean xex_task_is_blocked (XexFuture *task, XexProbe *probe);

/* Sleeps until the task has settled. */
XexStatus xex_task_wait (XexFuture *task,
                         XexRank rank,
                         gint64 timeout_us,
                         GCancellable *cancellable,
                         GError **error);

static inline XexFutureState
xex_task_get_state (XexFuture *task)
{
  return xex_atomic_load (&task->word, seq_cst) & XEX_TASK_STATE_MASK;
}

static inline gboolean
xex_task_word_is_settled (guint word)
{
  return (word & XEX_TASK_STATE_MASK) > XEX_FUTURE_STATE_RUNNING;
}

static inline gboolean
xex_task_is_settled (XexFuture *task)
{
  return xex_task_word_is_settled (xex_atomic_load (&task->word, seq_cst));
}

/* Whether only the queue's reference is left, so that settling will free it. A hint: relaxed. */
static inline gboolean
xex_task_is_dropped (XexFuture *task)
{
  return xex_atomic_load (&task->word, relaxed) < 2 * XEX_TASK_REF;
}

/* For a task that another thread has written to, and that this one is about to use. */
static inline void
xex_task_prefetch (XexFuture *task)
{
  xex_platform_prefetch_to_write (task);
  xex_platform_prefetch_to_write (&task->body.data);
  xex_platform_prefetch_to_write (&task->waiters.first);
}

/* Whether it belongs to a pool of the parent process. Its list's lock may then be held for ever. */
static inline gboolean
xex_task_is_inherited (XexFuture *task)
{
  return xex_is_inherited (task->fork_generation);
}

/* Whether it can never settle, because its pool's workers are in the parent process. */
static inline gboolean
xex_task_is_stranded (XexFuture *task)
{
  return xex_task_is_inherited (task) && !xex_task_is_settled (task);
}
