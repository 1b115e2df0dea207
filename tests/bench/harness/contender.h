/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* What a library must provide to take part. A scenario drives every contender
 * through these same operations, so that all of them do the same work. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* How xexec is asked to admit a job. */
typedef enum
{
  BENCH_FORM_BLOCKING,
  BENCH_FORM_CANCELLABLE,
  BENCH_FORM_TIMEOUT,
  BENCH_FORM_TRY,
  BENCH_FORM_TRY_WITH_ERROR,
  BENCH_FORM_OFFER,
  BENCH_FORM_FUTURE,
} BenchForm;

typedef enum
{
  BENCH_PUMP_SOURCE,
  BENCH_PUMP_RUN,
  BENCH_PUMP_RUN_ONE,
  BENCH_PUMP_DRAIN_PENDING,
  BENCH_PUMP_DRAIN_FOR,
} BenchPump;

/* What varies from row to row. Zero stands for the default in brackets. */
typedef struct
{
  guint cpus;            /* how many the process may use [2] */
  gboolean neighbour;    /* another process spins on the same CPUs */
  guint producers;       /* [1] */
  guint workers;         /* [2] */
  gboolean caller_works; /* a peer's caller that can help is one of its workers */
  guint queue_size;      /* slots for each consumer, where bounded [1024] */
  guint batch;           /* jobs handed over, or in flight, together [1] */
  guint job_ns;          /* computation in each job */
  guint gap_ns;          /* time from one post to the next */
  gboolean destructor;   /* jobs have one */
  gsize items;           /* in a bulk call */
  gboolean uneven;       /* some items cost much more than others */
  gboolean roots;        /* floats cost a square root, not a multiplication */
  BenchForm form;
  gboolean fifo; /* this and the rest concern xexec alone */
  BenchPump pump;
} BenchParams;

/* A peer that can take several jobs in one step does so wherever xexec does. */
static inline guint
bench_handed_together (const BenchParams *params)
{
  return params->form == BENCH_FORM_OFFER ? params->batch : 1;
}

/* Into how many ranges a peer that has to be told cuts a loop. */
static inline guint
bench_count_ranges (const BenchParams *params)
{
  return params->uneven ? 512 : params->workers;
}

/* A job is its own user data, so a peer needs to carry only one pointer. */
typedef struct
{
  void (*func) (gpointer job, GError **error);
  GDestroyNotify destroy;
} BenchJob;

static inline void
bench_job_run (gpointer data)
{
  const BenchJob job = *(BenchJob *) data;

  job.func (data, NULL);
  if (job.destroy != NULL)
    job.destroy (data);
}

/* Work for a pool, whose result is wanted on the loop. */
typedef struct BenchRequest BenchRequest;
struct BenchRequest
{
  guint index; /* below BenchParams.batch; unique among those in flight */
  gint64 input;
  void (*done) (BenchRequest *request, gint64 result);
};

typedef void (*BenchRangeFunc) (gsize begin, gsize end, gpointer data, GError **error);
typedef gpointer (*BenchMapFunc) (gconstpointer item, gpointer data, GError **error);
typedef gpointer (*BenchCombineFunc) (gpointer left, gpointer right, gpointer data, GError **error);

typedef enum
{
  BENCH_ROLE_PEER,
  BENCH_ROLE_GLIB,      /* a peer that is GLib's own way */
  BENCH_ROLE_REFERENCE, /* does another job, so is never "the fastest peer" */
} BenchRole;

/* A contender has the operations that its rows need. Those that take a count
 * loop by themselves, which keeps our indirect call out of the figure. */
typedef struct
{
  const char *name;
  const char *note; /* how it differs from xexec, in a word or two */
  BenchRole role;
  gboolean bounded;

  gpointer (*open) (const BenchParams *params);
  void (*close) (gpointer self);

  /* Queue @job @n times: waiting for room; from inside a job (optional); and
   * without waiting, which returns how many were accepted. */
  void (*post) (gpointer self, BenchJob *job, guint64 n);
  void (*spawn) (gpointer self, BenchJob *job, guint64 n);
  guint64 (*try_post) (gpointer self, BenchJob *job, guint64 n);
  void (*wait_idle) (gpointer self);

  /* Loops: run() is called on the thread that opened it, the others in jobs. */
  void (*run) (gpointer self);
  void (*quit) (gpointer self);
  void (*set_timer) (gpointer self, gint64 deadline_ns, BenchJob *job);

  /* Has bench_answer() of 0 … @n - 1 worked out, and returns their sum. */
  gint64 (*call) (gpointer self, guint n);
  /* Has bench_answer() of the input worked out, and calls done() on the loop. */
  void (*request) (gpointer self, BenchRequest *request);

  /* Without map() and reduce(), the scenario builds them on for_each(). */
  void (*for_each) (gpointer self, gsize n, BenchRangeFunc func, gpointer data);
  GPtrArray *(*map) (gpointer self, gpointer *items, gsize n, BenchMapFunc func);
  gpointer (*reduce) (gpointer self, gpointer *items, gsize n, BenchCombineFunc func);
} BenchContender;

G_END_DECLS
