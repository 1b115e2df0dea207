/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <glib.h>

/* What an item of a bulk call cost when its function last ran. It only decides how a loop is cut
 * up, so entries may be lost or wrong. */
typedef struct
{
  double ns;        /* for all the items; G_MAXDOUBLE if it is not known */
  gboolean current; /* measured twice in this kernel tick, the second time with warm caches */
} XexCost;

/* @func may be NULL, which is never known. @tick is from xex_platform_get_tick(). */
XexCost xex_cost_look_up (gconstpointer func, gsize n_items, gint64 tick);
void xex_cost_record (gconstpointer func, gsize n_items, double ns, gint64 tick);
