/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define THUMB_TYPE_ITEM (thumb_item_get_type ())
G_DECLARE_FINAL_TYPE (ThumbItem, thumb_item, THUMB, ITEM, GObject)

/* Any thread may call these: what they read never changes. */
ThumbItem *thumb_item_new (GFile *file, const char *name);
GFile *thumb_item_get_file (ThumbItem *self);
int thumb_item_compare (ThumbItem *a, ThumbItem *b);

/* These are for the main thread. */
void thumb_item_set_thumbnail (ThumbItem *self, GBytes *thumbnail);
void thumb_item_set_broken (ThumbItem *self, const GError *error);

G_END_DECLS
