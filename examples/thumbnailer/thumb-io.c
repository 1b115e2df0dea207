/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The slow work, as plain blocking functions that know nothing of threads. */

#include "thumb-io.h"

#include "thumb-item.h"

#define THUMBNAIL_SIZE 192

#define LISTED_ATTRIBUTES "standard::name,standard::display-name,standard::type"

/* Going by the name keeps listing quick, and gives an empty or damaged image
 * its placeholder. A link has the type of its target, unless it dangles. */
static gboolean
is_image (GFileInfo *info)
{
  GFileType type = g_file_info_get_file_type (info);
  g_autofree char *content_type = g_content_type_guess (g_file_info_get_name (info), NULL, 0, NULL);
  g_autofree char *mime_type = g_content_type_get_mime_type (content_type);

  return (type == G_FILE_TYPE_REGULAR || type == G_FILE_TYPE_SYMBOLIC_LINK) && mime_type != NULL &&
         g_str_has_prefix (mime_type, "image/");
}

static int
compare_items (gconstpointer a, gconstpointer b)
{
  return thumb_item_compare (*(ThumbItem *const *) a, *(ThumbItem *const *) b);
}

GPtrArray *
thumb_io_list_images (GFile *folder, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) items = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GFileEnumerator) children = NULL;
  GFileInfo *info;
  GFile *child;

  children = g_file_enumerate_children (folder, LISTED_ATTRIBUTES, G_FILE_QUERY_INFO_NONE,
                                        cancellable, error);
  if (children == NULL)
    return NULL;

  while (g_file_enumerator_iterate (children, &info, &child, cancellable, error))
    {
      if (info == NULL)
        {
          g_ptr_array_sort (items, compare_items);
          return g_steal_pointer (&items);
        }

      if (is_image (info))
        g_ptr_array_add (items, thumb_item_new (child, g_file_info_get_display_name (info)));
    }

  return NULL;
}

GBytes *
thumb_io_make_thumbnail (GFile *image, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFileInputStream) stream = g_file_read (image, cancellable, error);
  g_autoptr (GdkPixbuf) scaled = NULL;
  g_autoptr (GdkPixbuf) upright = NULL;
  g_autofree char *buffer = NULL;
  const char *format;
  gsize size;

  if (stream == NULL)
    return NULL;

  scaled = gdk_pixbuf_new_from_stream_at_scale (G_INPUT_STREAM (stream), THUMBNAIL_SIZE,
                                                THUMBNAIL_SIZE, TRUE, cancellable, error);
  if (scaled == NULL)
    return NULL;

  upright = gdk_pixbuf_apply_embedded_orientation (scaled);
  format = gdk_pixbuf_get_has_alpha (upright) ? "png" : "jpeg";
  if (!gdk_pixbuf_save_to_buffer (upright, &buffer, &size, format, error, NULL))
    return NULL;

  /* A copy, because the encoder's buffer has room to spare. */
  return g_bytes_new (buffer, size);
}
