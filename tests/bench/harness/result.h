/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The samples of one figure of a row, and how they stand against its targets. */

#pragma once

#include "harness/row.h"

typedef struct
{
  const BenchContender *contender;
  GArray *samples; /* of double, in the order measured */
  double median, min, max;
  double ratio; /* to xexec, so above 1 where xexec is ahead; or not finite */
} BenchEntry;

typedef struct
{
  char *goal;             /* in words */
  const BenchEntry *peer; /* NULL if the target is an absolute one */
  double actual;          /* on the goal's scale */
  gboolean met;
} BenchVerdict;

typedef struct
{
  const BenchRow *row;
  guint figure;
  char *name;
  const char *unit;
  GArray *entries;          /* of BenchEntry */
  GArray *verdicts;         /* of BenchVerdict, for the targets whose peer was measured */
  double nearest, farthest; /* bench_distance over the rounds; NAN if it is unknown */
} BenchResult;

BenchResult *bench_result_new (const BenchRow *row, guint figure);
void bench_result_free (BenchResult *self);
void bench_result_add (BenchResult *self, const BenchContender *contender, double sample);
void bench_result_add_distance (BenchResult *self, double distance);

/* Once all samples are in: works out the statistics and the verdicts. */
void bench_result_judge (BenchResult *self);
