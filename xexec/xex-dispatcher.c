/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include <xexec/xex-dispatcher.h>

#include "xexec/xex-pool-private.h"
#include "xexec/xex-pump-private.h"
#include "xexec/xex-turn-private.h"

/**
 * SECTION:xex-dispatcher
 * @title: XexDispatcher
 * @short_description: Many jobs through one callback, for language bindings
 *
 * Making a C callback from an interpreter's function costs several times as much as calling one. So
 * a binding keeps its jobs in a table, queues only their keys, the “tokens”, and has one callback
 * run them all. Each token that it hands in comes back once, to be run or to be discarded.
 *
 * Bounds, order, errors and statistics are those of the calls that these are named after.
 *
 * Threads that compete for an interpreter's global lock at every job spend their time handing it
 * over. So while one thread is queuing or running jobs within microseconds of each other, another
 * that is about to enter the interpreter from here lets it go on, for up to 2 ms.
 */

/**
 * XexDispatcher:
 *
 * The reference-counted callbacks that run and discard a binding's jobs.
 *
 * Since: 1.0
 */
struct _XexDispatcher
{
  /* One of the two is set. */
  XexDispatchFunc dispatch;
  XexTokenFunc simple_dispatch;
  gpointer dispatch_data;
  GDestroyNotify dispatch_destroy;

  XexDiscardFunc discard;
  gpointer discard_data;
  GDestroyNotify discard_destroy;

  GObject *home; /* which owns a reference, and clears this when it is finalized */
};

G_DEFINE_BOXED_TYPE (XexDispatcher, xex_dispatcher, xex_dispatcher_ref, xex_dispatcher_unref)

typedef struct
{
  XexDispatcher *dispatcher;
  guint64 token;
  gpointer target; /* borrowed: a job only runs while its executor or pool is alive */
  GError **error;  /* while it runs */
  gboolean started;
} Job;

/* The innermost that this thread is running. */
static _Thread_local Job *current_job;

/* An interpreter that has lost its callback refuses every time, and must not be asked for ever. */
#define MAX_ATTEMPTS 16

static Job *
job_new (XexDispatcher *dispatcher, gpointer target, guint64 token)
{
  Job *job = g_new (Job, 1);

  *job = (Job){ xex_dispatcher_ref (dispatcher), token, target };

  return job;
}

static void
job_free (gpointer data)
{
  g_autofree Job *job = data;
  g_autoptr (XexDispatcher) dispatcher = job->dispatcher;

  if (!job->started && dispatcher->discard != NULL)
    dispatcher->discard (job->token, dispatcher->discard_data);
}

static void
run_job (gpointer data, GError **error)
{
  Job *job = data, *outer = current_job;

  xex_turn_take ();

  job->error = error;
  current_job = job;
  if (job->dispatcher->simple_dispatch != NULL)
    {
      job->started = TRUE;
      job->dispatcher->simple_dispatch (job->token, job->dispatcher->dispatch_data, error);
    }
  for (guint i = 0; i < MAX_ATTEMPTS && !job->started; i++)
    job->started = job->dispatcher->dispatch (job->dispatcher->dispatch_data, job->token);
  current_job = outer;

  if (G_UNLIKELY (!job->started) && *error == NULL)
    xex_set_error (error, XEX_ERROR_NOT_SUPPORTED, XEX_IS_POOL (job->target) ? "pool" : "executor",
                   _("the interpreter did not start the job"));
}

static void
run_task (XexFuture *future, gpointer data, GError **error)
{
  run_job (data, error);
}

/**
 * xex_dispatcher_new:
 * @func: (scope notified) (closure user_data) (destroy destroy): runs the jobs
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data
 *
 * Makes a dispatcher. Each job holds a reference to it.
 *
 * Returns: (transfer full): the dispatcher
 *
 * Since: 1.0
 */
XexDispatcher *
xex_dispatcher_new (XexDispatchFunc func, gpointer user_data, GDestroyNotify destroy)
{
  XexDispatcher self = { .dispatch = func,
                         .dispatch_data = user_data,
                         .dispatch_destroy = destroy };

  g_return_val_if_fail (func != NULL, NULL);

  return g_atomic_rc_box_dup (sizeof self, &self);
}

/**
 * xex_dispatcher_new_simple: (constructor)
 * @func: (scope notified) (closure user_data) (destroy destroy): runs the jobs
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data
 *
 * Makes a dispatcher whose callback is called once for each job, and fails like any other job. This
 * is the form for a script that posts one function many times.
 *
 * Returns: (transfer full): the dispatcher
 *
 * Since: 1.0
 */
XexDispatcher *
xex_dispatcher_new_simple (XexTokenFunc func, gpointer user_data, GDestroyNotify destroy)
{
  XexDispatcher self = { .simple_dispatch = func,
                         .dispatch_data = user_data,
                         .dispatch_destroy = destroy };

  g_return_val_if_fail (func != NULL, NULL);

  return g_atomic_rc_box_dup (sizeof self, &self);
}

/**
 * xex_dispatcher_ref:
 * @self: a dispatcher
 *
 * Adds a reference.
 *
 * Returns: (transfer full): @self
 *
 * Since: 1.0
 */
XexDispatcher *
xex_dispatcher_ref (XexDispatcher *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  XexDispatcher *self = data;

  if (self->dispatch_destroy != NULL)
    self->dispatch_destroy (self->dispatch_data);
  if (self->discard_destroy != NULL)
    self->discard_destroy (self->discard_data);
}

/**
 * xex_dispatcher_unref:
 * @self: (transfer full): a dispatcher
 *
 * Drops a reference.
 *
 * Since: 1.0
 */
void
xex_dispatcher_unref (XexDispatcher *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

/**
 * xex_dispatcher_set_discard_func:
 * @self: a dispatcher
 * @func: (scope notified) (closure user_data) (destroy destroy): called for each job that is
 *   refused or discarded, where its data would be destroyed
 * @user_data: passed to @func
 * @destroy: (nullable): destroys @user_data
 *
 * Sets the second callback, once and before the first job.
 *
 * Since: 1.0
 */
void
xex_dispatcher_set_discard_func (XexDispatcher *self,
                                 XexDiscardFunc func,
                                 gpointer user_data,
                                 GDestroyNotify destroy)
{
  g_return_if_fail (self != NULL && self->discard == NULL);
  g_return_if_fail (func != NULL);

  self->discard = func;
  self->discard_data = user_data;
  self->discard_destroy = destroy;
}

/* Ends a call that is made once for each job: returning from it enters the interpreter. */
static gboolean
return_in_turn (gboolean result)
{
  xex_turn_take ();

  return result;
}

static gboolean
is_target (GObject *object)
{
  return XEX_IS_OWNER_EXECUTOR (object) || XEX_IS_POOL (object);
}

/* A pool sees only run_job(), so it is asked about the real callback first. */
static gboolean
vet (XexDispatcher *self, XexPool *pool, guint64 token, GError **error)
{
  gconstpointer func = self->dispatch != NULL ? (gconstpointer) self->dispatch
                                              : (gconstpointer) self->simple_dispatch;

  if (xex_pool_vet (pool, XEX_STATUS_OK, func, NULL) != XEX_STATUS_JAVASCRIPT)
    return TRUE;

  job_free (job_new (self, pool, token));

  return xex_status_report (XEX_STATUS_JAVASCRIPT, "pool", error);
}

/* Makes the call of that name which suits @target, for the caller's `self`, `token` and `error`. */
#define POST(name, target, ...)                                                                    \
  (XEX_IS_OWNER_EXECUTOR (target)                                                                  \
       ? xex_owner_executor_##name (XEX_OWNER_EXECUTOR (target), __VA_ARGS__)                      \
       : vet (self, XEX_POOL (target), token, error) &&                                            \
             xex_pool_##name (XEX_POOL (target), __VA_ARGS__))

/**
 * xex_dispatcher_try_post:
 * @self: a dispatcher
 * @target: an #XexOwnerExecutor or an #XexPool
 * @token: stands for the job
 * @error: return location for an error
 *
 * See xex_owner_executor_try_post() and xex_pool_try_post().
 *
 * Returns: whether the job was accepted
 *
 * Since: 1.0
 */
gboolean
xex_dispatcher_try_post (XexDispatcher *self, GObject *target, guint64 token, GError **error)
{
  g_return_val_if_fail (self != NULL && is_target (target), FALSE);

  return return_in_turn (
      POST (try_post, target, run_job, job_new (self, target, token), job_free, error));
}

static void
leave_home (gpointer data)
{
  g_autoptr (XexDispatcher) self = data;

  self->home = NULL;
}

/**
 * xex_dispatcher_set_home:
 * @self: a dispatcher that has no home
 * @target: an #XexOwnerExecutor or an #XexPool, which is not kept alive
 *
 * Chooses the target of xex_dispatcher_try_post_home(). It keeps @self alive until it is finalized
 * or becomes the home of another dispatcher.
 *
 * Since: 1.0
 */
void
xex_dispatcher_set_home (XexDispatcher *self, GObject *target)
{
  g_return_if_fail (self != NULL && self->home == NULL && is_target (target));

  self->home = target;
  g_object_set_data_full (target, "xex-dispatcher", xex_dispatcher_ref (self), leave_home);
}

/**
 * xex_dispatcher_try_post_home:
 * @self: a dispatcher, to whose home the caller has a reference
 * @token: stands for the job
 *
 * Like xex_dispatcher_try_post(), with fewer arguments, which saves an interpreter a third of the
 * call. The error is returned because PyGObject loses an exception, such as Ctrl-C's, that comes
 * while it converts one that was thrown.
 *
 * Returns: (transfer full) (nullable): why the job was refused, or %NULL if it was accepted
 *
 * Since: 1.0
 */
GError *
xex_dispatcher_try_post_home (XexDispatcher *self, guint64 token)
{
  GError *error = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  xex_dispatcher_try_post (self, self->home, token, &error);

  return error;
}

/**
 * xex_dispatcher_post_with_context:
 * @self: a dispatcher
 * @target: an #XexOwnerExecutor or an #XexPool
 * @token: stands for the job
 * @cancellable: (nullable): ends the wait for room
 * @error: return location for an error
 *
 * See xex_owner_executor_post_with_context() and xex_pool_post_with_context().
 *
 * Returns: whether the job was accepted
 *
 * Since: 1.0
 */
gboolean
xex_dispatcher_post_with_context (XexDispatcher *self,
                                  GObject *target,
                                  guint64 token,
                                  GCancellable *cancellable,
                                  GError **error)
{
  g_return_val_if_fail (self != NULL && is_target (target), FALSE);

  return return_in_turn (POST (post_with_context, target, cancellable, run_job,
                               job_new (self, target, token), job_free, error));
}

/**
 * xex_dispatcher_post_with_timeout:
 * @self: a dispatcher
 * @target: an #XexOwnerExecutor or an #XexPool
 * @token: stands for the job
 * @timeout_us: the time left to wait for room, in microseconds
 * @error: return location for an error
 *
 * See xex_owner_executor_post_with_timeout() and xex_pool_post_with_timeout().
 *
 * Returns: whether the job was accepted
 *
 * Since: 1.0
 */
gboolean
xex_dispatcher_post_with_timeout (XexDispatcher *self,
                                  GObject *target,
                                  guint64 token,
                                  gint64 timeout_us,
                                  GError **error)
{
  g_return_val_if_fail (self != NULL && is_target (target), FALSE);

  return return_in_turn (POST (post_with_timeout, target, timeout_us, run_job,
                               job_new (self, target, token), job_free, error));
}

/**
 * xex_dispatcher_post_async:
 * @self: a dispatcher
 * @executor: an executor
 * @token: stands for the job
 * @cancellable: (nullable): ends the wait for room
 * @callback: (scope async) (nullable): called with @executor as the source object
 * @user_data: passed to @callback
 *
 * See xex_owner_executor_post_async(). Finish with xex_owner_executor_post_finish().
 *
 * Since: 1.0
 */
void
xex_dispatcher_post_async (XexDispatcher *self,
                           XexOwnerExecutor *executor,
                           guint64 token,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  g_return_if_fail (self != NULL && XEX_IS_OWNER_EXECUTOR (executor));

  xex_owner_executor_post_async (executor, run_job, job_new (self, executor, token), job_free,
                                 cancellable, callback, user_data);
}

/**
 * xex_dispatcher_submit:
 * @self: a dispatcher
 * @pool: a pool
 * @token: stands for the job
 * @timeout_us: the longest to wait for room, as in xex_pool_offer()
 * @cancellable: (nullable): ends the wait for room
 * @error: return location for an error
 *
 * See xex_pool_submit(). The future has no result: the binding keeps that.
 *
 * Returns: (transfer full): the job's future, or %NULL if it was refused
 *
 * Since: 1.0
 */
XexFuture *
xex_dispatcher_submit (XexDispatcher *self,
                       XexPool *pool,
                       guint64 token,
                       gint64 timeout_us,
                       GCancellable *cancellable,
                       GError **error)
{
  XexFuture *future;
  Job *job;

  g_return_val_if_fail (self != NULL && XEX_IS_POOL (pool), NULL);

  if (!vet (self, pool, token, error))
    return NULL;

  job = job_new (self, pool, token);
  future = xex_pool_offer_task (pool, run_task, job, job_free, timeout_us, cancellable, error);
  if (future == NULL)
    job_free (job);
  xex_turn_take ();

  return future;
}

/**
 * xex_dispatcher_call:
 * @self: a dispatcher
 * @executor: an executor
 * @token: stands for the job
 * @cancellable: (nullable): ends the wait for room
 * @error: return location for an error
 *
 * See xex_owner_executor_call(). The future has no result: the binding keeps that.
 *
 * Returns: (transfer full): the job's future, or %NULL if it was refused
 *
 * Since: 1.0
 */
XexFuture *
xex_dispatcher_call (XexDispatcher *self,
                     XexOwnerExecutor *executor,
                     guint64 token,
                     GCancellable *cancellable,
                     GError **error)
{
  g_return_val_if_fail (self != NULL && XEX_IS_OWNER_EXECUTOR (executor), NULL);

  return xex_owner_executor_call (executor, cancellable, run_task, job_new (self, executor, token),
                                  job_free, error);
}

/**
 * xex_dispatcher_run_sync:
 * @self: a dispatcher
 * @executor: an executor
 * @token: stands for the job
 * @cancellable: (nullable): withdraws the job if it has not started
 * @error: return location for the job's error, or the call's
 *
 * See xex_owner_executor_run_sync(). A token borrows nothing from the caller, so the function of
 * xex_binding_set_interrupt_func() can end the wait even after the job has started.
 *
 * Returns: whether the job ran and succeeded
 *
 * Since: 1.0
 */
gboolean
xex_dispatcher_run_sync (XexDispatcher *self,
                         XexOwnerExecutor *executor,
                         guint64 token,
                         GCancellable *cancellable,
                         GError **error)
{
  XexTaskBody body = { .sync_func = run_job, .destroy = job_free };

  g_return_val_if_fail (self != NULL && XEX_IS_OWNER_EXECUTOR (executor), FALSE);

  body.data = job_new (self, executor, token);

  return xex_owner_executor_run_body (executor, &body, cancellable, error);
}

/**
 * xex_dispatcher_on_done:
 * @self: a dispatcher
 * @executor: where to run the job
 * @token: stands for the job
 * @future: what to wait for
 * @error: return location for an error
 *
 * See xex_future_on_done().
 *
 * Returns: whether the job was accepted
 *
 * Since: 1.0
 */
gboolean
xex_dispatcher_on_done (XexDispatcher *self,
                        XexOwnerExecutor *executor,
                        guint64 token,
                        XexFuture *future,
                        GError **error)
{
  g_return_val_if_fail (self != NULL && XEX_IS_OWNER_EXECUTOR (executor) && future != NULL, FALSE);

  return return_in_turn (xex_future_on_done (future, executor, run_task,
                                             job_new (self, executor, token), job_free, error));
}

/**
 * xex_dispatcher_wait:
 * @future: a future
 * @timeout_us: the longest to wait, in microseconds; negative for no limit, 0 to poll
 * @cancellable: (nullable): ends the wait, not the job
 * @error: return location for an error of the wait, never the job's
 *
 * See xex_future_wait(). Unlike that, it takes its turn at the interpreter.
 *
 * Returns: whether the future has settled
 *
 * Since: 1.0
 */
gboolean
xex_dispatcher_wait (XexFuture *future,
                     gint64 timeout_us,
                     GCancellable *cancellable,
                     GError **error)
{
  g_return_val_if_fail (future != NULL, FALSE);

  if (!xex_task_is_settled (future))
    xex_turn_end ();

  return return_in_turn (xex_future_wait (future, timeout_us, cancellable, error));
}

/**
 * xex_dispatcher_is_settled:
 * @future: a future
 *
 * Polls like xex_dispatcher_wait(), but cannot fail, which makes it cheaper for an interpreter.
 *
 * Returns: whether the future has settled
 *
 * Since: 1.0
 */
gboolean
xex_dispatcher_is_settled (XexFuture *future)
{
  g_return_val_if_fail (future != NULL, FALSE);

  return return_in_turn (xex_task_is_settled (future));
}

/**
 * xex_dispatcher_fail_job:
 * @cause: the job's error, which is copied
 *
 * Makes the job fail that the calling #XexDispatchFunc was given. It replaces any earlier error.
 *
 * Since: 1.0
 */
void
xex_dispatcher_fail_job (const GError *cause)
{
  g_return_if_fail (current_job != NULL);
  g_return_if_fail (cause != NULL);

  g_clear_error (current_job->error);
  xex_copy_error (current_job->error, cause);
}

/**
 * xex_dispatcher_end_pump:
 *
 * Ends the pump that called this #XexDispatchFunc once the job is over, so that the interpreter can
 * act on a signal. xex_owner_executor_run() then fails with %G_IO_ERROR_CANCELLED. The job must be
 * an executor's.
 *
 * Returns: whether the pump is a source's, which returns to a main loop and not to a caller
 *
 * Since: 1.0
 */
gboolean
xex_dispatcher_end_pump (void)
{
  XexPump *pump;

  g_return_val_if_fail (current_job != NULL && XEX_IS_OWNER_EXECUTOR (current_job->target), FALSE);

  pump = XEX_OWNER_EXECUTOR (current_job->target)->pump;
  pump->n_allowed = 0;

  return pump->source_detached != NULL;
}
