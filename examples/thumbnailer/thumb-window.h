/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define THUMB_TYPE_WINDOW (thumb_window_get_type ())
G_DECLARE_FINAL_TYPE (ThumbWindow, thumb_window, THUMB, WINDOW, GtkApplicationWindow)

ThumbWindow *thumb_window_new (GtkApplication *application);

/* Replaces the folder that the window shows, even in mid-run. */
void thumb_window_open (ThumbWindow *self, GFile *location);

G_END_DECLS
