/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include <xexec/xex-error.h>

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
G_DEFINE_QUARK (xex - error - quark, xex_error)
