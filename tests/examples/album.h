/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A temporary folder of images. */

#pragma once

#include <gtk/gtk.h>

typedef struct
{
  char *path;
} Album;

Album *album_new (void);
void album_free (Album *album);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Album, album_free)

/* Encodes a lightly speckled picture of the colour @rgba, with alpha if that is not opaque. */
GBytes *album_draw (const char *format, int width, int height, guint32 rgba);

char *album_build_path (Album *album, const char *name);
void album_add_file (Album *album, const char *name, const void *data, gsize size);
void album_add_image (Album *album,
                      const char *name,
                      const char *format,
                      int width,
                      int height,
                      guint32 rgba);

/* Adds "1.jpg" to "@count.jpg", all of the colour @rgba. */
void album_add_many (Album *album, guint count, guint32 rgba);
