/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define THUMB_TYPE_FOLDER (thumb_folder_get_type ())
G_DECLARE_FINAL_TYPE (ThumbFolder, thumb_folder, THUMB, FOLDER, GObject)

/* Starts work at once; the "status" property tells how it goes. A folder has to
 * be closed before it is dropped. */
ThumbFolder *thumb_folder_new (GFile *location);

gboolean thumb_folder_get_busy (ThumbFolder *self);
void thumb_folder_cancel (ThumbFolder *self);

/* Cancels, and completes when no job is left. */
void thumb_folder_close_async (ThumbFolder *self, GAsyncReadyCallback callback, gpointer user_data);
gboolean thumb_folder_close_finish (ThumbFolder *self, GAsyncResult *result, GError **error);

G_END_DECLS
