/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A row of the table: a scenario, who takes part, their parameters, and what
 * xexec is meant to achieve. In every figure, less is better. */

#pragma once

#include "harness/contender.h"

#define BENCH_MAX_FIGURES 3
#define BENCH_MAX_PEERS 10

/* In place of a peer's name in a target. */
#define BENCH_FASTEST "the fastest peer"
#define BENCH_GLIB "GLib's best"

typedef enum
{
  BENCH_END,     /* of a list of targets */
  BENCH_TIMES,   /* peer / xexec >= value */
  BENCH_WITHIN,  /* xexec / peer <= value */
  BENCH_AT_MOST, /* xexec <= value */
} BenchTargetKind;

typedef struct
{
  BenchTargetKind kind;
  double value;
  const char *peer;
} BenchTarget;

/* One measurement of one contender, in a process of its own. */
typedef struct
{
  const char *row_name;
  const BenchContender *contender;
  BenchParams params;
  guint64 n;
  gboolean quick;    /* n is tiny: the work is checked, and the figures mean nothing */
  gpointer instance; /* the contender's, while it is open */
  double figures[BENCH_MAX_FIGURES];
} BenchTrial;

typedef struct
{
  const char *suffix; /* of the row's name, if there are several figures */
  const char *unit;
  const BenchTarget *targets; /* but the row has those of the first figure */
} BenchFigure;

typedef struct
{
  /* Does about n operations, asserts that they were done, and sets figures. */
  void (*measure) (BenchTrial *trial);
  /* 0: as many as fill the time; the first figure must then be ns for each. */
  guint64 n;
  guint max_rounds; /* for those that are slow and steady; 0: no limit */
  BenchFigure figures[BENCH_MAX_FIGURES];
} BenchScenario;

typedef struct
{
  const BenchScenario *scenario;
  const BenchContender *subject;
  const BenchContender *peers[BENCH_MAX_PEERS]; /* NULL where not built */
} BenchContest;

typedef struct
{
  const char *name;
  const BenchContest *contest;
  const BenchTarget *targets; /* for the first figure */
  BenchParams params;
  const char *title; /* headline rows have one */
} BenchRow;

extern const BenchRow bench_rows[];
extern const gsize bench_n_rows;
