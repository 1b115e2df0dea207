/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "widgets.h"

#define COLOUR_TOLERANCE 24

static GtkWidget *
search (GtkWidget *widget, const char *id)
{
  GtkWidget *found = NULL;

  if (g_strcmp0 (gtk_buildable_get_buildable_id (GTK_BUILDABLE (widget)), id) == 0 ||
      g_str_equal (gtk_widget_get_name (widget), id))
    return widget;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling (child))
    found = search (child, id);

  return found;
}

gpointer
widgets_find (gpointer root, const char *id)
{
  GtkWidget *found;

  g_assert_nonnull (root);
  found = search (root, id);
  g_assert_nonnull (found);

  return found;
}

const char *
widgets_get_text (gpointer root, const char *id)
{
  return gtk_label_get_text (widgets_find (root, id));
}

GtkWidget *
widgets_find_tile (gpointer window, const char *name)
{
  for (GtkWidget *tile = gtk_widget_get_first_child (widgets_find (window, "grid")); tile != NULL;
       tile = gtk_widget_get_next_sibling (tile))
    if (g_str_equal (widgets_get_text (tile, "name"), name))
      return tile;

  return NULL;
}

static guint32
get_mean_argb (GdkTexture *texture)
{
  gsize width = gdk_texture_get_width (texture);
  gsize n_pixels = width * gdk_texture_get_height (texture);
  g_autofree guint32 *pixels = g_new (guint32, n_pixels);
  guint32 mean = 0;

  gdk_texture_download (texture, (guchar *) pixels, width * sizeof *pixels);

  for (guint shift = 0; shift < 32; shift += 8)
    {
      gsize sum = 0;

      for (gsize i = 0; i < n_pixels; i++)
        sum += (pixels[i] >> shift) & 0xff;
      mean |= (guint32) (sum / n_pixels) << shift;
    }

  return mean;
}

void
widgets_assert_picture (GtkWidget *tile, int width, int height, guint32 rgba)
{
  GdkPaintable *paintable = gtk_picture_get_paintable (widgets_find (tile, "picture"));
  guint32 argb = rgba >> 8 | rgba << 24;
  guint32 mean;

  g_assert_false (gtk_widget_get_visible (widgets_find (tile, "placeholder")));
  g_assert_true (GDK_IS_TEXTURE (paintable));
  g_assert_cmpint (gdk_paintable_get_intrinsic_width (paintable), ==, width);
  g_assert_cmpint (gdk_paintable_get_intrinsic_height (paintable), ==, height);

  mean = get_mean_argb (GDK_TEXTURE (paintable));
  for (guint shift = 0; shift < 32; shift += 8)
    g_assert_cmpfloat_with_epsilon ((double) (mean >> shift & 0xff),
                                    (double) (argb >> shift & 0xff), COLOUR_TOLERANCE);
}

void
widgets_assert_placeholder (GtkWidget *tile)
{
  g_assert_true (gtk_widget_get_visible (widgets_find (tile, "placeholder")));
  g_assert_null (gtk_picture_get_paintable (widgets_find (tile, "picture")));
  g_assert_nonnull (gtk_widget_get_tooltip_text (gtk_widget_get_first_child (tile)));
}
