/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include <xexec/xex-cancel-guard.h>

/**
 * SECTION:xex-cancel-guard
 * @title: XexCancelGuard
 * @short_description: Cancelling on every way out of a block
 *
 * Shutting a pool down waits for its running jobs. If those only stop when they are cancelled,
 * every exit has to cancel them first. A guard declared after the #XexPoolScope does that, because
 * variables are cleaned up in reverse order.
 */

/**
 * xex_cancel_guard_new: (skip)
 * @cancellable: what to cancel
 *
 * Makes a guard, which holds a reference to @cancellable. Use it with `g_autoptr`.
 *
 * Returns: (transfer full): the guard
 *
 * Since: 1.0
 */
XexCancelGuard *
xex_cancel_guard_new (GCancellable *cancellable)
{
  g_return_val_if_fail (G_IS_CANCELLABLE (cancellable), NULL);

  return (XexCancelGuard *) g_object_ref (cancellable);
}

/**
 * xex_cancel_guard_free: (skip)
 * @guard: (transfer full) (nullable): a guard
 *
 * Cancels the guard's #GCancellable, and frees the guard.
 *
 * Since: 1.0
 */
void
xex_cancel_guard_free (XexCancelGuard *guard)
{
  g_autoptr (GCancellable) cancellable = (GCancellable *) guard;

  g_cancellable_cancel (cancellable);
}
