/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "reply.h"

#include "support.h"

void
test_reply_receive (GObject *source_object, GAsyncResult *result, gpointer reply)
{
  TestReply *self = reply;

  g_assert_null (self->result);
  g_assert_nonnull (g_main_current_source ());

  self->result = g_object_ref (result);
  self->source_object = source_object;
  self->context = g_source_get_context (g_main_current_source ());
  self->thread_id = test_thread_id ();
}

GAsyncResult *
test_reply_take (TestReply *reply, GMainContext *context)
{
  test_iterate_until (context, reply->result != NULL);
  g_assert_true (reply->context == context);
  g_assert_cmpuint (reply->thread_id, ==, test_thread_id ());

  return g_steal_pointer (&reply->result);
}
