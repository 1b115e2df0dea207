/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "call.h"

#include <stdatomic.h>

struct TestCall
{
  TestCallFunc func;
  gpointer data;
  GThread *thread;
  guint thread_id;

  /* Valid once returned is set. */
  gboolean result;
  GError *error;
  atomic_bool returned;
};

static _Thread_local guint current_thread_id;

static guint
next_thread_id (void)
{
  static atomic_uint last;

  return atomic_fetch_add_explicit (&last, 1, memory_order_relaxed) + 1;
}

guint
test_thread_id (void)
{
  if (current_thread_id == 0)
    current_thread_id = next_thread_id ();

  return current_thread_id;
}

static gpointer
run_call (gpointer data)
{
  TestCall *call = data;

  current_thread_id = call->thread_id;
  call->result = call->func (call->data, &call->error);
  atomic_store (&call->returned, TRUE);

  return NULL;
}

TestCall *
test_call_start (TestCallFunc func, gpointer data)
{
  TestCall *call = g_new0 (TestCall, 1);

  call->func = func;
  call->data = data;
  call->thread_id = next_thread_id ();
  call->thread = g_thread_new ("test-call", run_call, call);

  return call;
}

gboolean
test_call_has_returned (TestCall *call)
{
  return atomic_load (&call->returned);
}

guint
test_call_get_thread_id (TestCall *call)
{
  return call->thread_id;
}

gboolean
test_call_finish (TestCall *call, GError **error)
{
  gboolean result;

  g_thread_join (call->thread);
  result = call->result;
  if (call->error != NULL)
    g_propagate_error (error, call->error);
  g_free (call);

  return result;
}

gboolean
test_call_elsewhere (TestCallFunc func, gpointer data, GError **error)
{
  return test_call_finish (test_call_start (func, data), error);
}
