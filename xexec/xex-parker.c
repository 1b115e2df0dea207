/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-parker-private.h"

#include <string.h>

#include "xexec/xex-atomic-private.h"

typedef struct
{
  GMutex lock;
  GCond cond;
  atomic_uint ticket; /* written under the lock */
} Parker;

/* Threads that share a parker only cost each other spurious wake-ups. */
static Parker parkers[1024];

XEX_DEFINE_FORK_HANDLER (reset_parkers) { memset (parkers, 0, sizeof parkers); }

static Parker *
get_parker (XexThreadId thread)
{
  return &parkers[thread % G_N_ELEMENTS (parkers)];
}

guint
xex_parker_get_ticket (void)
{
  return xex_atomic_load (&get_parker (xex_thread_get_id ())->ticket, seq_cst);
}

void
xex_parker_park (guint ticket, gint64 deadline)
{
  Parker *parker = get_parker (xex_thread_get_id ());

  g_mutex_lock (&parker->lock);
  if (xex_atomic_load (&parker->ticket, relaxed) == ticket)
    {
      if (deadline == XEX_NO_DEADLINE)
        g_cond_wait (&parker->cond, &parker->lock);
      else
        g_cond_wait_until (&parker->cond, &parker->lock, deadline);
    }
  g_mutex_unlock (&parker->lock);
}

void
xex_parker_unpark (XexThreadId thread)
{
  Parker *parker = get_parker (thread);

  g_mutex_lock (&parker->lock);
  xex_atomic_add (&parker->ticket, 1);
  g_mutex_unlock (&parker->lock);
  g_cond_broadcast (&parker->cond);
}
