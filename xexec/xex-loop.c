/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-loop-private.h"

#include "xexec/xex-cost-private.h"
#include "xexec/xex-cpu-private.h"
#include "xexec/xex-platform-private.h"

/* How a loop is run depends on how long its function's last loop suggests that it will take. */
#define SERIAL_NS 2500  /* under this, sharing costs more than it saves */
#define TRIAL_NS 12000  /* under this, the cost of sharing would distort a measurement */
#define SHORT_NS 200000 /* under this, it is no use to have more threads than CPUs */
#define PIECE_NS 2000   /* a piece should take at least this long */

/* With fewer items, each is presumed to be slow. */
#define MIN_ITEMS_TO_PREDICT 256

#define PROBE_FRACTION 16
#define MAX_PIECES_PER_THREAD 256
#define MAX_LANES 16

/* Each thread starts on a lane of its own, so that it mostly meets the data that it had in the last
 * loop, and then helps with the others. */
typedef struct
{
  atomic_uint next; /* a piece is claimed by adding to it; a relaxed look first only saves that */
  guint end;
  char gap[56]; /* fills the cache line */
} Lane;

typedef struct
{
  XexChore chore;
  XexLoop *loop;
  XexNotice *notice;
  gsize offset; /* the first unit */
  XexSplit pieces;
  guint n_lanes;
  XEX_CACHE_GAP;
  Lane lanes[MAX_LANES];
} Share;

void
xex_loop_init (XexLoop *loop,
               XexScheduler *scheduler,
               GCancellable *cancellable,
               XexLoopBody body,
               gconstpointer identity,
               gsize n_items)
{
  *loop = (XexLoop){
    .scheduler = scheduler,
    .cancellable = cancellable,
    .body = body,
    .identity = n_items >= MIN_ITEMS_TO_PREDICT ? identity : NULL,
    .cutoff = G_MAXUINT64,
  };
}

void
xex_loop_fail (XexLoop *loop, guint64 key, GError *error)
{
  g_mutex_lock (&loop->lock);

  if (key < xex_atomic_load (&loop->cutoff, relaxed))
    xex_atomic_store (&loop->cutoff, key, relaxed);

  if (error != NULL && (loop->error == NULL || key < loop->error_key))
    {
      GError *loser = loop->error;

      loop->error = error;
      loop->error_key = key;
      error = loser;
    }

  g_mutex_unlock (&loop->lock);
  g_clear_error (&error);
}

XexStatus
xex_loop_finish (XexLoop *loop, GError **error)
{
  if (G_LIKELY (xex_atomic_load (&loop->cutoff, relaxed) == G_MAXUINT64))
    return XEX_STATUS_OK;

  g_mutex_clear (&loop->lock);
  if (loop->error == NULL)
    return XEX_STATUS_CANCELLED;

  g_propagate_error (error, loop->error);

  return XEX_STATUS_REPORTED;
}

/* Gives the number of pieces that this thread ran. */
static guint
run_pieces (Share *share, guint first_lane)
{
  gsize offset = share->offset;
  guint n_run = 0;

  for (guint i = 0; i < share->n_lanes; i++)
    {
      Lane *lane = &share->lanes[(first_lane + i) % share->n_lanes];
      guint piece;

      while (xex_atomic_load (&lane->next, relaxed) < lane->end &&
             (piece = xex_atomic_add (&lane->next, 1)) < lane->end)
        {
          share->loop->body (share->loop, offset + xex_split_get_start (share->pieces, piece),
                             offset + xex_split_get_start (share->pieces, piece + 1));
          n_run++;
        }
    }

  return n_run;
}

static void
help (XexChore *chore, guint helper)
{
  Share *share = XEX_CONTAINER_OF (chore, Share, chore);

  run_pieces (share, helper);
}

static XexStatus
poll_helpers (XexWaiter *waiter)
{
  return xex_notice_has_helpers (((Share *) waiter->data)->notice) ? XEX_STATUS_NOT_ME
                                                                   : XEX_STATUS_OK;
}

static gboolean
is_blocked (gpointer data, XexProbe *probe)
{
  Share *share = data;
  XexScheduler *scheduler = share->loop->scheduler;
  gboolean blocked = FALSE;

  for (XexWorker *worker = scheduler->workers; worker < scheduler->workers + scheduler->n_workers;
       worker++)
    blocked |= xex_atomic_load (&worker->helping, relaxed) == share->notice &&
               xex_probe_worker (probe, worker);

  return blocked;
}

static char *
describe (gpointer data)
{
  g_autofree char *pool = xex_intake_describe (&((Share *) data)->loop->scheduler->intake);

  /* Translators: what a thread waits for. %s is a phrase such as “pool X”. */
  return g_strdup_printf (_("a piece of a bulk call in %s"), pool);
}

static void
await_helpers (Share *share)
{
  static const XexCause cause = { is_blocked, describe };

  xex_notice_withdraw (share->notice);
  if (xex_notice_has_helpers (share->notice))
    {
      XexWait wait = {
        .list = &share->loop->scheduler->board.callers,
        .poll = poll_helpers,
        .data = share,
        .timeout_us = XEX_NO_TIMEOUT,
        .cause = &cause,
        .rank = XEX_RANK_NEVER,
        .spin_kind = XEX_SPIN_RESULT,
      };

      xex_sleep (&wait, NULL);
    }
  xex_notice_release (share->notice);
}

/* Gives an estimate of how long it would have taken alone. */
static double
run_shared (XexLoop *loop, gsize begin, gsize end, double predicted_ns)
{
  XexScheduler *scheduler = loop->scheduler;
  guint n_threads = scheduler->n_workers + (xex_scheduler_get_worker (scheduler) == NULL);
  guint n_pieces, n_run;
  XexSplit lanes;
  gint64 start;
  Share share;

  if (predicted_ns < SHORT_NS)
    n_threads = MIN (n_threads, xex_cpu_count_cached ());
  n_pieces =
      n_threads * (guint) CLAMP (predicted_ns / n_threads / PIECE_NS, 1, MAX_PIECES_PER_THREAD);
  n_pieces = MIN (n_pieces, end - begin);
  n_threads = MIN (n_threads, n_pieces);

  share.chore.help = help;
  share.loop = loop;
  share.notice = NULL;
  share.offset = begin;
  share.pieces = xex_split (end - begin, n_pieces);
  share.n_lanes = MIN (n_threads, MAX_LANES);
  lanes = xex_split (n_pieces, share.n_lanes);
  for (guint i = 0; i < share.n_lanes; i++)
    {
      atomic_init (&share.lanes[i].next, xex_split_get_start (lanes, i));
      share.lanes[i].end = xex_split_get_start (lanes, i + 1);
    }

  if (n_threads > 1)
    share.notice = xex_board_post (&scheduler->board, &share.chore, n_threads - 1);
  if (share.notice != NULL)
    xex_idle_wake (&scheduler->idle);

  start = xex_platform_get_time ();
  n_run = run_pieces (&share, 0);
  if (share.notice != NULL)
    await_helpers (&share);

  /* The wait counts, or slow items that always fall to a helper would never be noticed. */
  return (double) (xex_platform_get_time () - start) * n_pieces / MAX (n_run, 1);
}

/* The same function may be slow on other data, so a loop that is expected to be short runs a part
 * of itself first, to see. Gives that part's size, in a multiple that suits vector instructions. */
static gsize
get_probe_size (gsize n_units)
{
  gsize size = n_units / PROBE_FRACTION;

  return size >= 32 ? size & ~(gsize) 31 : MAX (size, 1);
}

/* Runs it alone if the probe agrees, and gives how long it took or would have. */
static double
run_trial (XexLoop *loop, gsize n_units)
{
  gsize n_probed = get_probe_size (n_units);
  gint64 start = xex_platform_get_time ();

  loop->body (loop, 0, n_probed);
  if (n_probed < n_units)
    {
      if (xex_platform_get_time () - start > 2 * TRIAL_NS / PROBE_FRACTION)
        return run_shared (loop, n_probed, n_units, G_MAXDOUBLE);
      loop->body (loop, n_probed, n_units);
    }

  return (double) (xex_platform_get_time () - start);
}

/* For a loop so short that reading the precise clock would show. */
static void
run_untimed (XexLoop *loop, gsize n_units, gint64 tick)
{
  gsize n_probed = get_probe_size (n_units);

  loop->body (loop, 0, n_probed);
  if (n_probed == n_units)
    return;

  if (xex_platform_get_tick () == tick)
    loop->body (loop, n_probed, n_units);
  else
    run_shared (loop, n_probed, n_units, G_MAXDOUBLE);
}

void
xex_loop_run (XexLoop *loop, gsize n_units, gsize n_items)
{
  gint64 tick = xex_platform_get_tick ();
  XexCost cost = xex_cost_look_up (loop->identity, n_items, tick);
  double ns;

  if (n_units == 0)
    return;

  if (cost.ns < SERIAL_NS && (cost.current || n_items < MIN_ITEMS_TO_PREDICT))
    {
      run_untimed (loop, n_units, tick);
      return;
    }

  /* A short loop that is not repeated at once runs alone too: the workers would be asleep. */
  if (cost.ns < TRIAL_NS && !cost.current)
    ns = run_trial (loop, n_units);
  else
    {
      ns = run_shared (loop, 0, n_units, cost.ns);

      /* Unless it has become much slower, the trial's figure is the better one. */
      if (ns < 4 * TRIAL_NS && cost.ns < TRIAL_NS)
        return;
    }

  if (n_items >= MIN_ITEMS_TO_PREDICT)
    xex_cost_record (loop->identity, n_items, ns, tick);
}
