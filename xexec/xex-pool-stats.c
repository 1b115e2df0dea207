/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-pool-private.h"

#include <string.h>

/* A pool's statistics, as a snapshot and as properties. */

/* clang-format off */
#define FIELD(name, type, blurb) \
  { #name, blurb, type, G_STRUCT_OFFSET (XexPoolStats, name), G_SIZEOF_MEMBER (XexPoolStats, name) }
/* clang-format on */

static const struct
{
  const char *name;
  const char *blurb;
  GType type;
  gsize offset;
  gsize size;
} fields[] = {
  /**
   * XexPool:queued:
   *
   * The number of jobs accepted and not yet started.
   *
   * Since: 1.0
   */
  FIELD (queued, G_TYPE_UINT, "Jobs waiting to start"),
  /**
   * XexPool:running:
   *
   * The number of jobs whose function or destructor is running.
   *
   * Since: 1.0
   */
  FIELD (running, G_TYPE_UINT, "Jobs running"),
  /**
   * XexPool:submitted:
   *
   * The number of jobs ever accepted.
   *
   * Since: 1.0
   */
  FIELD (submitted, G_TYPE_UINT64, "Jobs accepted"),
  /**
   * XexPool:completed:
   *
   * The number of jobs that were executed or cancelled.
   *
   * Since: 1.0
   */
  FIELD (completed, G_TYPE_UINT64, "Jobs executed or cancelled"),
  /**
   * XexPool:executed:
   *
   * The number of jobs that ran.
   *
   * Since: 1.0
   */
  FIELD (executed, G_TYPE_UINT64, "Jobs that ran"),
  /**
   * XexPool:stolen:
   *
   * The number of jobs that a worker took from another's queue.
   *
   * Since: 1.0
   */
  FIELD (stolen, G_TYPE_UINT64, "Jobs stolen"),
  /**
   * XexPool:cancelled:
   *
   * The number of accepted jobs that never ran.
   *
   * Since: 1.0
   */
  FIELD (cancelled, G_TYPE_UINT64, "Jobs that never ran"),
  /**
   * XexPool:rejected:
   *
   * The number of jobs refused as full, timed out, too large or closed.
   *
   * Since: 1.0
   */
  FIELD (rejected, G_TYPE_UINT64, "Jobs refused"),
  /**
   * XexPool:failed:
   *
   * The number of executed jobs that failed.
   *
   * Since: 1.0
   */
  FIELD (failed, G_TYPE_UINT64, "Jobs that failed"),
  /**
   * XexPool:closed:
   *
   * Whether admission has stopped.
   *
   * Since: 1.0
   */
  FIELD (closed, G_TYPE_BOOLEAN, "Whether admission has stopped"),
  /**
   * XexPool:cancelling:
   *
   * Whether xex_pool_cancel() has been called.
   *
   * Since: 1.0
   */
  FIELD (cancelling, G_TYPE_BOOLEAN, "Whether the pool was cancelled"),
};

/* The bits of the first two fields, which are the ones that can go down again. */
#define LEVEL_FIELDS 3u

static GParamSpec *properties[G_N_ELEMENTS (fields)];

G_DEFINE_BOXED_TYPE (XexPoolStats, xex_pool_stats, xex_pool_stats_copy, xex_pool_stats_free)

void
xex_pool_install_stats_properties (GObjectClass *object_class, guint first_id)
{
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    {
      const char *name = fields[i].name, *blurb = fields[i].blurb;

      if (fields[i].type == G_TYPE_UINT)
        properties[i] = g_param_spec_uint (name, NULL, blurb, 0, G_MAXUINT, 0, flags);
      else if (fields[i].type == G_TYPE_UINT64)
        properties[i] = g_param_spec_uint64 (name, NULL, blurb, 0, G_MAXUINT64, 0, flags);
      else
        properties[i] = g_param_spec_boolean (name, NULL, blurb, FALSE, flags);

      g_object_class_install_property (object_class, first_id + i, properties[i]);
    }
}

static XexPoolStats
take_snapshot (XexPool *self)
{
  XexPoolStats stats = { .threads = self->threads, .queue_limit = self->queue_limit };

  xex_scheduler_get_stats (&self->scheduler, &stats);
  stats.closed |= self->construct_error != NULL;

  return stats;
}

void
xex_pool_get_stats_property (XexPool *self, guint index, GValue *value)
{
  XexPoolStats stats = take_snapshot (self);

  if (fields[index].type == G_TYPE_UINT)
    g_value_set_uint (value, G_STRUCT_MEMBER (guint, &stats, fields[index].offset));
  else if (fields[index].type == G_TYPE_UINT64)
    g_value_set_uint64 (value, G_STRUCT_MEMBER (guint64, &stats, fields[index].offset));
  else
    g_value_set_boolean (value, G_STRUCT_MEMBER (gboolean, &stats, fields[index].offset));
}

guint
xex_pool_compare_stats (const XexPoolStats *before, const XexPoolStats *after)
{
  guint changes = 0;

  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    if (memcmp (G_STRUCT_MEMBER_P (before, fields[i].offset),
                G_STRUCT_MEMBER_P (after, fields[i].offset), fields[i].size) != 0)
      changes |= 1u << i;

  /* If jobs have passed through, somebody may have read other levels in between. */
  if (before->submitted != after->submitted || before->completed != after->completed)
    changes |= LEVEL_FIELDS;

  return changes;
}

void
xex_pool_notify_stats (XexPool *self, guint changes)
{
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    if (changes & 1u << i)
      g_object_notify_by_pspec (G_OBJECT (self), properties[i]);
}

/**
 * xex_pool_stats_copy:
 * @self: a snapshot
 *
 * Copies a snapshot to the heap.
 *
 * Returns: (transfer full): the copy
 *
 * Since: 1.0
 */
XexPoolStats *
xex_pool_stats_copy (const XexPoolStats *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_memdup2 (self, sizeof *self);
}

/**
 * xex_pool_stats_free:
 * @self: (transfer full): a snapshot from xex_pool_stats_copy()
 *
 * Frees a snapshot.
 *
 * Since: 1.0
 */
void
xex_pool_stats_free (XexPoolStats *self)
{
  g_free (self);
}

/**
 * xex_pool_get_stats:
 * @self: a pool
 * @stats: (out caller-allocates): where to put the snapshot
 *
 * Takes a snapshot of the statistics. Unlike separate reads of the properties, its figures add up.
 *
 * A job that ran is counted by the time its future has settled. For final figures, call
 * xex_pool_wait_idle() first.
 *
 * Since: 1.0
 */
void
xex_pool_get_stats (XexPool *self, XexPoolStats *stats)
{
  g_return_if_fail (XEX_IS_POOL (self));
  g_return_if_fail (stats != NULL);

  *stats = take_snapshot (self);
}

/**
 * xex_pool_get_queued:
 * @self: a pool
 *
 * Gets #XexPool:queued.
 *
 * Returns: the number of jobs accepted and not yet started
 *
 * Since: 1.0
 */
guint
xex_pool_get_queued (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), 0);

  return take_snapshot (self).queued;
}

/**
 * xex_pool_get_running:
 * @self: a pool
 *
 * Gets #XexPool:running.
 *
 * Returns: the number of jobs whose function or destructor is running
 *
 * Since: 1.0
 */
guint
xex_pool_get_running (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), 0);

  return take_snapshot (self).running;
}

/**
 * xex_pool_get_submitted:
 * @self: a pool
 *
 * Gets #XexPool:submitted.
 *
 * Returns: the number of jobs ever accepted
 *
 * Since: 1.0
 */
guint64
xex_pool_get_submitted (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), 0);

  return take_snapshot (self).submitted;
}

/**
 * xex_pool_get_completed:
 * @self: a pool
 *
 * Gets #XexPool:completed.
 *
 * Returns: the number of jobs that were executed or cancelled
 *
 * Since: 1.0
 */
guint64
xex_pool_get_completed (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), 0);

  return take_snapshot (self).completed;
}

/**
 * xex_pool_get_executed:
 * @self: a pool
 *
 * Gets #XexPool:executed.
 *
 * Returns: the number of jobs that ran
 *
 * Since: 1.0
 */
guint64
xex_pool_get_executed (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), 0);

  return take_snapshot (self).executed;
}

/**
 * xex_pool_get_stolen:
 * @self: a pool
 *
 * Gets #XexPool:stolen.
 *
 * Returns: the number of jobs that a worker took from another's queue
 *
 * Since: 1.0
 */
guint64
xex_pool_get_stolen (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), 0);

  return take_snapshot (self).stolen;
}

/**
 * xex_pool_get_cancelled:
 * @self: a pool
 *
 * Gets #XexPool:cancelled.
 *
 * Returns: the number of accepted jobs that never ran
 *
 * Since: 1.0
 */
guint64
xex_pool_get_cancelled (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), 0);

  return take_snapshot (self).cancelled;
}

/**
 * xex_pool_get_rejected:
 * @self: a pool
 *
 * Gets #XexPool:rejected.
 *
 * Returns: the number of jobs refused as full, timed out, too large or closed
 *
 * Since: 1.0
 */
guint64
xex_pool_get_rejected (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), 0);

  return take_snapshot (self).rejected;
}

/**
 * xex_pool_get_failed:
 * @self: a pool
 *
 * Gets #XexPool:failed.
 *
 * Returns: the number of executed jobs that failed
 *
 * Since: 1.0
 */
guint64
xex_pool_get_failed (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), 0);

  return take_snapshot (self).failed;
}

/**
 * xex_pool_get_closed:
 * @self: a pool
 *
 * Gets #XexPool:closed.
 *
 * Returns: whether admission has stopped
 *
 * Since: 1.0
 */
gboolean
xex_pool_get_closed (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), FALSE);

  return take_snapshot (self).closed;
}

/**
 * xex_pool_get_cancelling:
 * @self: a pool
 *
 * Gets #XexPool:cancelling.
 *
 * Returns: whether xex_pool_cancel() has been called
 *
 * Since: 1.0
 */
gboolean
xex_pool_get_cancelling (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), FALSE);

  return take_snapshot (self).cancelling;
}
