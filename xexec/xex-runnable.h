/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#if !defined(XEX_INSIDE) && !defined(XEX_COMPILATION)
#error "Only <xexec/xexec.h> can be included directly."
#endif

#include <xexec/xex-types.h>

G_BEGIN_DECLS

#define XEX_TYPE_RUNNABLE (xex_runnable_get_type ())

XEX_AVAILABLE_IN_1_0
G_DECLARE_INTERFACE (XexRunnable, xex_runnable, XEX, RUNNABLE, GObject)

/**
 * XexRunnableInterface:
 * @parent_iface: the parent interface
 * @run: does the work, on a worker thread; see xex_runnable_run()
 *
 * The method of #XexRunnable.
 *
 * Since: 1.0
 */
struct _XexRunnableInterface
{
  GTypeInterface parent_iface;

  gboolean (*run) (XexRunnable *self, GCancellable *cancellable, GError **error);
};

XEX_AVAILABLE_IN_1_0
gboolean xex_runnable_run (XexRunnable *self, GCancellable *cancellable, GError **error);

G_END_DECLS
