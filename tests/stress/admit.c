/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "../support/reply.h"
#include "stress.h"

/* One call that asks for room. */
typedef struct
{
  Step *step;
  Place place;
  gint64 timeout_us;
  GCancellable *cancellable;
  gboolean was_closed;
  GError *error;
} Attempt;

static _Thread_local const Ticket *last_in_pool;

const Ticket *
get_last_in_pool (void)
{
  return last_in_pool;
}

static Attempt
begin (Step *step, Place place, gint64 timeout_us)
{
  return (Attempt){
    .step = step,
    .place = place,
    .timeout_us = timeout_us,
    .cancellable = timeout_us < 0 ? step_draw_cancellable (step) : NULL,
    .was_closed = atomic_load (&step->round->hosts[place].closed),
  };
}

/* The owner is never made to wait for its own executor: it is refused. */
static gboolean
may_wait_for_room (Step *step, Place place)
{
  return step->here == place || step_may_block (step, place);
}

static Attempt
begin_any (Step *step)
{
  Place place = roll (&step->dice, 2);

  if (may_wait_for_room (step, place) && roll (&step->dice, 3) > 0)
    return begin (step, place, -1);

  return begin (step, place, roll (&step->dice, 2) ? 0 : step_draw_timeout (step));
}

static void
check_refusal (Attempt *attempt, guint n_jobs)
{
  Host *host = &attempt->step->round->hosts[attempt->place];
  const GError *error = attempt->error;

  if (error->domain == XEX_ERROR)
    tally (&host->n_rejected, n_jobs);

  if (g_error_matches (error, XEX_ERROR, XEX_ERROR_CLOSED))
    g_assert_true (peek (&host->closing));
  else if (error->domain == XEX_ERROR && attempt->was_closed)
    g_error ("Refused for another reason after closing: %s", error->message);
  else if (n_jobs > host->queue_size)
    g_assert_true (error->code == XEX_ERROR_TOO_LARGE || error->domain == G_IO_ERROR);
  else if (attempt->timeout_us == 0)
    g_assert_error (error, XEX_ERROR, XEX_ERROR_FULL);
  else if (g_error_matches (error, XEX_ERROR, XEX_ERROR_OWNER_CANNOT_WAIT))
    g_assert_true (attempt->step->here == EXECUTOR && attempt->place == EXECUTOR);
  else
    check_gave_up (&attempt->error, attempt->timeout_us, attempt->cancellable);

  g_clear_error (&attempt->error);
}

static gboolean
conclude (Attempt *attempt, gboolean accepted, Ticket *first, guint n_jobs)
{
  for (guint i = 0; i < n_jobs; i++)
    first[i].fate = accepted ? FATE_ACCEPTED : FATE_REFUSED;

  g_assert_true (accepted == (attempt->error == NULL));
  if (!accepted)
    {
      check_refusal (attempt, n_jobs);
      return FALSE;
    }

  g_assert_false (attempt->was_closed);
  if (attempt->place == POOL)
    last_in_pool = first;

  return TRUE;
}

static void
conclude_post (Attempt *attempt, gboolean accepted, Ticket *ticket)
{
  if (!conclude (attempt, accepted, ticket, 1))
    g_assert_cmpuint (peek (&ticket->destroys), ==, 1);
}

#define POST(prefix, host, attempt, ticket)                                                        \
  ((attempt).timeout_us == 0                                                                       \
       ? prefix##_try_post (host, ticket_run, ticket, ticket_destroy, &(attempt).error)            \
   : (attempt).timeout_us > 0                                                                      \
       ? prefix##_post_with_timeout (host, (attempt).timeout_us, ticket_run, ticket,               \
                                     ticket_destroy, &(attempt).error)                             \
       : prefix##_post_with_context (host, (attempt).cancellable, ticket_run, ticket,              \
                                     ticket_destroy, &(attempt).error))

void
step_post (Step *step)
{
  Attempt attempt = begin_any (step);
  Ticket *ticket = ticket_new (step, attempt.place);

  conclude_post (&attempt,
                 attempt.place == POOL
                     ? POST (xex_pool, step->round->pool, attempt, ticket)
                     : POST (xex_owner_executor, step->round->executor, attempt, ticket),
                 ticket);
}

static void
free_ticket (gpointer ticket, gpointer round)
{
  g_assert_true (((Ticket *) ticket)->round == round);
  ticket_destroy (ticket);
}

void
step_offer (Step *step)
{
  Round *round = step->round;
  Attempt attempt = begin_any (step);
  guint too_many = round->hosts[attempt.place].queue_size + 1;
  guint n_jobs = roll (&step->dice, MIN (too_many, MAX_BATCH)) + 1;
  XexJob jobs[MAX_BATCH] = { 0 };
  gboolean accepted;

  for (guint i = 0; i < n_jobs; i++)
    {
      Ticket *ticket = ticket_new (step, attempt.place);

      ticket->follows_in_batch = i > 0;
      jobs[i] = (XexJob){ ticket_run, ticket, free_ticket, round };
    }

  if (attempt.place == POOL)
    accepted = xex_pool_offer (round->pool, jobs, n_jobs, attempt.timeout_us, attempt.cancellable,
                               &attempt.error);
  else
    {
      attempt.timeout_us = 0;
      accepted = xex_owner_executor_offer (round->executor, jobs, n_jobs, &attempt.error);
    }

  if (!conclude (&attempt, accepted, jobs[0].data, n_jobs))
    for (guint i = 0; i < n_jobs; i++)
      ticket_destroy (jobs[i].data);
}

static XexFuture *
submit (Attempt *attempt, Ticket *ticket)
{
  Round *round = attempt->step->round;
  GError **error = &attempt->error;
  XexFuture *future;

  if (attempt->place == EXECUTOR)
    return xex_owner_executor_call (round->executor, attempt->cancellable, ticket_run_task, ticket,
                                    ticket_destroy, error);

  if (attempt->timeout_us <= 0 && roll (&attempt->step->dice, 3) > 0)
    return attempt->timeout_us == 0
               ? xex_pool_try_submit (round->pool, ticket_run_task, ticket, ticket_destroy, error)
               : xex_pool_submit (round->pool, attempt->cancellable, ticket_run_task, ticket,
                                  ticket_destroy, error);

  future = xex_pool_offer_task (round->pool, ticket_run_task, ticket, ticket_destroy,
                                attempt->timeout_us, attempt->cancellable, error);
  if (future == NULL)
    ticket_destroy (ticket);

  return future;
}

static void
read_result (XexFuture *future, Ticket *ticket)
{
  g_autoptr (GError) error = NULL;
  gpointer result = xex_future_take_pointer (future, &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      g_assert_cmpuint (peek (&ticket->runs), ==, 0);
      return;
    }

  if (ticket->fails)
    g_assert_error (error, TEST_ERROR, 0);
  else
    g_assert_no_error (error);
  g_assert_true (result == (ticket->fails ? NULL : ticket));
  ticket_check_done (ticket);
}

static void
wait_briefly (Step *step, XexFuture *future, Ticket *ticket)
{
  GCancellable *cancellable = step_draw_cancellable (step);
  gint64 timeout_us = step_draw_timeout (step);
  GError *error = NULL;

  if (step_may_block (step, ticket->place) && roll (&step->dice, 2))
    timeout_us = -1;

  if (!xex_future_wait (future, timeout_us, cancellable, &error))
    check_gave_up (&error, timeout_us, cancellable);
  else if (xex_future_get_state (future) != XEX_FUTURE_STATE_CANCELLED)
    ticket_check_done (ticket);
}

static void
run_callback (XexFuture *future, gpointer ticket, GError **error)
{
  /* Its future's job has the ticket before it. */
  g_assert_cmpint (xex_future_get_state (future), >, XEX_FUTURE_STATE_RUNNING);
  if (xex_future_get_state (future) != XEX_FUTURE_STATE_CANCELLED)
    ticket_check_done ((Ticket *) ticket - 1);

  ticket_run (ticket, error);
}

static void
follow_up (Step *step, XexFuture *future)
{
  Attempt attempt = begin (step, EXECUTOR, -1);
  Ticket *ticket = ticket_new (step, EXECUTOR);

  attempt.cancellable = NULL;
  ticket->skips_queue = TRUE;
  conclude_post (&attempt,
                 xex_future_on_done (future, step->round->executor, run_callback, ticket,
                                     ticket_destroy, &attempt.error),
                 ticket);
}

/* Lets whichever thread comes by cancel it, or drop what may be the last reference. */
static void
leave_stray (Round *round, XexFuture *future, Ticket *ticket)
{
  ticket->stray = xex_future_ref (future);
  ticket = atomic_exchange (&round->stray, ticket);
  if (ticket != NULL)
    xex_future_unref (ticket->stray);
}

void
step_submit (Step *step)
{
  Attempt attempt = begin_any (step);
  g_autoptr (XexFuture) future = NULL;
  gboolean reads_result;
  Ticket *ticket;

  if (attempt.place == EXECUTOR)
    attempt =
        may_wait_for_room (step, EXECUTOR) ? begin (step, EXECUTOR, -1) : begin (step, POOL, 0);

  /* A failure that nobody reads would be logged. */
  reads_result = step_may_block (step, attempt.place) && roll (&step->dice, 2);
  ticket = ticket_new (step, attempt.place);
  ticket->fails = reads_result && roll (&step->dice, 4) == 0;

  future = submit (&attempt, ticket);
  conclude_post (&attempt, future != NULL, ticket);
  if (future == NULL)
    return;

  if (roll (&step->dice, 3) == 0)
    follow_up (step, future);
  if (roll (&step->dice, 4) == 0)
    leave_stray (step->round, future, ticket);

  /* So that its job is no longer the newest, and waits are nested. */
  if (roll (&step->dice, 4) == 0 && step->depth < MAX_DEPTH)
    step_take (step->round, step->here, step->depth + (step->here != OUTSIDE));

  if (roll (&step->dice, 8) == 0)
    ticket_withdraw (ticket, future);
  if (roll (&step->dice, 4) == 0)
    wait_briefly (step, future, ticket);
  if (reads_result)
    read_result (future, ticket);
}

/* A cancelled call does not tell whether its job was ever accepted, only that it has not run. */
static void
conclude_round_trip (Attempt *attempt, gboolean succeeded, Ticket *ticket)
{
  ticket_destroy (ticket);

  if (g_error_matches (attempt->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      ticket->fate = FATE_UNKNOWN;
      g_clear_error (&attempt->error);
    }
  else if (conclude (attempt, succeeded, ticket, 1))
    ticket_check_done (ticket);
}

void
step_run_sync (Step *step)
{
  Attempt attempt = begin (step, EXECUTOR, -1);
  Ticket *ticket;

  if (!may_wait_for_room (step, EXECUTOR))
    return;

  ticket = ticket_new (step, EXECUTOR);
  ticket->skips_queue = step->here == EXECUTOR;
  conclude_round_trip (&attempt,
                       xex_owner_executor_run_sync (step->round->executor, attempt.cancellable,
                                                    ticket_run, ticket, &attempt.error),
                       ticket);
}

void
step_admit_async (Step *step)
{
  Round *round = step->round;
  GMainContext *context = g_main_context_get_thread_default ();
  Attempt attempt = begin (step, roll (&step->dice, 2), -1);
  g_autoptr (GAsyncResult) result = NULL;
  TestReply reply = { 0 };
  Ticket *ticket;

  if (step->here != OUTSIDE)
    return;

  ticket = ticket_new (step, attempt.place);
  if (attempt.place == POOL)
    {
      g_autoptr (XexRunnable) runnable = ticket_runnable_new (ticket);

      xex_pool_run_async (round->pool, runnable, attempt.cancellable, test_reply_receive, &reply);
      result = test_reply_take (&reply, context);
      conclude_round_trip (&attempt, xex_pool_run_finish (round->pool, result, &attempt.error),
                           ticket);
      return;
    }

  xex_owner_executor_post_async (round->executor, ticket_run, ticket, ticket_destroy,
                                 attempt.cancellable, test_reply_receive, &reply);
  result = test_reply_take (&reply, context);
  conclude_post (&attempt, xex_owner_executor_post_finish (round->executor, result, &attempt.error),
                 ticket);
}
