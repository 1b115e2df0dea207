/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* What xexec's contenders share with each other, and with the scenarios that have no peer. */

#pragma once

#include "contenders/main-loop.h"

#include <xexec/xexec.h>

/* Long enough never to pass. */
#define BENCH_XEXEC_TIMEOUT_US ((gint64) 600 * G_USEC_PER_SEC)

typedef struct
{
  BenchMainLoop base;
  BenchParams params;
  GCancellable *cancellable;  /* for BENCH_FORM_CANCELLABLE */
  XexOwnerExecutor *executor; /* this and the rest are NULL until they are added */
  GSource *source;
  XexPool *pool;
} BenchXexec;

/* Allocates an instance of @size, which starts with a BenchXexec. */
gpointer bench_xexec_new (const BenchParams *params, gsize size);
void bench_xexec_add_executor (BenchXexec *self);
void bench_xexec_add_pool (BenchXexec *self);
void bench_xexec_close (gpointer data);

/* XexTaskFuncs: for a BenchJob, and for bench_answer() of an integer in a pointer. */
void bench_xexec_run_job (XexFuture *future, gpointer job, GError **error);
void bench_xexec_answer (XexFuture *future, gpointer input, GError **error);

typedef void (*BenchXexecOffer) (BenchXexec *self, const XexJob *jobs, gsize n_jobs);
typedef XexFuture *(*BenchXexecSubmit) (BenchXexec *self, XexTaskFunc func, gpointer data);

/* Hands @job over @n times, in batches, through @offer. */
void bench_xexec_offer (BenchXexec *self, BenchJob *job, guint64 n, BenchXexecOffer offer);

/* BenchContender.call, on futures that @submit makes with bench_xexec_answer(). */
gint64 bench_xexec_call (BenchXexec *self, guint n, BenchXexecSubmit submit);
