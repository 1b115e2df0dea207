/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <glib.h>
#include <pthread.h>

/* Names a thread. Unlike an address, it is never reused. 0 is nobody. */
typedef gsize XexThreadId;

typedef struct XexWorker XexWorker;

/* What a thread waits for. It learns for each kind how long spinning pays. */
typedef enum
{
  XEX_SPIN_WORK,
  XEX_SPIN_ROOM,
  XEX_SPIN_RESULT,
  XEX_N_SPIN_KINDS,
} XexSpinKind;

/* All that the library keeps per thread. It needs no destructor, and must stay small: it comes out
 * of the loader's reserve when a binding opens the library. */
typedef struct
{
  XexThreadId id;    /* 0 until xex_thread_get_id() */
  XexWorker *worker; /* if this is a pool's thread */
  guint queue_hint;  /* the queue that last took a job from this thread, in whichever pool */

  /* See xex-spin-private.h and xex-pace-private.h. */
  guint spin_ns[XEX_N_SPIN_KINDS];
  guint n_early_yields;
  guint nap_ns;
  guint yield_ban_ns;
  gint64 yield_ban_end;
  gint64 paced_at;

  /* Asked now and then during a sleep whether to end it, so that an interpreter sees signals. */
  GSourceFunc is_interrupted;
  gpointer interrupt_data;
} XexThread;

G_GNUC_INTERNAL extern _Thread_local XexThread xex_thread;

/* Starts at 1, and goes up in each forked child. Only written while there is a single thread. */
G_GNUC_INTERNAL extern guint xex_fork_generation;

/* Whether what was made in @generation comes from a parent process. 0 is for what a fork makes no
 * difference to. */
static inline gboolean
xex_is_inherited (guint generation)
{
  return generation != xex_fork_generation && generation != 0;
}

XexThreadId xex_thread_assign_id (void);

static inline XexThreadId
xex_thread_get_id (void)
{
  return G_LIKELY (xex_thread.id != 0) ? xex_thread.id : xex_thread_assign_id ();
}

/* Defines a function that runs in each forked child. Threads that held locks do not exist there. */
#define XEX_DEFINE_FORK_HANDLER(name)                                                              \
  static void name (void);                                                                         \
  __attribute__ ((constructor)) static void name##_register (void)                                 \
  {                                                                                                \
    pthread_atfork (NULL, NULL, name);                                                             \
  }                                                                                                \
  static void name (void)
