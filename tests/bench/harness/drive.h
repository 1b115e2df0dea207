/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The steps that scenarios share, the same for a loop and for a pool. */

#pragma once

#include "harness/meter.h"
#include "harness/row.h"
#include "harness/work.h"

/* A count that threads can wait for. Zero-initialised is ready. */
typedef struct
{
  GMutex mutex;
  GCond cond;
  guint64 count;
} BenchGate;

void bench_gate_add (BenchGate *gate);
void bench_gate_wait (BenchGate *gate, guint64 count);

typedef void (*BenchDriver) (BenchTrial *trial);

/* Opens the contender, calls @driver on a thread that is none of its consumers,
 * and closes it. A loop runs on the calling thread meanwhile. */
void bench_drive (BenchTrial *trial, BenchDriver driver);

void bench_post (BenchTrial *trial, BenchJob *job, guint64 n);

/* Waits until @n jobs have run since the last call, and asserts that no more
 * did, and that each was destroyed if jobs have destructors. */
void bench_settle (BenchTrial *trial, guint64 n);

/* Runs a few jobs, so that threads which start lazily have started. */
void bench_warm_up (BenchTrial *trial);

/* Calls @func on BenchParams.producers threads at once, one being the caller,
 * and returns the time at which they began. */
gint64 bench_produce (BenchTrial *trial, GThreadFunc func, gpointer data);

/* Keeps every consumer inside a job, so that what is posted stays queued. */
typedef struct
{
  BenchJob job;
  BenchGate entered, released, left;
  guint consumers;
} BenchHold;

void bench_hold (BenchTrial *trial, BenchHold *hold);
void bench_release (BenchHold *hold);

/* The slots of a bounded contender. */
guint64 bench_capacity (const BenchTrial *trial);
