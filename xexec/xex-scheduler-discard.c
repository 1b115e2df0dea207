/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-scheduler-private.h"

/* Discarding a pool's queued jobs. The destructors run on the calling thread, so for as long as
 * they do, it is listed as one that the pool's waits depend on. */

#define MAX_HELD 128

static void
begin_discarding (XexScheduler *scheduler, GList *link)
{
  *link = (GList){ .data = GSIZE_TO_POINTER (xex_thread_get_id ()) };

  g_mutex_lock (&scheduler->discard_lock);
  g_queue_push_tail_link (&scheduler->discarders, link);
  g_mutex_unlock (&scheduler->discard_lock);
}

static void
end_discarding (XexScheduler *scheduler, GList *link)
{
  g_mutex_lock (&scheduler->discard_lock);
  g_queue_unlink (&scheduler->discarders, link);
  g_mutex_unlock (&scheduler->discard_lock);

  xex_wait_list_update (&scheduler->watchers);
  xex_scheduler_review (scheduler);
}

/* A job that has left its queue but is not cancelled yet is out of every worker's reach. A worker
 * that waits for it would seem to wait for itself, so meanwhile the pool is never taken to be
 * stalled. */
static void
begin_seizing (XexScheduler *scheduler)
{
  xex_wait_graph_add_rescuer (&scheduler->n_seizing);
}

static void
end_seizing (XexScheduler *scheduler)
{
  xex_wait_graph_remove_rescuer (&scheduler->n_seizing);
}

gboolean
xex_scheduler_is_discarding_here (XexScheduler *scheduler)
{
  gboolean found;

  g_mutex_lock (&scheduler->discard_lock);
  found = g_queue_find (&scheduler->discarders, GSIZE_TO_POINTER (xex_thread_get_id ())) != NULL;
  g_mutex_unlock (&scheduler->discard_lock);

  return found;
}

gboolean
xex_scheduler_probe_discarders (XexScheduler *scheduler, XexProbe *probe)
{
  gboolean stuck = FALSE;

  g_mutex_lock (&scheduler->discard_lock);
  for (GList *link = scheduler->discarders.head; link != NULL; link = link->next)
    stuck |= xex_probe_thread (probe, GPOINTER_TO_SIZE (link->data));
  g_mutex_unlock (&scheduler->discard_lock);

  return stuck;
}

void
xex_scheduler_cancel (XexScheduler *scheduler)
{
  XexSpan spans[XEX_MAX_THREADS];
  XexQueue *queues = scheduler->intake.queues;
  guint n_queues = scheduler->intake.n_queues;
  GList link;

  xex_scheduler_close (scheduler);
  xex_atomic_store (&scheduler->cancelling, TRUE, seq_cst);
  begin_discarding (scheduler, &link);

  /* Nothing can overwrite a closed queue's slots, so all the jobs can leave it at once. */
  begin_seizing (scheduler);
  for (guint i = 0; i < n_queues; i++)
    spans[i] = xex_queue_seize (&queues[i]);
  for (guint i = 0; i < n_queues; i++)
    xex_job_cancel_span (&queues[i], spans[i]);
  end_seizing (scheduler);

  for (guint i = 0; i < n_queues; i++)
    xex_atomic_add (&scheduler->n_cancelled, xex_job_discard_span (&queues[i], spans[i]));

  end_discarding (scheduler, &link);
}

/* Jobs on their way out of an open pool. Their slots are reused at once, and nothing may be
 * allocated, so tasks are linked through their futures, and other jobs with destructors are held
 * here. */
typedef struct
{
  guint n_jobs;
  XexFuture *first_task;
  XexFuture **last_link;
  guint n_held;
  XexJob held[MAX_HELD];
} Haul;

/* Gives FALSE once the queue has no more before @end. */
static gboolean
take_some (Haul *haul, XexQueue *queue, XexPosition end)
{
  XexJob *jobs = haul->held + haul->n_held;
  guint n = xex_queue_take_many (queue, end, jobs, MAX_HELD - haul->n_held);

  for (guint i = 0; i < n; i++)
    if (jobs[i].func == NULL)
      {
        XexFuture *task = jobs[i].data;

        xex_task_cancel (task);
        task->next_discarded = NULL;
        *haul->last_link = task;
        haul->last_link = &task->next_discarded;
      }
    else if (jobs[i].free_func != NULL)
      haul->held[haul->n_held++] = jobs[i];

  haul->n_jobs += n;

  return n > 0;
}

/* Takes all that it can hold before it runs any destructor, and gives the number. *@index is the
 * queue to go on with. */
static guint
discard_haul (XexScheduler *scheduler, const XexPosition *ends, guint n_queues, guint *index)
{
  Haul haul = { .last_link = &haul.first_task };
  XexFuture *next;

  begin_seizing (scheduler);
  while (*index < n_queues && haul.n_held < MAX_HELD)
    if (!take_some (&haul, &scheduler->intake.queues[*index], ends[*index]))
      (*index)++;
  xex_wait_list_update (&scheduler->intake.line);
  end_seizing (scheduler);

  for (XexFuture *task = haul.first_task; task != NULL; task = next)
    {
      next = task->next_discarded;
      xex_task_discard (task);
    }
  for (guint i = 0; i < haul.n_held; i++)
    xex_job_destroy (&haul.held[i]);
  xex_atomic_add (&scheduler->n_cancelled, haul.n_jobs);

  return haul.n_jobs;
}

guint
xex_scheduler_cancel_pending (XexScheduler *scheduler)
{
  XexPosition ends[XEX_MAX_THREADS];
  guint n_queues = scheduler->intake.n_queues;
  guint n_discarded = 0;
  GList link;

  /* Jobs that come later stay, such as those that were waiting for these slots. */
  for (guint i = 0; i < n_queues; i++)
    ends[i] = xex_queue_get_tail (&scheduler->intake.queues[i]);

  begin_discarding (scheduler, &link);
  for (guint index = 0; index < n_queues;)
    n_discarded += discard_haul (scheduler, ends, n_queues, &index);
  end_discarding (scheduler, &link);

  return n_discarded;
}
