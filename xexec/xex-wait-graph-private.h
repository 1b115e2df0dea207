/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-atomic-private.h"
#include "xexec/xex-status-private.h"
#include "xexec/xex-thread-private.h"

/* Who sleeps waiting for whom, and which of them to refuse when they form a cycle.
 *
 * The graph stores no edges: it asks each sleeper's cause for them, under its one lock. A sleeper
 * cannot leave while that lock is held, so an edge that leads to a sleeper stays true throughout.
 * The lock comes before every other lock of the library. */

/* Who in a cycle gives way: the lowest rank, and of those the latest to sleep. */
typedef enum
{
  XEX_RANK_RUN_HERE,  /* a worker that can run its own submission; else as XEX_RANK_ADMISSION */
  XEX_RANK_POOL,      /* a wait for a pool */
  XEX_RANK_RESULT,    /* a wait for a future or an executor */
  XEX_RANK_ADMISSION, /* a wait for room, for a synchronous job to start, or for a lock */
  XEX_RANK_NEVER,     /* a job is using the sleeper's memory */
} XexRank;

typedef struct XexProbe XexProbe;

/* A reason to sleep. Each function gets the wait's data. */
typedef struct
{
  /* Whether stuck threads keep the wait from ending. If so, it must have probed all of them. */
  gboolean (*is_blocked) (gpointer data, XexProbe *probe);
  /* What is waited for, as a noun phrase. */
  char *(*describe) (gpointer data);
  /* Optional: whether the rank has become XEX_RANK_NEVER. */
  gboolean (*is_committed) (gpointer data);
} XexCause;

typedef struct XexSleeper XexSleeper;
struct XexSleeper
{
  /* Set before entering. */
  const XexCause *cause;
  gpointer data;
  XexRank rank;
  gboolean timed;
  gboolean wants_cycle;
  GCancellable *cancellable;
  XexThreadId thread;

  _Atomic XexStatus status;  /* NOT_YET until the wait is over */
  _Atomic XexStatus verdict; /* NOT_YET, RUN_HERE, or REPORTED for a refusal */
  char *cycle;               /* describes a refusal; read it after leaving */

  /* The graph's own, guarded by its lock. */
  pthread_t handle;
  GList link;
  XexSleeper *next_in_bucket;
  XexSleeper *reached_from;
  XexSleeper *next_to_visit;
  gboolean stuck;
  gboolean logged;
};

/* A source through which a main context pumps an executor. */
typedef struct
{
  GSource *source;
  _Atomic XexThreadId poller; /* the last thread to prepare it; relaxed, as the lock orders it */

  /* The graph's own, guarded by its lock. */
  GList link;
  XexThreadId holder; /* the sleeper that holds the context, if any */
} XexContextWatch;

/* Entering gives a verdict to one sleeper of each cycle that it closes, and unparks it. */
void xex_wait_graph_enter (XexSleeper *sleeper);
void xex_wait_graph_leave (XexSleeper *sleeper);

/* Looks for cycles after a thread that stays awake has turned edges towards another. */
void xex_wait_graph_recheck (void);

/* These count threads that are awake and may yet end waits, under the graph's lock. A search makes
 * several passes, and if a count fell between two, it would refuse a worker that can run its job
 * itself. */
void xex_wait_graph_add_rescuer (guint *n_rescuers);
void xex_wait_graph_remove_rescuer (guint *n_rescuers);

/* Waits for any search in progress, which may have reached an executor or a pool through a future
 * that has settled since. So they call this before they free anything. */
void xex_wait_graph_sync (void);

/* A watch is removed before its source's context is freed. */
void xex_wait_graph_add_watch (XexContextWatch *watch);
void xex_wait_graph_remove_watch (XexContextWatch *watch);

/* NULL unless attached. g_source_get_context() would complain while the context is finalized. */
static inline GMainContext *
xex_context_watch_get_context (XexContextWatch *watch)
{
  return g_atomic_pointer_get (&watch->source->context);
}

static inline gboolean
xex_context_watch_is_held_here (XexContextWatch *watch)
{
  GMainContext *context = xex_context_watch_get_context (watch);

  return context != NULL && g_main_context_is_owner (context);
}

/* Whether @thread is stuck. */
gboolean xex_probe_thread (XexProbe *probe, XexThreadId thread);

/* Whether the thread that holds a context is stuck. If none does, the one that last polled it may
 * stand in. */
gboolean xex_probe_context (XexProbe *probe, XexContextWatch *watch);

/* For tests: the number of sleepers, timed or not, that nothing has woken yet. */
guint xex_wait_graph_count_asleep (void);
