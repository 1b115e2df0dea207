/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Taskflow's executor, whose caller never works. */

#include "contenders/adapt.hpp"

#include <taskflow/taskflow.hpp>

#include <taskflow/algorithm/for_each.hpp>

namespace
{

struct Executor
{
  tf::Executor executor;
  const BenchParams params;

  /* The graph of the last for_each(), which is run again if the loop is the same. */
  tf::Taskflow graph;
  std::tuple<gsize, BenchRangeFunc, gpointer> loop;

  explicit Executor (const BenchParams &row) : executor (row.workers), params (row) {}

  void
  wait_idle ()
  {
    executor.wait_for_all ();
  }

  void
  post (BenchJob *job, guint64 n)
  {
    while (n-- > 0)
      executor.silent_async ([job] { bench_job_run (job); });
  }

  gint64
  call (guint n)
  {
    return bench::call_with_futures (n, [this] (auto func) { return executor.async (func); });
  }

  void
  for_each (gsize n, BenchRangeFunc func, gpointer data)
  {
    using Range = tf::IndexRange<gsize>;
    auto body = [=] (const Range &range) { func (range.begin (), range.end (), data, nullptr); };

    if (loop != std::tuple (n, func, data))
      {
        loop = { n, func, data };
        graph.clear ();
        if (params.uneven)
          graph.for_each_by_index (Range (0, n, 1), body,
                                   tf::DynamicPartitioner (n / bench_count_ranges (&params) + 1));
        else
          graph.for_each_by_index (Range (0, n, 1), body, tf::StaticPartitioner ());
      }

    executor.run (graph).wait ();
  }
};

}

const BenchContender bench_taskflow = bench::adapt<Executor> ({ "Taskflow" });
