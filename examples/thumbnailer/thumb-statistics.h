/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define THUMB_TYPE_STATISTICS (thumb_statistics_get_type ())
G_DECLARE_FINAL_TYPE (ThumbStatistics, thumb_statistics, THUMB, STATISTICS, GtkBox)

G_END_DECLS
