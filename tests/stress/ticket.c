/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "stress.h"

/* Each round has threads of its own. */
static _Thread_local guint producer_number;
static _Thread_local const Ticket *last_run_here[MAX_THREADS];

Ticket *
ticket_new (Step *step, Place place)
{
  Round *round = step->round;
  Ticket *ticket = &round->tickets[step->number * MAX_BATCH + step->n_tickets++];

  if (producer_number == 0)
    producer_number = tally (&round->n_producers, 1) + 1;

  ticket->round = round;
  ticket->place = place;
  ticket->dice = roll (&step->dice, G_MAXUINT);
  ticket->producer = producer_number - 1;
  ticket->depth = step->depth;

  return ticket;
}

static void
check_in_order (const Ticket **last, const Ticket *ticket)
{
  g_assert_true (last[ticket->producer] == NULL || last[ticket->producer] < ticket);
  last[ticket->producer] = ticket;
}

static void
check_turn (const Ticket *ticket)
{
  Round *round = ticket->round;

  if (ticket->place == POOL)
    {
      g_assert_true (xex_pool_is_worker_thread (round->pool));

      /* Each worker sees a part of the order. A job's own jobs may be run out of turn. */
      if (xex_pool_get_scheduling (round->pool) == XEX_SCHEDULING_FIFO && ticket->depth == 0)
        check_in_order (last_run_here, ticket);
      return;
    }

  g_assert_true (xex_owner_executor_is_owner_thread (round->executor));
  if (ticket->skips_queue)
    return;

  check_in_order (round->last_from, ticket);
  g_assert_true (!ticket->follows_in_batch || round->last_on_owner == ticket - 1);
  round->last_on_owner = ticket;
}

void
ticket_run (gpointer ticket, GError **error)
{
  Ticket *self = ticket;

  g_assert_cmpuint (tally (&self->runs, 1), ==, 0);
  g_assert_cmpuint (peek (&self->destroys), ==, 0);
  check_turn (self);
  if (self->place == EXECUTOR)
    self->round->n_running_on_owner++;

  if (self->depth < MAX_DEPTH && roll (&self->dice, 3) == 0)
    for (guint n = roll (&self->dice, 3) + 1; n > 0; n--)
      step_take (self->round, self->place, self->depth + 1);
  else if (roll (&self->dice, 8) == 0)
    g_thread_yield ();

  if (self->place == EXECUTOR)
    self->round->n_running_on_owner--;
  self->trace++;
  if (self->fails)
    g_set_error_literal (error, TEST_ERROR, 0, "as planned");
}

void
ticket_run_task (XexFuture *future, gpointer ticket, GError **error)
{
  ticket_run (ticket, error);
  xex_future_return_pointer (future, ticket, NULL);
}

void
ticket_destroy (gpointer ticket)
{
  Ticket *self = ticket;

  g_assert_cmpuint (self->trace, ==, peek (&self->runs));
  self->trace++;
  g_assert_cmpuint (tally (&self->destroys, 1), ==, 0);
}

void
ticket_withdraw (Ticket *ticket, XexFuture *future)
{
  if (xex_future_cancel (future))
    poke (&ticket->withdrawn, TRUE);
  else
    g_assert_cmpint (xex_future_get_state (future), !=, XEX_FUTURE_STATE_PENDING);
}

void
ticket_check_done (const Ticket *ticket)
{
  g_assert_cmpuint (ticket->trace, ==, 2);
}

typedef struct
{
  guint accepted;
  guint unknown;
  guint ran;
  guint failed;
  guint withdrawn;
} Totals;

static void
audit_ticket (Ticket *ticket, Totals *totals)
{
  gboolean withdrawn = peek (&ticket->withdrawn);
  guint runs = peek (&ticket->runs);

  g_assert_cmpuint (peek (&ticket->destroys), ==, 1);
  g_assert_cmpuint (runs, <=, ticket->fate == FATE_ACCEPTED && !withdrawn);

  totals->accepted += ticket->fate == FATE_ACCEPTED;
  totals->unknown += ticket->fate == FATE_UNKNOWN;
  totals->ran += runs;
  totals->failed += runs > 0 && ticket->fails;
  totals->withdrawn += withdrawn;
}

/* No accepted job may go missing unless something discarded it. */
static void
audit_losses (Host *host, const Totals *totals, guint n_discarded)
{
  if (!host->ends_abruptly || !peek (&host->closed))
    g_assert_cmpuint (totals->accepted - totals->ran, <=, totals->withdrawn + n_discarded);
}

static void
audit_stats (Round *round, const Totals *totals)
{
  XexPoolStats stats = test_pool_get_stats (round->pool);

  g_assert_cmpuint (stats.submitted, >=, totals->accepted);
  g_assert_cmpuint (stats.submitted, <=, totals->accepted + totals->unknown);
  g_assert_cmpuint (stats.completed, ==, stats.submitted);
  g_assert_cmpuint (stats.executed, ==, totals->ran);
  g_assert_cmpuint (stats.failed, ==, totals->failed);
  g_assert_cmpuint (stats.cancelled, >=, peek (&round->n_cancelled_pending));
  g_assert_cmpuint (stats.rejected, ==, peek (&round->hosts[POOL].n_rejected));
}

void
audit (Round *round)
{
  Totals totals[2] = { 0 };

  for (guint i = 0; i < round->n_steps * MAX_BATCH; i++)
    if (round->tickets[i].round != NULL)
      audit_ticket (&round->tickets[i], &totals[round->tickets[i].place]);

  audit_losses (&round->hosts[POOL], &totals[POOL], peek (&round->n_cancelled_pending));
  audit_losses (&round->hosts[EXECUTOR], &totals[EXECUTOR], 0);
  audit_stats (round, &totals[POOL]);
  g_assert_cmpuint (round->n_locked, ==, peek (&round->n_locks_taken));
}
