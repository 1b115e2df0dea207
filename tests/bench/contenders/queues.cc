/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Blocking queues with plain threads at the other end: moodycamel's, and oneTBB's bounded one.
 * Neither can share a thread with a main loop. */

#include "contenders/adapt.hpp"

#include <array>
#include <concurrentqueue/blockingconcurrentqueue.h>
#include <oneapi/tbb/concurrent_queue.h>
#include <optional>
#include <thread>

namespace
{

/* With tokens at both ends, which is its fast way. */
class Moodycamel
{
  moodycamel::BlockingConcurrentQueue<BenchJob *> queue;
  const guint64 batch;

  /* Its own semaphore spins before it sleeps, which a GCond does not. */
  struct Call : BenchJob
  {
    moodycamel::LightweightSemaphore done;
    gint64 value;
  } one_call{ { answer } };

  static void
  answer (gpointer job, GError **error)
  {
    auto *call = static_cast<Call *> (job);

    call->value = bench_answer (call->value);
    call->done.signal ();
  }

  /* A queue's end makes its tokens invalid, and only one queue exists at a time. */
  moodycamel::ProducerToken &
  producer_token ()
  {
    static thread_local std::optional<moodycamel::ProducerToken> token;

    return token && token->valid () ? *token : token.emplace (queue);
  }

public:
  Moodycamel (const BenchParams &params, gsize capacity)
      : queue (capacity), batch (bench_handed_together (&params))
  {
  }

  void
  post (BenchJob *job, guint64 n)
  {
    auto &token = producer_token ();

    if (batch == 1)
      while (n-- > 0)
        queue.enqueue (token, job);
    else
      for (std::vector<BenchJob *> jobs; n > 0; n -= jobs.size ())
        {
          jobs.assign (MIN (n, batch), job);
          queue.enqueue_bulk (token, jobs.begin (), jobs.size ());
        }
  }

  guint64
  try_post (BenchJob *job, guint64 n)
  {
    auto &token = producer_token ();
    guint64 accepted = 0;

    while (n-- > 0)
      accepted += queue.try_enqueue (token, job);
    return accepted;
  }

  gint64
  call (guint n)
  {
    gint64 sum = 0;

    for (guint i = 0; i < n; i++)
      {
        one_call.value = i;
        post (&one_call, 1);
        one_call.done.wait ();
        sum += one_call.value;
      }

    return sum;
  }

  /* Runs jobs, taking up to @most at once, until it meets a null one. */
  template <gsize most>
  void
  consume ()
  {
    moodycamel::ConsumerToken token (queue);
    std::array<BenchJob *, most> jobs;

    for (gsize n = 1;;)
      {
        if constexpr (most == 1)
          queue.wait_dequeue (token, jobs[0]);
        else
          n = queue.wait_dequeue_bulk (token, jobs.begin (), most);

        for (gsize i = 0; i < n; i++)
          if (jobs[i] != nullptr)
            bench_job_run (jobs[i]);
          else
            return;
      }
  }
};

class TbbQueue
{
  tbb::concurrent_bounded_queue<BenchJob *> queue;

public:
  TbbQueue (const BenchParams &params, gsize capacity) { queue.set_capacity (capacity); }

  void
  post (BenchJob *job, guint64 n)
  {
    while (n-- > 0)
      queue.push (job);
  }

  guint64
  try_post (BenchJob *job, guint64 n)
  {
    guint64 accepted = 0;

    while (n-- > 0)
      accepted += queue.try_push (job);
    return accepted;
  }

  template <gsize most>
  void
  consume ()
  {
    for (BenchJob *job = nullptr; queue.pop (job), job != nullptr;)
      bench_job_run (job);
  }
};

template <typename Queue> struct Loop : Queue
{
  explicit Loop (const BenchParams &params) : Queue (params, params.queue_size) {}

  void
  run ()
  {
    this->template consume<256> ();
  }

  void
  quit ()
  {
    this->post (nullptr, 1);
  }
};

/* A worker takes one job at a time: any more would wait behind it while another worker is idle. */
template <typename Queue> struct Pool : Queue
{
  std::vector<std::jthread> workers;

  explicit Pool (const BenchParams &params)
      : Queue (params, gsize{ params.queue_size } * params.workers)
  {
    while (workers.size () < params.workers)
      workers.emplace_back ([this] { this->template consume<1> (); });
  }

  ~Pool () { this->post (nullptr, workers.size ()); }
};

constexpr BenchContender about_moodycamel = { "moodycamel", "a queue alone" };
constexpr BenchContender about_tbb_queue = { .name = "oneTBB-queue",
                                             .note = "a bounded queue alone",
                                             .bounded = TRUE };

}

const BenchContender bench_moodycamel_loop = bench::adapt<Loop<Moodycamel>> (about_moodycamel);
const BenchContender bench_moodycamel_pool = bench::adapt<Pool<Moodycamel>> (about_moodycamel);
const BenchContender bench_tbb_queue_loop = bench::adapt<Loop<TbbQueue>> (about_tbb_queue);
const BenchContender bench_tbb_queue_pool = bench::adapt<Pool<TbbQueue>> (about_tbb_queue);
