/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <glib.h>

/* What all threads have asked of the heap, GLib's and the C library's requests included.
 * Only for programs that list heap.c among their sources: it replaces malloc().
 */
typedef struct
{
  gsize allocations;
  gsize bytes;
} TestHeapUse;

/* Gives the use since the last call. */
TestHeapUse test_heap_take_use (void);
