/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-owner-executor-private.h"

/* Who an executor's owner is. */

#define OWNER_BITS (XEX_OWNER_PUMPING | XEX_OWNER_BOUND)

XexStatus
xex_owner_executor_claim (XexOwnerExecutor *self, guint bit)
{
  gsize here = xex_thread_get_id () << XEX_OWNER_SHIFT;
  gsize owner = xex_atomic_load (&self->owner, relaxed);

  /* A thread that is bound keeps all others out. One that only pumps keeps them from binding. */
  gsize excluding = bit == XEX_OWNER_BOUND ? OWNER_BITS : XEX_OWNER_BOUND;

  do
    {
      if (!xex_owner_is_here (owner) && (owner & excluding))
        return XEX_STATUS_NOT_OWNER;
      if (owner & bit & XEX_OWNER_PUMPING)
        return XEX_STATUS_ALREADY_PUMPING;
    }
  while (!xex_atomic_cas (&self->owner, &owner, here | (owner & OWNER_BITS) | bit));

  return XEX_STATUS_OK;
}

void
xex_owner_executor_end_pumping (XexOwnerExecutor *self, const atomic_bool *source_detached)
{
  gsize owner = xex_atomic_and (&self->owner, ~(gsize) XEX_OWNER_PUMPING);

  xex_wait_list_update (&self->pump_waiters);

  /* Mail is out of sight while a pump collects it, so a source may have slept through some that
   * this pump has left over. */
  xex_wait_list_update (&self->consumers);

  /* The executor's waiters now depend on the thread of a context, which may be asleep. A source
   * that lives on keeps this thread among those. One that was destroyed has searched the graph, but
   * may have found this pump still going. */
  if ((source_detached == NULL || xex_atomic_load (source_detached, seq_cst)) &&
      !(owner & XEX_OWNER_BOUND) && xex_atomic_load (&self->n_sources, seq_cst) > 0)
    xex_wait_graph_recheck ();
}

void
xex_owner_executor_add_source (XexOwnerExecutor *self, GList *link)
{
  xex_wait_graph_add_watch (link->data);

  g_mutex_lock (&self->sources_lock);
  g_queue_push_tail_link (&self->watches, link);
  xex_atomic_store (&self->n_sources, self->watches.length, seq_cst);
  g_mutex_unlock (&self->sources_lock);
}

void
xex_owner_executor_remove_source (XexOwnerExecutor *self, GList *link)
{
  g_mutex_lock (&self->sources_lock);
  g_queue_unlink (&self->watches, link);
  xex_atomic_store (&self->n_sources, self->watches.length, seq_cst);
  g_mutex_unlock (&self->sources_lock);

  xex_wait_graph_remove_watch (link->data);
}

static gboolean
has_source (XexOwnerExecutor *self, gboolean (*matches) (XexContextWatch *watch))
{
  gboolean found = FALSE;

  g_mutex_lock (&self->sources_lock);
  for (GList *link = self->watches.head; link != NULL && !found; link = link->next)
    found = matches (link->data);
  g_mutex_unlock (&self->sources_lock);

  return found;
}

static gboolean
was_polled (XexContextWatch *watch)
{
  return xex_atomic_load (&watch->poller, relaxed) != 0;
}

gboolean
xex_owner_executor_has_polled_source (XexOwnerExecutor *self)
{
  return has_source (self, was_polled);
}

gboolean
xex_owner_executor_is_owner (XexOwnerExecutor *self)
{
  gsize owner = xex_atomic_load (&self->owner, seq_cst);

  if (owner & OWNER_BITS)
    return xex_owner_is_here (owner);

  return has_source (self, xex_context_watch_is_held_here);
}

/* Pumped by hand it has no owner between pumps, so then it is only stalled if it has sources. */
static gboolean
are_sources_stuck (XexOwnerExecutor *self, XexProbe *probe)
{
  guint n_attached = 0, n_stuck = 0;

  g_mutex_lock (&self->sources_lock);
  for (GList *link = self->watches.head; link != NULL && n_stuck == n_attached; link = link->next)
    if (xex_context_watch_get_context (link->data) != NULL)
      {
        n_attached++;
        n_stuck += xex_probe_context (probe, link->data);
      }
  g_mutex_unlock (&self->sources_lock);

  return n_attached > 0 && n_stuck == n_attached;
}

gboolean
xex_owner_executor_is_stalled (XexIntake *intake, XexProbe *probe)
{
  XexOwnerExecutor *self = XEX_CONTAINER_OF (intake, XexOwnerExecutor, intake);
  gsize owner = xex_atomic_load (&self->owner, seq_cst);

  if (owner & OWNER_BITS)
    return xex_probe_thread (probe, owner >> XEX_OWNER_SHIFT);

  return are_sources_stuck (self, probe);
}

/**
 * xex_owner_executor_bind_thread:
 * @self: an executor
 * @error: return location for an error
 *
 * Makes the calling thread the owner for good, also between pumps. A pump on any other thread then
 * fails with %XEX_ERROR_NOT_OWNER, as does this call while another thread is bound or pumping.
 *
 * Use it for a resource that is tied to one thread, and in a loop that pumps by hand: it lets xexec
 * tell when that thread is about to wait for itself.
 *
 * Returns: whether the caller is bound
 *
 * Since: 1.0
 */
gboolean
xex_owner_executor_bind_thread (XexOwnerExecutor *self, GError **error)
{
  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), FALSE);

  if (self->construct_error != NULL)
    return xex_owner_executor_report (self, XEX_STATUS_CLOSED, error);

  return xex_owner_executor_report (self, xex_owner_executor_claim (self, XEX_OWNER_BOUND), error);
}

/**
 * xex_owner_executor_is_owner_thread:
 * @self: an executor
 *
 * Checks whether the caller is inside a pump of @self, as its jobs are. Being bound or holding the
 * main context is not enough.
 *
 * Returns: whether this thread is pumping
 *
 * Since: 1.0
 */
gboolean
xex_owner_executor_is_owner_thread (XexOwnerExecutor *self)
{
  gsize owner;

  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), FALSE);

  /* Only this thread can have written a value that makes it true. */
  owner = xex_atomic_load (&self->owner, relaxed);

  return (owner & XEX_OWNER_PUMPING) && xex_owner_is_here (owner);
}

/**
 * xex_owner_executor_assert_owner_thread:
 * @self: an executor
 * @error: return location for %XEX_ERROR_NOT_OWNER
 *
 * Like xex_owner_executor_is_owner_thread(), with an error to pass on.
 *
 * Returns: whether this thread is pumping
 *
 * Since: 1.0
 */
gboolean
xex_owner_executor_assert_owner_thread (XexOwnerExecutor *self, GError **error)
{
  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), FALSE);

  if (self->construct_error != NULL)
    return xex_owner_executor_report (self, XEX_STATUS_CLOSED, error);

  return xex_owner_executor_is_owner_thread (self) ||
         xex_owner_executor_report (self, XEX_STATUS_NOT_OWNER, error);
}
