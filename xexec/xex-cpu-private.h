/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <glib.h>

/* How many threads the process can really run at once: its affinity, capped by its cgroup's quota
 * rounded up. At least 1. */
guint xex_cpu_count (void);

/* The same for a given @affinity, with proc/ and sys/ looked up below @root. */
guint xex_cpu_count_in (const char *root, guint affinity);

/* The affinity alone, read once for each process, so it is cheap enough for every wait. */
guint xex_cpu_count_cached (void);
