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
 * XEX_ERROR:
 *
 * The error domain of xexec. Its codes are those of #XexError.
 *
 * Since: 1.0
 */
#define XEX_ERROR (xex_error_quark ())

/**
 * XexError:
 * @XEX_ERROR_INVALID_ARGUMENT: a bad size or limit, a %NULL function, a getter of the wrong type
 * @XEX_ERROR_FULL: there is no room now; trying again can succeed
 * @XEX_ERROR_TOO_LARGE: a batch or a capacity is over the limit; trying again cannot succeed
 * @XEX_ERROR_CLOSED: no more jobs are accepted
 * @XEX_ERROR_TIMED_OUT: the time ran out
 * @XEX_ERROR_OWNER_CANNOT_WAIT: the queue is full, and only the caller could empty it
 * @XEX_ERROR_NOT_OWNER: the caller is not the executor's owner
 * @XEX_ERROR_ALREADY_PUMPING: another pump is active
 * @XEX_ERROR_ALREADY_WAITED: the executor's one wait has been used
 * @XEX_ERROR_NOT_RUNNING: no pump could end the wait for an executor
 * @XEX_ERROR_NOT_CLOSED: the pool must be closed first
 * @XEX_ERROR_WOULD_DEADLOCK: the wait could never end
 * @XEX_ERROR_NO_MEMORY: an allocation failed
 * @XEX_ERROR_THREAD: a worker could not be started
 * @XEX_ERROR_NOT_SUPPORTED: a JavaScript function was given to a pool, or a pool was used in a
 *   forked child
 *
 * The codes of the %XEX_ERROR domain.
 *
 * Since: 1.0
 */
typedef enum
{
  XEX_ERROR_INVALID_ARGUMENT,
  XEX_ERROR_FULL,
  XEX_ERROR_TOO_LARGE,
  XEX_ERROR_CLOSED,
  XEX_ERROR_TIMED_OUT,
  XEX_ERROR_OWNER_CANNOT_WAIT,
  XEX_ERROR_NOT_OWNER,
  XEX_ERROR_ALREADY_PUMPING,
  XEX_ERROR_ALREADY_WAITED,
  XEX_ERROR_NOT_RUNNING,
  XEX_ERROR_NOT_CLOSED,
  XEX_ERROR_WOULD_DEADLOCK,
  XEX_ERROR_NO_MEMORY,
  XEX_ERROR_THREAD,
  XEX_ERROR_NOT_SUPPORTED,
} XexError;

XEX_AVAILABLE_IN_1_0
GQuark xex_error_quark (void);

G_END_DECLS
