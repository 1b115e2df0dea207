/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The kinds of measurement. Each is described where it is defined. */

#pragma once

#include "harness/drive.h"

/* throughput.c */
extern const BenchScenario bench_stream, bench_flood, bench_chain, bench_tree, bench_burst;

/* results.c */
extern const BenchScenario bench_round_trip, bench_delivery;

/* latency.c */
extern const BenchScenario bench_trickle, bench_latency, bench_timer, bench_idle;

/* queue.c */
extern const BenchScenario bench_refusal, bench_footprint, bench_lifetime;

/* bulk.c */
extern const BenchScenario bench_floats, bench_for_each, bench_map, bench_reduce;

/* control.c: calls that only xexec has */
extern const BenchScenario bench_cancel_pending, bench_pool_cancel, bench_future_cancel,
    bench_abort, bench_stats, bench_async_ending;

/* lock.c */
extern const BenchScenario bench_lock;
extern const BenchContender bench_xexec_lock, bench_gmutex;

/* What "flat memory" allows for: new threads' stacks and code paged in late. */
extern const BenchTarget bench_flat_memory[];
