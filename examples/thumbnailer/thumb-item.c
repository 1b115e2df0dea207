/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* One image in the grid: waiting, done or broken.
 *
 * The item keeps its thumbnail compressed, in a few kilobytes. Pixels exist
 * only for the tiles that the grid has bound, however large the folder is.
 */

#include "thumb-item.h"

struct _ThumbItem
{
  GObject parent_instance;

  /* Fixed at construction. */
  GFile *file;
  char *name;
  char *sort_key;

  /* The main thread's. At most one is set. */
  GBytes *thumbnail;
  char *problem;
};

G_DEFINE_FINAL_TYPE (ThumbItem, thumb_item, G_TYPE_OBJECT)

enum
{
  PROP_NAME = 1,
  PROP_TEXTURE,
  PROP_BROKEN,
  PROP_PROBLEM,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

static void
thumb_item_get_property (GObject *object, guint prop_id, GValue *value, GParamSpec *pspec)
{
  ThumbItem *self = THUMB_ITEM (object);

  switch (prop_id)
    {
    case PROP_NAME:
      g_value_set_string (value, self->name);
      break;
    case PROP_TEXTURE:
      if (self->thumbnail != NULL)
        g_value_take_object (value, gdk_texture_new_from_bytes (self->thumbnail, NULL));
      break;
    case PROP_BROKEN:
      g_value_set_boolean (value, self->problem != NULL);
      break;
    case PROP_PROBLEM:
      g_value_set_string (value, self->problem);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, prop_id, pspec);
    }
}

static void
thumb_item_finalize (GObject *object)
{
  ThumbItem *self = THUMB_ITEM (object);

  g_object_unref (self->file);
  g_free (self->name);
  g_free (self->sort_key);
  g_bytes_unref (self->thumbnail);
  g_free (self->problem);

  G_OBJECT_CLASS (thumb_item_parent_class)->finalize (object);
}

static void
thumb_item_class_init (ThumbItemClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = thumb_item_get_property;
  object_class->finalize = thumb_item_finalize;

  properties[PROP_NAME] = g_param_spec_string ("name", NULL, NULL, NULL, flags);
  properties[PROP_TEXTURE] = g_param_spec_object ("texture", NULL, NULL, GDK_TYPE_TEXTURE, flags);
  properties[PROP_BROKEN] = g_param_spec_boolean ("broken", NULL, NULL, FALSE, flags);
  properties[PROP_PROBLEM] = g_param_spec_string ("problem", NULL, NULL, NULL, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
thumb_item_init (ThumbItem *self)
{
}

ThumbItem *
thumb_item_new (GFile *file, const char *name)
{
  ThumbItem *self = g_object_new (THUMB_TYPE_ITEM, NULL);

  self->file = g_object_ref (file);
  self->name = g_strdup (name);
  self->sort_key = g_utf8_collate_key_for_filename (name, -1);

  return self;
}

GFile *
thumb_item_get_file (ThumbItem *self)
{
  return self->file;
}

int
thumb_item_compare (ThumbItem *a, ThumbItem *b)
{
  return strcmp (a->sort_key, b->sort_key);
}

void
thumb_item_set_thumbnail (ThumbItem *self, GBytes *thumbnail)
{
  g_return_if_fail (self->thumbnail == NULL && self->problem == NULL);

  self->thumbnail = g_bytes_ref (thumbnail);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_TEXTURE]);
}

void
thumb_item_set_broken (ThumbItem *self, const GError *error)
{
  g_return_if_fail (self->thumbnail == NULL && self->problem == NULL);

  /* A decoder's message can quote bytes from the file. */
  self->problem = g_utf8_make_valid (error->message, -1);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_BROKEN]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PROBLEM]);
}
