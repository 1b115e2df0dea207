/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <xexec/xex-pool.h>

#include "xexec/xex-scheduler-private.h"

typedef struct XexNotifier XexNotifier;

struct _XexPool
{
  GObject parent_instance;
  XEX_CACHE_GAP;

  /* Constant once constructed. If that failed, the scheduler has no workers. */
  guint threads;
  guint queue_limit;
  XexScheduling scheduling;
  guint64 stack_size;
  char *name;
  GError *construct_error;
  gboolean under_gjs;

  /* Equals xex_fork_generation unless construction failed, the process has forked or it runs GJS,
   * so that a post rules out all three with one comparison. */
  guint trusting_generation;

  XexNotifier *notifier; /* NULL once disposed */
  XexScheduler scheduler;
};

/* Whether it has workers in this process: OK, FORKED, or REPORTED with why it could not be made. */
XexStatus xex_pool_check_usable (XexPool *self, GError **error);

/* The slow half of xex_pool_vet(). */
XexStatus xex_pool_vet_slowly (XexPool *self, XexStatus status, gconstpointer func, GError **error);

static inline gboolean
xex_pool_is_trusting (XexPool *self)
{
  return G_LIKELY (self->trusting_generation == xex_fork_generation);
}

/* What xex_pool_check_usable() objects to, or JAVASCRIPT if @func cannot run on a worker, or else
 * @status. Every function of the user's passes through here on its way to a worker. */
static inline XexStatus
xex_pool_vet (XexPool *self, XexStatus status, gconstpointer func, GError **error)
{
  return xex_pool_is_trusting (self) ? status : xex_pool_vet_slowly (self, status, func, error);
}

/* In xex-pool-post.c: counts the refusal, if #XexPool:rejected includes its kind. */
void xex_pool_note_refusal (XexPool *self, XexStatus status, gsize n_jobs);

/* In xex-pool-ending.c: the last reference has gone. */
void xex_pool_drop (XexPool *self);

/* In xex-pool-stats.c: the properties that mirror XexPoolStats, numbered from @first_id. */
void xex_pool_install_stats_properties (GObjectClass *object_class, guint first_id);
void xex_pool_get_stats_property (XexPool *self, guint index, GValue *value);

/* One bit for each of those properties, by index. */
guint xex_pool_compare_stats (const XexPoolStats *before, const XexPoolStats *after);
void xex_pool_notify_stats (XexPool *self, guint changes);

/* In xex-pool-notifier.c: emits those notifications on the thread-default main context. */
XexNotifier *xex_notifier_new (XexPool *pool);
void xex_notifier_free (XexNotifier *self);
