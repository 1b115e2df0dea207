/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-job-private.h"

/* The way into an executor or a pool, with the line of those who wait for room.
 *
 * Whoever makes room queues the jobs of those in line for them, in order, and nobody pushes while
 * there is a line. So no sleeper is overtaken, and an async call needs no thread. The exception is
 * a batch that does not fit yet: it lets smaller requests by, as their senders may be what the pool
 * is waiting for. A thread that floods the queue may nap before it joins the line; see
 * xex-pace-private.h. */

/* A batch of jobs, or one task, on its way in. */
typedef struct
{
  XexIntake *intake;
  const XexJob *jobs;
  gsize n_jobs;
  const XexTaskBody *task; /* if there are no @jobs */
  XexWorker *submitter;    /* if it is one of the pool's own */
  gboolean paced;          /* the sender may be slowed down: it does not run these jobs itself */
  gboolean crowded;        /* the push looked at the head, and found little room */

  /* Made only once there is room. If admission fails after all, xex_request_finish() frees it. */
  XexFuture *future;

  /* Where it went. */
  XexQueue *queue;
  XexPosition position;

  /* A waiting batch's, written by its polls. See xex-precedence-private.h. */
  gint64 round_start;
  guint64 taken_before_round;
  gint64 claimed_until;
} XexRequest;

typedef struct
{
  const char *subject;
  /* Tries once, on any thread, and wakes a consumer: OK, FULL, CLOSED or NO_MEMORY. */
  XexStatus (*push) (XexRequest *request);
  /* Whether every thread that could take a job is stuck. */
  gboolean (*is_stalled) (XexIntake *intake, XexProbe *probe);
  /* Names the object in a deadlock's description. */
  char *(*describe) (XexIntake *intake);
} XexIntakeClass;

struct XexIntake
{
  const XexIntakeClass *klass;
  XexQueue *queues;
  guint n_queues;
  guint gap_ns;                 /* see xex_spin_get_gap() */
  guint fork_generation;        /* for its futures */
  XexWaitList line;             /* update it after taking a job, and after closing */
  _Atomic gint64 claimed_until; /* when a batch's claim to precedence expires, or 0 */
};

/* For a deadlock's message: the object, and what a wait for its end is held up by. */
char *xex_intake_describe (XexIntake *intake);
char *xex_intake_describe_last_job (XexIntake *intake);

/* The first checks of a call that takes a function: OK, NO_FUNCTION or CANCELLED. */
static inline XexStatus
xex_check_call (gconstpointer func, GCancellable *cancellable)
{
  if (G_UNLIKELY (func == NULL))
    return XEX_STATUS_NO_FUNCTION;

  return cancellable != NULL && g_cancellable_is_cancelled (cancellable) ? XEX_STATUS_CANCELLED
                                                                         : XEX_STATUS_OK;
}

/* The same for a call with a time limit: OK, NO_FUNCTION or TIMED_OUT. */
static inline XexStatus
xex_check_timed_call (gconstpointer func, gint64 timeout_us)
{
  return func != NULL && timeout_us <= 0 ? XEX_STATUS_TIMED_OUT : xex_check_call (func, NULL);
}

/* Of all its queues together. */
guint64 xex_intake_count_taken (XexIntake *intake);

static inline guint
xex_intake_get_capacity (XexIntake *intake)
{
  return intake->n_queues * intake->queues->capacity;
}

/* For XexIntakeClass.push. */
XexStatus xex_request_push (XexRequest *request, XexQueue *queue);

/* The request as jobs, making the future if need be. A task is described in @storage. */
const XexJob *xex_request_get_jobs (XexRequest *request, XexJob *storage);

/* Admits the request if there is room and nobody is ahead of it. */
XexStatus xex_request_try (XexRequest *request);

/* Sleeps in line. */
XexStatus xex_request_wait (XexRequest *request,
                            XexRank rank,
                            gint64 timeout_us,
                            GCancellable *cancellable,
                            GError **error);

/* For a waiter in the line whose data is the request. */
XexStatus xex_request_poll (XexWaiter *waiter);

/* Gives the submitter's reference to the future, or NULL unless it was @admitted. */
XexFuture *xex_request_finish (XexRequest *request, gboolean admitted);

/* The usual way in, which needs no request. It gives up on anything unusual, such as a line, a
 * queue that may be full or a bad @n_jobs, and leaves it to a request to find the reason. */
XEX_ALWAYS_INLINE gboolean
xex_intake_push_directly (XexIntake *intake,
                          XexQueue *queue,
                          const XexJob *jobs,
                          gsize n_jobs,
                          XexPosition *first)
{
  return G_LIKELY (xex_wait_list_is_empty (&intake->line) && n_jobs - 1 < queue->capacity &&
                   xex_queue_push_full (queue, jobs, n_jobs, first, FALSE) == XEX_STATUS_OK);
}

/* Makes the *@future for such a push, if that is likely to succeed: OK either way, or NO_MEMORY.
 * Should the push fail after all, a request takes the future over. */
XEX_ALWAYS_INLINE XexStatus
xex_intake_make_task (XexIntake *intake,
                      XexQueue *queue,
                      const XexTaskBody *body,
                      XexFuture **future)
{
  if (G_UNLIKELY (!xex_wait_list_is_empty (&intake->line) ||
                  xex_queue_check_room (queue, FALSE) != XEX_STATUS_OK))
    return XEX_STATUS_OK;

  *future = xex_task_new (body, intake);
  if (G_UNLIKELY (*future == NULL))
    return XEX_STATUS_NO_MEMORY;

  (*future)->queue_index = queue - intake->queues;

  return XEX_STATUS_OK;
}

/* Defines @name(), which posts one job to a @Type and destroys it if it is refused. It is a macro
 * so that @admit_directly is inlined into each public call, while the request that @admit needs
 * stays out of that call's stack frame. */
#define XEX_DEFINE_POST(name, Type, admit_directly, admit)                                         \
  static G_GNUC_NO_INLINE gboolean name##_slowly (                                                 \
      Type *self, XexStatus status, XexJobFunc func, gpointer data, GDestroyNotify destroy,        \
      gint64 timeout_us, GCancellable *cancellable, GError **error)                                \
  {                                                                                                \
    XexJob job = xex_job_make (func, data, destroy);                                               \
    XexRequest request = { .jobs = &job, .n_jobs = 1 };                                            \
                                                                                                   \
    if (admit (self, status, &request, timeout_us, cancellable, error))                            \
      return TRUE;                                                                                 \
                                                                                                   \
    xex_job_destroy (&job);                                                                        \
                                                                                                   \
    return FALSE;                                                                                  \
  }                                                                                                \
                                                                                                   \
  XEX_ALWAYS_INLINE gboolean name (Type *self, XexStatus status, XexJobFunc func, gpointer data,   \
                                   GDestroyNotify destroy, gint64 timeout_us,                      \
                                   GCancellable *cancellable, GError **error)                      \
  {                                                                                                \
    XexJob job = xex_job_make (func, data, destroy);                                               \
                                                                                                   \
    return (G_LIKELY (status == XEX_STATUS_OK) && admit_directly (self, &job, 1)) ||               \
           name##_slowly (self, status, func, data, destroy, timeout_us, cancellable, error);      \
  }
