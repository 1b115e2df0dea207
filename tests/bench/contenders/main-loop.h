/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The operations of every contender that runs on GLib's default main context. Its instance
 * starts with a BenchMainLoop. */

#pragma once

#include "contenders/contenders.h"

typedef struct
{
  GMainLoop *loop;
} BenchMainLoop;

/* Allocates an instance of @size. The caller holds the context from now on, as a program's main
 * thread does, so that nothing depends on whether the loop has started yet. */
gpointer bench_main_loop_new (gsize size);
gpointer bench_main_loop_open (const BenchParams *params);
void bench_main_loop_close (gpointer self);

void bench_main_loop_run (gpointer self);
void bench_main_loop_quit (gpointer self);
void bench_main_loop_set_timer (gpointer self, gint64 deadline_ns, BenchJob *job);

/* A GSourceFunc that runs a BenchJob once. */
gboolean bench_main_loop_run_job (gpointer job);
