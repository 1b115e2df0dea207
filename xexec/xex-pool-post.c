/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-pool-private.h"
#include "xexec/xex-precedence-private.h"
#include "xexec/xex-worker-private.h"

/* The ways into a pool. They check only that @self is not NULL: a type check would cost a sizeable
 * part of a post. */

void
xex_pool_note_refusal (XexPool *self, XexStatus status, gsize n_jobs)
{
  /* The queues close one by one. Having said CLOSED, make sure that none will say otherwise. */
  if (status == XEX_STATUS_CLOSED)
    xex_scheduler_close (&self->scheduler);

  if (status == XEX_STATUS_FULL || status == XEX_STATUS_TIMED_OUT ||
      status == XEX_STATUS_BATCH_TOO_LARGE || status == XEX_STATUS_CLOSED)
    xex_scheduler_count_rejected (&self->scheduler, n_jobs);
}

static inline XexQueue *
get_first_queue (XexScheduler *scheduler, XexWorker *worker)
{
  return worker != NULL ? worker->queue
                        : &scheduler->intake.queues[xex_scheduler_get_usual_queue (scheduler)];
}

static XexStatus
enqueue (XexPool *self,
         XexRequest *request,
         gint64 timeout_us,
         GCancellable *cancellable,
         GError **error)
{
  XexWorker *worker = xex_scheduler_get_worker (&self->scheduler);
  XexStatus status;

  if (G_UNLIKELY (request->n_jobs > self->queue_limit))
    return xex_scheduler_is_closed (&self->scheduler) ? XEX_STATUS_CLOSED
                                                      : XEX_STATUS_BATCH_TOO_LARGE;

  request->intake = &self->scheduler.intake;
  request->submitter = worker;
  request->paced = worker == NULL;

  if (G_UNLIKELY (xex_precedence_is_claimed (request->intake)) && worker == NULL &&
      timeout_us != 0 &&
      xex_precedence_respect (request->intake, &timeout_us, cancellable) != XEX_STATUS_OK)
    return XEX_STATUS_CANCELLED;

  status = xex_request_try (request);

  if (status == XEX_STATUS_FULL && timeout_us != 0)
    {
      gboolean can_run = worker != NULL && xex_worker_may_run_request (worker);

      status = xex_request_wait (request, can_run ? XEX_RANK_RUN_HERE : XEX_RANK_ADMISSION,
                                 timeout_us, cancellable, error);
      if (status == XEX_STATUS_RUN_HERE)
        return xex_worker_run_request (worker, request);
    }

  if (status == XEX_STATUS_OK && worker != NULL && request->queue == worker->queue)
    xex_worker_note_own (worker, request->position, request->n_jobs);

  return status;
}

/* The one admission function. @status is what checking the call's arguments gave. */
static gboolean
admit (XexPool *self,
       XexStatus status,
       XexRequest *request,
       gint64 timeout_us,
       GCancellable *cancellable,
       GError **error)
{
  gconstpointer func = request->task != NULL ? request->task->func : NULL;

  if (request->jobs != NULL && request->n_jobs > 0)
    func = request->jobs[0].func;

  status = xex_pool_vet (self, status, func, error);
  if (G_LIKELY (status == XEX_STATUS_OK))
    status = enqueue (self, request, timeout_us, cancellable, error);
  if (G_UNLIKELY (status != XEX_STATUS_OK))
    xex_pool_note_refusal (self, status, request->n_jobs);

  return xex_status_report (status, "pool", error);
}

/* The first step of admit(), inlined: all that most jobs need. */
XEX_ALWAYS_INLINE gboolean
admit_directly (XexPool *self, const XexJob *jobs, gsize n_jobs)
{
  XexScheduler *scheduler = &self->scheduler;
  XexWorker *worker = xex_scheduler_get_worker (scheduler);
  XexPosition position;
  XexQueue *queue;

  if (!xex_pool_is_trusting (self))
    return FALSE;

  queue = get_first_queue (scheduler, worker);
  if (!xex_intake_push_directly (&scheduler->intake, queue, jobs, n_jobs, &position))
    return FALSE;

  if (worker != NULL)
    xex_worker_note_own (worker, position, n_jobs);
  xex_idle_wake (&scheduler->idle);

  return TRUE;
}

XEX_DEFINE_POST (post, XexPool, admit_directly, admit)

/**
 * xex_pool_try_post:
 * @self: a pool
 * @func: (scope notified) (closure user_data) (destroy destroy): the job
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data, also if the job is refused
 * @error: return location for an error
 *
 * Queues a job if any queue has room now, and otherwise fails with %XEX_ERROR_FULL. If the job
 * fails, that is counted and logged.
 *
 * Returns: whether the job was accepted
 *
 * Since: 1.0
 */
gboolean
xex_pool_try_post (XexPool *self,
                   XexJobFunc func,
                   gpointer user_data,
                   GDestroyNotify destroy,
                   GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return post (self, xex_check_call (func, NULL), func, user_data, destroy, 0, NULL, error);
}

/**
 * xex_pool_post_with_context:
 * @self: a pool
 * @cancellable: (nullable): ends the wait for room; it does not affect an accepted job
 * @func: (scope notified) (closure user_data) (destroy destroy): the job
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data, also if the job is refused
 * @error: return location for an error
 *
 * Like xex_pool_try_post(), waiting for room if need be.
 *
 * Returns: whether the job was accepted
 *
 * Since: 1.0
 */
gboolean
xex_pool_post_with_context (XexPool *self,
                            GCancellable *cancellable,
                            XexJobFunc func,
                            gpointer user_data,
                            GDestroyNotify destroy,
                            GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return post (self, xex_check_call (func, cancellable), func, user_data, destroy, XEX_NO_TIMEOUT,
               cancellable, error);
}

/**
 * xex_pool_post_with_timeout:
 * @self: a pool
 * @timeout_us: the time left to wait for room, in microseconds
 * @func: (scope notified) (closure user_data) (destroy destroy): the job
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data, also if the job is refused
 * @error: return location for an error
 *
 * Like xex_pool_try_post(), waiting for room for a limited time. If @timeout_us is not positive the
 * time is up already, and the call fails with %XEX_ERROR_TIMED_OUT even if there is room.
 *
 * Returns: whether the job was accepted
 *
 * Since: 1.0
 */
gboolean
xex_pool_post_with_timeout (XexPool *self,
                            gint64 timeout_us,
                            XexJobFunc func,
                            gpointer user_data,
                            GDestroyNotify destroy,
                            GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return post (self, xex_check_timed_call (func, timeout_us), func, user_data, destroy, timeout_us,
               NULL, error);
}

/**
 * xex_pool_offer: (skip)
 * @self: a pool
 * @jobs: (array length=n_jobs): the jobs, which are copied
 * @n_jobs: how many; from 1 to #XexPool:queue-limit
 * @timeout_us: the longest to wait for room, in microseconds; negative for no limit, 0 not to wait
 * @cancellable: (nullable): ends the wait for room
 * @error: return location for an error
 *
 * Puts all the jobs into one queue, or none. Unlike a post it destroys nothing when it fails: the
 * jobs stay with the caller, to retry, run or free. With no room, the error is %XEX_ERROR_FULL if
 * it was not to wait, and otherwise %XEX_ERROR_TIMED_OUT.
 *
 * While a batch waits, smaller requests that fit are let in ahead of it. If that goes on for a
 * whole #XexPool:capacity of jobs, blocking calls from outside the pool hold back for a while to
 * let it in.
 *
 * Returns: whether the jobs were accepted
 *
 * Since: 1.0
 */
gboolean
xex_pool_offer (XexPool *self,
                const XexJob *jobs,
                gsize n_jobs,
                gint64 timeout_us,
                GCancellable *cancellable,
                GError **error)
{
  XexStatus status = xex_job_check_batch (jobs, n_jobs);

  g_return_val_if_fail (self != NULL, FALSE);

  if (status == XEX_STATUS_OK)
    status = xex_check_call (jobs[0].func, cancellable);

  return (G_LIKELY (status == XEX_STATUS_OK) && admit_directly (self, jobs, n_jobs)) ||
         admit (self, status, &(XexRequest){ .jobs = jobs, .n_jobs = n_jobs }, timeout_us,
                cancellable, error);
}

/**
 * xex_pool_offer_task: (skip)
 * @self: a pool
 * @func: the job
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data, only if the job is accepted
 * @timeout_us: the longest to wait for room, as in xex_pool_offer()
 * @cancellable: (nullable): ends the wait for room
 * @error: return location for an error
 *
 * Like xex_pool_submit(), except that a refused job stays with the caller.
 *
 * Returns: (transfer full): the job's future, or %NULL if it was refused
 *
 * Since: 1.0
 */
XexFuture *
xex_pool_offer_task (XexPool *self,
                     XexTaskFunc func,
                     gpointer user_data,
                     GDestroyNotify destroy,
                     gint64 timeout_us,
                     GCancellable *cancellable,
                     GError **error)
{
  XexTaskBody body = { .func = func, .data = user_data, .destroy = destroy };
  XexStatus status = xex_check_call (func, cancellable);
  XexFuture *future = NULL;
  XexRequest request;

  g_return_val_if_fail (self != NULL, NULL);

  if (G_LIKELY (status == XEX_STATUS_OK) && xex_pool_is_trusting (self))
    {
      XexScheduler *scheduler = &self->scheduler;
      XexQueue *queue = get_first_queue (scheduler, xex_scheduler_get_worker (scheduler));

      status = xex_intake_make_task (&scheduler->intake, queue, &body, &future);
    }
  if (G_LIKELY (future != NULL && admit_directly (self, &(XexJob){ .data = future }, 1)))
    return future;

  request = (XexRequest){ .n_jobs = 1, .task = &body, .future = future };

  return xex_request_finish (&request,
                             admit (self, status, &request, timeout_us, cancellable, error));
}

static XexFuture *
destroy_if_refused (XexFuture *future, gpointer data, GDestroyNotify destroy)
{
  if (future == NULL && destroy != NULL)
    destroy (data);

  return future;
}

/**
 * xex_pool_try_submit:
 * @self: a pool
 * @func: (scope notified) (closure user_data) (destroy destroy): the job
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data, also if the job is refused
 * @error: return location for an error
 *
 * Like xex_pool_submit(), except that it fails with %XEX_ERROR_FULL if there is no room now.
 *
 * Returns: (transfer full): the job's future, or %NULL if it was refused
 *
 * Since: 1.0
 */
XexFuture *
xex_pool_try_submit (XexPool *self,
                     XexTaskFunc func,
                     gpointer user_data,
                     GDestroyNotify destroy,
                     GError **error)
{
  return destroy_if_refused (xex_pool_offer_task (self, func, user_data, destroy, 0, NULL, error),
                             user_data, destroy);
}

/**
 * xex_pool_submit:
 * @self: a pool
 * @cancellable: (nullable): ends the wait for room; it does not affect an accepted job
 * @func: (scope notified) (closure user_data) (destroy destroy): the job
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data, also if the job is refused
 * @error: return location for an error
 *
 * Queues a job with a future, waiting for room if need be. The future is the job's one allocation,
 * made once there is room; if that fails, the error is %XEX_ERROR_NO_MEMORY.
 *
 * Returns: (transfer full): the job's future, or %NULL if it was refused
 *
 * Since: 1.0
 */
XexFuture *
xex_pool_submit (XexPool *self,
                 GCancellable *cancellable,
                 XexTaskFunc func,
                 gpointer user_data,
                 GDestroyNotify destroy,
                 GError **error)
{
  return destroy_if_refused (
      xex_pool_offer_task (self, func, user_data, destroy, XEX_NO_TIMEOUT, cancellable, error),
      user_data, destroy);
}
