/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-sleep-private.h"

#include "xexec/xex-parker-private.h"
#include "xexec/xex-platform-private.h"

#define INTERRUPT_INTERVAL_US (40 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  const XexWait *wait;
  XexWaiter waiter;
  XexSleeper sleeper;
  gint64 deadline;
  gint64 woken_at; /* published by the sleeper's status */
} Sleep;

static void
wake (XexWaiter *waiter, XexStatus status)
{
  Sleep *sleep = XEX_CONTAINER_OF (waiter, Sleep, waiter);
  XexThreadId thread = sleep->sleeper.thread;

  /* With the status set, the sleeper is free to return. */
  sleep->woken_at = xex_platform_get_time ();
  xex_atomic_store (&sleep->sleeper.status, status, seq_cst);
  if (thread != xex_thread.id)
    xex_parker_unpark (thread);
}

static void
on_cancelled (GCancellable *cancellable, gpointer thread)
{
  xex_parker_unpark (GPOINTER_TO_SIZE (thread));
}

static gboolean
has_timed_out (Sleep *sleep)
{
  return sleep->deadline != XEX_NO_DEADLINE && g_get_monotonic_time () >= sleep->deadline;
}

/* It must not pass those who are in line for room. Nor should it join them at once: if each poster
 * that they let in did, the line would never clear, and every job would cost a wake-up. */
static XexStatus
spin_first (Sleep *sleep, XexSpin *spin)
{
  const XexWait *wait = sleep->wait;

  while (spin->now / 1000 < sleep->deadline && xex_spin_again (spin, wait->gap_ns))
    if (wait->spin_kind != XEX_SPIN_ROOM || xex_wait_list_is_empty (wait->list))
      {
        XexStatus status = wait->poll (&sleep->waiter);

        if (!xex_status_is_waiting (status))
          {
            sleep->woken_at = spin->now;
            return status;
          }
      }

  return XEX_STATUS_NOT_YET;
}

/* Why the sleep should end, or NOT_YET. */
static XexStatus
check (Sleep *sleep)
{
  XexStatus status = xex_atomic_load (&sleep->sleeper.status, seq_cst);

  if (status == XEX_STATUS_NOT_YET)
    status = xex_atomic_load (&sleep->sleeper.verdict, seq_cst);
  if (status != XEX_STATUS_NOT_YET)
    return status;

  if (g_cancellable_is_cancelled (sleep->wait->cancellable))
    return XEX_STATUS_CANCELLED;

  return has_timed_out (sleep) ? XEX_STATUS_TIMED_OUT : XEX_STATUS_NOT_YET;
}

/* Parks in the wait graph until there is a reason to stop, or until @pause_at. */
static XexStatus
park (Sleep *sleep, gint64 pause_at)
{
  gboolean in_graph = sleep->wait->cause != NULL;
  XexStatus status;

  if (in_graph)
    xex_wait_graph_enter (&sleep->sleeper);

  for (;;)
    {
      guint ticket = xex_parker_get_ticket ();

      status = check (sleep);
      if (status != XEX_STATUS_NOT_YET ||
          (pause_at != XEX_NO_DEADLINE && g_get_monotonic_time () >= pause_at))
        break;

      xex_parker_park (ticket, MIN (sleep->deadline, pause_at));
    }

  if (in_graph)
    xex_wait_graph_leave (&sleep->sleeper);

  return status;
}

/* The check is not re-entered if it sleeps itself. */
static gboolean
is_interrupted (void)
{
  GSourceFunc func = xex_thread.is_interrupted;
  gboolean interrupted;

  xex_thread.is_interrupted = NULL;
  interrupted = func (xex_thread.interrupt_data);
  xex_thread.is_interrupted = func;

  return interrupted;
}

/* The interrupt check runs user code, during which the thread counts as awake. */
static XexStatus
park_interruptibly (Sleep *sleep)
{
  for (;;)
    {
      XexStatus status;

      if (xex_thread.is_interrupted == NULL || sleep->wait->rank == XEX_RANK_NEVER)
        return park (sleep, XEX_NO_DEADLINE);

      status = park (sleep, g_get_monotonic_time () + INTERRUPT_INTERVAL_US);

      /* Also asked before a failure: a binding may lose a signal that it meets in reporting one. */
      if (status != XEX_STATUS_OK && is_interrupted () && status == XEX_STATUS_NOT_YET)
        return XEX_STATUS_CANCELLED;
      if (status != XEX_STATUS_NOT_YET)
        return status;
    }
}

/* g_cancellable_disconnect() hangs when it is called from a handler of the same cancellable, which
 * this may be. A plain signal handler does not, and this one is harmless if it runs late. */
static XexStatus
park_cancellably (Sleep *sleep)
{
  GCancellable *cancellable = sleep->wait->cancellable;
  gpointer thread = GSIZE_TO_POINTER (sleep->sleeper.thread);
  XexStatus status;
  gulong handler;

  if (cancellable == NULL)
    return park_interruptibly (sleep);

  handler = g_signal_connect (cancellable, "cancelled", G_CALLBACK (on_cancelled), thread);
  status = park_interruptibly (sleep);
  g_signal_handler_disconnect (cancellable, handler);

  return status;
}

static XexStatus
wait_in_list (Sleep *sleep)
{
  const XexWait *wait = sleep->wait;
  XexStatus status;

  if (wait->cause != NULL)
    xex_wait_list_append (wait->list, &sleep->waiter);
  else
    xex_wait_list_prepend (wait->list, &sleep->waiter);

  status = check (sleep);
  if (status == XEX_STATUS_NOT_YET)
    status = park_cancellably (sleep);

  /* Being ready beats every other reason to stop, also if nobody has said so yet. */
  if (xex_atomic_load (&sleep->sleeper.status, seq_cst) == XEX_STATUS_NOT_YET)
    {
      xex_wait_list_update (wait->list);
      if (xex_wait_list_remove (wait->list, &sleep->waiter))
        return status;
    }

  return xex_atomic_load (&sleep->sleeper.status, seq_cst);
}

XexStatus
xex_sleep (const XexWait *wait, GError **error)
{
  XexSpin own_spin, *spin = wait->spun;
  XexStatus status = XEX_STATUS_NOT_YET;
  Sleep sleep = {
    .wait = wait,
    .waiter = { .poll = wait->poll, .notify = wake, .data = wait->data },
    .sleeper = {
      .cause = wait->cause,
      .data = wait->data,
      .rank = wait->rank,
      .timed = wait->timeout_us >= 0,
      .wants_cycle = error != NULL,
      .cancellable = wait->cancellable,
      .thread = xex_thread_get_id (),
      .status = XEX_STATUS_NOT_YET,
      .verdict = XEX_STATUS_NOT_YET,
    },
    .deadline = XEX_NO_DEADLINE,
    .woken_at = G_MAXINT64,
  };

  if (wait->timeout_us == 0)
    {
      sleep.deadline = 0;
      return wait_in_list (&sleep);
    }

  if (wait->timeout_us > 0)
    sleep.deadline = g_get_monotonic_time () + MIN (wait->timeout_us, XEX_MAX_DURATION_US);

  if (wait->nap_ns > 0)
    {
      gint64 end = g_get_monotonic_time () + wait->nap_ns / 1000;

      xex_parker_park (xex_parker_get_ticket (), MIN (end, sleep.deadline));
    }

  if (spin == NULL)
    {
      spin = &own_spin;
      xex_spin_begin (spin, wait->spin_kind);
      status = spin_first (&sleep, spin);
    }

  if (status == XEX_STATUS_NOT_YET)
    status = wait_in_list (&sleep);
  xex_spin_learn (spin, sleep.woken_at);

  if (sleep.sleeper.cycle != NULL)
    {
      if (status == XEX_STATUS_REPORTED)
        xex_set_error (error, XEX_ERROR_WOULD_DEADLOCK, wait->subject,
                       _("waiting would deadlock: %s"), sleep.sleeper.cycle);
      g_free (sleep.sleeper.cycle);
    }

  return status;
}
