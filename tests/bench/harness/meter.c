/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "harness/meter.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

static gint64
read_clock (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return (gint64) now.tv_sec * 1000000000 + now.tv_nsec;
}

gint64
bench_now (void)
{
  return read_clock (CLOCK_MONOTONIC);
}

double
bench_ns_each (gint64 start, guint64 n)
{
  return (double) (bench_now () - start) / (double) n;
}

gint64
bench_cpu_time (void)
{
  return read_clock (CLOCK_PROCESS_CPUTIME_ID);
}

static gint64
count_switches (int who)
{
  struct rusage usage;

  getrusage (who, &usage);
  return usage.ru_nvcsw + usage.ru_nivcsw;
}

gint64
bench_others_switches (void)
{
  gint64 own, all;

  do
    {
      own = count_switches (RUSAGE_THREAD);
      all = count_switches (RUSAGE_SELF);
    }
  while (own != count_switches (RUSAGE_THREAD));

  return all - own;
}

gint64
bench_peak_kib (void)
{
  g_autofree char *status = NULL;

  g_assert_true (g_file_get_contents ("/proc/self/status", &status, NULL, NULL));
  return g_ascii_strtoll (strstr (status, "VmHWM:") + strlen ("VmHWM:"), NULL, 10);
}

static int
compare_doubles (const void *a, const void *b)
{
  const double left = *(const double *) a, right = *(const double *) b;

  return (left > right) - (left < right);
}

double
bench_percentile (double *values, gsize n, guint percent)
{
  qsort (values, n, sizeof *values, compare_doubles);
  return values[(n * percent + 99) / 100 - 1];
}

double
bench_median (double *values, gsize n)
{
  double lower = bench_percentile (values, n, 50);

  return (lower + values[n / 2]) / 2;
}
