/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#if !defined(XEX_INSIDE) && !defined(XEX_COMPILATION)
#error "Only <xexec/xexec.h> can be included directly."
#endif

#include <glib.h>
#include <xexec/xex-version.h>

/**
 * XEX_VERSION_1_0:
 *
 * Version 1.0, as a value for %XEX_VERSION_MIN_REQUIRED and %XEX_VERSION_MAX_ALLOWED.
 *
 * Since: 1.0
 */
#define XEX_VERSION_1_0 (G_ENCODE_VERSION (1, 0))

#define XEX_VERSION_CURRENT (G_ENCODE_VERSION (XEX_MAJOR_VERSION, XEX_MINOR_VERSION))

/**
 * XEX_VERSION_MIN_REQUIRED:
 *
 * The oldest release that the program supports, such as %XEX_VERSION_1_0. Define it before
 * including the header: API deprecated in later releases then causes no warning. The default is
 * the version of the headers.
 *
 * Since: 1.0
 */
#ifndef XEX_VERSION_MIN_REQUIRED
#define XEX_VERSION_MIN_REQUIRED (XEX_VERSION_CURRENT)
#endif

/**
 * XEX_VERSION_MAX_ALLOWED:
 *
 * The newest release whose API the program may use, such as %XEX_VERSION_1_0. Define it before
 * including the header: API added in later releases then causes a warning. The default is the
 * version of the headers.
 *
 * Since: 1.0
 */
#ifndef XEX_VERSION_MAX_ALLOWED
#define XEX_VERSION_MAX_ALLOWED (XEX_VERSION_CURRENT)
#endif

#if XEX_VERSION_MIN_REQUIRED < XEX_VERSION_1_0
#error "XEX_VERSION_MIN_REQUIRED must be at least XEX_VERSION_1_0"
#endif
#if XEX_VERSION_MIN_REQUIRED > XEX_VERSION_CURRENT
#error "XEX_VERSION_MIN_REQUIRED is newer than these headers"
#endif
#if XEX_VERSION_MAX_ALLOWED < XEX_VERSION_MIN_REQUIRED
#error "XEX_VERSION_MAX_ALLOWED must be at least XEX_VERSION_MIN_REQUIRED"
#endif

#define XEX_EXTERN __attribute__ ((visibility ("default"))) extern

/* Each release adds one of these, with G_UNAVAILABLE() when it is past XEX_VERSION_MAX_ALLOWED.
 * The checks above mean that 1.0 never is. */
#define XEX_AVAILABLE_IN_1_0 XEX_EXTERN
