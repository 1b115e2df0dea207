/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A GTK application that makes thumbnails for a folder of images. It uses
 * xexec in thumb-folder.c and thumb-statistics.c; the rest is plain GTK. */

#include "thumb-application.h"

int
main (int argc, char **argv)
{
  g_autoptr (ThumbApplication) application = thumb_application_new ();

  return g_application_run (G_APPLICATION (application), argc, argv);
}
