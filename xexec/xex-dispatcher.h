/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#if !defined(XEX_INSIDE) && !defined(XEX_COMPILATION)
#error "Only <xexec/xexec.h> can be included directly."
#endif

#include <xexec/xex-future.h>
#include <xexec/xex-pool.h>

G_BEGIN_DECLS

typedef struct _XexDispatcher XexDispatcher;

/**
 * XexDispatchFunc:
 * @user_data: (closure): the data given to xex_dispatcher_new()
 * @token: stands for the job
 *
 * Runs a job and forgets its token. To fail, it calls xex_dispatcher_fail_job(). The data comes
 * first so that an unbound method can be the callback, which is the form that PyGObject calls
 * fastest.
 *
 * Returns: %FALSE if it was interrupted before it could start the job; it is then called again
 *
 * Since: 1.0
 */
typedef gboolean (*XexDispatchFunc) (gpointer user_data, guint64 token);

/**
 * XexTokenFunc:
 * @token: stands for the job
 * @user_data: (closure): the data given to xex_dispatcher_new_simple()
 * @error: return location for the job's error, never %NULL
 *
 * An #XexJobFunc that is told which job it is.
 *
 * Since: 1.0
 */
typedef void (*XexTokenFunc) (guint64 token, gpointer user_data, GError **error);

/**
 * XexDiscardFunc:
 * @token: stands for the job
 * @user_data: (closure): the data given to xex_dispatcher_set_discard_func()
 *
 * Forgets the token of a job that was refused, or will never run.
 *
 * Since: 1.0
 */
typedef void (*XexDiscardFunc) (guint64 token, gpointer user_data);

#define XEX_TYPE_DISPATCHER (xex_dispatcher_get_type ())

XEX_AVAILABLE_IN_1_0
GType xex_dispatcher_get_type (void);

XEX_AVAILABLE_IN_1_0
XexDispatcher *
xex_dispatcher_new (XexDispatchFunc func, gpointer user_data, GDestroyNotify destroy);
XEX_AVAILABLE_IN_1_0
XexDispatcher *
xex_dispatcher_new_simple (XexTokenFunc func, gpointer user_data, GDestroyNotify destroy);
XEX_AVAILABLE_IN_1_0
XexDispatcher *xex_dispatcher_ref (XexDispatcher *self);
XEX_AVAILABLE_IN_1_0
void xex_dispatcher_unref (XexDispatcher *self);
XEX_AVAILABLE_IN_1_0
void xex_dispatcher_set_discard_func (XexDispatcher *self,
                                      XexDiscardFunc func,
                                      gpointer user_data,
                                      GDestroyNotify destroy);

XEX_AVAILABLE_IN_1_0
gboolean
xex_dispatcher_try_post (XexDispatcher *self, GObject *target, guint64 token, GError **error);
XEX_AVAILABLE_IN_1_0
void xex_dispatcher_set_home (XexDispatcher *self, GObject *target);
XEX_AVAILABLE_IN_1_0
GError *xex_dispatcher_try_post_home (XexDispatcher *self, guint64 token);
XEX_AVAILABLE_IN_1_0
gboolean xex_dispatcher_post_with_context (XexDispatcher *self,
                                           GObject *target,
                                           guint64 token,
                                           GCancellable *cancellable,
                                           GError **error);
XEX_AVAILABLE_IN_1_0
gboolean xex_dispatcher_post_with_timeout (XexDispatcher *self,
                                           GObject *target,
                                           guint64 token,
                                           gint64 timeout_us,
                                           GError **error);
XEX_AVAILABLE_IN_1_0
void xex_dispatcher_post_async (XexDispatcher *self,
                                XexOwnerExecutor *executor,
                                guint64 token,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);
XEX_AVAILABLE_IN_1_0
XexFuture *xex_dispatcher_submit (XexDispatcher *self,
                                  XexPool *pool,
                                  guint64 token,
                                  gint64 timeout_us,
                                  GCancellable *cancellable,
                                  GError **error);
XEX_AVAILABLE_IN_1_0
XexFuture *xex_dispatcher_call (XexDispatcher *self,
                                XexOwnerExecutor *executor,
                                guint64 token,
                                GCancellable *cancellable,
                                GError **error);
XEX_AVAILABLE_IN_1_0
gboolean xex_dispatcher_run_sync (XexDispatcher *self,
                                  XexOwnerExecutor *executor,
                                  guint64 token,
                                  GCancellable *cancellable,
                                  GError **error);
XEX_AVAILABLE_IN_1_0
gboolean xex_dispatcher_on_done (XexDispatcher *self,
                                 XexOwnerExecutor *executor,
                                 guint64 token,
                                 XexFuture *future,
                                 GError **error);

XEX_AVAILABLE_IN_1_0
gboolean xex_dispatcher_wait (XexFuture *future,
                              gint64 timeout_us,
                              GCancellable *cancellable,
                              GError **error);
XEX_AVAILABLE_IN_1_0
gboolean xex_dispatcher_is_settled (XexFuture *future);

XEX_AVAILABLE_IN_1_0
void xex_dispatcher_fail_job (const GError *cause);
XEX_AVAILABLE_IN_1_0
gboolean xex_dispatcher_end_pump (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (XexDispatcher, xex_dispatcher_unref)

G_END_DECLS
