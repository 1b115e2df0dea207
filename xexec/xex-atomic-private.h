/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "config.h"

#include <glib.h>
#include <stdatomic.h>

#include "xexec/xex-macros-private.h"

/* The library's atomic operations. Each names its ordering, and a chaos build yields at random
 * around each. There is no standalone fence, because ThreadSanitizer does not model them.
 *
 * An ordering weaker than seq_cst says what it pairs with, where it is used or at its field. Three
 * kinds of relaxed load pair with nothing, and need no comment: the first guess of a
 * compare-and-swap, a load under the lock that guards the word's writes, and a load by its only
 * writer. */

/* Only defined in a chaos build. */
void xex_chaos (void);

#ifdef XEX_CHAOS
#define XEX_ATOMIC(operation)                                                                      \
  __extension__({                                                                                  \
    xex_chaos ();                                                                                  \
    __auto_type result_ = (operation);                                                             \
    xex_chaos ();                                                                                  \
    result_;                                                                                       \
  })
#define xex_atomic_store(word, value, order)                                                       \
  (xex_chaos (), atomic_store_explicit (word, value, memory_order_##order), xex_chaos ())
#else
#define XEX_ATOMIC(operation) (operation)
#define xex_atomic_store(word, value, order)                                                       \
  atomic_store_explicit (word, value, memory_order_##order)
#endif

#define xex_atomic_load(word, order) XEX_ATOMIC (atomic_load_explicit (word, memory_order_##order))

/* Every read-modify-write is sequentially consistent. */
#define xex_atomic_add(word, value) XEX_ATOMIC (atomic_fetch_add (word, value))
#define xex_atomic_sub(word, value) XEX_ATOMIC (atomic_fetch_sub (word, value))
#define xex_atomic_or(word, value) XEX_ATOMIC (atomic_fetch_or (word, value))
#define xex_atomic_and(word, value) XEX_ATOMIC (atomic_fetch_and (word, value))
#define xex_atomic_swap(word, value) XEX_ATOMIC (atomic_exchange (word, value))
#define xex_atomic_cas(word, expected, value)                                                      \
  XEX_ATOMIC (atomic_compare_exchange_strong (word, expected, value))

/* Counts in a word that has a single writer. The release pairs with the readers' acquire, and
 * shows them what was counted. */
#define xex_atomic_count(word) xex_atomic_store (word, xex_atomic_load (word, relaxed) + 1, release)
