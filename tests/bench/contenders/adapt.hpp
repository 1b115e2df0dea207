/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Makes a BenchContender of a C++ class, whose members have the names of its operations. */

#pragma once

#include "contenders/contenders.h"

#include <future>
#include <vector>

namespace bench
{

#define BENCH_FORWARD(name)                                                                        \
  if constexpr (requires { &T::name; })                                                            \
  contender.name = [] (gpointer self, auto... args) {                                              \
    return static_cast<T *> (self)->name (args...);                                                \
  }

template <typename T>
constexpr BenchContender
adapt (BenchContender contender)
{
  contender.open = [] (const BenchParams *params) -> gpointer { return new T (*params); };
  contender.close = [] (gpointer self) { delete static_cast<T *> (self); };

  BENCH_FORWARD (post);
  BENCH_FORWARD (spawn);
  BENCH_FORWARD (try_post);
  BENCH_FORWARD (wait_idle);
  BENCH_FORWARD (run);
  BENCH_FORWARD (quit);
  BENCH_FORWARD (set_timer);
  BENCH_FORWARD (call);
  BENCH_FORWARD (request);
  BENCH_FORWARD (for_each);

  return contender;
}

/* BenchContender.call, where @submit turns a function into a std::future. */
template <typename Submit>
gint64
call_with_futures (guint n, Submit submit)
{
  static thread_local std::vector<std::future<gint64>> futures;
  gint64 sum = 0;

  for (guint i = 0; i < n; i++)
    futures.push_back (submit ([i] { return bench_answer (i); }));
  for (auto &future : futures)
    sum += future.get ();
  futures.clear ();

  return sum;
}

}
