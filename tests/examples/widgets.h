/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Reading what the thumbnailer's window shows. */

#pragma once

#include <gtk/gtk.h>

/* Finds the widget with that name, or that id in a .ui file, or fails. */
gpointer widgets_find (gpointer root, const char *id);

const char *widgets_get_text (gpointer root, const char *id);

/* Finds the tile that is labelled @name, or returns NULL. */
GtkWidget *widgets_find_tile (gpointer window, const char *name);

/* Checks that the tile shows a picture of that size and mean colour, and no placeholder. */
void widgets_assert_picture (GtkWidget *tile, int width, int height, guint32 rgba);

/* Checks that the tile shows the placeholder, with a reason, and no picture. */
void widgets_assert_placeholder (GtkWidget *tile);
