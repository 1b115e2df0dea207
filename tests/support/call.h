/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <glib.h>

/* A call that runs on a thread of its own, and whose outcome the test collects. */
typedef struct TestCall TestCall;

typedef gboolean (*TestCallFunc) (gpointer data, GError **error);

TestCall *test_call_start (TestCallFunc func, gpointer data);

gboolean test_call_has_returned (TestCall *call);

/* What test_thread_id() gives on the call's thread. */
guint test_call_get_thread_id (TestCall *call);

/* Joins the thread, frees @call, and gives what the function gave. */
gboolean test_call_finish (TestCall *call, GError **error);

/* Starts and finishes a call. */
gboolean test_call_elsewhere (TestCallFunc func, gpointer data, GError **error);

/* Names the calling thread. Unlike a GThread's address it is never reused and costs no
 * allocation. It is never 0.
 */
guint test_thread_id (void);
