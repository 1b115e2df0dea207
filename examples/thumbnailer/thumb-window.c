/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The window opens and closes folders. All that it shows is bound to its
 * "folder" property in thumb-window.ui. */

#include "thumb-window.h"

#include "thumb-folder.h"
#include "thumb-item.h"
#include "thumb-statistics.h"

struct _ThumbWindow
{
  GtkApplicationWindow parent_instance;

  ThumbFolder *folder;
  GtkFileChooserNative *chooser; /* made when it is first needed */
};

G_DEFINE_FINAL_TYPE (ThumbWindow, thumb_window, GTK_TYPE_APPLICATION_WINDOW)

enum
{
  PROP_FOLDER = 1,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

static void
on_folder_closed (GObject *folder, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!thumb_folder_close_finish (THUMB_FOLDER (folder), result, &error))
    g_warning ("Could not close the folder: %s", error->message);

  g_application_release (user_data);
}

/* The window can go at once: it is the application that waits for the jobs. */
static void
close_folder (ThumbWindow *self)
{
  g_autoptr (ThumbFolder) folder = g_steal_pointer (&self->folder);
  GApplication *application = g_application_get_default ();

  if (folder == NULL)
    return;

  g_signal_handlers_disconnect_by_data (folder, self);
  g_application_hold (application);
  thumb_folder_close_async (folder, on_folder_closed, application);
}

static void
update_actions (ThumbWindow *self)
{
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "folder.cancel",
                                 self->folder != NULL && thumb_folder_get_busy (self->folder));
}

static void
cancel_folder (GtkWidget *widget, const char *action, GVariant *parameter)
{
  thumb_folder_cancel (THUMB_WINDOW (widget)->folder);
}

static void
on_chooser_response (GtkFileChooser *chooser, int response, ThumbWindow *self)
{
  g_autoptr (GFile) location = NULL;

  if (response == GTK_RESPONSE_ACCEPT)
    location = gtk_file_chooser_get_file (chooser);
  if (location != NULL)
    thumb_window_open (self, location);
}

static void
choose_folder (GtkWidget *widget, const char *action, GVariant *parameter)
{
  ThumbWindow *self = THUMB_WINDOW (widget);

  if (self->chooser == NULL)
    {
      self->chooser = gtk_file_chooser_native_new (
          "Open a Folder", GTK_WINDOW (self), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL, NULL);
      gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (self->chooser), TRUE);
      g_signal_connect (self->chooser, "response", G_CALLBACK (on_chooser_response), self);
    }

  gtk_native_dialog_show (GTK_NATIVE_DIALOG (self->chooser));
}

static char *
choose_page (ThumbWindow *self, guint n_items)
{
  return g_strdup (n_items > 0 ? "grid" : "message");
}

static gboolean
thumb_window_close_request (GtkWindow *window)
{
  close_folder (THUMB_WINDOW (window));
  update_actions (THUMB_WINDOW (window));

  return GTK_WINDOW_CLASS (thumb_window_parent_class)->close_request (window);
}

static void
thumb_window_get_property (GObject *object, guint prop_id, GValue *value, GParamSpec *pspec)
{
  if (prop_id == PROP_FOLDER)
    g_value_set_object (value, THUMB_WINDOW (object)->folder);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, prop_id, pspec);
}

static void
thumb_window_dispose (GObject *object)
{
  close_folder (THUMB_WINDOW (object));
  g_clear_object (&THUMB_WINDOW (object)->chooser);

  G_OBJECT_CLASS (thumb_window_parent_class)->dispose (object);
}

static void
thumb_window_class_init (ThumbWindowClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = thumb_window_get_property;
  object_class->dispose = thumb_window_dispose;
  GTK_WINDOW_CLASS (klass)->close_request = thumb_window_close_request;

  properties[PROP_FOLDER] = g_param_spec_object ("folder", NULL, NULL, THUMB_TYPE_FOLDER,
                                                 G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  gtk_widget_class_install_action (widget_class, "folder.choose", NULL, choose_folder);
  gtk_widget_class_install_action (widget_class, "folder.cancel", NULL, cancel_folder);

  /* The templates look these up by name. */
  g_type_ensure (THUMB_TYPE_ITEM);
  g_type_ensure (THUMB_TYPE_STATISTICS);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/example/Thumbnailer/thumb-window.ui");
  gtk_widget_class_bind_template_callback (widget_class, choose_page);
}

static void
thumb_window_init (ThumbWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  update_actions (self);
}

ThumbWindow *
thumb_window_new (GtkApplication *application)
{
  return g_object_new (THUMB_TYPE_WINDOW, "application", application, NULL);
}

void
thumb_window_open (ThumbWindow *self, GFile *location)
{
  g_autofree char *basename = g_file_get_basename (location);
  g_autofree char *title = g_filename_display_name (basename);

  close_folder (self);
  self->folder = thumb_folder_new (location);
  g_signal_connect_swapped (self->folder, "notify::busy", G_CALLBACK (update_actions), self);

  gtk_window_set_title (GTK_WINDOW (self), title);
  update_actions (self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_FOLDER]);
}
