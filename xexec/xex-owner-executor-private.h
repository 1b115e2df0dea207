/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <xexec/xex-owner-executor.h>

#include "xexec/xex-intake-private.h"
#include "xexec/xex-mailbox-private.h"

/* The bits of the owner word. Above them is the thread that is pumping or bound, or if none is, the
 * one that pumped last. */
#define XEX_OWNER_PUMPING 1u
#define XEX_OWNER_BOUND 2u
#define XEX_OWNER_SHIFT 2

typedef struct XexPump XexPump;

struct _XexOwnerExecutor
{
  GObject parent_instance;
  XEX_CACHE_GAP;

  /* Constant once constructed. One that failed is closed and terminal. */
  guint queue_size;
  char *name;
  GError *construct_error;
  XexIntake intake;

  /* Seldom written. */
  XexWaitList consumers;               /* pumps that wait for something to do */
  XexWaitList pump_waiters;            /* sources that wait for another pump to end */
  XexWaitList terminal_waiters;        /* those who wait for the terminal state */
  _Atomic XexErrorPolicy error_policy; /* read relaxed: a setting publishes nothing */
  _Atomic gint64 dispatch_budget;      /* likewise */
  _Atomic (GError *) stored_error;     /* set once, by a pump, before it closes the executor */
  atomic_bool stored_error_seen;       /* relaxed: an unref publishes it to the finalizer */
  atomic_bool closed; /* follows the queue's own flag, whose line the posters keep busy */
  atomic_bool aborting;
  atomic_bool has_remains; /* abort has left jobs to destroy */
  atomic_bool terminal;
  atomic_bool waited;
  atomic_bool run_active;

  /* Written by pumps, which the owner word orders. To other threads they are hints: relaxed. */
  atomic_bool closed_announced;    /* seeing it late costs a needless pump */
  _Atomic XexThreadId last_pumper; /* a copy that keeps posters off the owner word's cache line */

  XexQueue queue;
  XexMailbox mailbox;
  XEX_CACHE_GAP;

  /* Written by the pumping thread, except that others take the owner word to become that. */
  _Atomic gsize owner;
  atomic_bool busy; /* from before a job leaves the queue until it has been destroyed */
  XexPump *pump;
  XEX_CACHE_GAP;

  /* Guarded by @sources_lock. A search for deadlocks takes it inside a mailbox's lock. */
  GMutex sources_lock;
  GQueue watches;        /* the XexContextWatch of each source */
  atomic_uint n_sources; /* their number, which may be read without the lock */

  /* Guarded by @abort_lock, which an abort holds throughout, around the mailbox's lock. */
  GMutex abort_lock;
  gboolean aborted;
  XexSpan remains;
};

/* In xex-owner-executor.c. */

/* xex_status_report(), with better reasons for a closed executor. */
gboolean
xex_owner_executor_report_failure (XexOwnerExecutor *self, XexStatus status, GError **error);

static inline gboolean
xex_owner_executor_report (XexOwnerExecutor *self, XexStatus status, GError **error)
{
  return G_LIKELY (status == XEX_STATUS_OK) ||
         (error != NULL && xex_owner_executor_report_failure (self, status, error));
}

/* For a pump. Gives whether a handler was there to hear it. */
gboolean xex_owner_executor_emit_job_failed (XexOwnerExecutor *self, const GError *error);

/* For a pump: notifies the properties that have changed. */
void xex_owner_executor_announce (XexOwnerExecutor *self, gboolean took_jobs);

/* In xex-owner-executor-post.c. */

/* XexIntakeClass.push. */
XexStatus xex_owner_executor_push (XexRequest *request);

/* Queues a task, waiting for room. @status is what checking the call's arguments gave. A refused
 * @body stays with the caller. */
XexFuture *xex_owner_executor_submit (XexOwnerExecutor *self,
                                      XexStatus status,
                                      const XexTaskBody *body,
                                      GCancellable *cancellable,
                                      GError **error);

/* In xex-owner-executor-sync.c. */

/* xex_owner_executor_run_sync(). A body that has a destructor owns its data, and gives it up. */
gboolean xex_owner_executor_run_body (XexOwnerExecutor *self,
                                      const XexTaskBody *body,
                                      GCancellable *cancellable,
                                      GError **error);

/* In xex-owner-executor-owner.c. */

/* Whether the caller is the pumping thread, else the bound one, else one that holds a source's
 * context. The public xex_owner_executor_is_owner_thread() counts only the first. */
gboolean xex_owner_executor_is_owner (XexOwnerExecutor *self);

/* XexIntakeClass.is_stalled. */
gboolean xex_owner_executor_is_stalled (XexIntake *intake, XexProbe *probe);

/* Sets a bit of the owner word for the calling thread: OK, NOT_OWNER or ALREADY_PUMPING. */
XexStatus xex_owner_executor_claim (XexOwnerExecutor *self, guint bit);

/* @source_detached is the pump's. */
void xex_owner_executor_end_pumping (XexOwnerExecutor *self, const atomic_bool *source_detached);

/* @link's data is an XexContextWatch. */
void xex_owner_executor_add_source (XexOwnerExecutor *self, GList *link);
void xex_owner_executor_remove_source (XexOwnerExecutor *self, GList *link);
gboolean xex_owner_executor_has_polled_source (XexOwnerExecutor *self);

static inline gboolean
xex_owner_is_here (gsize owner)
{
  return owner >> XEX_OWNER_SHIFT == xex_thread_get_id ();
}

/* In xex-owner-executor-ending.c. */

/* Call after anything that may have made it terminal. Gives whether it is. */
gboolean xex_owner_executor_review (XexOwnerExecutor *self);

/* The part of an abort that runs no user code, so that any thread may do it. */
void xex_owner_executor_drop_jobs (XexOwnerExecutor *self);

/* The rest, for a pump or the last reference. Gives whether there were any jobs to destroy. */
gboolean xex_owner_executor_destroy_remains (XexOwnerExecutor *self);

/* OK, or REPORTED with the stored error. */
XexStatus xex_owner_executor_read_outcome (XexOwnerExecutor *self, GError **error);

/* For the list @terminal_waiters, with the executor as the data. */
XexStatus xex_owner_executor_poll_terminal (XexWaiter *waiter);

static inline gboolean
xex_owner_executor_is_terminal (XexOwnerExecutor *self)
{
  return xex_atomic_load (&self->terminal, seq_cst);
}
