/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#if !defined(XEX_INSIDE) && !defined(XEX_COMPILATION)
#error "Only <xexec/xexec.h> can be included directly."
#endif

#include <xexec/xex-owner-executor.h>
#include <xexec/xex-types.h>

G_BEGIN_DECLS

/**
 * XexFutureState:
 * @XEX_FUTURE_STATE_PENDING: the job is queued
 * @XEX_FUTURE_STATE_RUNNING: the job or its destructor is running
 * @XEX_FUTURE_STATE_SUCCEEDED: the job returned without an error
 * @XEX_FUTURE_STATE_FAILED: the job set an error
 * @XEX_FUTURE_STATE_CANCELLED: the job will never run, or ended with %G_IO_ERROR_CANCELLED
 *
 * How far a future's job has come. In the last three states the future has settled, and never
 * changes again.
 *
 * Since: 1.0
 */
typedef enum
{
  XEX_FUTURE_STATE_PENDING,
  XEX_FUTURE_STATE_RUNNING,
  XEX_FUTURE_STATE_SUCCEEDED,
  XEX_FUTURE_STATE_FAILED,
  XEX_FUTURE_STATE_CANCELLED,
} XexFutureState;

#define XEX_TYPE_FUTURE (xex_future_get_type ())

XEX_AVAILABLE_IN_1_0
GType xex_future_get_type (void);

XEX_AVAILABLE_IN_1_0
XexFuture *xex_future_ref (XexFuture *self);
XEX_AVAILABLE_IN_1_0
void xex_future_unref (XexFuture *self);
XEX_AVAILABLE_IN_1_0
XexFutureState xex_future_get_state (XexFuture *self);
XEX_AVAILABLE_IN_1_0
gboolean xex_future_cancel (XexFuture *self);
XEX_AVAILABLE_IN_1_0
gboolean
xex_future_wait (XexFuture *self, gint64 timeout_us, GCancellable *cancellable, GError **error);
XEX_AVAILABLE_IN_1_0
void xex_future_wait_async (XexFuture *self,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data);
XEX_AVAILABLE_IN_1_0
gboolean xex_future_wait_finish (XexFuture *self, GAsyncResult *result, GError **error);
XEX_AVAILABLE_IN_1_0
gboolean xex_future_on_done (XexFuture *self,
                             XexOwnerExecutor *executor,
                             XexTaskFunc func,
                             gpointer user_data,
                             GDestroyNotify destroy,
                             GError **error);

XEX_AVAILABLE_IN_1_0
void xex_future_return_value (XexFuture *self, const GValue *value);
XEX_AVAILABLE_IN_1_0
void xex_future_return_int (XexFuture *self, gint64 value);
XEX_AVAILABLE_IN_1_0
void xex_future_return_pointer (XexFuture *self, gpointer value, GDestroyNotify destroy);

XEX_AVAILABLE_IN_1_0
const GValue *xex_future_get_value (XexFuture *self, GError **error);
XEX_AVAILABLE_IN_1_0
gint64 xex_future_get_int (XexFuture *self, GError **error);
XEX_AVAILABLE_IN_1_0
gpointer xex_future_take_pointer (XexFuture *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (XexFuture, xex_future_unref)

G_END_DECLS
