/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Asio's io_context and thread_pool. */

#include "contenders/adapt.hpp"

/* Asio 1.22 uses std::exchange() without including it. */
#include <utility>

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/packaged_task.hpp>
#include <asio/post.hpp>
#include <asio/thread_pool.hpp>

namespace
{

struct Loop
{
  /* The hint says that one thread runs it, which spares that thread some locking. */
  asio::io_context context{ 1 };
  asio::executor_work_guard<asio::io_context::executor_type> guard{ context.get_executor () };

  explicit Loop (const BenchParams &params) {}

  void
  run ()
  {
    context.run ();
  }

  void
  quit ()
  {
    context.stop ();
  }

  void
  post (BenchJob *job, guint64 n)
  {
    while (n-- > 0)
      asio::post (context, [job] { bench_job_run (job); });
  }
};

struct Pool
{
  asio::thread_pool pool;

  explicit Pool (const BenchParams &params) : pool (params.workers) {}
  ~Pool () { pool.join (); }

  void
  post (BenchJob *job, guint64 n)
  {
    while (n-- > 0)
      asio::post (pool, [job] { bench_job_run (job); });
  }

  gint64
  call (guint n)
  {
    return bench::call_with_futures (
        n, [this] (auto func) { return asio::post (pool, std::packaged_task<gint64 ()> (func)); });
  }
};

struct PoolBack : Loop
{
  Pool workers;

  explicit PoolBack (const BenchParams &params) : Loop (params), workers (params) {}

  void
  request (BenchRequest *request)
  {
    asio::post (workers.pool, [this, request] {
      const gint64 result = bench_answer (request->input);

      asio::post (context, [request, result] { request->done (request, result); });
    });
  }
};

}

const BenchContender bench_asio_loop = bench::adapt<Loop> ({ "Asio" });
const BenchContender bench_asio_pool = bench::adapt<Pool> ({ "Asio" });
const BenchContender bench_asio_back = bench::adapt<PoolBack> ({ "Asio" });
