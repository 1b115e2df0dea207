/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Threads that offer jobs while the pool is closed or cancelled. */

#include "support/pool.h"
#include "support/scale.h"

#define RACERS 3
#define JOBS_PER_RACER 256

typedef struct
{
  TestPool *t;
  guint begin;
  guint accepted_end;
} Racer;

static gboolean
offer_until_closed (gpointer data, GError **error)
{
  Racer *racer = data;
  guint end = racer->begin + JOBS_PER_RACER;

  for (racer->accepted_end = racer->begin; racer->accepted_end < end; racer->accepted_end += 2)
    if (!test_pool_offer (racer->t, racer->accepted_end, racer->accepted_end + 2, -1, error))
      return FALSE;

  return TRUE;
}

static void
race_with_ending (TestPool *t, guint limit, gboolean cancel)
{
  guint runs_first = g_test_rand_int_range (0, JOBS_PER_RACER);
  Racer racers[RACERS];
  TestCall *calls[RACERS];
  guint64 accepted = 0;
  guint destroys;

  test_pool_start (t, 2, limit);
  for (guint i = 0; i < RACERS; i++)
    {
      racers[i] = (Racer){ t, i * JOBS_PER_RACER };
      calls[i] = test_call_start (offer_until_closed, &racers[i]);
    }

  test_wait_until (test_ledger_count_runs (t->ledger) >= runs_first);
  (cancel ? xex_pool_cancel : xex_pool_close) (t->pool);
  test_assert_ok (t, test_pool_call_wait (t, &t->error));
  destroys = test_ledger_count_destroys (t->ledger);

  for (guint i = 0; i < RACERS; i++)
    {
      const Racer *racer = &racers[i];

      if (!test_call_finish (calls[i], &t->error))
        test_assert_refused (t, FALSE, XEX_ERROR_CLOSED);

      for (guint j = racer->begin; j < racer->accepted_end; j++)
        test_assert_job (t->ledger, j, cancel ? test_pool_job (t, j)->runs : 1, 1);
      test_assert_jobs (t->ledger, racer->accepted_end, racer->begin + JOBS_PER_RACER, 0, 0);
      accepted += racer->accepted_end - racer->begin;
    }

  /* Nothing was accepted that the wait did not cover. */
  g_assert_cmpuint (destroys, ==, accepted);
  test_assert_stat (t, submitted, accepted);
  test_assert_stat (t, executed, test_ledger_count_runs (t->ledger));
}

static void
test_racing_close (TestPool *t)
{
  for (guint round = 0; round < TEST_SCALE (100, 20); round++)
    race_with_ending (t, round % 2 == 0 ? 3 : 1000, FALSE);
}

static void
test_racing_cancel (TestPool *t)
{
  for (guint round = 0; round < TEST_SCALE (100, 20); round++)
    race_with_ending (t, round % 2 == 0 ? 3 : 1000, TRUE);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add ("/pool/races/close", test_racing_close);
  test_pool_add ("/pool/races/cancel", test_racing_cancel);

  return g_test_run ();
}
