/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Opens a window for each folder on the command line. */

#include "thumb-application.h"

#include "thumb-window.h"

struct _ThumbApplication
{
  GtkApplication parent_instance;
};

G_DEFINE_FINAL_TYPE (ThumbApplication, thumb_application, GTK_TYPE_APPLICATION)

static void
add_shortcut (GApplication *application, const char *action, const char *accelerator)
{
  const char *accelerators[] = { accelerator, NULL };

  gtk_application_set_accels_for_action (GTK_APPLICATION (application), action, accelerators);
}

static void
thumb_application_startup (GApplication *application)
{
  g_autoptr (GtkCssProvider) style = NULL;

  G_APPLICATION_CLASS (thumb_application_parent_class)->startup (application);

  /* Pictures look best on a dark ground. */
  g_object_set (gtk_settings_get_default (), "gtk-application-prefer-dark-theme", TRUE, NULL);

  style = gtk_css_provider_new ();
  gtk_css_provider_load_from_resource (style, "/org/example/Thumbnailer/style.css");
  gtk_style_context_add_provider_for_display (gdk_display_get_default (),
                                              GTK_STYLE_PROVIDER (style),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);

  add_shortcut (application, "folder.choose", "<Control>o");
  add_shortcut (application, "folder.cancel", "Escape");
  add_shortcut (application, "window.close", "<Control>w");
}

static void
thumb_application_activate (GApplication *application)
{
  gtk_window_present (GTK_WINDOW (thumb_window_new (GTK_APPLICATION (application))));
}

static void
thumb_application_open (GApplication *application, GFile **files, int n_files, const char *hint)
{
  for (int i = 0; i < n_files; i++)
    {
      ThumbWindow *window = thumb_window_new (GTK_APPLICATION (application));

      gtk_window_present (GTK_WINDOW (window));
      thumb_window_open (window, files[i]);
    }
}

static void
thumb_application_class_init (ThumbApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  application_class->startup = thumb_application_startup;
  application_class->activate = thumb_application_activate;
  application_class->open = thumb_application_open;
}

static void
thumb_application_init (ThumbApplication *self)
{
  g_application_set_option_context_parameter_string (G_APPLICATION (self), "[FOLDER...]");
}

ThumbApplication *
thumb_application_new (void)
{
  return g_object_new (THUMB_TYPE_APPLICATION, "application-id", "org.example.Thumbnailer", "flags",
                       G_APPLICATION_HANDLES_OPEN | G_APPLICATION_NON_UNIQUE, NULL);
}
