/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-pump-private.h"

/* The GSource that pumps an executor.
 *
 * While its loop is about to poll, it is a waiter in one of the executor's lists, and being
 * notified rings a descriptor of its own. Posters thus never touch the GMainContext, which may be
 * going away, and pay for a system call once per sleep of the loop. */
typedef struct
{
  GSource source;
  XexContextWatch watch;
  GList link; /* in the executor's list */
  XexBell bell;
  GSource *sentinel;
  XexWaiter waiter;

  /* Guarded by the lock, since any thread may destroy the source. */
  GMutex lock;
  XexOwnerExecutor *executor; /* NULL once detached */
  XexWaitList *armed;         /* where the waiter may be listed */
  atomic_bool detached;       /* for a dispatch in progress; only a hint until that ends */

  /* The last dispatch's spin, which learns from when another thread next rang. */
  XexSpin spin;
  gboolean gave_up;

  /* Written under the lock of the list that it is armed in. */
  gboolean rung;
  gint64 rung_at;
} Source;

static void
ring (XexWaiter *waiter, XexStatus status)
{
  Source *self = XEX_CONTAINER_OF (waiter, Source, waiter);

  if (xex_atomic_load (&self->watch.poller, relaxed) != xex_thread_get_id ())
    self->rung_at = xex_platform_get_time ();
  self->rung = TRUE;
  xex_bell_ring (&self->bell);
}

static XexStatus
poll_pump_ended (XexWaiter *waiter)
{
  XexOwnerExecutor *executor = waiter->data;

  return (xex_atomic_load (&executor->owner, seq_cst) & XEX_OWNER_PUMPING) ? XEX_STATUS_NOT_YET
                                                                           : XEX_STATUS_OK;
}

static void
disarm_locked (Source *self)
{
  if (self->armed != NULL)
    xex_wait_list_remove (g_steal_pointer (&self->armed), &self->waiter);
}

/* Gives whether the source is ready. If not, and @arm is set, it will be rung when it may be. */
static gboolean
update (Source *self, gboolean arm)
{
  gboolean ready = FALSE;

  g_mutex_lock (&self->lock);
  disarm_locked (self);

  if (self->executor != NULL)
    {
      XexOwnerExecutor *executor = self->executor;
      gsize owner = xex_atomic_load (&executor->owner, seq_cst);
      XexWaitList *list = &executor->consumers;

      /* If another thread is bound, this source never gets to pump, and only waits to be removed.
       * If a pump is active, the jobs are that pump's until it ends. */
      self->waiter.poll = xex_pump_poll;
      if ((owner & XEX_OWNER_BOUND) && !xex_owner_is_here (owner))
        {
          list = &executor->terminal_waiters;
          self->waiter.poll = xex_owner_executor_poll_terminal;
        }
      else if (owner & XEX_OWNER_PUMPING)
        {
          list = &executor->pump_waiters;
          self->waiter.poll = poll_pump_ended;
        }

      ready = self->waiter.poll (&self->waiter) == XEX_STATUS_OK;
      if (!ready && arm)
        xex_wait_list_append (self->armed = list, &self->waiter);
    }

  g_mutex_unlock (&self->lock);

  return ready;
}

static gboolean
source_prepare (GSource *source, int *timeout)
{
  Source *self = (Source *) source;

  *timeout = -1;
  xex_atomic_store (&self->watch.poller, xex_thread_get_id (), relaxed);

  return update (self, TRUE);
}

static gboolean
source_check (GSource *source)
{
  return update ((Source *) source, FALSE);
}

/* Spins for the next job, which spares a steady poster the cost of waking the loop. */
static gboolean
linger (Source *self, XexPump *pump, guint gap_ns)
{
  xex_spin_begin (&self->spin, XEX_SPIN_WORK);
  while (self->spin.now < pump->budget->deadline && xex_spin_again (&self->spin, gap_ns))
    if (xex_pump_is_needed (pump->executor))
      {
        xex_spin_learn (&self->spin, self->spin.now);
        return TRUE;
      }

  self->gave_up = self->spin.now < pump->budget->deadline;

  return FALSE;
}

static void
run_jobs (Source *self, XexPump *pump)
{
  guint64 n_before = 0;

  while (xex_pump_drain (pump) && pump->n_run > n_before &&
         linger (self, pump, pump->n_run > n_before + 1 ? pump->executor->intake.gap_ns : 0))
    n_before = pump->n_run;
}

static gboolean
source_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  Source *self = (Source *) source;
  g_autoptr (XexOwnerExecutor) executor = NULL;
  XexBudget budget;
  XexPump pump = { .n_allowed = G_MAXUINT64,
                   .budget = &budget,
                   .source_detached = &self->detached };
  XexStatus status;

  g_mutex_lock (&self->lock);
  disarm_locked (self);
  g_set_object (&executor, self->executor);
  g_mutex_unlock (&self->lock);

  if (executor == NULL)
    return G_SOURCE_REMOVE;

  if (self->rung)
    xex_bell_silence (&self->bell);
  if (self->gave_up)
    xex_spin_learn (&self->spin, self->rung_at);
  self->rung = self->gave_up = FALSE;
  self->rung_at = G_MAXINT64;

  status = xex_pump_begin (&pump, executor);
  if (status == XEX_STATUS_NOT_OWNER)
    return !xex_owner_executor_is_terminal (executor);
  if (status != XEX_STATUS_OK)
    return G_SOURCE_CONTINUE;

  xex_budget_begin (&budget, xex_atomic_load (&executor->dispatch_budget, relaxed));
  run_jobs (self, &pump);
  xex_pump_end (&pump, NULL);

  return !xex_pump_is_spent (executor);
}

static void
detach (gpointer data)
{
  Source *self = data;
  g_autoptr (XexOwnerExecutor) executor = NULL;

  g_mutex_lock (&self->lock);
  disarm_locked (self);
  executor = g_steal_pointer (&self->executor);
  xex_atomic_store (&self->detached, TRUE, seq_cst);
  g_mutex_unlock (&self->lock);

  if (executor != NULL)
    xex_owner_executor_remove_source (executor, &self->link);
}

static void
source_finalize (GSource *source)
{
  Source *self = (Source *) source;

  /* If it was never attached, it has not been destroyed. */
  g_source_set_callback (self->sentinel, NULL, NULL, NULL);
  g_source_unref (self->sentinel);

  xex_bell_clear (&self->bell);
  g_mutex_clear (&self->lock);
}

/* GLib only tells a source of its destruction by dropping its callback, and the user is free to
 * replace that. So the callback that detaches it belongs to a child, which is never ready. */
static void
add_sentinel (Source *self)
{
  static GSourceFuncs never_ready;

  self->sentinel = g_source_new (&never_ready, sizeof (GSource));
  g_source_set_callback (self->sentinel, NULL, self, detach);
  g_source_add_child_source (&self->source, self->sentinel);
}

/* Lets bindings set a callback, though none is needed or called. */
static gboolean
ignore_closure (gpointer closure)
{
  return G_SOURCE_CONTINUE;
}

/**
 * xex_owner_executor_create_source:
 * @self: an executor
 *
 * Makes a source that pumps @self, at %G_PRIORITY_DEFAULT_IDLE. It needs no callback. Use it in
 * place of xex_owner_executor_attach() to choose another priority.
 *
 * Each dispatch runs jobs for #XexOwnerExecutor:dispatch-budget. With none to run, the loop sleeps.
 * If a job runs a nested main loop, later jobs wait until it has returned.
 *
 * The source keeps the executor alive, and removes itself once that is terminal. Destroying it, or
 * its context, only detaches: queued jobs stay for another pump, and other threads may go on
 * posting.
 *
 * Returns: (transfer full): the source
 *
 * Since: 1.0
 */
GSource *
xex_owner_executor_create_source (XexOwnerExecutor *self)
{
  static GSourceFuncs funcs = { source_prepare, source_check, source_dispatch, source_finalize,
                                ignore_closure };
  GSource *base;
  Source *source;

  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), NULL);

  base = g_source_new (&funcs, sizeof (Source));
  g_source_set_static_name (base, "[xexec] owner executor");
  g_source_set_priority (base, G_PRIORITY_DEFAULT_IDLE);

  /* It keeps out of a nested loop by itself, which GLib would do with system calls. */
  g_source_set_can_recurse (base, TRUE);

  source = (Source *) base;
  source->executor = g_object_ref (self);
  source->waiter = (XexWaiter){ .notify = ring, .data = self };
  source->watch.source = base;
  source->link.data = &source->watch;
  g_mutex_init (&source->lock);
  xex_bell_init (&source->bell);
  g_source_add_unix_fd (base, source->bell.read_fd, G_IO_IN);
  add_sentinel (source);
  xex_owner_executor_add_source (self, &source->link);

  return base;
}

/**
 * xex_owner_executor_attach:
 * @self: an executor
 * @context: (nullable): a main context, or %NULL for the global default one
 *
 * Lets a main loop pump @self, after its input, timers and drawing. See
 * xex_owner_executor_create_source().
 *
 * Returns: the id of the source in @context
 *
 * Since: 1.0
 */
guint
xex_owner_executor_attach (XexOwnerExecutor *self, GMainContext *context)
{
  g_autoptr (GSource) source = NULL;

  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), 0);

  source = xex_owner_executor_create_source (self);

  return g_source_attach (source, context);
}
