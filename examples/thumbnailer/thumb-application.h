/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define THUMB_TYPE_APPLICATION (thumb_application_get_type ())
G_DECLARE_FINAL_TYPE (ThumbApplication, thumb_application, THUMB, APPLICATION, GtkApplication)

ThumbApplication *thumb_application_new (void);

G_END_DECLS
