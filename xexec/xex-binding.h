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

/**
 * XexWorkerFunc:
 * @index: which of the pool's workers this is, from 0
 * @user_data: (closure): the data given to xex_binding_wrap_workers()
 *
 * Prepares a worker thread for an interpreter, calls xex_binding_serve(), and cleans up.
 *
 * Since: 1.0
 */
typedef void (*XexWorkerFunc) (guint index, gpointer user_data);

XEX_AVAILABLE_IN_1_0
void xex_binding_wrap_workers (XexPool *pool,
                               guint group,
                               XexWorkerFunc func,
                               gpointer user_data,
                               GDestroyNotify destroy);
XEX_AVAILABLE_IN_1_0
void xex_binding_serve (void);
XEX_AVAILABLE_IN_1_0
gboolean xex_binding_shut_down_pools (guint group, GError **error);

XEX_AVAILABLE_IN_1_0
void xex_binding_set_interrupt_func (GSourceFunc func, gpointer user_data, GDestroyNotify destroy);

XEX_AVAILABLE_IN_1_0
void xex_binding_ignore_failure (XexFuture *future);

XEX_AVAILABLE_IN_1_0
int xex_binding_watch_executor (XexOwnerExecutor *executor);

G_END_DECLS
