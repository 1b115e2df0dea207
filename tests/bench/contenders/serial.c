/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* No threads: the caller does the work. */

#include "contenders/contenders.h"

static gpointer
open_serial (const BenchParams *params)
{
  return NULL;
}

static void
post (gpointer self, BenchJob *job, guint64 n)
{
  while (n-- > 0)
    bench_job_run (job);
}

static void
for_each (gpointer self, gsize n, BenchRangeFunc func, gpointer data)
{
  func (0, n, data, NULL);
}

const BenchContender bench_serial = {
  .name = "serial",
  .role = BENCH_ROLE_REFERENCE,
  .open = open_serial,
  .close = g_free,
  .post = post,
  .for_each = for_each,
};
