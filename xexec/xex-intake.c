/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-intake-private.h"

#include "xexec/xex-pace-private.h"
#include "xexec/xex-precedence-private.h"

guint64
xex_intake_count_taken (XexIntake *intake)
{
  guint64 n_taken = 0;

  for (guint i = 0; i < intake->n_queues; i++)
    n_taken += xex_queue_count_taken (&intake->queues[i]);

  return n_taken;
}

char *
xex_intake_describe (XexIntake *intake)
{
  return intake->klass->describe (intake);
}

char *
xex_intake_describe_last_job (XexIntake *intake)
{
  g_autofree char *host = xex_intake_describe (intake);

  /* Translators: what a thread waits for. %s is a phrase such as “pool X”. */
  return g_strdup_printf (_("the last job in %s"), host);
}

const XexJob *
xex_request_get_jobs (XexRequest *request, XexJob *storage)
{
  if (request->jobs != NULL)
    return request->jobs;

  if (request->future == NULL)
    request->future = xex_task_new (request->task, request->intake);
  *storage = (XexJob){ .data = request->future };

  return request->future != NULL ? storage : NULL;
}

XexStatus
xex_request_push (XexRequest *request, XexQueue *queue)
{
  /* The limit is only a hint of crowding here: relaxed. */
  XexPosition old_limit = xex_atomic_load (&queue->limit, relaxed), limit;
  XexStatus status = request->jobs == NULL ? xex_queue_check_room (queue, TRUE) : XEX_STATUS_OK;
  const XexJob *jobs;
  XexJob storage;

  request->queue = queue;
  if (status != XEX_STATUS_OK)
    return status;

  jobs = xex_request_get_jobs (request, &storage);
  if (G_UNLIKELY (jobs == NULL))
    return XEX_STATUS_NO_MEMORY;

  if (request->future != NULL)
    request->future->queue_index = queue - request->intake->queues;

  status = xex_queue_push (queue, jobs, request->n_jobs, &request->position);
  limit = xex_atomic_load (&queue->limit, relaxed);
  request->crowded = limit != old_limit && xex_pace_is_crowded (queue, limit - request->position);

  return status;
}

XexStatus
xex_request_poll (XexWaiter *waiter)
{
  XexRequest *request = waiter->data;
  XexStatus status = request->intake->klass->push (request);

  if (status != XEX_STATUS_FULL)
    return status;
  if (request->n_jobs == 1)
    return XEX_STATUS_NOT_YET;

  xex_precedence_note_wait (request);

  return XEX_STATUS_NOT_ME;
}

XexStatus
xex_request_try (XexRequest *request)
{
  XexStatus status;

  if (G_LIKELY (xex_wait_list_is_empty (&request->intake->line)))
    {
      status = request->intake->klass->push (request);
      if (G_UNLIKELY (request->crowded) && request->paced && status == XEX_STATUS_OK)
        xex_pace_note_crowding (request->intake->gap_ns);

      return status;
    }

  status = xex_request_wait (request, XEX_RANK_ADMISSION, 0, NULL, NULL);

  return status == XEX_STATUS_TIMED_OUT ? XEX_STATUS_FULL : status;
}

static gboolean
is_blocked (gpointer data, XexProbe *probe)
{
  XexIntake *intake = ((XexRequest *) data)->intake;

  return intake->klass->is_stalled (intake, probe);
}

static char *
describe (gpointer data)
{
  g_autofree char *host = xex_intake_describe (((XexRequest *) data)->intake);

  /* Translators: what a thread waits for. %s is a phrase such as “pool X”. */
  return g_strdup_printf (_("room in %s"), host);
}

XexStatus
xex_request_wait (XexRequest *request,
                  XexRank rank,
                  gint64 timeout_us,
                  GCancellable *cancellable,
                  GError **error)
{
  static const XexCause cause = { is_blocked, describe };
  XexWait wait = {
    .list = &request->intake->line,
    .poll = xex_request_poll,
    .data = request,
    .timeout_us = timeout_us,
    .cancellable = cancellable,
    .cause = &cause,
    .rank = rank,
    .subject = request->intake->klass->subject,
    .spin_kind = XEX_SPIN_ROOM,
    .gap_ns = request->intake->gap_ns,
  };
  gboolean paced = request->paced && timeout_us != 0;
  XexPace pace = { 0 };
  XexStatus status;

  if (paced)
    wait.nap_ns = xex_pace_begin_wait (&pace, xex_intake_count_taken (request->intake));
  status = xex_sleep (&wait, error);
  xex_precedence_give_up (request);
  if (paced && status == XEX_STATUS_OK)
    xex_pace_end_wait (&pace, xex_intake_count_taken (request->intake),
                       xex_intake_get_capacity (request->intake));

  return status;
}

XexFuture *
xex_request_finish (XexRequest *request, gboolean admitted)
{
  /* Nobody else has seen a future that was not admitted, and it holds nothing. */
  if (G_UNLIKELY (!admitted))
    g_clear_pointer (&request->future, g_free);

  return g_steal_pointer (&request->future);
}
