/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* What is measured, against whom, and what xexec aims at. A row that varies one thing has only
 * the peers that are near the front in its plain form, and GLib's way. */

#include "bench-config.h"
#include "contenders/contenders.h"
#include "scenarios/scenarios.h"

#if HAVE_TASKFLOW
#define TASKFLOW &bench_taskflow
#else
#define TASKFLOW NULL
#endif

#if HAVE_LIBDISPATCH
#define DISPATCH(kind) &bench_dispatch_##kind
#else
#define DISPATCH(kind) NULL
#endif

#define US 1000
#define MS 1000000
#define MEGA (1 << 20)

/* clang-format off */

/* Targets */

#define TARGETS(name, ...) static const BenchTarget name[] = { __VA_ARGS__, { BENCH_END } }
#define TIMES(factor, peer) { BENCH_TIMES, factor, peer }
#define AT_MOST(value) { BENCH_AT_MOST, value }
#define LEVEL_WITH(peer) { BENCH_WITHIN, 1.05, peer }
#define TWICE TIMES (2, BENCH_FASTEST)
#define AHEAD_OF_GLIB TIMES (1, BENCH_GLIB)

TARGETS (twice, TWICE, AHEAD_OF_GLIB);
TARGETS (ahead_of_glib, AHEAD_OF_GLIB);
TARGETS (posting, TIMES (2, "libuv"), TIMES (100, "g_idle_add"), TWICE, { BENCH_WITHIN, 1.5, "ring" });
TARGETS (submitting, TIMES (5, "oneTBB"), TIMES (10, "GThreadPool"), TIMES (5, BENCH_FASTEST));
TARGETS (batching, TIMES (3, "xexec-singly"), TWICE);
TARGETS (cramped, TIMES (2, "oneTBB-queue"), AHEAD_OF_GLIB); /* no other peer is bounded */
TARGETS (spawning, TIMES (2, "oneTBB"), TWICE);
TARGETS (scaling, TIMES (1.9, "serial"));
TARGETS (delivering, TIMES (3, "uv_queue_work"), TIMES (25, "g_task_run_in_thread"), TIMES (3, BENCH_FASTEST));
TARGETS (waiting, TIMES (10, "g_task_run_in_thread_sync"), TIMES (10, "oneTBB"), TIMES (10, BENCH_FASTEST));
TARGETS (calling, TIMES (10, "g_main_context_invoke"), TIMES (10, BENCH_FASTEST));
TARGETS (short_loop, LEVEL_WITH ("OpenMP"), TIMES (1, "serial"), TIMES (2, "oneTBB"));
TARGETS (longer_loop, LEVEL_WITH ("OpenMP"), TIMES (1, "serial"));
TARGETS (no_worse, LEVEL_WITH ("oneTBB"), LEVEL_WITH ("serial"));
TARGETS (long_loop, LEVEL_WITH ("oneTBB"), LEVEL_WITH (BENCH_FASTEST), TIMES (1.8, "serial"));
TARGETS (small_slots, AT_MOST (64));
TARGETS (punctual, AT_MOST (2));
TARGETS (none, AT_MOST (0));

/* Contests */

#define CONTEST(name, scenario, subject, ...) \
  static const BenchContest name = { &bench_##scenario, &bench_##subject, { __VA_ARGS__ } }

#define FAST_LOOPS &bench_uv_async, &bench_moodycamel_loop, &bench_async_queue
#define ALL_LOOPS FAST_LOOPS, &bench_asio_loop, DISPATCH (loop), &bench_idle_add
#define FAST_POOLS &bench_moodycamel_pool, &bench_tbb, &bench_thread_pool
#define OTHER_POOLS &bench_asio_pool, TASKFLOW, DISPATCH (pool)
#define WAKING_POOLS &bench_moodycamel_pool, &bench_tbb_enqueue, &bench_thread_pool, OTHER_POOLS
#define FUTURES &bench_tbb_enqueue, &bench_asio_pool, TASKFLOW
#define DELIVERERS &bench_uv_work, &bench_asio_back, DISPATCH (back), &bench_thread_pool_back
#define BULK &bench_tbb_for, &bench_openmp, TASKFLOW, DISPATCH (pool), &bench_serial

CONTEST (loop_all, stream, xexec_loop, ALL_LOOPS, &bench_tbb_queue_loop, &bench_ring);
CONTEST (loop_post, stream, xexec_loop, FAST_LOOPS);
CONTEST (loop_sized, stream, xexec_loop, FAST_LOOPS, &bench_tbb_queue_loop, &bench_idle_add);
CONTEST (loop_batch, stream, xexec_loop, FAST_LOOPS, &bench_xexec_loop_singly);
CONTEST (loop_futures, stream, xexec_loop, NULL);
CONTEST (loop_chain, chain, xexec_loop, ALL_LOOPS);
CONTEST (loop_sync, round_trip, xexec_loop, &bench_invoke, FAST_LOOPS, &bench_asio_loop);
CONTEST (loop_call, round_trip, xexec_loop, &bench_invoke, &bench_moodycamel_loop);
CONTEST (loop_calls, round_trip, xexec_loop, NULL);
CONTEST (loop_refusal, refusal, xexec_loop, &bench_moodycamel_loop, &bench_tbb_queue_loop);
CONTEST (loop_error, refusal, xexec_loop, NULL);
CONTEST (loop_trickle, trickle, xexec_loop, ALL_LOOPS);
CONTEST (loop_latency, latency, xexec_loop, ALL_LOOPS);
CONTEST (loop_timer, timer, xexec_loop, &bench_uv_async, &bench_idle_add);
CONTEST (loop_idle, idle, xexec_loop, &bench_uv_async, &bench_idle_add);
CONTEST (loop_flood, flood, xexec_loop, FAST_LOOPS, &bench_idle_add);
CONTEST (loop_slots, footprint, xexec_loop, FAST_LOOPS, &bench_idle_add);
CONTEST (loop_lifetime, lifetime, xexec_loop, &bench_uv_async, &bench_async_queue);
CONTEST (loop_abort, abort, xexec_loop, NULL);
CONTEST (loop_ending, async_ending, xexec_loop, NULL);
CONTEST (loop_post_async, delivery, xexec_post_async, NULL);

CONTEST (pool_all, stream, xexec_pool, FAST_POOLS, OTHER_POOLS, &bench_tbb_queue_pool);
CONTEST (pool_post, stream, xexec_pool, FAST_POOLS);
CONTEST (pool_sized, stream, xexec_pool, FAST_POOLS, &bench_tbb_queue_pool);
CONTEST (pool_batch, stream, xexec_pool, &bench_moodycamel_pool, &bench_xexec_pool_singly);
CONTEST (pool_busy, stream, xexec_pool, FAST_POOLS, &bench_serial);
CONTEST (pool_futures, stream, xexec_pool, NULL);
CONTEST (pool_tree, tree, xexec_pool, &bench_tbb, &bench_tbb_nested, TASKFLOW, &bench_thread_pool, &bench_openmp_tasks);
CONTEST (pool_chain, chain, xexec_pool, FAST_POOLS, OTHER_POOLS);
CONTEST (pool_burst, burst, xexec_pool, &bench_tbb, TASKFLOW, DISPATCH (group));
CONTEST (pool_refusal, refusal, xexec_pool, &bench_moodycamel_pool, &bench_tbb_queue_pool);
CONTEST (pool_error, refusal, xexec_pool, NULL);
CONTEST (pool_trickle, trickle, xexec_pool, WAKING_POOLS);
CONTEST (pool_latency, latency, xexec_pool, WAKING_POOLS);
CONTEST (pool_idle, idle, xexec_pool, &bench_tbb_enqueue, &bench_thread_pool);
CONTEST (pool_flood, flood, xexec_pool, FAST_POOLS);
CONTEST (pool_slots, footprint, xexec_pool, &bench_moodycamel_pool, &bench_thread_pool);
CONTEST (pool_lifetime, lifetime, xexec_pool, &bench_asio_pool, TASKFLOW, &bench_thread_pool);
CONTEST (pool_cancel_pending, cancel_pending, xexec_pool, NULL);
CONTEST (pool_cancel, pool_cancel, xexec_pool, NULL);
CONTEST (pool_stats, stats, xexec_pool, NULL);
CONTEST (pool_ending, async_ending, xexec_pool, NULL);

CONTEST (future_wait, round_trip, xexec_pool, &bench_gtask_sync, FUTURES, &bench_moodycamel_pool, &bench_tbb_inline);
CONTEST (future_varied, round_trip, xexec_pool, &bench_gtask_sync, &bench_tbb_enqueue);
CONTEST (future_many, round_trip, xexec_pool, FUTURES);
CONTEST (future_cancel, future_cancel, xexec_pool, NULL);
CONTEST (on_done, delivery, xexec_on_done, DELIVERERS, &bench_gtask);
CONTEST (on_done_varied, delivery, xexec_on_done, &bench_uv_work, &bench_thread_pool_back);
CONTEST (post_back, delivery, xexec_post_back, DELIVERERS);
CONTEST (wait_async, delivery, xexec_wait_async, &bench_gtask);
CONTEST (run_async, delivery, xexec_run_async, &bench_gtask);

CONTEST (floats, floats, xexec_pool, BULK);
CONTEST (floats_varied, floats, xexec_pool, &bench_tbb_for, &bench_serial);
CONTEST (for_each, for_each, xexec_pool, BULK);
CONTEST (map, map, xexec_pool, BULK);
CONTEST (reduce, reduce, xexec_pool, BULK);
CONTEST (lock, lock, xexec_lock, &bench_gmutex);

/* Rows */

const BenchRow bench_rows[] = {
  { "loop/post/1", &loop_all, posting, { 0 }, "Post to a main loop, 1 producer" },
  { "loop/post/4", &loop_all, posting, { .producers = 4 }, "Post to a main loop, 4 producers" },
  { "loop/post/16", &loop_post, twice, { .producers = 16 } },
  { "loop/post/one-cpu", &loop_post, twice, { .cpus = 1 } },
  { "loop/post/neighbour", &loop_post, twice, { .neighbour = TRUE } },
  { "loop/post/1us", &loop_post, ahead_of_glib, { .job_ns = US } },
  { "loop/post/100us", &loop_post, NULL, { .job_ns = 100 * US } },
  { "loop/size/1", &loop_sized, cramped, { .queue_size = 1 } },
  { "loop/size/16", &loop_sized, cramped, { .queue_size = 16 } },
  { "loop/size/1M", &loop_post, twice, { .queue_size = MEGA } },
  { "loop/form/try", &loop_post, twice, { .form = BENCH_FORM_TRY } },
  { "loop/form/cancellable", &loop_post, twice, { .form = BENCH_FORM_CANCELLABLE } },
  { "loop/form/timeout", &loop_post, twice, { .form = BENCH_FORM_TIMEOUT } },
  { "loop/form/destructor", &loop_post, twice, { .destructor = TRUE } },
  { "loop/form/offer", &loop_post, twice, { .form = BENCH_FORM_OFFER } },
  { "loop/form/batch-64", &loop_batch, batching, { .form = BENCH_FORM_OFFER, .batch = 64 } },
  { "loop/form/call", &loop_futures, NULL, { .form = BENCH_FORM_FUTURE } },
  { "loop/form/post-async", &loop_post_async, NULL, { .batch = 1000, .queue_size = 256 } },
  { "loop/pump/run", &loop_post, twice, { .pump = BENCH_PUMP_RUN } },
  { "loop/pump/run-one", &loop_post, twice, { .pump = BENCH_PUMP_RUN_ONE } },
  { "loop/pump/drain-pending", &loop_post, twice, { .pump = BENCH_PUMP_DRAIN_PENDING } },
  { "loop/pump/drain-for", &loop_post, twice, { .pump = BENCH_PUMP_DRAIN_FOR } },
  { "loop/repost", &loop_chain, twice },
  { "loop/sync/run-sync", &loop_sync, calling, { 0 }, "Synchronous call to a main loop" },
  { "loop/sync/one-cpu", &loop_call, twice, { .cpus = 1 } },
  { "loop/sync/call", &loop_call, twice, { .form = BENCH_FORM_FUTURE } },
  { "loop/sync/call-1000", &loop_calls, NULL, { .form = BENCH_FORM_FUTURE, .batch = 1000 } },
  { "loop/refuse/quietly", &loop_refusal, twice },
  { "loop/refuse/with-error", &loop_error, NULL, { .form = BENCH_FORM_TRY_WITH_ERROR } },
  { "loop/latency/idle", &loop_trickle, twice, { .gap_ns = MS } },
  { "loop/latency/loaded", &loop_latency, twice, { .gap_ns = 10 * US, .batch = 4 } },
  { "loop/timer", &loop_timer, punctual, { .producers = 4 } },
  { "loop/idle", &loop_idle, none },
  { "loop/memory/flood", &loop_flood, bench_flat_memory, { .producers = 4, .job_ns = US } },
  { "loop/memory/slot", &loop_slots, small_slots, { .queue_size = MEGA / 4 } },
  { "loop/life/new", &loop_lifetime, twice },
  { "loop/life/abort", &loop_abort, NULL, { .destructor = TRUE } },
  { "loop/life/wait-async", &loop_ending },

  { "pool/post/stealing", &pool_all, submitting, { 0 }, "Post to 2 workers, work stealing" },
  { "pool/post/fifo", &pool_all, submitting, { .fifo = TRUE }, "Post to 2 workers, FIFO" },
  { "pool/post/4", &pool_post, twice, { .producers = 4 } },
  { "pool/post/16", &pool_post, twice, { .producers = 16 } },
  { "pool/post/16-fifo", &pool_post, twice, { .producers = 16, .fifo = TRUE } },
  { "pool/post/one-cpu", &pool_post, twice, { .cpus = 1 } },
  { "pool/post/one-cpu-fifo", &pool_post, twice, { .cpus = 1, .fifo = TRUE } },
  { "pool/post/neighbour", &pool_post, twice, { .neighbour = TRUE } },
  { "pool/post/1us", &pool_busy, ahead_of_glib, { .job_ns = US } },
  { "pool/post/100us", &pool_busy, scaling, { .job_ns = 100 * US } },
  { "pool/post/100us-fifo", &pool_busy, scaling, { .job_ns = 100 * US, .fifo = TRUE } },
  { "pool/workers/1", &pool_post, twice, { .workers = 1 } },
  { "pool/workers/8", &pool_post, twice, { .workers = 8 } },
  { "pool/workers/64", &pool_post, twice, { .workers = 64 } },
  { "pool/workers/64-fifo", &pool_post, twice, { .workers = 64, .fifo = TRUE } },
  { "pool/size/1", &pool_sized, cramped, { .queue_size = 1 } },
  { "pool/size/16", &pool_sized, cramped, { .queue_size = 16 } },
  { "pool/size/1M", &pool_post, twice, { .queue_size = MEGA / 2 } },
  { "pool/form/try", &pool_post, twice, { .form = BENCH_FORM_TRY } },
  { "pool/form/cancellable", &pool_post, twice, { .form = BENCH_FORM_CANCELLABLE } },
  { "pool/form/timeout", &pool_post, twice, { .form = BENCH_FORM_TIMEOUT } },
  { "pool/form/destructor", &pool_post, twice, { .destructor = TRUE } },
  { "pool/form/offer", &pool_post, twice, { .form = BENCH_FORM_OFFER } },
  { "pool/form/batch-64", &pool_batch, batching, { .form = BENCH_FORM_OFFER, .batch = 64 } },
  { "pool/form/batch-64-fifo", &pool_batch, batching, { .form = BENCH_FORM_OFFER, .batch = 64, .fifo = TRUE } },
  { "pool/form/submit", &pool_futures, NULL, { .form = BENCH_FORM_FUTURE } },
  { "pool/spawn/tree", &pool_tree, spawning, { .caller_works = TRUE }, "A tree of 4 million jobs" },
  { "pool/spawn/chain", &pool_chain, twice, { .caller_works = TRUE } },
  { "pool/wait-idle", &pool_burst, twice, { .batch = 64, .caller_works = TRUE } },
  { "pool/refuse/quietly", &pool_refusal, twice },
  { "pool/refuse/with-error", &pool_error, NULL, { .form = BENCH_FORM_TRY_WITH_ERROR } },
  { "pool/latency/idle", &pool_trickle, twice, { .gap_ns = MS } },
  { "pool/latency/loaded", &pool_latency, twice, { .gap_ns = 10 * US, .batch = 4 } },
  { "pool/idle", &pool_idle, none },
  { "pool/memory/flood", &pool_flood, bench_flat_memory, { .producers = 4, .job_ns = US } },
  { "pool/memory/slot", &pool_slots, small_slots, { .queue_size = MEGA / 2 } },
  { "pool/memory/slot-fifo", &pool_slots, small_slots, { .queue_size = MEGA / 2, .fifo = TRUE } },
  { "pool/stats/idle", &pool_stats },
  { "pool/stats/busy", &pool_stats, NULL, { .batch = 256 } },
  { "pool/life/new", &pool_lifetime, twice },
  { "pool/life/cancel-pending", &pool_cancel_pending, NULL, { .destructor = TRUE } },
  { "pool/life/cancel", &pool_cancel, NULL, { .destructor = TRUE } },
  { "pool/life/shutdown-async", &pool_ending },

  { "future/wait/stealing", &future_wait, waiting, { 0 }, "Submit and wait" },
  { "future/wait/fifo", &future_varied, waiting, { .fifo = TRUE } },
  { "future/wait/one-cpu", &future_varied, twice, { .cpus = 1 } },
  { "future/wait/neighbour", &future_varied, twice, { .neighbour = TRUE } },
  { "future/many/submit", &future_many, twice, { .batch = 1000 } },
  { "future/many/try-submit", &future_many, twice, { .batch = 1000, .form = BENCH_FORM_TRY } },
  { "future/many/offer-task", &future_many, twice, { .batch = 1000, .form = BENCH_FORM_OFFER } },
  { "future/cancel", &future_cancel },

  { "result/on-done/1000", &on_done, delivering, { .batch = 1000 }, "A result back on the loop, 1000 in flight" },
  { "result/on-done/1", &on_done_varied, twice },
  { "result/on-done/one-cpu", &on_done_varied, twice, { .batch = 1000, .cpus = 1 } },
  { "result/post-back", &post_back, twice, { .batch = 1000 } },
  { "result/wait-async", &wait_async, twice, { .batch = 1000 } },
  { "result/run-async", &run_async, twice, { .batch = 1000 } },

  { "bulk/floats/4000", &floats, short_loop, { .items = 4000 }, "for_each over 4,000 floats" },
  { "bulk/floats/20000", &floats, longer_loop, { .items = 20000 }, "for_each over 20,000 floats" },
  { "bulk/roots/4000", &floats, short_loop, { .items = 4000, .roots = TRUE } },
  { "bulk/roots/20000", &floats, longer_loop, { .items = 20000, .roots = TRUE } },
  { "bulk/roots/one-cpu", &floats_varied, no_worse, { .items = 20000, .roots = TRUE, .cpus = 1 } },
  { "bulk/roots/64-workers", &floats_varied, no_worse, { .items = 20000, .roots = TRUE, .workers = 64 } },
  { "bulk/for-each/even", &for_each, long_loop, { .items = 10000000 } },
  { "bulk/for-each/uneven", &for_each, long_loop, { .items = 10000000, .uneven = TRUE }, "for_each over 10 million uneven items" },
  { "bulk/map/even", &map, long_loop, { .items = 10000000 } },
  { "bulk/map/uneven", &map, long_loop, { .items = 10000000, .uneven = TRUE } },
  { "bulk/reduce/even", &reduce, long_loop, { .items = 10000000 } },
  { "bulk/reduce/uneven", &reduce, long_loop, { .items = 10000000, .uneven = TRUE } },

  { "lock/1", &lock, ahead_of_glib },
  { "lock/4", &lock, ahead_of_glib, { .producers = 4 } },
};

/* clang-format on */

const gsize bench_n_rows = G_N_ELEMENTS (bench_rows);
