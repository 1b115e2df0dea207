/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-pool-private.h"

#include <xexec/xex-enum-types.h>

#include "xexec/xex-cpu-private.h"
#include "xexec/xex-platform-private.h"

/**
 * SECTION:xex-pool
 * @title: XexPool
 * @short_description: Running jobs on worker threads
 *
 * A pool has a fixed number of workers and a fixed number of queue slots, all made at construction.
 * No accepted job waits behind a busy worker while another is idle, and a job's failure never
 * affects the pool.
 *
 * # Scheduling
 *
 * A pool from xex_pool_new() is work-stealing, with a queue for each worker. A job submitted by a
 * worker goes to that worker's queue and is run newest first, which keeps a tree of jobs small and
 * warm in the cache; idle workers steal the oldest. Jobs from other threads have no promised order,
 * but no job starves. xex_pool_new_fifo() makes a pool with one queue, whose jobs start in the
 * order they were accepted.
 *
 * # Submitting
 *
 * A “post” has no result and allocates nothing. A “submit” gives an #XexFuture. Both always take
 * the job's data, and destroy it if they refuse the job. An “offer” leaves a refused job with the
 * caller. From a main loop, which must not wait for room, use the `try_` forms or
 * xex_pool_run_async().
 *
 * Jobs may submit jobs. If a worker waits for room and none could ever come, it runs the new job
 * itself, up to 64 deep or until its stack runs low. That, and a worker running the job whose
 * future it waits for, are the only exceptions to the order.
 *
 * # Ending
 *
 * To wait for the jobs and leave the pool open, call xex_pool_wait_idle(). xex_pool_shutdown()
 * closes it, lets the accepted jobs finish and joins the workers, and so does dropping the last
 * reference. On one of the pool's own workers, the last reference only closes it, and the workers
 * free it when they have drained. Jobs may use the pool until then. See also
 * [Shutdown and deadlocks][shutdown].
 *
 * In the child of a `fork()` there are no workers, and calls fail with %XEX_ERROR_NOT_SUPPORTED.
 *
 * # Statistics
 *
 * For a consistent snapshot, call xex_pool_get_stats(). Each field is also a property, to bind a
 * label or a progress bar to. Those are notified on the main context that was the thread's default
 * when the pool was made, at most ten times a second, and always after the last change.
 */

/**
 * XexPool:
 *
 * Worker threads with a bounded queue.
 *
 * Since: 1.0
 */

enum
{
  PROP_THREADS = 1,
  PROP_QUEUE_LIMIT,
  PROP_SCHEDULING,
  PROP_STACK_SIZE,
  PROP_NAME,
  PROP_CAPACITY,
  N_PROPS /* the statistics follow */
};

#define DEFAULT_JOBS_PER_WORKER 1024

static void initable_iface_init (GInitableIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (XexPool,
                               xex_pool,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_INITABLE, initable_iface_init))

XexStatus
xex_pool_check_usable (XexPool *self, GError **error)
{
  if (G_UNLIKELY (self->construct_error != NULL))
    return xex_copy_error (error, self->construct_error);

  return xex_scheduler_is_inherited (&self->scheduler) ? XEX_STATUS_FORKED : XEX_STATUS_OK;
}

XexStatus
xex_pool_vet_slowly (XexPool *self, XexStatus status, gconstpointer func, GError **error)
{
  XexStatus usable = xex_pool_check_usable (self, error);

  if (usable != XEX_STATUS_OK)
    return usable;

  /* GJS blocks such a call without an error, so the job would seem to have succeeded. */
  if (self->under_gjs && func != NULL && xex_platform_is_generated_code (func))
    return XEX_STATUS_JAVASCRIPT;

  return status;
}

static guint64
get_capacity (XexPool *self)
{
  return (guint64) self->queue_limit *
         (self->scheduling == XEX_SCHEDULING_FIFO ? 1 : self->threads);
}

static XexStatus
start (XexPool *self, GError **error)
{
  XexSchedulerConfig config = {
    .fifo = self->scheduling == XEX_SCHEDULING_FIFO,
    .stack_size = MIN (self->stack_size, G_MAXSIZE),
    .name = self->name,
  };

  if (self->threads > XEX_MAX_THREADS)
    return xex_set_error (error, XEX_ERROR_INVALID_ARGUMENT, "pool",
                          _("the number of threads is over the limit of %u"), XEX_MAX_THREADS);

  if (self->threads == 0)
    {
      guint n_cpus = xex_cpu_count ();

      self->threads = MIN (n_cpus, XEX_MAX_THREADS);
    }
  if (self->queue_limit == 0)
    self->queue_limit = DEFAULT_JOBS_PER_WORKER * (config.fifo ? self->threads : 1);

  if (get_capacity (self) > XEX_MAX_SLOTS)
    return xex_set_error (error, XEX_ERROR_TOO_LARGE, "pool",
                          _("the capacity is over the limit of %u"), XEX_MAX_SLOTS);

  config.n_workers = self->threads;
  config.queue_limit = self->queue_limit;

  return xex_scheduler_start (&self->scheduler, &config, error);
}

/* Not in GInitable's init, which bindings do not call. */
static void
xex_pool_constructed (GObject *object)
{
  XexPool *self = XEX_POOL (object);

  G_OBJECT_CLASS (xex_pool_parent_class)->constructed (object);

  if (!xex_status_report (start (self, &self->construct_error), "pool", &self->construct_error))
    return;

  self->under_gjs = xex_platform_has_gjs ();
  self->trusting_generation = self->under_gjs ? 0 : xex_fork_generation;
  self->notifier = xex_notifier_new (self);
}

static void
xex_pool_dispose (GObject *object)
{
  XexPool *self = XEX_POOL (object);
  gboolean inherited = xex_scheduler_is_inherited (&self->scheduler);

  if (self->notifier != NULL && !inherited)
    {
      g_clear_pointer (&self->notifier, xex_notifier_free);
      xex_pool_drop (self);
    }
  else if (inherited && xex_scheduler_get_worker (&self->scheduler) != NULL)
    {
      /* A job has forked. In the child it may still use its pool, and returns to its worker's loop,
       * so that thread keeps the pool for good. */
      g_object_ref (self);
    }

  G_OBJECT_CLASS (xex_pool_parent_class)->dispose (object);
}

static void
xex_pool_finalize (GObject *object)
{
  XexPool *self = XEX_POOL (object);

  xex_scheduler_clear (&self->scheduler);
  g_clear_error (&self->construct_error);
  g_free (self->name);

  G_OBJECT_CLASS (xex_pool_parent_class)->finalize (object);
}

static void
xex_pool_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  XexPool *self = XEX_POOL (object);

  switch (id)
    {
    case PROP_THREADS:
      g_value_set_uint (value, self->threads);
      break;
    case PROP_QUEUE_LIMIT:
      g_value_set_uint (value, self->queue_limit);
      break;
    case PROP_SCHEDULING:
      g_value_set_enum (value, self->scheduling);
      break;
    case PROP_STACK_SIZE:
      g_value_set_uint64 (value, self->stack_size);
      break;
    case PROP_NAME:
      g_value_set_string (value, self->name);
      break;
    case PROP_CAPACITY:
      g_value_set_uint (value, xex_pool_get_capacity (self));
      break;
    default:
      xex_pool_get_stats_property (self, id - N_PROPS, value);
    }
}

static void
xex_pool_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  XexPool *self = XEX_POOL (object);

  switch (id)
    {
    case PROP_THREADS:
      self->threads = g_value_get_uint (value);
      break;
    case PROP_QUEUE_LIMIT:
      self->queue_limit = g_value_get_uint (value);
      break;
    case PROP_SCHEDULING:
      self->scheduling = g_value_get_enum (value);
      break;
    case PROP_STACK_SIZE:
      self->stack_size = g_value_get_uint64 (value);
      break;
    case PROP_NAME:
      self->name = g_value_dup_string (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
xex_pool_class_init (XexPoolClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;
  static GParamSpec *properties[N_PROPS];

  object_class->constructed = xex_pool_constructed;
  object_class->dispose = xex_pool_dispose;
  object_class->finalize = xex_pool_finalize;
  object_class->get_property = xex_pool_get_property;
  object_class->set_property = xex_pool_set_property;

  /**
   * XexPool:threads:
   *
   * The number of workers, at most 256. Given 0, it is as many as the process can really run at
   * once, by its CPU affinity and its cgroup's quota.
   *
   * Since: 1.0
   */
  properties[PROP_THREADS] =
      g_param_spec_uint ("threads", NULL, "The number of workers", 0, G_MAXUINT, 0, flags);

  /**
   * XexPool:queue-limit:
   *
   * The most jobs in one queue, and so in one batch. Given 0, there is room for 1024 jobs a worker.
   *
   * Since: 1.0
   */
  properties[PROP_QUEUE_LIMIT] =
      g_param_spec_uint ("queue-limit", NULL, "The most jobs in one queue", 0, G_MAXUINT, 0, flags);

  /**
   * XexPool:scheduling:
   *
   * Whether each worker has a queue, or all share one.
   *
   * Since: 1.0
   */
  properties[PROP_SCHEDULING] =
      g_param_spec_enum ("scheduling", NULL, "How jobs reach the workers", XEX_TYPE_SCHEDULING,
                         XEX_SCHEDULING_WORK_STEALING, flags);

  /**
   * XexPool:stack-size:
   *
   * The size of each worker's stack in bytes, which is rounded up to what the system allows and to
   * at least 64 KiB, or 0 for the system's default.
   *
   * Since: 1.0
   */
  properties[PROP_STACK_SIZE] = g_param_spec_uint64 (
      "stack-size", NULL, "Bytes in each worker's stack", 0, G_MAXUINT64, 0, flags);

  /**
   * XexPool:name:
   *
   * Names the pool in a deadlock's message, and its threads: `NAME-0`, `NAME-1` and so on, cut to
   * 15 bytes.
   *
   * Since: 1.0
   */
  properties[PROP_NAME] =
      g_param_spec_string ("name", NULL, "The name of the pool and its threads", NULL, flags);

  /**
   * XexPool:capacity:
   *
   * The most jobs in all the queues together, at most 16,777,216. Running jobs do not count.
   *
   * Since: 1.0
   */
  properties[PROP_CAPACITY] =
      g_param_spec_uint ("capacity", NULL, "The most jobs in all the queues", 0, G_MAXUINT, 0,
                         G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, N_PROPS, properties);
  xex_pool_install_stats_properties (object_class, N_PROPS);
}

static void
xex_pool_init (XexPool *self)
{
}

static gboolean
xex_pool_initable_init (GInitable *initable, GCancellable *cancellable, GError **error)
{
  return xex_status_report (xex_pool_check_usable (XEX_POOL (initable), error), "pool", error);
}

static void
initable_iface_init (GInitableIface *iface)
{
  iface->init = xex_pool_initable_init;
}

/**
 * xex_pool_new:
 * @threads: the number of workers, or 0 for the default; see #XexPool:threads
 * @queue_limit: the most jobs queued for each worker, or 0 for 1024
 * @error: return location for an error
 *
 * Makes a work-stealing pool, and starts all its workers. For the other properties, use
 * g_initable_new().
 *
 * Returns: (transfer full): the pool, or %NULL on error
 *
 * Since: 1.0
 */
XexPool *
xex_pool_new (guint threads, guint queue_limit, GError **error)
{
  return g_initable_new (XEX_TYPE_POOL, NULL, error, "threads", threads, "queue-limit", queue_limit,
                         NULL);
}

/**
 * xex_pool_new_fifo: (constructor)
 * @threads: the number of workers; positive
 * @capacity: the most jobs queued; positive
 * @error: return location for an error
 *
 * Makes a pool whose jobs start in the order they were accepted, and starts all its workers.
 *
 * Returns: (transfer full): the pool, or %NULL on error
 *
 * Since: 1.0
 */
XexPool *
xex_pool_new_fifo (guint threads, guint capacity, GError **error)
{
  if (threads == 0 || capacity == 0)
    {
      xex_set_error (error, XEX_ERROR_INVALID_ARGUMENT, "pool",
                     _("the number of threads and the capacity must be positive"));
      return NULL;
    }

  return g_initable_new (XEX_TYPE_POOL, NULL, error, "threads", threads, "queue-limit", capacity,
                         "scheduling", XEX_SCHEDULING_FIFO, NULL);
}

/**
 * xex_pool_get_threads:
 * @self: a pool
 *
 * Gets #XexPool:threads.
 *
 * Returns: the number of workers
 *
 * Since: 1.0
 */
guint
xex_pool_get_threads (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), 0);

  return self->threads;
}

/**
 * xex_pool_get_queue_limit:
 * @self: a pool
 *
 * Gets #XexPool:queue-limit.
 *
 * Returns: the most jobs in one queue
 *
 * Since: 1.0
 */
guint
xex_pool_get_queue_limit (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), 0);

  return self->queue_limit;
}

/**
 * xex_pool_get_capacity:
 * @self: a pool
 *
 * Gets #XexPool:capacity.
 *
 * Returns: the most jobs in all the queues
 *
 * Since: 1.0
 */
guint
xex_pool_get_capacity (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), 0);

  return self->construct_error == NULL ? get_capacity (self) : 0;
}

/**
 * xex_pool_get_scheduling:
 * @self: a pool
 *
 * Gets #XexPool:scheduling.
 *
 * Returns: the scheduling
 *
 * Since: 1.0
 */
XexScheduling
xex_pool_get_scheduling (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), XEX_SCHEDULING_WORK_STEALING);

  return self->scheduling;
}

/**
 * xex_pool_get_stack_size:
 * @self: a pool
 *
 * Gets #XexPool:stack-size.
 *
 * Returns: the size that was asked for
 *
 * Since: 1.0
 */
guint64
xex_pool_get_stack_size (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), 0);

  return self->stack_size;
}

/**
 * xex_pool_get_name:
 * @self: a pool
 *
 * Gets #XexPool:name.
 *
 * Returns: (nullable): the name
 *
 * Since: 1.0
 */
const char *
xex_pool_get_name (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), NULL);

  return self->name;
}

/**
 * xex_pool_is_worker_thread:
 * @self: a pool
 *
 * Checks whether the caller is one of the pool's workers.
 *
 * Returns: whether it is
 *
 * Since: 1.0
 */
gboolean
xex_pool_is_worker_thread (XexPool *self)
{
  g_return_val_if_fail (XEX_IS_POOL (self), FALSE);

  return xex_scheduler_get_worker (&self->scheduler) != NULL;
}
