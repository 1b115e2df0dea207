/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <gio/gio.h>

/* What an async call has called back with. Start it zeroed. */
typedef struct
{
  GAsyncResult *result; /* NULL until then */
  gpointer source_object;
  GMainContext *context; /* that was dispatching */
  guint thread_id;
} TestReply;

/* A GAsyncReadyCallback that fills in a TestReply. A second call fails the test. */
void test_reply_receive (GObject *source_object, GAsyncResult *result, gpointer reply);

/* Runs @context until @reply has come there, and gives its result to the caller. The reply can
 * then be used again.
 */
GAsyncResult *test_reply_take (TestReply *reply, GMainContext *context);
