/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-owner-executor-private.h"

#include <xexec/xex-enum-types.h>

/**
 * SECTION:xex-owner-executor
 * @title: XexOwnerExecutor
 * @short_description: Running jobs on the thread that owns a resource
 *
 * Widgets, a render context or a foreign handle may only be touched by one thread. An owner
 * executor is a bounded queue through which other threads hand that thread jobs. It has no thread
 * of its own: jobs run, in the order they were accepted, when the owner pumps it.
 *
 * # Pumping
 *
 * A program with a main loop calls xex_owner_executor_attach(). A frame loop calls
 * xex_owner_executor_drain_for() or xex_owner_executor_drain_pending() once a frame. A thread with
 * nothing else to do calls xex_owner_executor_run(). There is one pump at a time.
 *
 * The “owner” is the thread that is pumping. If none is, it is the thread bound with
 * xex_owner_executor_bind_thread(), or else the one that holds an attached #GMainContext.
 *
 * # Posting
 *
 * When the queue is full, xex_owner_executor_try_post() fails,
 * xex_owner_executor_post_with_context() and xex_owner_executor_post_with_timeout() wait, and
 * xex_owner_executor_post_async() waits without blocking. Those who wait are admitted in order. The
 * owner is never made to wait for itself: it gets %XEX_ERROR_OWNER_CANNOT_WAIT.
 *
 * To get the outcome back, use xex_owner_executor_run_sync() or xex_owner_executor_call().
 *
 * # Ending
 *
 * The executor is closed by xex_owner_executor_stop(), and by default by the first job that fails.
 * It is “terminal” once it is closed and nothing is queued or running, which
 * xex_owner_executor_wait() waits for. If nobody will pump again, use xex_owner_executor_abort().
 * Dropping the last reference aborts too. See also [Shutdown and deadlocks][shutdown].
 */

/**
 * XexOwnerExecutor:
 *
 * A bounded queue of jobs for one thread.
 *
 * Since: 1.0
 */

enum
{
  PROP_QUEUE_SIZE = 1,
  PROP_NAME,
  PROP_ERROR_POLICY,
  PROP_DISPATCH_BUDGET,
  PROP_PENDING,
  PROP_CLOSED,
  N_PROPS
};

#define DEFAULT_QUEUE_SIZE 1024
#define DEFAULT_DISPATCH_BUDGET_US 1000

static GParamSpec *properties[N_PROPS];
static guint job_failed_signal;

static void initable_iface_init (GInitableIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (XexOwnerExecutor,
                               xex_owner_executor,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_INITABLE, initable_iface_init))

gboolean
xex_owner_executor_report_failure (XexOwnerExecutor *self, XexStatus status, GError **error)
{
  const GError *cause = xex_atomic_load (&self->stored_error, seq_cst);

  if (status == XEX_STATUS_CLOSED && self->construct_error != NULL)
    status = xex_copy_error (error, self->construct_error);
  else if (status == XEX_STATUS_CLOSED && cause != NULL)
    status = xex_set_error (error, XEX_ERROR_CLOSED, "executor",
                            _("closed to new jobs because one failed: %s"), cause->message);

  return xex_status_report (status, "executor", error);
}

gboolean
xex_owner_executor_emit_job_failed (XexOwnerExecutor *self, const GError *error)
{
  gboolean heard = g_signal_has_handler_pending (self, job_failed_signal, 0, FALSE);

  g_signal_emit (self, job_failed_signal, 0, error);

  return heard;
}

void
xex_owner_executor_announce (XexOwnerExecutor *self, gboolean took_jobs)
{
  /* Somebody may have read the property while those jobs were queued. */
  if (took_jobs)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PENDING]);

  if (G_UNLIKELY (xex_atomic_load (&self->closed, seq_cst)) &&
      !xex_atomic_load (&self->closed_announced, relaxed))
    {
      xex_atomic_store (&self->closed_announced, TRUE, relaxed);
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_CLOSED]);
    }
}

static char *
describe (XexIntake *intake)
{
  XexOwnerExecutor *self = XEX_CONTAINER_OF (intake, XexOwnerExecutor, intake);
  g_autofree char *name = NULL;

  if (self->name == NULL)
    /* Translators: %p is an address. */
    return g_strdup_printf (_("executor %p"), self);

  name = g_utf8_make_valid (self->name, -1);

  return g_strdup_printf (_("executor “%s”"), name);
}

static XexSlot *
allocate_slots (guint queue_size, GError **error)
{
  XexSlot *slots = NULL;

  if (queue_size == 0)
    xex_set_error (error, XEX_ERROR_INVALID_ARGUMENT, "executor",
                   _("the queue size must be positive"));
  else if (queue_size > XEX_MAX_SLOTS)
    xex_set_error (error, XEX_ERROR_TOO_LARGE, "executor",
                   _("the capacity is over the limit of %u"), XEX_MAX_SLOTS);
  else if ((slots = g_try_new0 (XexSlot, queue_size)) == NULL)
    xex_status_report (XEX_STATUS_NO_MEMORY, "executor", error);

  return slots;
}

/* Not in GInitable's init, which bindings do not call. */
static void
xex_owner_executor_constructed (GObject *object)
{
  static const XexIntakeClass intake_class = { "executor", xex_owner_executor_push,
                                               xex_owner_executor_is_stalled, describe };
  XexOwnerExecutor *self = XEX_OWNER_EXECUTOR (object);
  XexSlot *slots = allocate_slots (self->queue_size, &self->construct_error);

  G_OBJECT_CLASS (xex_owner_executor_parent_class)->constructed (object);

  self->intake.klass = &intake_class;
  self->intake.queues = &self->queue;
  self->intake.n_queues = 1;
  self->intake.gap_ns = xex_spin_get_gap (self->queue_size);
  xex_mailbox_init (&self->mailbox, &self->queue, &self->consumers);

  if (slots != NULL)
    xex_queue_init (&self->queue, slots, self->queue_size);
  else
    {
      /* A source still looks at the slot at the head. */
      xex_queue_init (&self->queue, g_new0 (XexSlot, 1), 0);
      xex_owner_executor_stop (self);
    }
}

static void
xex_owner_executor_finalize (GObject *object)
{
  XexOwnerExecutor *self = XEX_OWNER_EXECUTOR (object);
  GError *stored_error = xex_atomic_load (&self->stored_error, relaxed);

  xex_owner_executor_drop_jobs (self);
  xex_owner_executor_destroy_remains (self);
  xex_wait_graph_sync ();

  if (stored_error != NULL && !xex_atomic_load (&self->stored_error_seen, relaxed))
    xex_log_failure ("executor", stored_error);
  g_clear_error (&stored_error);
  g_clear_error (&self->construct_error);

  xex_mailbox_clear (&self->mailbox);
  xex_wait_list_clear (&self->intake.line);
  xex_wait_list_clear (&self->consumers);
  xex_wait_list_clear (&self->pump_waiters);
  xex_wait_list_clear (&self->terminal_waiters);
  g_mutex_clear (&self->sources_lock);
  g_mutex_clear (&self->abort_lock);
  g_free (self->queue.slots);
  g_free (self->name);

  G_OBJECT_CLASS (xex_owner_executor_parent_class)->finalize (object);
}

static void
xex_owner_executor_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  XexOwnerExecutor *self = XEX_OWNER_EXECUTOR (object);

  switch (id)
    {
    case PROP_QUEUE_SIZE:
      g_value_set_uint (value, self->queue_size);
      break;
    case PROP_NAME:
      g_value_set_string (value, self->name);
      break;
    case PROP_ERROR_POLICY:
      g_value_set_enum (value, xex_owner_executor_get_error_policy (self));
      break;
    case PROP_DISPATCH_BUDGET:
      g_value_set_int64 (value, xex_owner_executor_get_dispatch_budget (self));
      break;
    case PROP_PENDING:
      g_value_set_uint (value, xex_owner_executor_get_pending (self));
      break;
    case PROP_CLOSED:
      g_value_set_boolean (value, xex_owner_executor_get_closed (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
xex_owner_executor_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  XexOwnerExecutor *self = XEX_OWNER_EXECUTOR (object);

  switch (id)
    {
    case PROP_QUEUE_SIZE:
      self->queue_size = g_value_get_uint (value);
      break;
    case PROP_NAME:
      self->name = g_value_dup_string (value);
      break;
    case PROP_ERROR_POLICY:
      xex_owner_executor_set_error_policy (self, g_value_get_enum (value));
      break;
    case PROP_DISPATCH_BUDGET:
      xex_owner_executor_set_dispatch_budget (self, g_value_get_int64 (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
xex_owner_executor_class_init (XexOwnerExecutorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_STATIC_STRINGS | G_PARAM_EXPLICIT_NOTIFY;

  object_class->constructed = xex_owner_executor_constructed;
  object_class->finalize = xex_owner_executor_finalize;
  object_class->get_property = xex_owner_executor_get_property;
  object_class->set_property = xex_owner_executor_set_property;

  /**
   * XexOwnerExecutor:queue-size:
   *
   * The most jobs that can be queued, from 1 to 16,777,216. A running job does not count.
   *
   * Since: 1.0
   */
  properties[PROP_QUEUE_SIZE] =
      g_param_spec_uint ("queue-size", NULL, "The most jobs that can be queued", 0, G_MAXUINT,
                         DEFAULT_QUEUE_SIZE, flags | G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY);

  /**
   * XexOwnerExecutor:name:
   *
   * Names the executor in a deadlock's message, which otherwise gives its address.
   *
   * Since: 1.0
   */
  properties[PROP_NAME] =
      g_param_spec_string ("name", NULL, "The name in a deadlock's message", NULL,
                           flags | G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY);

  /**
   * XexOwnerExecutor:error-policy:
   *
   * Whether the first posted or synchronous job that fails closes the executor.
   *
   * Since: 1.0
   */
  properties[PROP_ERROR_POLICY] =
      g_param_spec_enum ("error-policy", NULL, "Whether a failure closes it", XEX_TYPE_ERROR_POLICY,
                         XEX_ERROR_POLICY_STOP, flags | G_PARAM_READWRITE);

  /**
   * XexOwnerExecutor:dispatch-budget:
   *
   * For how many microseconds a source runs jobs before the rest of the main loop gets a turn. It
   * always runs one, and overruns by at most one job and one kernel tick.
   *
   * Since: 1.0
   */
  properties[PROP_DISPATCH_BUDGET] =
      g_param_spec_int64 ("dispatch-budget", NULL, "Microseconds for each dispatch", 0, G_MAXINT64,
                          DEFAULT_DISPATCH_BUDGET_US, flags | G_PARAM_READWRITE);

  /**
   * XexOwnerExecutor:pending:
   *
   * The number of queued jobs. It is notified by a pump that has run some, not for each job.
   *
   * Since: 1.0
   */
  properties[PROP_PENDING] =
      g_param_spec_uint ("pending", NULL, "Jobs queued", 0, G_MAXUINT, 0, flags | G_PARAM_READABLE);

  /**
   * XexOwnerExecutor:closed:
   *
   * Whether admission has stopped. It is notified by the next pump.
   *
   * Since: 1.0
   */
  properties[PROP_CLOSED] = g_param_spec_boolean ("closed", NULL, "Whether admission has stopped",
                                                  FALSE, flags | G_PARAM_READABLE);

  g_object_class_install_properties (object_class, N_PROPS, properties);

  /**
   * XexOwnerExecutor::job-failed:
   * @self: the executor
   * @error: the job's error
   *
   * Emitted on the owner thread for each posted or xex_future_on_done() job that fails. A failure
   * that a handler has heard is not logged.
   *
   * Since: 1.0
   */
  job_failed_signal =
      g_signal_new ("job-failed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 1, G_TYPE_ERROR | G_SIGNAL_TYPE_STATIC_SCOPE);
}

static void
xex_owner_executor_init (XexOwnerExecutor *self)
{
  atomic_init (&self->dispatch_budget, DEFAULT_DISPATCH_BUDGET_US);
  g_mutex_init (&self->sources_lock);
  g_mutex_init (&self->abort_lock);
}

static gboolean
xex_owner_executor_initable_init (GInitable *initable, GCancellable *cancellable, GError **error)
{
  XexOwnerExecutor *self = XEX_OWNER_EXECUTOR (initable);

  return self->construct_error == NULL ||
         xex_owner_executor_report (self, XEX_STATUS_CLOSED, error);
}

static void
initable_iface_init (GInitableIface *iface)
{
  iface->init = xex_owner_executor_initable_init;
}

/**
 * xex_owner_executor_new:
 * @queue_size: the most jobs that can be queued; see #XexOwnerExecutor:queue-size
 * @error: return location for an error
 *
 * Makes an executor, with all the memory that posting will ever need. It has no owner yet.
 *
 * Returns: (transfer full): the executor, or %NULL on error
 *
 * Since: 1.0
 */
XexOwnerExecutor *
xex_owner_executor_new (guint queue_size, GError **error)
{
  return g_initable_new (XEX_TYPE_OWNER_EXECUTOR, NULL, error, "queue-size", queue_size, NULL);
}

/**
 * xex_owner_executor_get_queue_size:
 * @self: an executor
 *
 * Gets #XexOwnerExecutor:queue-size.
 *
 * Returns: the most jobs that can be queued
 *
 * Since: 1.0
 */
guint
xex_owner_executor_get_queue_size (XexOwnerExecutor *self)
{
  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), 0);

  return self->queue_size;
}

/**
 * xex_owner_executor_get_name:
 * @self: an executor
 *
 * Gets #XexOwnerExecutor:name.
 *
 * Returns: (nullable): the name
 *
 * Since: 1.0
 */
const char *
xex_owner_executor_get_name (XexOwnerExecutor *self)
{
  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), NULL);

  return self->name;
}

/**
 * xex_owner_executor_get_error_policy:
 * @self: an executor
 *
 * Gets #XexOwnerExecutor:error-policy.
 *
 * Returns: the policy
 *
 * Since: 1.0
 */
XexErrorPolicy
xex_owner_executor_get_error_policy (XexOwnerExecutor *self)
{
  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), XEX_ERROR_POLICY_STOP);

  return xex_atomic_load (&self->error_policy, relaxed);
}

/**
 * xex_owner_executor_set_error_policy:
 * @self: an executor
 * @policy: the policy
 *
 * Sets #XexOwnerExecutor:error-policy.
 *
 * Since: 1.0
 */
void
xex_owner_executor_set_error_policy (XexOwnerExecutor *self, XexErrorPolicy policy)
{
  g_return_if_fail (XEX_IS_OWNER_EXECUTOR (self));
  g_return_if_fail (policy == XEX_ERROR_POLICY_STOP || policy == XEX_ERROR_POLICY_CONTINUE);

  if (xex_atomic_swap (&self->error_policy, policy) != policy)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_ERROR_POLICY]);
}

/**
 * xex_owner_executor_get_dispatch_budget:
 * @self: an executor
 *
 * Gets #XexOwnerExecutor:dispatch-budget.
 *
 * Returns: the budget, in microseconds
 *
 * Since: 1.0
 */
gint64
xex_owner_executor_get_dispatch_budget (XexOwnerExecutor *self)
{
  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), 0);

  return xex_atomic_load (&self->dispatch_budget, relaxed);
}

/**
 * xex_owner_executor_set_dispatch_budget:
 * @self: an executor
 * @budget_us: the budget, in microseconds; not negative
 *
 * Sets #XexOwnerExecutor:dispatch-budget, from the next dispatch on.
 *
 * Since: 1.0
 */
void
xex_owner_executor_set_dispatch_budget (XexOwnerExecutor *self, gint64 budget_us)
{
  g_return_if_fail (XEX_IS_OWNER_EXECUTOR (self));
  g_return_if_fail (budget_us >= 0);

  if (xex_atomic_swap (&self->dispatch_budget, budget_us) != budget_us)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_DISPATCH_BUDGET]);
}

/**
 * xex_owner_executor_get_pending:
 * @self: an executor
 *
 * Gets #XexOwnerExecutor:pending.
 *
 * Returns: the number of queued jobs
 *
 * Since: 1.0
 */
guint
xex_owner_executor_get_pending (XexOwnerExecutor *self)
{
  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), 0);

  return xex_queue_get_length (&self->queue);
}

/**
 * xex_owner_executor_get_closed:
 * @self: an executor
 *
 * Gets #XexOwnerExecutor:closed.
 *
 * Returns: whether admission has stopped
 *
 * Since: 1.0
 */
gboolean
xex_owner_executor_get_closed (XexOwnerExecutor *self)
{
  g_return_val_if_fail (XEX_IS_OWNER_EXECUTOR (self), TRUE);

  return xex_queue_is_closed (&self->queue);
}
