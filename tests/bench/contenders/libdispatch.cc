/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* libdispatch, which decides for itself how many workers to have. */

#include "contenders/adapt.hpp"

/* Its headers are written for clang, and gcc has these only since version 14. */
#ifndef __has_feature
#define __has_feature(feature) 0
#define __has_extension(extension) 0
#endif

#include <dispatch/dispatch.h>

namespace
{

struct Pool
{
  dispatch_queue_t queue = dispatch_get_global_queue (DISPATCH_QUEUE_PRIORITY_DEFAULT, 0);
  const gsize ranges;

  explicit Pool (const BenchParams &params) : ranges (bench_count_ranges (&params)) {}

  void
  post (BenchJob *job, guint64 n)
  {
    while (n-- > 0)
      dispatch_async_f (queue, job, bench_job_run);
  }

  void
  for_each (gsize n, BenchRangeFunc func, gpointer data)
  {
    auto body = [&] (gsize i) { func (n * i / ranges, n * (i + 1) / ranges, data, nullptr); };

    dispatch_apply_f (ranges, queue, &body, [] (void *context, size_t i) {
      (*static_cast<decltype (body) *> (context)) (i);
    });
  }
};

/* A group costs each job something, so only rows that wait often use one. */
struct Group : Pool
{
  dispatch_group_t group = dispatch_group_create ();

  using Pool::Pool;
  ~Group () { dispatch_release (group); }

  void
  wait_idle ()
  {
    dispatch_group_wait (group, DISPATCH_TIME_FOREVER);
  }

  void
  post (BenchJob *job, guint64 n)
  {
    while (n-- > 0)
      dispatch_group_async_f (group, queue, job, bench_job_run);
  }
};

/* A serial queue runs one job at a time, though on no thread in particular. */
struct Serial : Pool
{
  dispatch_semaphore_t ended = dispatch_semaphore_create (0);

  explicit Serial (const BenchParams &params) : Pool (params)
  {
    queue = dispatch_queue_create ("loop", nullptr);
  }

  /* The job that called quit() may still be running. */
  ~Serial ()
  {
    dispatch_sync_f (queue, nullptr, [] (void *) {});
    dispatch_release (queue);
    dispatch_release (ended);
  }

  void
  run ()
  {
    dispatch_semaphore_wait (ended, DISPATCH_TIME_FOREVER);
  }

  void
  quit ()
  {
    dispatch_semaphore_signal (ended);
  }
};

struct PoolBack : Serial
{
  struct Errand
  {
    dispatch_queue_t reply_to;
    BenchRequest *request;
    gint64 result;
  };

  Pool workers;
  std::vector<Errand> errands;

  explicit PoolBack (const BenchParams &params)
      : Serial (params), workers (params), errands (params.batch)
  {
  }

  static void
  answer (void *context)
  {
    auto *errand = static_cast<Errand *> (context);

    errand->result = bench_answer (errand->request->input);
    dispatch_async_f (errand->reply_to, errand, finish);
  }

  static void
  finish (void *context)
  {
    auto *errand = static_cast<Errand *> (context);

    errand->request->done (errand->request, errand->result);
  }

  void
  request (BenchRequest *request)
  {
    errands[request->index] = { queue, request };
    dispatch_async_f (workers.queue, &errands[request->index], answer);
  }
};

}

const BenchContender bench_dispatch_loop =
    bench::adapt<Serial> ({ "libdispatch", "a serial queue" });
const BenchContender bench_dispatch_pool = bench::adapt<Pool> ({ "libdispatch" });
const BenchContender bench_dispatch_group = bench::adapt<Group> ({ "libdispatch", "a group" });
const BenchContender bench_dispatch_back = bench::adapt<PoolBack> ({ "libdispatch" });
