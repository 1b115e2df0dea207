/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-scheduler-private.h"

#include <limits.h>
#include <unistd.h>

#include "xexec/xex-platform-private.h"
#include "xexec/xex-worker-private.h"

#define SCHEDULER_OF(pointer) XEX_CONTAINER_OF (pointer, XexScheduler, intake)

/* Threads start at different queues, and move on when theirs is full. */
static void
set_usual_queue (XexScheduler *scheduler, guint index)
{
  xex_thread.queue_hint = (((guint64) index << 32) + (1u << 31)) / scheduler->intake.n_queues;
}

static XexStatus
push (XexRequest *request)
{
  XexScheduler *scheduler = SCHEDULER_OF (request->intake);
  guint index = request->submitter != NULL ? request->submitter->queue - scheduler->intake.queues
                                           : xex_scheduler_get_usual_queue (scheduler);

  for (guint i = 0; i < scheduler->intake.n_queues; i++)
    {
      XexStatus status = xex_request_push (request, &scheduler->intake.queues[index]);

      if (G_LIKELY (status == XEX_STATUS_OK))
        {
          if (i > 0)
            set_usual_queue (scheduler, index);
          xex_idle_wake (&scheduler->idle);
        }

      if (status != XEX_STATUS_FULL)
        return status;

      index = index + 1 < scheduler->intake.n_queues ? index + 1 : 0;
    }

  return XEX_STATUS_FULL;
}

static gboolean
is_stalled (XexIntake *intake, XexProbe *probe)
{
  XexScheduler *scheduler = SCHEDULER_OF (intake);

  if (scheduler->n_seizing > 0)
    return FALSE;

  for (guint i = 0; i < scheduler->n_workers; i++)
    if (!xex_probe_worker (probe, &scheduler->workers[i]))
      return FALSE;

  return TRUE;
}

static char *
describe (XexIntake *intake)
{
  XexScheduler *scheduler = SCHEDULER_OF (intake);
  g_autofree char *name = NULL;

  if (scheduler->name == NULL)
    /* Translators: it ends a phrase such as “room in %s”. */
    return g_strdup (_("an unnamed pool"));

  name = g_utf8_make_valid (scheduler->name, -1);

  return g_strdup_printf (_("pool “%s”"), name);
}

/* Workers, queues, slots and generations are one allocation, in that order. */
static gboolean
allocate (XexScheduler *scheduler, const XexSchedulerConfig *config)
{
  guint n_queues = config->fifo ? 1 : config->n_workers;
  gsize n_slots = (gsize) n_queues * config->queue_limit;
  XexSlot *slots;
  guint8 *generations;

  scheduler->workers =
      g_try_malloc0 (config->n_workers * sizeof (XexWorker) + n_queues * sizeof (XexQueue) +
                     n_slots * (sizeof (XexSlot) + !config->fifo));
  if (scheduler->workers == NULL)
    return FALSE;

  scheduler->n_workers = config->n_workers;
  scheduler->intake.n_queues = n_queues;
  scheduler->intake.queues = (gpointer) (scheduler->workers + config->n_workers);
  slots = (gpointer) (scheduler->intake.queues + n_queues);
  generations = (gpointer) (slots + n_slots);

  for (guint i = 0; i < n_queues; i++)
    xex_queue_init (&scheduler->intake.queues[i], slots + i * config->queue_limit,
                    config->queue_limit);

  for (guint i = 0; i < config->n_workers; i++)
    {
      XexWorker *worker = &scheduler->workers[i];

      worker->scheduler = scheduler;
      worker->index = worker->victim = worker->watched = i;
      worker->queue = &scheduler->intake.queues[config->fifo ? 0 : i];
      worker->generations = config->fifo ? NULL : generations + i * config->queue_limit;
    }

  return TRUE;
}

static void
drop_user (XexScheduler *scheduler)
{
  if (xex_atomic_sub (&scheduler->n_users, 1) == 1)
    scheduler->release (scheduler);
}

static void
drop_alive (XexScheduler *scheduler)
{
  if (xex_atomic_sub (&scheduler->n_alive, 1) != 1)
    return;

  if (xex_atomic_load (&scheduler->has_wrapper, seq_cst) && scheduler->wrapper.destroy != NULL)
    scheduler->wrapper.destroy (scheduler->wrapper.data);

  xex_atomic_store (&scheduler->exited, TRUE, seq_cst);
  xex_wait_list_update (&scheduler->waiters);
}

gboolean
xex_scheduler_wrap (XexScheduler *scheduler, XexWrapper wrapper)
{
  guint n_alive = xex_atomic_load (&scheduler->n_alive, seq_cst);

  if (xex_atomic_swap (&scheduler->wrapper_claimed, TRUE))
    return FALSE;

  /* Counts as a worker meanwhile, so that the last to exit cannot miss the wrapper. */
  do
    if (n_alive == 0)
      return FALSE;
  while (!xex_atomic_cas (&scheduler->n_alive, &n_alive, n_alive + 1));

  scheduler->wrapper = wrapper;
  xex_atomic_store (&scheduler->has_wrapper, TRUE, seq_cst);
  drop_alive (scheduler);

  return TRUE;
}

static void *
worker_main (void *data)
{
  XexWorker *worker = data;
  XexScheduler *scheduler = worker->scheduler;

  xex_atomic_store (&worker->id, xex_thread_get_id (), relaxed);
  xex_thread.worker = worker;
  xex_worker_run (worker);

  if (!xex_scheduler_is_inherited (scheduler))
    {
      drop_alive (scheduler);
      xex_thread.worker = NULL;
      drop_user (scheduler);
    }

  return NULL;
}

/* Logging a failure takes over 10 KiB, and small jobs nested to the limit about 32 more. */
#define MIN_STACK_SIZE MAX ((gsize) PTHREAD_STACK_MIN, (gsize) 64 * 1024)

/* Gives 0 or an errno value. GLib's threads have no stack size, and abort on most errors. */
static int
start_worker (XexWorker *worker, const XexSchedulerConfig *config)
{
  gsize page = sysconf (_SC_PAGESIZE);
  gsize stack_size = CLAMP (config->stack_size, MIN_STACK_SIZE, G_MAXSSIZE);
  char name[2 * XEX_THREAD_NAME_SIZE];
  pthread_attr_t attributes;
  int code = pthread_attr_init (&attributes);

  if (code != 0)
    return code;

  if (config->stack_size != 0)
    code = pthread_attr_setstacksize (&attributes, (stack_size + page - 1) / page * page);
  if (code == 0)
    code = pthread_attr_getstacksize (&attributes, &worker->stack_size);
  if (code == 0)
    code = pthread_create (&worker->thread, &attributes, worker_main, worker);
  pthread_attr_destroy (&attributes);

  if (code == 0)
    {
      g_snprintf (name, sizeof name, "%s-%u", config->name ? config->name : "xexec", worker->index);
      xex_platform_set_thread_name (worker->thread, name);
    }

  return code;
}

XexStatus
xex_scheduler_start (XexScheduler *scheduler, const XexSchedulerConfig *config, GError **error)
{
  static const XexIntakeClass intake_class = { "pool", push, is_stalled, describe };
  int code = 0;

  scheduler->intake.klass = &intake_class;
  scheduler->intake.gap_ns = xex_spin_get_gap (config->queue_limit);
  scheduler->intake.fork_generation = xex_fork_generation;
  scheduler->name = config->name;

  if (!allocate (scheduler, config))
    return XEX_STATUS_NO_MEMORY;

  xex_idle_init (&scheduler->idle, config->n_workers);
  atomic_init (&scheduler->n_alive, config->n_workers);
  atomic_init (&scheduler->n_users, config->n_workers + 1);

  while (scheduler->n_joinable < config->n_workers &&
         (code = start_worker (&scheduler->workers[scheduler->n_joinable], config)) == 0)
    scheduler->n_joinable++;

  if (code == 0)
    return XEX_STATUS_OK;

  xex_scheduler_close (scheduler);
  xex_scheduler_join (scheduler);

  return xex_set_error (error, XEX_ERROR_THREAD, "pool",
                        _("cannot start a worker: %s"), g_strerror (code));
}

void
xex_scheduler_clear (XexScheduler *scheduler)
{
  if (!xex_scheduler_is_inherited (scheduler))
    {
      xex_wait_graph_sync ();
      xex_wait_list_clear (&scheduler->intake.line);
      xex_wait_list_clear (&scheduler->waiters);
      xex_wait_list_clear (&scheduler->watchers);
      xex_wait_list_clear (&scheduler->board.callers);
      xex_idle_clear (&scheduler->idle);
      g_mutex_clear (&scheduler->discard_lock);
      g_mutex_clear (&scheduler->join_lock);
    }

  g_free (scheduler->workers);
}

void
xex_scheduler_close (XexScheduler *scheduler)
{
  if (xex_scheduler_is_closed (scheduler))
    return;

  for (guint i = 0; i < scheduler->intake.n_queues; i++)
    xex_queue_close (&scheduler->intake.queues[i]);
  xex_atomic_store (&scheduler->closed, TRUE, seq_cst);

  xex_wait_list_update (&scheduler->intake.line);
  xex_wait_list_update (&scheduler->watchers);
  xex_scheduler_review (scheduler);
}

void
xex_scheduler_review (XexScheduler *scheduler)
{
  if (G_UNLIKELY (xex_scheduler_is_closed (scheduler)) && xex_scheduler_is_idle (scheduler))
    xex_idle_dismiss (&scheduler->idle);

  xex_wait_list_update (&scheduler->waiters);
}

XexStatus
xex_scheduler_poll_idle (XexWaiter *waiter)
{
  return xex_scheduler_is_idle (waiter->data) ? XEX_STATUS_OK : XEX_STATUS_NOT_ME;
}

XexStatus
xex_scheduler_poll_exited (XexWaiter *waiter)
{
  XexScheduler *scheduler = waiter->data;

  return xex_atomic_load (&scheduler->exited, seq_cst) ? XEX_STATUS_OK : XEX_STATUS_NOT_ME;
}

/* A worker can only be stuck in a job, and the wait needs every job to end. */
static gboolean
is_wait_blocked (gpointer data, XexProbe *probe)
{
  XexScheduler *scheduler = data;
  gboolean blocked = xex_scheduler_probe_discarders (scheduler, probe);

  for (guint i = 0; i < scheduler->n_workers; i++)
    blocked |= xex_probe_worker (probe, &scheduler->workers[i]);

  return blocked;
}

static char *
describe_wait (gpointer data)
{
  return xex_intake_describe_last_job (&((XexScheduler *) data)->intake);
}

XexStatus
xex_scheduler_wait (XexScheduler *scheduler,
                    XexPollFunc poll,
                    XexRank rank,
                    gint64 timeout_us,
                    GCancellable *cancellable,
                    GError **error)
{
  static const XexCause cause = { is_wait_blocked, describe_wait };
  XexWait wait = {
    .list = &scheduler->waiters,
    .poll = poll,
    .data = scheduler,
    .timeout_us = timeout_us,
    .cancellable = cancellable,
    .cause = &cause,
    .rank = rank,
    .subject = "pool",
    .spin_kind = XEX_SPIN_RESULT,
    .gap_ns = XEX_SPIN_POLITE_GAP_NS,
  };

  return xex_sleep (&wait, error);
}

static void
let_threads_go (XexScheduler *scheduler, gboolean join)
{
  g_mutex_lock (&scheduler->join_lock);
  while (scheduler->n_joinable > 0)
    {
      pthread_t thread = scheduler->workers[--scheduler->n_joinable].thread;

      if (join)
        pthread_join (thread, NULL);
      else
        pthread_detach (thread);
    }
  g_mutex_unlock (&scheduler->join_lock);
}

void
xex_scheduler_join (XexScheduler *scheduler)
{
  let_threads_go (scheduler, TRUE);
}

void
xex_scheduler_orphan (XexScheduler *scheduler, void (*release) (XexScheduler *scheduler))
{
  let_threads_go (scheduler, FALSE);
  scheduler->release = release;
  drop_user (scheduler);
}
