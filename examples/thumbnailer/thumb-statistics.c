/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A row of live figures for the pool in its "pool" property.
 *
 * Plain property bindings are all it takes: a pool notifies on the main thread,
 * ten times a second at most, and never leaves out the last change.
 */

#include "thumb-statistics.h"

#include <xexec/xexec.h>

struct _ThumbStatistics
{
  GtkBox parent_instance;

  GBindingGroup *bindings;
};

G_DEFINE_FINAL_TYPE (ThumbStatistics, thumb_statistics, GTK_TYPE_BOX)

enum
{
  PROP_POOL = 1,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

/* Room for @n_digits keeps the row still while the figures change. */
static void
add_figure (ThumbStatistics *self, const char *title, const char *pool_property, int n_digits)
{
  GtkWidget *caption = gtk_label_new (title);
  GtkWidget *figure = gtk_label_new (NULL);

  gtk_widget_add_css_class (caption, "dim-label");
  gtk_box_append (GTK_BOX (self), caption);

  gtk_widget_set_name (figure, pool_property);
  gtk_widget_add_css_class (figure, "figure");
  gtk_label_set_xalign (GTK_LABEL (figure), 0);
  gtk_label_set_width_chars (GTK_LABEL (figure), n_digits);
  gtk_box_append (GTK_BOX (self), figure);

  g_binding_group_bind (self->bindings, pool_property, figure, "label", G_BINDING_SYNC_CREATE);
}

static void
thumb_statistics_set_property (GObject *object,
                               guint prop_id,
                               const GValue *value,
                               GParamSpec *pspec)
{
  if (prop_id == PROP_POOL)
    g_binding_group_set_source (THUMB_STATISTICS (object)->bindings, g_value_get_object (value));
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, prop_id, pspec);
}

static void
thumb_statistics_finalize (GObject *object)
{
  g_object_unref (THUMB_STATISTICS (object)->bindings);

  G_OBJECT_CLASS (thumb_statistics_parent_class)->finalize (object);
}

static void
thumb_statistics_class_init (ThumbStatisticsClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = thumb_statistics_set_property;
  object_class->finalize = thumb_statistics_finalize;

  properties[PROP_POOL] = g_param_spec_object ("pool", NULL, NULL, XEX_TYPE_POOL,
                                               G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
thumb_statistics_init (ThumbStatistics *self)
{
  self->bindings = g_binding_group_new ();

  gtk_box_set_spacing (GTK_BOX (self), 6);
  add_figure (self, "Workers", "threads", 2);
  add_figure (self, "Running", "running", 2);
  add_figure (self, "Queued", "queued", 3);
  add_figure (self, "Completed", "completed", 5);
  add_figure (self, "Failed", "failed", 2);
  add_figure (self, "Cancelled", "cancelled", 3);
}
