/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#if !defined(XEX_INSIDE) && !defined(XEX_COMPILATION)
#error "Only <xexec/xexec.h> can be included directly."
#endif

#include <xexec/xex-runnable.h>
#include <xexec/xex-types.h>

G_BEGIN_DECLS

/**
 * XexScheduling:
 * @XEX_SCHEDULING_WORK_STEALING: each worker has a queue, runs the newest of the jobs that it
 *   submitted itself first, and takes the oldest from the others when it has none
 * @XEX_SCHEDULING_FIFO: there is one queue, and jobs start in the order they were accepted
 *
 * How a pool shares jobs among its workers.
 *
 * Since: 1.0
 */
typedef enum
{
  XEX_SCHEDULING_WORK_STEALING,
  XEX_SCHEDULING_FIFO,
} XexScheduling;

/**
 * XexPoolStats:
 * @threads: the number of workers
 * @queue_limit: the most jobs that one queue holds
 * @queued: jobs accepted and not yet started
 * @running: jobs whose function or destructor is running
 * @submitted: jobs ever accepted: @queued + @running + @completed
 * @completed: jobs that are over: @executed + @cancelled
 * @executed: jobs that ran
 * @stolen: jobs that a worker took from another worker's queue
 * @cancelled: accepted jobs that were discarded without running
 * @rejected: jobs refused as full, timed out, too large or closed
 * @failed: executed jobs that failed
 * @closed: whether admission has stopped
 * @cancelling: whether xex_pool_cancel() has been called
 *
 * A snapshot of a pool. The sums hold in every snapshot, however busy the pool is, and no total
 * ever goes down.
 *
 * Since: 1.0
 */
typedef struct _XexPoolStats XexPoolStats;

struct _XexPoolStats
{
  guint threads;
  guint queue_limit;
  guint queued;
  guint running;
  guint64 submitted;
  guint64 completed;
  guint64 executed;
  guint64 stolen;
  guint64 cancelled;
  guint64 rejected;
  guint64 failed;
  gboolean closed;
  gboolean cancelling;

  /*< private >*/
  gpointer padding[8];
};

#define XEX_TYPE_POOL_STATS (xex_pool_stats_get_type ())

XEX_AVAILABLE_IN_1_0
GType xex_pool_stats_get_type (void);
XEX_AVAILABLE_IN_1_0
XexPoolStats *xex_pool_stats_copy (const XexPoolStats *self);
XEX_AVAILABLE_IN_1_0
void xex_pool_stats_free (XexPoolStats *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (XexPoolStats, xex_pool_stats_free)

#define XEX_TYPE_POOL (xex_pool_get_type ())

XEX_AVAILABLE_IN_1_0
G_DECLARE_FINAL_TYPE (XexPool, xex_pool, XEX, POOL, GObject)

XEX_AVAILABLE_IN_1_0
XexPool *xex_pool_new (guint threads, guint queue_limit, GError **error);
XEX_AVAILABLE_IN_1_0
XexPool *xex_pool_new_fifo (guint threads, guint capacity, GError **error);

XEX_AVAILABLE_IN_1_0
guint xex_pool_get_threads (XexPool *self);
XEX_AVAILABLE_IN_1_0
guint xex_pool_get_queue_limit (XexPool *self);
XEX_AVAILABLE_IN_1_0
guint xex_pool_get_capacity (XexPool *self);
XEX_AVAILABLE_IN_1_0
XexScheduling xex_pool_get_scheduling (XexPool *self);
XEX_AVAILABLE_IN_1_0
guint64 xex_pool_get_stack_size (XexPool *self);
XEX_AVAILABLE_IN_1_0
const char *xex_pool_get_name (XexPool *self);
XEX_AVAILABLE_IN_1_0
gboolean xex_pool_is_worker_thread (XexPool *self);

XEX_AVAILABLE_IN_1_0
gboolean xex_pool_try_post (XexPool *self,
                            XexJobFunc func,
                            gpointer user_data,
                            GDestroyNotify destroy,
                            GError **error);
XEX_AVAILABLE_IN_1_0
gboolean xex_pool_post_with_context (XexPool *self,
                                     GCancellable *cancellable,
                                     XexJobFunc func,
                                     gpointer user_data,
                                     GDestroyNotify destroy,
                                     GError **error);
XEX_AVAILABLE_IN_1_0
gboolean xex_pool_post_with_timeout (XexPool *self,
                                     gint64 timeout_us,
                                     XexJobFunc func,
                                     gpointer user_data,
                                     GDestroyNotify destroy,
                                     GError **error);
XEX_AVAILABLE_IN_1_0
XexFuture *xex_pool_try_submit (XexPool *self,
                                XexTaskFunc func,
                                gpointer user_data,
                                GDestroyNotify destroy,
                                GError **error);
XEX_AVAILABLE_IN_1_0
XexFuture *xex_pool_submit (XexPool *self,
                            GCancellable *cancellable,
                            XexTaskFunc func,
                            gpointer user_data,
                            GDestroyNotify destroy,
                            GError **error);
XEX_AVAILABLE_IN_1_0
gboolean xex_pool_offer (XexPool *self,
                         const XexJob *jobs,
                         gsize n_jobs,
                         gint64 timeout_us,
                         GCancellable *cancellable,
                         GError **error);
XEX_AVAILABLE_IN_1_0
XexFuture *xex_pool_offer_task (XexPool *self,
                                XexTaskFunc func,
                                gpointer user_data,
                                GDestroyNotify destroy,
                                gint64 timeout_us,
                                GCancellable *cancellable,
                                GError **error);
XEX_AVAILABLE_IN_1_0
void xex_pool_run_async (XexPool *self,
                         XexRunnable *runnable,
                         GCancellable *cancellable,
                         GAsyncReadyCallback callback,
                         gpointer user_data);
XEX_AVAILABLE_IN_1_0
gboolean xex_pool_run_finish (XexPool *self, GAsyncResult *result, GError **error);

XEX_AVAILABLE_IN_1_0
void xex_pool_close (XexPool *self);
XEX_AVAILABLE_IN_1_0
void xex_pool_cancel (XexPool *self);
XEX_AVAILABLE_IN_1_0
guint xex_pool_cancel_pending (XexPool *self);
XEX_AVAILABLE_IN_1_0
gboolean
xex_pool_wait (XexPool *self, gint64 timeout_us, GCancellable *cancellable, GError **error);
XEX_AVAILABLE_IN_1_0
gboolean
xex_pool_wait_idle (XexPool *self, gint64 timeout_us, GCancellable *cancellable, GError **error);
XEX_AVAILABLE_IN_1_0
gboolean xex_pool_shutdown (XexPool *self, GCancellable *cancellable, GError **error);
XEX_AVAILABLE_IN_1_0
void xex_pool_shutdown_async (XexPool *self,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data);
XEX_AVAILABLE_IN_1_0
gboolean xex_pool_shutdown_finish (XexPool *self, GAsyncResult *result, GError **error);

XEX_AVAILABLE_IN_1_0
void xex_pool_get_stats (XexPool *self, XexPoolStats *stats);
XEX_AVAILABLE_IN_1_0
guint xex_pool_get_queued (XexPool *self);
XEX_AVAILABLE_IN_1_0
guint xex_pool_get_running (XexPool *self);
XEX_AVAILABLE_IN_1_0
guint64 xex_pool_get_submitted (XexPool *self);
XEX_AVAILABLE_IN_1_0
guint64 xex_pool_get_completed (XexPool *self);
XEX_AVAILABLE_IN_1_0
guint64 xex_pool_get_executed (XexPool *self);
XEX_AVAILABLE_IN_1_0
guint64 xex_pool_get_stolen (XexPool *self);
XEX_AVAILABLE_IN_1_0
guint64 xex_pool_get_cancelled (XexPool *self);
XEX_AVAILABLE_IN_1_0
guint64 xex_pool_get_rejected (XexPool *self);
XEX_AVAILABLE_IN_1_0
guint64 xex_pool_get_failed (XexPool *self);
XEX_AVAILABLE_IN_1_0
gboolean xex_pool_get_closed (XexPool *self);
XEX_AVAILABLE_IN_1_0
gboolean xex_pool_get_cancelling (XexPool *self);

/**
 * XexPoolScope: (skip)
 *
 * An #XexPool that `g_autoptr` shuts down at the end of the block, whoever else holds a reference.
 * See xex_pool_scope_exit().
 *
 * Since: 1.0
 */
typedef XexPool XexPoolScope;

XEX_AVAILABLE_IN_1_0
void xex_pool_scope_exit (XexPoolScope *scope);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (XexPoolScope, xex_pool_scope_exit)

G_END_DECLS
