/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Jobs whose result comes back, to a waiting thread or to the loop. */

#include "scenarios/scenarios.h"

typedef struct
{
  BenchJob job;
  BenchGate done;
  gint64 result;
} Call;

static void
answer_call (gpointer job, GError **error)
{
  Call *call = job;

  call->result = bench_answer (0);
  bench_gate_add (&call->done);
}

/* What one writes around a library that has no synchronous call. */
static gint64
call_with_cond (BenchTrial *trial)
{
  Call call = { { answer_call } };

  bench_post (trial, &call.job, 1);
  bench_gate_wait (&call.done, 1);
  return call.result;
}

static double
time_calls (BenchTrial *trial, guint64 at_least)
{
  const guint batch = trial->params.batch;
  const guint64 calls = at_least / batch + 1;
  const gint64 expected = (gint64) batch * (batch + 1) / 2;
  gint64 start = bench_now ();
  double each;

  for (guint64 i = 0; i < calls; i++)
    {
      gint64 sum = trial->contender->call != NULL ? trial->contender->call (trial->instance, batch)
                                                  : call_with_cond (trial);

      g_assert_cmpint (sum, ==, expected);
    }

  each = bench_ns_each (start, calls * batch);
  bench_settle (trial, calls * batch);
  return each;
}

static void
drive_calls (BenchTrial *trial)
{
  time_calls (trial, trial->n / 8);
  trial->figures[0] = time_calls (trial, trial->n);
}

static void
measure_calls (BenchTrial *trial)
{
  bench_drive (trial, drive_calls);
}

/* Submit a batch of jobs, by default one, and wait for the results; back to back. */
const BenchScenario bench_round_trip = {
  .measure = measure_calls,
  .figures = { { NULL, "ns/job" } },
};

typedef struct
{
  BenchTrial *trial;
  guint64 warm_up, total;
  guint64 done;
  gint64 start;
} Delivery;

typedef struct
{
  BenchRequest request;
  Delivery *delivery;
} Slot;

static void
request_done (BenchRequest *request, gint64 result)
{
  Delivery *delivery = ((Slot *) request)->delivery;
  BenchTrial *trial = delivery->trial;

  g_assert_cmpint (result, ==, request->input + 1);

  if (++delivery->done == delivery->warm_up)
    delivery->start = bench_now ();

  if (delivery->done + trial->params.batch <= delivery->total)
    {
      request->input += trial->params.batch;
      trial->contender->request (trial->instance, request);
    }

  if (delivery->done == delivery->total)
    {
      trial->figures[0] = bench_ns_each (delivery->start, delivery->total - delivery->warm_up);
      trial->contender->quit (trial->instance);
    }
}

static void
measure_delivery (BenchTrial *trial)
{
  const guint in_flight = trial->params.batch;
  Delivery delivery = { trial, in_flight, 2 * (guint64) in_flight + trial->n };
  g_autofree Slot *slots = g_new (Slot, in_flight);

  trial->instance = trial->contender->open (&trial->params);
  for (guint i = 0; i < in_flight; i++)
    {
      slots[i] = (Slot){ { i, i, request_done }, &delivery };
      trial->contender->request (trial->instance, &slots[i].request);
    }

  trial->contender->run (trial->instance);
  bench_settle (trial, delivery.total);
  trial->contender->close (g_steal_pointer (&trial->instance));
}

/* The loop keeps a batch of jobs in flight: each result starts another job. */
const BenchScenario bench_delivery = {
  .measure = measure_delivery,
  .figures = { { NULL, "ns/job" } },
};
