/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <glib.h>

/* The @Type whose @member is at @pointer. */
#define XEX_CONTAINER_OF(pointer, Type, member)                                                    \
  ((Type *) (gpointer) ((char *) (pointer) -G_STRUCT_OFFSET (Type, member)))

/* Keeps the fields before it and after it off each other's cache lines, and off the neighbouring
 * line that some processors fetch along. Alignment would do, but a GObject cannot ask for it. */
#define XEX_CACHE_GAP char G_PASTE (gap_, __LINE__)[128]

#define XEX_ALWAYS_INLINE static inline __attribute__ ((always_inline))
