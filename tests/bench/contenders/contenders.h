/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Everyone who takes part. Each is described where it is defined. */

#pragma once

#include "harness/work.h"

G_BEGIN_DECLS

/* xexec-loop.c, xexec-pool.c, xexec-delivery.c */
extern const BenchContender bench_xexec_loop, bench_xexec_loop_singly;
extern const BenchContender bench_xexec_pool, bench_xexec_pool_singly;
extern const BenchContender bench_xexec_on_done, bench_xexec_post_back, bench_xexec_wait_async;
extern const BenchContender bench_xexec_run_async, bench_xexec_post_async;

/* glib.c */
extern const BenchContender bench_idle_add, bench_invoke, bench_async_queue;
extern const BenchContender bench_thread_pool, bench_thread_pool_back, bench_gtask,
    bench_gtask_sync;

/* ring.c, serial.c, openmp.c */
extern const BenchContender bench_ring, bench_serial, bench_openmp, bench_openmp_tasks;

/* libuv.cc, asio.cc, tbb.cc, queues.cc */
extern const BenchContender bench_uv_async, bench_uv_work;
extern const BenchContender bench_asio_loop, bench_asio_pool, bench_asio_back;
extern const BenchContender bench_tbb, bench_tbb_nested, bench_tbb_enqueue, bench_tbb_inline;
extern const BenchContender bench_tbb_for;
extern const BenchContender bench_moodycamel_loop, bench_moodycamel_pool;
extern const BenchContender bench_tbb_queue_loop, bench_tbb_queue_pool;

/* taskflow.cc and libdispatch.cc, which are built where their libraries are found */
extern const BenchContender bench_taskflow;
extern const BenchContender bench_dispatch_loop, bench_dispatch_pool, bench_dispatch_group;
extern const BenchContender bench_dispatch_back;

G_END_DECLS
