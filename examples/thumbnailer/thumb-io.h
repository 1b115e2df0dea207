/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Both block, so they are for workers. */

/* Returns a ThumbItem for each image in @folder, sorted by name. */
GPtrArray *thumb_io_list_images (GFile *folder, GCancellable *cancellable, GError **error);

/* Returns a small JPEG of @image, or a PNG if it has transparency. */
GBytes *thumb_io_make_thumbnail (GFile *image, GCancellable *cancellable, GError **error);

G_END_DECLS
