/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-task-private.h"

#include "xexec/xex-intake-private.h"
#include "xexec/xex-task-watch-private.h"

XexFuture *
xex_task_new (const XexTaskBody *body, XexIntake *intake)
{
  XexFuture *task = g_try_new (XexFuture, 1);

  if (G_UNLIKELY (task == NULL))
    return NULL;

  atomic_init (&task->word, 2 * XEX_TASK_REF | XEX_FUTURE_STATE_PENDING);
  atomic_init (&task->result_kind, XEX_RESULT_NONE);
  atomic_init (&task->error_read, FALSE);
  atomic_init (&task->first_notified, FALSE);
  atomic_init (&task->first_waiter, NULL);
  task->error = NULL;
  task->body = *body;
  task->intake = intake;
  task->fork_generation = intake->fork_generation;
  task->waiters = (XexWaitList){ 0 };

  return task;
}

void
xex_task_clear_result (XexFuture *task)
{
  XexResultKind kind = xex_atomic_load (&task->result_kind, relaxed);

  xex_atomic_store (&task->result_kind, XEX_RESULT_NONE, relaxed);
  if (kind == XEX_RESULT_VALUE)
    g_value_unset (&task->result.value);
  else if (kind == XEX_RESULT_POINTER && task->result.destroy != NULL &&
           task->result.pointer != NULL)
    task->result.destroy (task->result.pointer);
}

static void
release_memory (XexFuture *task)
{
  if (!xex_task_is_inherited (task))
    xex_wait_list_clear (&task->waiters);
  g_free (task);
}

/* The thread that notifies has no reference, so the last one may go meanwhile. Then both threads
 * come here, and the second releases the memory. */
static void
end_notifying (XexFuture *task)
{
  if (!(xex_atomic_and (&task->word, ~XEX_TASK_NOTIFYING) & XEX_TASK_NOTIFYING))
    release_memory (task);
}

/* If @word was watched, the step that settled it has also set XEX_TASK_NOTIFYING. */
static void
notify (XexFuture *task, guint word)
{
  if ((word & XEX_TASK_HAS_FIRST) && !xex_task_is_inherited (task))
    xex_task_notify_first (task);

  if (!(word & XEX_TASK_WATCHED))
    return;

  if (!xex_task_is_inherited (task))
    xex_wait_list_poll (&task->waiters);
  end_notifying (task);
}

static guint
with_state (guint word, XexFutureState state)
{
  gboolean notifies = state > XEX_FUTURE_STATE_RUNNING && (word & XEX_TASK_WATCHED);

  return (word & ~XEX_TASK_STATE_MASK) | state | (notifies ? XEX_TASK_NOTIFYING : 0);
}

/* @word is as it was before the last reference went. */
static void
task_free (XexFuture *task, guint word)
{
  if (G_UNLIKELY (task->error != NULL))
    {
      if (xex_is_failure (task->error) && !xex_atomic_load (&task->error_read, relaxed))
        xex_log_failure ("future", task->error);
      g_error_free (task->error);
    }

  xex_task_clear_result (task);

  if (word & XEX_TASK_NOTIFYING)
    end_notifying (task);
  else
    release_memory (task);
}

void
xex_task_ref (XexFuture *task)
{
  xex_atomic_add (&task->word, XEX_TASK_REF);
}

void
xex_task_unref (XexFuture *task)
{
  /* Nobody can add to the last reference. The acquire pairs with the dropping of the others. */
  guint word = xex_atomic_load (&task->word, acquire);

  if (word >= 2 * XEX_TASK_REF)
    word = xex_atomic_sub (&task->word, XEX_TASK_REF);
  if (word < 2 * XEX_TASK_REF)
    task_free (task, word);
}

/* Starting and cancelling race for this step. Gives the word as it was found. */
static guint
leave_pending (XexFuture *task, XexFutureState state)
{
  guint word;

  /* Or the word's line would be fetched twice, once to read and once to write. Starting and
   * notifying go on to use the others. */
  xex_task_prefetch (task);
  word = xex_atomic_load (&task->word, seq_cst);

  while ((word & XEX_TASK_STATE_MASK) == XEX_FUTURE_STATE_PENDING &&
         !xex_atomic_cas (&task->word, &word, with_state (word, state)))
    ;

  return word;
}

gboolean
xex_task_start (XexFuture *task)
{
  task->runner = xex_thread_get_id ();

  return (leave_pending (task, XEX_FUTURE_STATE_RUNNING) & XEX_TASK_STATE_MASK) ==
         XEX_FUTURE_STATE_PENDING;
}

gboolean
xex_task_cancel (XexFuture *task)
{
  guint word = leave_pending (task, XEX_FUTURE_STATE_CANCELLED);
  XexFutureState found = word & XEX_TASK_STATE_MASK;

  if (found == XEX_FUTURE_STATE_PENDING)
    notify (task, word);

  return found == XEX_FUTURE_STATE_PENDING || found == XEX_FUTURE_STATE_CANCELLED;
}

void
xex_task_invoke (XexFuture *task)
{
  const XexTaskBody *body = &task->body;

  if (body->func != NULL)
    body->func (task, body->data, &task->error);
  else
    body->sync_func (body->data, &task->error);

  xex_task_body_destroy (body);
}

void
xex_task_settle (XexFuture *task)
{
  XexFutureState state = task->error == NULL            ? XEX_FUTURE_STATE_SUCCEEDED
                         : xex_is_failure (task->error) ? XEX_FUTURE_STATE_FAILED
                                                        : XEX_FUTURE_STATE_CANCELLED;
  guint word = xex_atomic_load (&task->word, relaxed);

  while (!xex_atomic_cas (&task->word, &word, with_state (word, state) - XEX_TASK_REF))
    ;

  /* Each waiter holds a reference, so with the last one gone there are none. */
  if (word < 2 * XEX_TASK_REF)
    task_free (task, word);
  else
    notify (task, word);
}

void
xex_task_discard (XexFuture *task)
{
  xex_task_cancel (task);
  xex_task_body_destroy (&task->body);
  xex_task_unref (task);
}

XexStatus
xex_task_read_outcome (XexFuture *task, GError **error)
{
  if (G_LIKELY (xex_task_get_state (task) == XEX_FUTURE_STATE_SUCCEEDED))
    return XEX_STATUS_OK;
  if (task->error == NULL)
    return XEX_STATUS_JOB_CANCELLED;

  /* Published by the reader's unref. */
  xex_atomic_store (&task->error_read, TRUE, relaxed);

  return xex_copy_error (error, task->error);
}

XexStatus
xex_task_poll (XexWaiter *waiter)
{
  XexFuture *task = waiter->data;
  guint word = xex_atomic_load (&task->word, seq_cst);

  if (!(word & XEX_TASK_WATCHED) && xex_waiter_is_listed (waiter))
    word = xex_atomic_or (&task->word, XEX_TASK_WATCHED);

  return xex_task_word_is_settled (word) ? XEX_STATUS_OK : XEX_STATUS_NOT_YET;
}

gboolean
xex_task_is_blocked (XexFuture *task, XexProbe *probe)
{
  XexFutureState state = xex_task_get_state (task);
  gboolean blocked = FALSE;

  if (state == XEX_FUTURE_STATE_PENDING)
    blocked = task->intake->klass->is_stalled (task->intake, probe);
  else if (state == XEX_FUTURE_STATE_RUNNING)
    blocked = xex_probe_thread (probe, task->runner);

  /* A thread that was awake at first may have run the job and left the executor to a sleeper. */
  return blocked && xex_task_get_state (task) == state;
}

static gboolean
is_blocked (gpointer task, XexProbe *probe)
{
  return xex_task_is_blocked (task, probe);
}

static gboolean
is_committed (gpointer data)
{
  XexFuture *task = data;

  return task->body.sync_func != NULL && xex_task_get_state (task) == XEX_FUTURE_STATE_RUNNING;
}

static char *
describe (gpointer data)
{
  XexFuture *task = data;
  g_autofree char *host = NULL;

  if (xex_task_is_settled (task))
    /* Translators: what a thread waits for. */
    return g_strdup (_("a job"));

  host = xex_intake_describe (task->intake);

  /* Translators: what a thread waits for. %s is a phrase such as “pool X”. */
  return g_strdup_printf (task->body.sync_func != NULL ? _("a synchronous call to %s")
                                                       : _("the future of a job in %s"), host);
}

XexStatus
xex_task_wait (XexFuture *task,
               XexRank rank,
               gint64 timeout_us,
               GCancellable *cancellable,
               GError **error)
{
  static const XexCause cause = { is_blocked, describe, is_committed };
  XexWait wait = {
    .list = &task->waiters,
    .poll = xex_task_poll,
    .data = task,
    .timeout_us = timeout_us,
    .cancellable = cancellable,
    .cause = &cause,
    .rank = rank,
    .subject = task->body.sync_func != NULL ? "executor" : "future",
    .spin_kind = XEX_SPIN_RESULT,
  };

  return xex_sleep (&wait, error);
}
