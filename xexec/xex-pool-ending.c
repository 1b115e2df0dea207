/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-async-private.h"
#include "xexec/xex-pool-private.h"

/* Closing, cancelling and waiting for a pool. */

static gboolean
is_usable (XexPool *self)
{
  return xex_pool_check_usable (self, NULL) == XEX_STATUS_OK;
}

static XexStatus
check_may_wait (XexPool *self, GError **error)
{
  XexStatus status = xex_pool_check_usable (self, error);

  if (status == XEX_STATUS_OK && (xex_scheduler_get_worker (&self->scheduler) != NULL ||
                                  xex_scheduler_is_discarding_here (&self->scheduler)))
    return XEX_STATUS_WAITS_FOR_ITSELF;

  return status;
}

/**
 * xex_pool_close:
 * @self: a pool
 *
 * Stops admission. Those who wait for room get %XEX_ERROR_CLOSED, and accepted jobs still run. It
 * does not block, and can be repeated.
 *
 * Since: 1.0
 */
void
xex_pool_close (XexPool *self)
{
  g_return_if_fail (XEX_IS_POOL (self));

  if (is_usable (self))
    xex_scheduler_close (&self->scheduler);
}

/**
 * xex_pool_cancel:
 * @self: a pool
 *
 * Closes the pool and discards its queued jobs: their futures are cancelled, and their data is
 * destroyed by this call. Running jobs are not disturbed.
 *
 * Since: 1.0
 */
void
xex_pool_cancel (XexPool *self)
{
  g_return_if_fail (XEX_IS_POOL (self));

  if (!is_usable (self))
    return;

  /* A destructor may drop the reference that the caller is using. */
  g_object_ref (self);
  xex_scheduler_cancel (&self->scheduler);
  g_object_unref (self);
}

/**
 * xex_pool_cancel_pending:
 * @self: a pool
 *
 * Discards the queued jobs like xex_pool_cancel(), and leaves the pool open. Their slots go to
 * those who are waiting for room.
 *
 * It allocates nothing, so it takes posted jobs that have destructors 128 at a time. While it
 * destroys those, a worker may still start a later job.
 *
 * Returns: the number of jobs discarded
 *
 * Since: 1.0
 */
guint
xex_pool_cancel_pending (XexPool *self)
{
  guint n_discarded;

  g_return_val_if_fail (XEX_IS_POOL (self), 0);

  if (!is_usable (self))
    return 0;

  g_object_ref (self);
  n_discarded = xex_scheduler_cancel_pending (&self->scheduler);
  g_object_unref (self);

  return n_discarded;
}

static gboolean
await_idle (XexPool *self,
            XexStatus status,
            gint64 timeout_us,
            GCancellable *cancellable,
            GError **error)
{
  if (status == XEX_STATUS_OK && !xex_scheduler_is_idle (&self->scheduler))
    status = xex_scheduler_wait (&self->scheduler, xex_scheduler_poll_idle, XEX_RANK_POOL,
                                 timeout_us, cancellable, error);

  return xex_status_report (status, "pool", error);
}

/**
 * xex_pool_wait_idle:
 * @self: a pool
 * @timeout_us: the longest to wait, in microseconds; negative for no limit, 0 to poll
 * @cancellable: (nullable): ends the wait
 * @error: return location for an error
 *
 * Waits until no job is queued and no job or destructor is running, and leaves the pool open. This
 * is the way to wait for jobs that submit jobs. From one of the pool's own jobs or destructors it
 * fails with %XEX_ERROR_WOULD_DEADLOCK.
 *
 * Returns: whether the pool was idle
 *
 * Since: 1.0
 */
gboolean
xex_pool_wait_idle (XexPool *self, gint64 timeout_us, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (XEX_IS_POOL (self), FALSE);

  return await_idle (self, check_may_wait (self, error), timeout_us, cancellable, error);
}

/**
 * xex_pool_wait:
 * @self: a pool
 * @timeout_us: the longest to wait, in microseconds; negative for no limit, 0 to poll
 * @cancellable: (nullable): ends the wait
 * @error: return location for an error
 *
 * Like xex_pool_wait_idle() for a closed pool, which then stays idle. An open one gives
 * %XEX_ERROR_NOT_CLOSED.
 *
 * Returns: whether the pool has drained
 *
 * Since: 1.0
 */
gboolean
xex_pool_wait (XexPool *self, gint64 timeout_us, GCancellable *cancellable, GError **error)
{
  XexStatus status;

  g_return_val_if_fail (XEX_IS_POOL (self), FALSE);

  status = check_may_wait (self, error);
  if (status == XEX_STATUS_OK && !xex_scheduler_is_closed (&self->scheduler))
    status = XEX_STATUS_NOT_CLOSED;

  return await_idle (self, status, timeout_us, cancellable, error);
}

static XexStatus
shut_down (XexPool *self, XexRank rank, GCancellable *cancellable, GError **error)
{
  XexScheduler *scheduler = &self->scheduler;
  XexStatus status;

  xex_pool_close (self);
  status = check_may_wait (self, error);
  if (status != XEX_STATUS_OK)
    return status;

  /* With the jobs done it is ready, and that beats a cancellation. */
  status = xex_scheduler_wait (scheduler, xex_scheduler_poll_exited, rank, XEX_NO_TIMEOUT,
                               xex_scheduler_is_idle (scheduler) ? NULL : cancellable, error);
  if (status == XEX_STATUS_OK)
    xex_scheduler_join (scheduler);

  return status;
}

/**
 * xex_pool_shutdown:
 * @self: a pool
 * @cancellable: (nullable): ends the wait
 * @error: return location for an error
 *
 * Closes the pool, waits for its jobs and joins its workers. It can be repeated. If the wait is
 * cancelled or refused, the pool stays closed and goes on draining.
 *
 * To stop without running the queued jobs, call xex_pool_cancel() first.
 *
 * Returns: whether the workers have been joined
 *
 * Since: 1.0
 */
gboolean
xex_pool_shutdown (XexPool *self, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (XEX_IS_POOL (self), FALSE);

  return xex_status_report (shut_down (self, XEX_RANK_POOL, cancellable, error), "pool", error);
}

static XexStatus
finish_shutdown (XexAsync *async, XexStatus status, GError **error)
{
  XexPool *self = g_task_get_source_object (async->task);

  if (!is_usable (self))
    return xex_pool_check_usable (self, error);

  /* They have all left the pool's code, so this does not hold the loop up. */
  if (status == XEX_STATUS_OK)
    xex_scheduler_join (&self->scheduler);

  return status;
}

/**
 * xex_pool_shutdown_async:
 * @self: a pool
 * @cancellable: (nullable): ends the wait
 * @callback: (scope async) (nullable): called once the workers have exited
 * @user_data: passed to @callback
 *
 * The form of xex_pool_shutdown() that does not block. The main loop keeps running, so the last
 * jobs can still deliver their results to it. The pool is closed before this returns.
 *
 * Since: 1.0
 */
void
xex_pool_shutdown_async (XexPool *self,
                         GCancellable *cancellable,
                         GAsyncReadyCallback callback,
                         gpointer user_data)
{
  static const XexAsyncClass klass = { "pool", sizeof (XexAsync), finish_shutdown };
  XexAsync *async;

  g_return_if_fail (XEX_IS_POOL (self));

  async = xex_async_new (&klass, self, xex_pool_shutdown_async, cancellable, callback, user_data);
  xex_pool_close (self);

  if (is_usable (self))
    xex_async_wait (async, &self->scheduler.waiters, self->scheduler.intake.fork_generation,
                    xex_scheduler_poll_exited, &self->scheduler);
  else
    xex_async_complete (async, XEX_STATUS_OK);
}

/**
 * xex_pool_shutdown_finish:
 * @self: a pool
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes xex_pool_shutdown_async().
 *
 * Returns: whether the workers have been joined
 *
 * Since: 1.0
 */
gboolean
xex_pool_shutdown_finish (XexPool *self, GAsyncResult *result, GError **error)
{
  return xex_async_get_result (result, self, xex_pool_shutdown_async, error);
}

/**
 * xex_pool_scope_exit: (skip)
 * @scope: (transfer full): a pool
 *
 * Shuts the pool down, whoever else holds a reference, and drops one. `g_autoptr (XexPoolScope)`
 * calls it at the end of the block.
 *
 * The wait is never refused, so jobs may use variables declared before the scope. On one of the
 * pool's own workers it only closes the pool.
 *
 * Since: 1.0
 */
void
xex_pool_scope_exit (XexPoolScope *scope)
{
  g_return_if_fail (XEX_IS_POOL (scope));

  shut_down (scope, XEX_RANK_NEVER, NULL, NULL);
  g_object_unref (scope);
}

static void
release_orphan (XexScheduler *scheduler)
{
  g_object_unref (XEX_CONTAINER_OF (scheduler, XexPool, scheduler));
}

void
xex_pool_drop (XexPool *self)
{
  g_autoptr (GError) error = NULL;

  /* An interpreter may drop it while holding a lock that its workers need. */
  if (xex_atomic_load (&self->scheduler.has_wrapper, seq_cst))
    xex_pool_close (self);
  else if (shut_down (self, XEX_RANK_POOL, NULL, &error) == XEX_STATUS_OK)
    return;

  if (error != NULL)
    g_warning ("%s; the last reference leaves the workers to finish alone", error->message);

  g_object_ref (self);
  xex_scheduler_orphan (&self->scheduler, release_orphan);
}
