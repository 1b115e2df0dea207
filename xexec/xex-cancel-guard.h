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
 * XexCancelGuard: (skip)
 *
 * Cancels a #GCancellable when it is freed.
 *
 * Since: 1.0
 */
typedef struct _XexCancelGuard XexCancelGuard;

XEX_AVAILABLE_IN_1_0
XexCancelGuard *xex_cancel_guard_new (GCancellable *cancellable);
XEX_AVAILABLE_IN_1_0
void xex_cancel_guard_free (XexCancelGuard *guard);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (XexCancelGuard, xex_cancel_guard_free)

G_END_DECLS
