/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include <xexec/xex-runnable.h>

/**
 * SECTION:xex-runnable
 * @title: XexRunnable
 * @short_description: A job as an object
 *
 * A runnable is a job that is written in C or Vala and can be started from any language with
 * xex_pool_run_async(). That is how JavaScript, which cannot run on a worker, uses a pool. Keep the
 * input and the result in the object, and read the result in the callback.
 */

/**
 * XexRunnable:
 *
 * An object with one piece of work to do.
 *
 * Since: 1.0
 */

G_DEFINE_INTERFACE (XexRunnable, xex_runnable, G_TYPE_OBJECT)

static void
xex_runnable_default_init (XexRunnableInterface *iface)
{
}

/**
 * xex_runnable_run:
 * @self: a runnable
 * @cancellable: (nullable): asks the work to stop early
 * @error: return location for an error
 *
 * Does the work, on the calling thread.
 *
 * Returns: whether it succeeded
 *
 * Since: 1.0
 */
gboolean
xex_runnable_run (XexRunnable *self, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (XEX_IS_RUNNABLE (self), FALSE);
  g_return_val_if_fail (XEX_RUNNABLE_GET_IFACE (self)->run != NULL, FALSE);

  return XEX_RUNNABLE_GET_IFACE (self)->run (self, cancellable, error);
}
