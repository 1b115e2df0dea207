/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The native half of an application, for the scripts to test with: a runnable that can be held,
 * can fail, and counts its runs by thread. Home is the thread that made it. */

#include "probe-job.h"

#include "../support/gate.h"

typedef struct
{
  /* Set before it is started. */
  GThread *home;
  TestGate *gate;
  char *failure;

  /* Atomic. */
  int runs_at_home;
  int runs_away;
} ProbeJobPrivate;

static int n_alive;

static void runnable_iface_init (XexRunnableInterface *iface);

G_DEFINE_TYPE_WITH_CODE (ProbeJob,
                         probe_job,
                         G_TYPE_OBJECT,
                         G_ADD_PRIVATE (ProbeJob)
                             G_IMPLEMENT_INTERFACE (XEX_TYPE_RUNNABLE, runnable_iface_init))

static gboolean
probe_job_run (XexRunnable *runnable, GCancellable *cancellable, GError **error)
{
  ProbeJobPrivate *priv = probe_job_get_instance_private (PROBE_JOB (runnable));

  g_atomic_int_inc (g_thread_self () == priv->home ? &priv->runs_at_home : &priv->runs_away);

  if (priv->gate != NULL)
    test_gate_pass (priv->gate);
  if (priv->failure == NULL)
    return !g_cancellable_set_error_if_cancelled (cancellable, error);

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, priv->failure);

  return FALSE;
}

static void
runnable_iface_init (XexRunnableInterface *iface)
{
  iface->run = probe_job_run;
}

static void
probe_job_finalize (GObject *object)
{
  ProbeJobPrivate *priv = probe_job_get_instance_private (PROBE_JOB (object));

  /* The functions below take no reference, so only the library could drop one on a worker. */
  g_assert_true (g_thread_self () == priv->home);

  g_clear_pointer (&priv->gate, test_gate_free);
  g_free (priv->failure);
  n_alive--;

  G_OBJECT_CLASS (probe_job_parent_class)->finalize (object);
}

static void
probe_job_class_init (ProbeJobClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = probe_job_finalize;
}

static void
probe_job_init (ProbeJob *self)
{
  ProbeJobPrivate *priv = probe_job_get_instance_private (self);

  priv->home = g_thread_self ();
  n_alive++;
}

guint
probe_job_count_alive (void)
{
  return n_alive;
}

void
probe_job_hold (ProbeJob *self)
{
  ProbeJobPrivate *priv = probe_job_get_instance_private (self);

  priv->gate = test_gate_new ();
}

void
probe_job_wait_until_held (ProbeJob *self)
{
  ProbeJobPrivate *priv = probe_job_get_instance_private (self);

  test_gate_wait_for_arrivals (priv->gate, 1);
}

void
probe_job_release (ProbeJob *self)
{
  ProbeJobPrivate *priv = probe_job_get_instance_private (self);

  test_gate_open (priv->gate);
}

void
probe_job_set_failure (ProbeJob *self, const char *message)
{
  ProbeJobPrivate *priv = probe_job_get_instance_private (self);

  priv->failure = g_strdup (message);
}

guint
probe_job_count_runs_at_home (ProbeJob *self)
{
  ProbeJobPrivate *priv = probe_job_get_instance_private (self);

  return g_atomic_int_get (&priv->runs_at_home);
}

guint
probe_job_count_runs_away (ProbeJob *self)
{
  ProbeJobPrivate *priv = probe_job_get_instance_private (self);

  return g_atomic_int_get (&priv->runs_away);
}

static void
run_job (gpointer self, GError **error)
{
  probe_job_run (self, NULL, error);
}

static void
run_task (XexFuture *future, gpointer self, GError **error)
{
  if (probe_job_run (self, NULL, error))
    xex_future_return_int (future, 42);
}

/**
 * probe_job_submit:
 * @self: a job, which the caller keeps alive until it has run
 * @pool: where to run it
 * @error: return location for an error
 *
 * Returns: (transfer full): a future whose result is 42
 */
XexFuture *
probe_job_submit (ProbeJob *self, XexPool *pool, GError **error)
{
  return xex_pool_submit (pool, NULL, run_task, self, NULL, error);
}

typedef struct
{
  ProbeJob *job;
  XexOwnerExecutor *executor;
} Relay;

static void
run_relay (XexFuture *future, gpointer data, GError **error)
{
  Relay *relay = data;

  xex_owner_executor_run_sync (relay->executor, NULL, run_job, relay->job, error);
}

/**
 * probe_job_relay:
 * @self: a job, which the caller keeps alive until it has run
 * @pool: a pool
 * @executor: an executor, kept alive likewise
 * @error: return location for an error
 *
 * Makes a worker run the job on @executor, and wait for it.
 *
 * Returns: (transfer full): the worker's future
 */
XexFuture *
probe_job_relay (ProbeJob *self, XexPool *pool, XexOwnerExecutor *executor, GError **error)
{
  Relay relay = { self, executor };

  return xex_pool_submit (pool, NULL, run_relay, g_memdup2 (&relay, sizeof relay), g_free, error);
}
