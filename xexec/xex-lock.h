/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#if !defined(XEX_INSIDE) && !defined(XEX_COMPILATION)
#error "Only <xexec/xexec.h> can be included directly."
#endif

#include <xexec/xex-version-macros.h>

G_BEGIN_DECLS

/**
 * XexLock: (skip)
 *
 * A mutex that takes part in deadlock refusal. Filled with zeros it is ready, and it needs no
 * clearing.
 *
 * Since: 1.0
 */
typedef struct _XexLock XexLock;

struct _XexLock
{
  /*< private >*/
  gpointer padding[4];
};

XEX_AVAILABLE_IN_1_0
gboolean xex_lock_acquire (XexLock *lock, GError **error) G_GNUC_WARN_UNUSED_RESULT;
XEX_AVAILABLE_IN_1_0
void xex_lock_release (XexLock *lock);

G_END_DECLS
