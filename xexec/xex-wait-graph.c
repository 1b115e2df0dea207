/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-wait-graph-private.h"

#include <string.h>

#include "xexec/xex-parker-private.h"
#include "xexec/xex-platform-private.h"

static struct
{
  GMutex lock;
  GQueue sleepers; /* the latest first */
  XexSleeper *buckets[256];
  GQueue watches;

  /* For xex_wait_graph_recheck(), which reads it without the lock. A fall is relaxed: seeing it
   * late only costs a search. */
  atomic_uint n_sleepers;
} graph;

struct XexProbe
{
  gboolean assume_poller; /* an unheld context waits for the thread that last polled it */
  gboolean all_stuck;     /* nothing is marked yet: take every untimed sleeper to be stuck */

  /* A breadth-first search, while @visiting is set. */
  XexSleeper *visiting;
  XexSleeper *last_to_visit;
};

#define FOR_EACH(Type, item, queue)                                                                \
  for (Type *item = (queue)->head != NULL ? (queue)->head->data : NULL; item != NULL;              \
       item = item->link.next != NULL ? item->link.next->data : NULL)

XEX_DEFINE_FORK_HANDLER (forget_sleepers)
{
  GQueue watches = graph.watches;

  memset (&graph, 0, sizeof graph);
  graph.watches = watches;
}

static XexSleeper **
get_bucket (XexThreadId thread)
{
  return &graph.buckets[thread % G_N_ELEMENTS (graph.buckets)];
}

static gboolean
is_asleep (XexSleeper *sleeper)
{
  return xex_atomic_load (&sleeper->status, seq_cst) == XEX_STATUS_NOT_YET &&
         xex_atomic_load (&sleeper->verdict, relaxed) == XEX_STATUS_NOT_YET &&
         !g_cancellable_is_cancelled (sleeper->cancellable);
}

gboolean
xex_probe_thread (XexProbe *probe, XexThreadId thread)
{
  XexSleeper *sleeper = *get_bucket (thread);

  while (sleeper != NULL && sleeper->thread != thread)
    sleeper = sleeper->next_in_bucket;

  if (sleeper == NULL)
    return FALSE;
  if (probe->all_stuck)
    return !sleeper->timed && is_asleep (sleeper);

  if (sleeper->stuck && probe->visiting != NULL && sleeper->reached_from == NULL)
    {
      sleeper->reached_from = probe->visiting;
      sleeper->next_to_visit = NULL;
      probe->last_to_visit->next_to_visit = sleeper;
      probe->last_to_visit = sleeper;
    }

  return sleeper->stuck;
}

static gboolean
is_unheld (GMainContext *context)
{
  if (g_main_context_is_owner (context) || !g_main_context_acquire (context))
    return FALSE;

  g_main_context_release (context);

  return TRUE;
}

gboolean
xex_probe_context (XexProbe *probe, XexContextWatch *watch)
{
  GMainContext *context = xex_context_watch_get_context (watch);
  XexThreadId poller = xex_atomic_load (&watch->poller, relaxed);
  XexProbe glance = { .all_stuck = TRUE };

  if (watch->holder != 0)
    return xex_probe_thread (probe, watch->holder);

  /* Asking who holds a context takes it for an instant, so only ask if the answer matters. */
  return probe->assume_poller && context != NULL && xex_probe_thread (&glance, poller) &&
         is_unheld (context) && xex_probe_thread (probe, poller);
}

/* Whether it has been woken is checked last: a thread that ends a wait says so before it can sleep
 * itself, so if the edges lead to sleepers, this check is up to date. */
static gboolean
is_blocked_locked (XexSleeper *sleeper, XexProbe *probe)
{
  return !sleeper->timed && sleeper->cause->is_blocked (sleeper->data, probe) &&
         is_asleep (sleeper);
}

/* Marks the largest set of sleepers that only each other can wake. Gives FALSE if it is empty. */
static gboolean
mark_stuck_locked (XexProbe *probe)
{
  guint n_stuck = graph.sleepers.length, n_before;

  FOR_EACH (XexSleeper, sleeper, &graph.sleepers)
    sleeper->stuck = TRUE;

  do
    {
      n_before = n_stuck;
      FOR_EACH (XexSleeper, sleeper, &graph.sleepers)
        if (sleeper->stuck && !is_blocked_locked (sleeper, probe))
          {
            sleeper->stuck = FALSE;
            n_stuck--;
          }
    }
  while (n_stuck > 0 && n_stuck < n_before);

  return n_stuck > 0;
}

/* A stuck sleeper may only be waiting for a cycle that others form. If it is part of one, the
 * reached_from fields lead backwards around the shortest. */
static gboolean
is_on_cycle_locked (XexSleeper *start, XexProbe *probe)
{
  FOR_EACH (XexSleeper, sleeper, &graph.sleepers)
    sleeper->reached_from = NULL;

  start->next_to_visit = NULL;
  probe->visiting = probe->last_to_visit = start;
  while (probe->visiting != NULL && start->reached_from == NULL)
    {
      probe->visiting->cause->is_blocked (probe->visiting->data, probe);
      probe->visiting = probe->visiting->next_to_visit;
    }
  probe->visiting = NULL;

  return start->reached_from != NULL;
}

static char *
describe_cycle_locked (XexSleeper *start)
{
  GString *text = g_string_new (NULL);
  XexSleeper *blocker = start;

  do
    {
      XexSleeper *sleeper = blocker->reached_from;
      g_autofree char *name = xex_platform_dup_thread_name (sleeper->handle);
      g_autofree char *blocker_name = xex_platform_dup_thread_name (blocker->handle);
      g_autofree char *what = sleeper->cause->describe (sleeper->data);
      g_autofree char *step = NULL;

      /* Translators: one step of a deadlock. The numbers tell threads of one name apart. The
       * second %s is a phrase such as “room in pool X”. */
      step = g_strdup_printf (_("thread “%s” (%lu) waits for %s, which needs thread “%s” (%lu)"),
                                 name, (gulong) sleeper->thread, what, blocker_name,
                                 (gulong) blocker->thread);
      g_string_prepend (text, text->len > 0 ? "; " : "");
      g_string_prepend (text, step);
      blocker = sleeper;
    }
  while (blocker != start);

  return g_string_free (text, FALSE);
}

static XexRank
get_rank (XexSleeper *sleeper, XexProbe *probe)
{
  if (sleeper->cause->is_committed != NULL && sleeper->cause->is_committed (sleeper->data))
    return XEX_RANK_NEVER;

  /* No job runs out of turn on the strength of an assumption. */
  if (sleeper->rank == XEX_RANK_RUN_HERE && probe->assume_poller)
    return XEX_RANK_ADMISSION;

  return sleeper->rank;
}

static XexSleeper *
find_victim_locked (XexRank first_rank, XexRank last_rank, XexProbe *probe)
{
  if (!mark_stuck_locked (probe))
    return NULL;

  for (XexRank rank = first_rank; rank <= last_rank; rank++)
    FOR_EACH (XexSleeper, sleeper, &graph.sleepers)
      if (sleeper->stuck && get_rank (sleeper, probe) == rank &&
          !(rank == XEX_RANK_NEVER && sleeper->logged) && is_on_cycle_locked (sleeper, probe))
        return sleeper;

  return NULL;
}

static void
give_verdict_locked (XexSleeper *victim, XexStatus verdict)
{
  if (verdict == XEX_STATUS_REPORTED && victim->wants_cycle)
    victim->cycle = describe_cycle_locked (victim);

  xex_atomic_store (&victim->verdict, verdict, seq_cst);
  if (victim->thread != xex_thread.id)
    xex_parker_unpark (victim->thread);
}

/* Breaks every cycle that can be broken. Describes a new one that cannot, if there is one. */
static char *
break_cycles_locked (void)
{
  XexProbe certain = { .assume_poller = FALSE };
  XexProbe assuming = { .assume_poller = TRUE };
  XexSleeper *victim;

  for (;;)
    if ((victim = find_victim_locked (XEX_RANK_RUN_HERE, XEX_RANK_RUN_HERE, &certain)) != NULL)
      give_verdict_locked (victim, XEX_STATUS_RUN_HERE);
    else if ((victim = find_victim_locked (XEX_RANK_POOL, XEX_RANK_NEVER, &assuming)) == NULL)
      return NULL;
    else if (get_rank (victim, &assuming) != XEX_RANK_NEVER)
      give_verdict_locked (victim, XEX_STATUS_REPORTED);
    else
      break;

  FOR_EACH (XexSleeper, sleeper, &graph.sleepers)
    sleeper->logged |= sleeper->reached_from != NULL;

  return describe_cycle_locked (victim);
}

static void
break_cycles_and_unlock (void)
{
  g_autofree char *cycle = break_cycles_locked ();

  g_mutex_unlock (&graph.lock);

  if (cycle != NULL)
    g_critical ("deadlock, and no call in it can be refused: %s", cycle);
}

void
xex_wait_graph_enter (XexSleeper *sleeper)
{
  XexProbe glance = { .assume_poller = TRUE, .all_stuck = TRUE };
  XexSleeper **bucket = get_bucket (sleeper->thread);

  sleeper->handle = pthread_self ();
  sleeper->link.data = sleeper;

  g_mutex_lock (&graph.lock);
  g_queue_push_head_link (&graph.sleepers, &sleeper->link);
  sleeper->next_in_bucket = *bucket;
  *bucket = sleeper;
  xex_atomic_store (&graph.n_sleepers, graph.sleepers.length, seq_cst);

  /* Only a thread itself can tell which contexts it holds. */
  FOR_EACH (XexContextWatch, watch, &graph.watches)
    if (xex_context_watch_is_held_here (watch))
      watch->holder = sleeper->thread;

  /* A new cycle has to pass through the new sleeper. */
  if (is_blocked_locked (sleeper, &glance))
    break_cycles_and_unlock ();
  else
    g_mutex_unlock (&graph.lock);
}

void
xex_wait_graph_leave (XexSleeper *sleeper)
{
  XexSleeper **link = get_bucket (sleeper->thread);

  g_mutex_lock (&graph.lock);

  while (*link != sleeper)
    link = &(*link)->next_in_bucket;
  *link = sleeper->next_in_bucket;
  g_queue_unlink (&graph.sleepers, &sleeper->link);
  xex_atomic_store (&graph.n_sleepers, graph.sleepers.length, relaxed);

  FOR_EACH (XexContextWatch, watch, &graph.watches)
    if (watch->holder == sleeper->thread)
      watch->holder = 0;

  g_mutex_unlock (&graph.lock);
}

void
xex_wait_graph_recheck (void)
{
  if (xex_atomic_load (&graph.n_sleepers, seq_cst) == 0)
    return;

  g_mutex_lock (&graph.lock);
  break_cycles_and_unlock ();
}

void
xex_wait_graph_add_rescuer (guint *n_rescuers)
{
  g_mutex_lock (&graph.lock);
  (*n_rescuers)++;
  g_mutex_unlock (&graph.lock);
}

void
xex_wait_graph_remove_rescuer (guint *n_rescuers)
{
  g_mutex_lock (&graph.lock);
  (*n_rescuers)--;
  break_cycles_and_unlock ();
}

void
xex_wait_graph_sync (void)
{
  g_mutex_lock (&graph.lock);
  g_mutex_unlock (&graph.lock);
}

void
xex_wait_graph_add_watch (XexContextWatch *watch)
{
  watch->link.data = watch;

  g_mutex_lock (&graph.lock);
  g_queue_push_head_link (&graph.watches, &watch->link);
  g_mutex_unlock (&graph.lock);
}

void
xex_wait_graph_remove_watch (XexContextWatch *watch)
{
  g_mutex_lock (&graph.lock);
  g_queue_unlink (&graph.watches, &watch->link);

  /* It may have been the one way out for the executor's waiters. */
  break_cycles_and_unlock ();
}

guint
xex_wait_graph_count_asleep (void)
{
  guint count = 0;

  g_mutex_lock (&graph.lock);
  FOR_EACH (XexSleeper, sleeper, &graph.sleepers)
    count += is_asleep (sleeper);
  g_mutex_unlock (&graph.lock);

  return count;
}
