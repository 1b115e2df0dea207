/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* oneTBB's scheduler. */

#include "contenders/adapt.hpp"

#include <numeric>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

namespace
{

/* Left alone, oneTBB starts one worker fewer than there are CPUs, and counts on the caller. This
 * has as many workers as the row says, and a place for each producer. */
struct Arena
{
  const guint workers;
  tbb::global_control control;
  tbb::task_arena arena;

  explicit Arena (const BenchParams &params)
      : workers (params.workers - (params.caller_works ? 1 : 0)),
        control (tbb::global_control::max_allowed_parallelism, workers + 1),
        arena (workers + params.producers, params.producers)
  {
  }
};

struct Group : Arena
{
  tbb::task_group group;

  using Arena::Arena;

  void
  post (BenchJob *job, guint64 n)
  {
    arena.execute ([&] { spawn (job, n); });
  }

  void
  wait_idle ()
  {
    arena.execute ([&] { group.wait (); });
  }

  void
  spawn (BenchJob *job, guint64 n)
  {
    while (n-- > 0)
      group.run ([job] { bench_job_run (job); });
  }
};

/* A parent waits for its children in a group of its own, so threads share no counter. */
struct Nested : Group
{
  using Group::Group;

  void
  spawn (BenchJob *job, guint64 n)
  {
    tbb::task_group children;

    while (n-- > 0)
      children.run ([job] { bench_job_run (job); });
    children.wait ();
  }
};

/* The way to have a worker run a job while the caller does something else, or sleeps. */
struct Enqueue : Arena
{
  using Arena::Arena;

  void
  post (BenchJob *job, guint64 n)
  {
    while (n-- > 0)
      arena.enqueue ([job] { bench_job_run (job); });
  }

  gint64
  call (guint n)
  {
    return bench::call_with_futures (n, [this] (auto func) {
      auto promise = std::make_unique<std::promise<gint64>> ();
      auto future = promise->get_future ();

      arena.enqueue ([func, promise = std::move (promise)] { promise->set_value (func ()); });
      return future;
    });
  }
};

/* A thread that waits for a task_group runs its tasks itself, so nothing changes threads. */
struct Inline
{
  std::vector<gint64> results;
  tbb::task_group group;

  explicit Inline (const BenchParams &params) : results (params.batch) {}

  gint64
  call (guint n)
  {
    for (guint i = 0; i < n; i++)
      group.run ([this, i] { results[i] = bench_answer (i); });
    group.wait ();

    return std::accumulate (results.begin (), results.end (), gint64{ 0 });
  }
};

/* In the default arena, with a thread for each CPU. On short loops the static partitioner is up
 * to several times as fast as the default one, which is kept for uneven work. */
struct For
{
  const bool uneven;

  explicit For (const BenchParams &params) : uneven (params.uneven) {}

  void
  for_each (gsize n, BenchRangeFunc func, gpointer data)
  {
    const tbb::blocked_range<gsize> all (0, n);
    auto body = [=] (const auto &range) { func (range.begin (), range.end (), data, nullptr); };

    if (uneven)
      tbb::parallel_for (all, body);
    else
      tbb::parallel_for (all, body, tbb::static_partitioner ());
  }
};

}

const BenchContender bench_tbb = bench::adapt<Group> ({ "oneTBB", "task_group" });
const BenchContender bench_tbb_nested =
    bench::adapt<Nested> ({ "oneTBB-nested", "a task_group for each parent" });
const BenchContender bench_tbb_enqueue =
    bench::adapt<Enqueue> ({ "oneTBB", "task_arena::enqueue" });
const BenchContender bench_tbb_inline =
    bench::adapt<Inline> ({ "oneTBB-inline", "the caller runs the job", BENCH_ROLE_REFERENCE });
const BenchContender bench_tbb_for = bench::adapt<For> ({ "oneTBB", "parallel_for" });
