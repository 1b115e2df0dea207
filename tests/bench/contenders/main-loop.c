/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "contenders/main-loop.h"

gpointer
bench_main_loop_new (gsize size)
{
  BenchMainLoop *self = g_malloc0 (size);

  g_assert_true (g_main_context_acquire (NULL));
  self->loop = g_main_loop_new (NULL, FALSE);
  return self;
}

gpointer
bench_main_loop_open (const BenchParams *params)
{
  return bench_main_loop_new (sizeof (BenchMainLoop));
}

void
bench_main_loop_close (gpointer self)
{
  g_main_loop_unref (((BenchMainLoop *) self)->loop);
  g_main_context_release (NULL);
  g_free (self);
}

void
bench_main_loop_run (gpointer self)
{
  g_main_loop_run (((BenchMainLoop *) self)->loop);
}

void
bench_main_loop_quit (gpointer self)
{
  g_main_loop_quit (((BenchMainLoop *) self)->loop);
}

gboolean
bench_main_loop_run_job (gpointer job)
{
  bench_job_run (job);
  return G_SOURCE_REMOVE;
}

void
bench_main_loop_set_timer (gpointer self, gint64 deadline_ns, BenchJob *job)
{
  g_autoptr (GSource) timer = g_timeout_source_new (0);

  /* An interval counts whole milliseconds, which is too coarse for 60 Hz. */
  g_source_set_ready_time (timer, deadline_ns / 1000 + 1);
  g_source_set_callback (timer, bench_main_loop_run_job, job, NULL);
  g_source_attach (timer, NULL);
}
