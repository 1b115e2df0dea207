/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include <xexec/xex-error.h>

#include <stdatomic.h>

/**
 * SECTION:xex-error
 * @title: Errors
 * @short_description: Why a call was refused
 *
 * xexec's own errors are in the %XEX_ERROR domain, except that cancellation is
 * %G_IO_ERROR_CANCELLED. Their messages start with `executor: `, `pool: `, `future: ` or `lock: `,
 * which is never translated. A job's own error passes through unchanged.
 */

/**
 * xex_error_quark:
 *
 * Gets the quark behind %XEX_ERROR.
 *
 * Returns: the error domain
 *
 * Since: 1.0
 */
GQuark
xex_error_quark (void)
{
  /* G_DEFINE_QUARK() caches it in a plain variable, which threads refused together race for. */
  static _Atomic GQuark cached;
  GQuark quark = atomic_load_explicit (&cached, memory_order_acquire);

  if (G_UNLIKELY (quark == 0))
    {
      quark = g_quark_from_static_string ("xex-error-quark");
      atomic_store_explicit (&cached, quark, memory_order_release);
    }

  return quark;
}
