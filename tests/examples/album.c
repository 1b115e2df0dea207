/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "album.h"

#include <glib/gstdio.h>
#include <unistd.h>

Album *
album_new (void)
{
  g_autoptr (GError) error = NULL;
  Album *album = g_new0 (Album, 1);

  album->path = g_dir_make_tmp ("xexec-album-XXXXXX", &error);
  g_assert_no_error (error);

  return album;
}

void
album_free (Album *album)
{
  g_autoptr (GDir) dir = g_dir_open (album->path, 0, NULL);
  const char *name;

  while ((name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = album_build_path (album, name);

      g_assert_no_errno (g_remove (path));
    }

  g_assert_no_errno (g_rmdir (album->path));
  g_free (album->path);
  g_free (album);
}

GBytes *
album_draw (const char *format, int width, int height, guint32 rgba)
{
  gboolean has_alpha = (rgba & 0xff) != 0xff;
  g_autoptr (GdkPixbuf) pixbuf = gdk_pixbuf_new (GDK_COLORSPACE_RGB, has_alpha, 8, width, height);
  g_autoptr (GRand) random = g_rand_new_with_seed (rgba);
  g_autoptr (GError) error = NULL;
  guint n_bytes;
  guchar *bytes = gdk_pixbuf_get_pixels_with_length (pixbuf, &n_bytes);
  char *buffer;
  gsize size;

  /* A flat colour would compress far better than a photograph. */
  gdk_pixbuf_fill (pixbuf, rgba);
  for (guint i = 0; i < n_bytes; i++)
    bytes[i] ^= g_rand_int (random) & 0x1f;

  gdk_pixbuf_save_to_buffer (pixbuf, &buffer, &size, format, &error, NULL);
  g_assert_no_error (error);

  return g_bytes_new_take (buffer, size);
}

char *
album_build_path (Album *album, const char *name)
{
  return g_build_filename (album->path, name, NULL);
}

void
album_add_file (Album *album, const char *name, const void *data, gsize size)
{
  g_autofree char *path = album_build_path (album, name);
  g_autoptr (GError) error = NULL;

  g_file_set_contents_full (path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, &error);
  g_assert_no_error (error);
}

void
album_add_image (Album *album,
                 const char *name,
                 const char *format,
                 int width,
                 int height,
                 guint32 rgba)
{
  g_autoptr (GBytes) image = album_draw (format, width, height, rgba);

  album_add_file (album, name, g_bytes_get_data (image, NULL), g_bytes_get_size (image));
}

void
album_add_many (Album *album, guint count, guint32 rgba)
{
  g_autofree char *first = album_build_path (album, "1.jpg");

  album_add_image (album, "1.jpg", "jpeg", 384, 256, rgba);

  for (guint i = 2; i <= count; i++)
    {
      g_autofree char *path = g_strdup_printf ("%s/%u.jpg", album->path, i);

      g_assert_no_errno (link (first, path));
    }
}
