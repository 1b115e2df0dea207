/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <gio/gio.h>
#include <sanitizer/tsan_interface.h>

/* The system's GLib is not instrumented and its locks are bare futexes, so ThreadSanitizer sees
 * none of the order that GLib keeps. The shims tell it of that order, and of no more: an edge that
 * GLib does not promise would hide races. */

/* Defines what the linker puts in place of @name, which must be listed in meson.build. */
#define SHIM(type, name, parameters)                                                               \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters;                                                                   \
  type __wrap_##name parameters
