/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* What a trial can read about its own process. Times are in nanoseconds. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

gint64 bench_now (void);
double bench_ns_each (gint64 start, guint64 n);
gint64 bench_cpu_time (void);

/* How often threads other than the caller have left a CPU. */
gint64 bench_others_switches (void);

/* The most memory that the process has had resident so far. */
gint64 bench_peak_kib (void);

/* Sorts @values. The median is interpolated; the percentile is by nearest rank. */
double bench_median (double *values, gsize n);
double bench_percentile (double *values, gsize n, guint percent);

G_END_DECLS
