/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#if !defined(XEX_INSIDE) && !defined(XEX_COMPILATION)
#error "Only <xexec/xexec.h> can be included directly."
#endif

#include <xexec/xex-types.h>

G_BEGIN_DECLS

/**
 * XexErrorPolicy:
 * @XEX_ERROR_POLICY_STOP: the first error closes the executor and is stored
 * @XEX_ERROR_POLICY_CONTINUE: an error closes nothing and is not stored
 *
 * What an executor does when a posted or synchronous job fails.
 *
 * Since: 1.0
 */
typedef enum
{
  XEX_ERROR_POLICY_STOP,
  XEX_ERROR_POLICY_CONTINUE,
} XexErrorPolicy;

#define XEX_TYPE_OWNER_EXECUTOR (xex_owner_executor_get_type ())

XEX_AVAILABLE_IN_1_0
G_DECLARE_FINAL_TYPE (XexOwnerExecutor, xex_owner_executor, XEX, OWNER_EXECUTOR, GObject)

XEX_AVAILABLE_IN_1_0
XexOwnerExecutor *xex_owner_executor_new (guint queue_size, GError **error);

XEX_AVAILABLE_IN_1_0
guint xex_owner_executor_get_queue_size (XexOwnerExecutor *self);
XEX_AVAILABLE_IN_1_0
const char *xex_owner_executor_get_name (XexOwnerExecutor *self);
XEX_AVAILABLE_IN_1_0
XexErrorPolicy xex_owner_executor_get_error_policy (XexOwnerExecutor *self);
XEX_AVAILABLE_IN_1_0
void xex_owner_executor_set_error_policy (XexOwnerExecutor *self, XexErrorPolicy policy);
XEX_AVAILABLE_IN_1_0
gint64 xex_owner_executor_get_dispatch_budget (XexOwnerExecutor *self);
XEX_AVAILABLE_IN_1_0
void xex_owner_executor_set_dispatch_budget (XexOwnerExecutor *self, gint64 budget_us);
XEX_AVAILABLE_IN_1_0
guint xex_owner_executor_get_pending (XexOwnerExecutor *self);
XEX_AVAILABLE_IN_1_0
gboolean xex_owner_executor_get_closed (XexOwnerExecutor *self);

XEX_AVAILABLE_IN_1_0
gboolean xex_owner_executor_try_post (XexOwnerExecutor *self,
                                      XexJobFunc func,
                                      gpointer user_data,
                                      GDestroyNotify destroy,
                                      GError **error);
XEX_AVAILABLE_IN_1_0
gboolean xex_owner_executor_post_with_context (XexOwnerExecutor *self,
                                               GCancellable *cancellable,
                                               XexJobFunc func,
                                               gpointer user_data,
                                               GDestroyNotify destroy,
                                               GError **error);
XEX_AVAILABLE_IN_1_0
gboolean xex_owner_executor_post_with_timeout (XexOwnerExecutor *self,
                                               gint64 timeout_us,
                                               XexJobFunc func,
                                               gpointer user_data,
                                               GDestroyNotify destroy,
                                               GError **error);
XEX_AVAILABLE_IN_1_0
gboolean
xex_owner_executor_offer (XexOwnerExecutor *self, const XexJob *jobs, gsize n_jobs, GError **error);
XEX_AVAILABLE_IN_1_0
gboolean xex_owner_executor_run_sync (XexOwnerExecutor *self,
                                      GCancellable *cancellable,
                                      XexJobFunc func,
                                      gpointer user_data,
                                      GError **error);
XEX_AVAILABLE_IN_1_0
XexFuture *xex_owner_executor_call (XexOwnerExecutor *self,
                                    GCancellable *cancellable,
                                    XexTaskFunc func,
                                    gpointer user_data,
                                    GDestroyNotify destroy,
                                    GError **error);
XEX_AVAILABLE_IN_1_0
void xex_owner_executor_post_async (XexOwnerExecutor *self,
                                    XexJobFunc func,
                                    gpointer func_data,
                                    GDestroyNotify destroy,
                                    GCancellable *cancellable,
                                    GAsyncReadyCallback callback,
                                    gpointer user_data);
XEX_AVAILABLE_IN_1_0
gboolean
xex_owner_executor_post_finish (XexOwnerExecutor *self, GAsyncResult *result, GError **error);

XEX_AVAILABLE_IN_1_0
gboolean xex_owner_executor_run (XexOwnerExecutor *self, GError **error);
XEX_AVAILABLE_IN_1_0
gboolean xex_owner_executor_run_one (XexOwnerExecutor *self, GError **error);
XEX_AVAILABLE_IN_1_0
gint xex_owner_executor_drain_pending (XexOwnerExecutor *self, gint max_jobs, GError **error);
XEX_AVAILABLE_IN_1_0
gint xex_owner_executor_drain_for (XexOwnerExecutor *self, gint64 budget_us, GError **error);
XEX_AVAILABLE_IN_1_0
GSource *xex_owner_executor_create_source (XexOwnerExecutor *self);
XEX_AVAILABLE_IN_1_0
guint xex_owner_executor_attach (XexOwnerExecutor *self, GMainContext *context);

XEX_AVAILABLE_IN_1_0
void xex_owner_executor_stop (XexOwnerExecutor *self);
XEX_AVAILABLE_IN_1_0
void xex_owner_executor_abort (XexOwnerExecutor *self);
XEX_AVAILABLE_IN_1_0
gboolean
xex_owner_executor_wait (XexOwnerExecutor *self, GCancellable *cancellable, GError **error);
XEX_AVAILABLE_IN_1_0
void xex_owner_executor_wait_async (XexOwnerExecutor *self,
                                    GCancellable *cancellable,
                                    GAsyncReadyCallback callback,
                                    gpointer user_data);
XEX_AVAILABLE_IN_1_0
gboolean
xex_owner_executor_wait_finish (XexOwnerExecutor *self, GAsyncResult *result, GError **error);

XEX_AVAILABLE_IN_1_0
gboolean xex_owner_executor_bind_thread (XexOwnerExecutor *self, GError **error);
XEX_AVAILABLE_IN_1_0
gboolean xex_owner_executor_is_owner_thread (XexOwnerExecutor *self);
XEX_AVAILABLE_IN_1_0
gboolean xex_owner_executor_assert_owner_thread (XexOwnerExecutor *self, GError **error);

G_END_DECLS
