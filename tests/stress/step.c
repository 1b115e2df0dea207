/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "stress.h"

/* SplitMix64. A GRand is too large and too slow to seed for every step. */
guint
roll (guint64 *dice, guint n)
{
  guint64 bits = *dice += 0x9e3779b97f4a7c15u;

  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;

  return (bits ^ (bits >> 31)) % n;
}

/* A pool's job only waits for jobs that it has submitted itself, so those waits form a tree. */
gboolean
step_may_block (Step *step, Place place)
{
  if (step->here == place)
    return place == POOL;

  return step->here == OUTSIDE || step->here == step->round->patient;
}

gint64
step_draw_timeout (Step *step)
{
  return 1 << roll (&step->dice, 8);
}

static GCancellable *
get_cancellable (Step *step)
{
  return step->round->cancellables->pdata[step->number / STEPS_PER_CANCELLABLE];
}

GCancellable *
step_draw_cancellable (Step *step)
{
  return roll (&step->dice, 3) == 0 ? get_cancellable (step) : NULL;
}

void
check_gave_up (GError **error, gint64 timeout_us, GCancellable *cancellable)
{
  if (timeout_us >= 0 && !g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_assert_error (*error, XEX_ERROR, XEX_ERROR_TIMED_OUT);
  else
    {
      g_assert_error (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
      g_assert_true (g_cancellable_is_cancelled (cancellable));
    }

  g_clear_error (error);
}

static void
cancel_calls (Step *step)
{
  g_cancellable_cancel (get_cancellable (step));
}

static void
cancel_stray (Step *step)
{
  Ticket *ticket = atomic_exchange (&step->round->stray, NULL);

  if (ticket == NULL)
    return;

  ticket_withdraw (ticket, ticket->stray);
  xex_future_unref (ticket->stray);
}

static void
cancel_pending (Step *step)
{
  if (step->round->cancels_pending)
    tally (&step->round->n_cancelled_pending, xex_pool_cancel_pending (step->round->pool));
}

static void
check_stats (Step *step)
{
  static _Thread_local XexPoolStats before;
  Round *round = step->round;

  for (guint i = 0; i < 3; i++)
    {
      XexPoolStats stats = test_pool_get_stats (round->pool);

      g_assert_cmpuint (stats.submitted, >=, before.submitted);
      g_assert_cmpuint (stats.executed, >=, before.executed);
      g_assert_cmpuint (stats.cancelled, >=, before.cancelled);
      g_assert_cmpuint (stats.stolen, >=, before.stolen);
      g_assert_cmpuint (stats.rejected, >=, before.rejected);
      g_assert_cmpuint (stats.failed, >=, before.failed);
      g_assert_cmpint (stats.closed, >=, before.closed);
      g_assert_cmpint (stats.closed, >=, stats.cancelling);
      g_assert_cmpuint (stats.running, >=, step->here == POOL);
      before = stats;
    }

  g_assert_cmpuint (xex_owner_executor_get_pending (round->executor), <=,
                    round->hosts[EXECUTOR].queue_size);
}

static gboolean
await_idle (Step *step, gint64 timeout_us)
{
  GCancellable *cancellable = step_draw_cancellable (step);
  const Ticket *last = get_last_in_pool ();
  GError *error = NULL;

  if (!xex_pool_wait_idle (step->round->pool, timeout_us, cancellable, &error))
    {
      check_gave_up (&error, timeout_us, cancellable);
      return FALSE;
    }

  if (last != NULL)
    g_assert_cmpuint (last->trace, ==, peek (&last->runs) + 1);

  return TRUE;
}

/* Polling catches the pool in the middle of a change, which a sleeper is never shown. */
static void
wait_for_idle (Step *step)
{
  if (step->here == POOL || !step_may_block (step, POOL))
    return;

  step_post (step);
  for (guint n_polls = roll (&step->dice, 32); n_polls > 0; n_polls--)
    if (await_idle (step, 0))
      return;

  await_idle (step, roll (&step->dice, 4) == 0 ? -1 : step_draw_timeout (step));
}

/* Nobody waits while holding it. */
static void
take_lock (Step *step)
{
  Round *round = step->round;
  GError *error = NULL;
  guint n_locked;

  test_assert_succeeds (xex_lock_acquire (&round->lock, &error), &error);
  n_locked = round->n_locked;
  g_thread_yield ();
  round->n_locked = n_locked + 1;
  xex_lock_release (&round->lock);

  tally (&round->n_locks_taken, 1);
}

static void
wait_for_executor (Round *round)
{
  g_autoptr (GError) error = NULL;

  if (xex_owner_executor_wait (round->executor, NULL, &error))
    g_assert_cmpuint (round->n_running_on_owner, ==, 0);
  else
    g_assert_error (error, XEX_ERROR, XEX_ERROR_NOT_RUNNING);
}

static void
close_host (Step *step, Place place)
{
  Round *round = step->round;
  Host *host = &round->hosts[place];
  GError *error = NULL;

  poke (&host->closing, TRUE);

  if (place == EXECUTOR)
    (host->ends_abruptly ? xex_owner_executor_abort : xex_owner_executor_stop) (round->executor);
  else if (host->ends_abruptly)
    xex_pool_cancel (round->pool);
  else if (step->here != POOL && step_may_block (step, POOL) && roll (&step->dice, 2))
    test_assert_succeeds (xex_pool_shutdown (round->pool, NULL, &error), &error);
  else
    xex_pool_close (round->pool);

  atomic_store (&host->closed, TRUE);

  if (place == EXECUTOR && step->here == OUTSIDE)
    wait_for_executor (round);
}

gboolean
step_take (Round *round, Place here, guint depth)
{
  static const struct
  {
    guint weight;
    void (*take) (Step *step);
  } kinds[] = {
    { 12, step_post },       { 4, step_offer },        { 12, step_submit },  { 2, step_run_sync },
    { 2, step_admit_async }, { 1, step_call_in_bulk }, { 1, cancel_calls },  { 2, cancel_stray },
    { 1, cancel_pending },   { 1, check_stats },       { 3, wait_for_idle }, { 1, take_lock },
  };
  Step step = { round, here, depth, tally (&round->next_step, 1) };
  guint total = 0, kind = 0;

  if (step.number >= round->n_steps)
    return FALSE;

  step.dice = round->seed + step.number;
  for (Place place = POOL; place <= EXECUTOR; place++)
    if (step.number == round->hosts[place].closing_step)
      close_host (&step, place);

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    total += kinds[i].weight;
  for (guint left = roll (&step.dice, total); left >= kinds[kind].weight; kind++)
    left -= kinds[kind].weight;
  kinds[kind].take (&step);

  return TRUE;
}
