/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Measures a row: its contenders by turns, each trial in a forked child, so that
 * nobody's leftover threads, heap or peak memory can touch the next one. */

#pragma once

#include "harness/result.h"

typedef struct
{
  int rounds;
  int time_ms;    /* what a trial of no fixed size should take */
  char **only;    /* the names of the contenders to run; NULL: all */
  gboolean quick; /* tiny sizes, which check the work but measure nothing */
} BenchOptions;

/* Returns a BenchResult for each figure of @row. */
GPtrArray *bench_run_row (const BenchRow *row, const BenchOptions *options, GError **error);
