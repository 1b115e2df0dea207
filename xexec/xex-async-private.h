/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-courier-private.h"
#include "xexec/xex-wait-list-private.h"

/* An async call: a waiter with no thread behind it. It always ends in a callback on the caller's
 * context, where it also lets go of everything that it holds for the caller. */

typedef struct XexAsync XexAsync;

typedef struct
{
  const char *subject;
  gsize size; /* of a struct that starts with an XexAsync */

  /* On the caller's context: cleans up, and gives the final status. */
  XexStatus (*finish) (XexAsync *async, XexStatus status, GError **error);

  /* Optional, for a call with a second stage. @proceed runs under the list's lock when the wait has
   * succeeded, and must lead to xex_async_complete(). @cancel runs on a cancellation after that. */
  void (*proceed) (XexAsync *async);
  void (*cancel) (XexAsync *async);
} XexAsyncClass;

struct XexAsync
{
  const XexAsyncClass *klass;
  GTask *task;
  XexCourier *courier;
  gulong cancel_handler;
  XexWaiter waiter;
  guint fork_generation; /* of the list */

  /* Written by whoever completes it. */
  XexStatus status;
  XexParcel parcel;

  /* Keeps a cancel handler, which may outlive the call, away from a list that is gone. */
  GMutex lock;
  XexWaitList *list;
};

/* The rest of the struct is zeroed. It must go to xex_async_wait() or xex_async_complete(). */
gpointer xex_async_new (const XexAsyncClass *klass,
                        gpointer source_object,
                        gpointer source_tag,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data);

/* Completes it once @poll succeeds or it is cancelled. @list must live until it is finished.
 * @fork_generation is that of the list's owner; see xex_is_inherited(). */
void xex_async_wait (XexAsync *async,
                     XexWaitList *list,
                     guint fork_generation,
                     XexPollFunc poll,
                     gpointer data);

/* From any thread, and under any lock. */
void xex_async_complete (XexAsync *async, XexStatus status);

/* The body of a _finish function. */
gboolean xex_async_get_result (GAsyncResult *result,
                               gpointer source_object,
                               gpointer source_tag,
                               GError **error);
