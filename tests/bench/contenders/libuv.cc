/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* libuv, on its default loop. */

#include "contenders/adapt.hpp"
#include "harness/meter.h"

#include <mutex>
#include <string>
#include <uv.h>

namespace
{

struct Loop
{
  uv_loop_t *loop = uv_default_loop ();

  void
  run ()
  {
    uv_run (loop, UV_RUN_DEFAULT);
  }

  void
  quit ()
  {
    uv_stop (loop);
  }
};

/* An async handle and a batch under a mutex, which the loop swaps out whole. */
struct Async : Loop
{
  uv_async_t async = { .data = this };
  uv_timer_t timer;
  const guint64 batch;
  std::vector<BenchJob *> taken;
  alignas (128) std::mutex mutex;
  std::vector<BenchJob *> queued;

  explicit Async (const BenchParams &params) : batch (bench_handed_together (&params))
  {
    uv_async_init (loop, &async,
                   [] (uv_async_t *handle) { static_cast<Async *> (handle->data)->drain (); });
    uv_timer_init (loop, &timer);
  }

  ~Async ()
  {
    uv_close (reinterpret_cast<uv_handle_t *> (&async), nullptr);
    uv_close (reinterpret_cast<uv_handle_t *> (&timer), nullptr);
    run ();
  }

  void
  drain ()
  {
    mutex.lock ();
    taken.swap (queued);
    mutex.unlock ();

    for (BenchJob *job : taken)
      bench_job_run (job);
    taken.clear ();
  }

  void
  post (BenchJob *job, guint64 n)
  {
    for (guint64 size; (size = MIN (n, batch)) > 0; n -= size)
      {
        mutex.lock ();
        const bool was_empty = queued.empty ();
        for (guint64 i = 0; i < size; i++)
          queued.push_back (job);
        mutex.unlock ();

        if (was_empty)
          uv_async_send (&async);
      }
  }

  /* Its timers count whole milliseconds, so one can be early; the job then sets it again. */
  void
  set_timer (gint64 deadline_ns, BenchJob *job)
  {
    const gint64 delay_ms = MAX (deadline_ns - bench_now (), 0) / 1000000;

    uv_update_time (loop);
    timer.data = job;
    uv_timer_start (
        &timer, [] (uv_timer_t *handle) { bench_job_run (handle->data); }, MAX (delay_ms, 1), 0);
  }
};

struct Work : Loop
{
  struct Errand : uv_work_t
  {
    BenchRequest *request;
    gint64 result;
  };

  std::vector<Errand> errands;

  explicit Work (const BenchParams &params) : errands (params.batch)
  {
    g_setenv ("UV_THREADPOOL_SIZE", std::to_string (params.workers).c_str (), TRUE);
  }

  static void
  answer (uv_work_t *work)
  {
    auto *errand = static_cast<Errand *> (work);

    errand->result = bench_answer (errand->request->input);
  }

  static void
  finish (uv_work_t *work, int status)
  {
    auto *errand = static_cast<Errand *> (work);

    errand->request->done (errand->request, errand->result);
  }

  void
  request (BenchRequest *request)
  {
    errands[request->index].request = request;
    uv_queue_work (loop, &errands[request->index], answer, finish);
  }
};

}

const BenchContender bench_uv_async = bench::adapt<Async> ({ "libuv", "async handle and a batch" });
const BenchContender bench_uv_work = bench::adapt<Work> ({ "uv_queue_work" });
