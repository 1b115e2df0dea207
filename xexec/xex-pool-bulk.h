/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#if !defined(XEX_INSIDE) && !defined(XEX_COMPILATION)
#error "Only <xexec/xexec.h> can be included directly."
#endif

#include <xexec/xex-pool.h>

G_BEGIN_DECLS

/**
 * XexRangeFunc:
 * @begin: the first index of the chunk
 * @end: one past its last index
 * @user_data: (closure): the data given to xex_pool_for_each()
 * @error: return location for the chunk's error, never %NULL
 *
 * Works on one chunk of a range. It fails if and only if it sets @error.
 *
 * Since: 1.0
 */
typedef void (*XexRangeFunc) (gsize begin, gsize end, gpointer user_data, GError **error);

/**
 * XexMapFunc: (skip)
 * @item: one input item
 * @user_data: the data given to xex_pool_map()
 * @error: return location for the item's error, never %NULL
 *
 * Maps one item. It fails if and only if it sets @error.
 *
 * Returns: (transfer full) (nullable): the item's result
 *
 * Since: 1.0
 */
typedef gpointer (*XexMapFunc) (gconstpointer item, gpointer user_data, GError **error);

/**
 * XexCombineFunc: (skip)
 * @left: (transfer full): the earlier value
 * @right: (transfer full): the later value
 * @user_data: the data given to xex_pool_reduce_tree()
 * @error: return location for the error, never %NULL
 *
 * Combines two neighbours. It consumes both, also when it fails, and fails if and only if it sets
 * @error.
 *
 * Returns: (transfer full) (nullable): the combined value
 *
 * Since: 1.0
 */
typedef gpointer (*XexCombineFunc) (gpointer left,
                                    gpointer right,
                                    gpointer user_data,
                                    GError **error);

XEX_AVAILABLE_IN_1_0
gboolean xex_pool_for_each (XexPool *self,
                            gsize n,
                            gsize n_chunks,
                            GCancellable *cancellable,
                            XexRangeFunc func,
                            gpointer user_data,
                            GError **error);
XEX_AVAILABLE_IN_1_0
GPtrArray *xex_pool_map (XexPool *self,
                         const gpointer *items,
                         gsize n,
                         GDestroyNotify result_free,
                         GCancellable *cancellable,
                         XexMapFunc func,
                         gpointer user_data,
                         GError **error);
XEX_AVAILABLE_IN_1_0
gpointer xex_pool_reduce_tree (XexPool *self,
                               gpointer *items,
                               gsize n,
                               GDestroyNotify item_free,
                               GCancellable *cancellable,
                               XexCombineFunc func,
                               gpointer user_data,
                               GError **error);

G_END_DECLS
