/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <xexec/xex-types.h>

#include "xexec/xex-atomic-private.h"
#include "xexec/xex-platform-private.h"
#include "xexec/xex-spin-private.h"
#include "xexec/xex-status-private.h"

/* The bounded queue: an executor's, a FIFO pool's, and each work-stealing worker's deque.
 *
 * Any thread may push, which is one compare-and-swap on the tail, and take the oldest job, which is
 * one on the head. Taking any other job freezes the head for a few instructions: that keeps other
 * takers out, but not pushers.
 *
 * A position is a lap in the high bits and a slot index in the low ones. The indices from the
 * capacity up to the next power of two are skipped, so positions compare as numbers and no division
 * is needed, yet there are exactly as many slots as the capacity. */
typedef guint64 XexPosition;

#define XEX_QUEUE_CLOSED (G_GUINT64_CONSTANT (1) << 63) /* in the tail */
#define XEX_QUEUE_FROZEN (G_GUINT64_CONSTANT (1) << 63) /* in the head */

/* The most that one executor or pool may have. */
#define XEX_MAX_SLOTS (1u << 24)

/* The job's fields are atomic because a taker reads them before it knows that the job is its own.
 * They are relaxed: the stamp publishes them, or the thaw if the job was moved. */
typedef struct
{
  /* The position plus one once the job is there. The pusher's release pairs with the takers'
   * acquire, and publishes the job and what it points to. */
  _Atomic XexPosition stamp;
  _Atomic XexJobFunc func;
  _Atomic gpointer data;
  _Atomic XexJobFreeFunc free_func;
  _Atomic gpointer free_context;
} XexSlot;

typedef struct
{
  /* Constant. */
  XexSlot *slots;
  guint64 mask;    /* of the index */
  guint64 skipped; /* indices in each lap */
  guint capacity;
  guint lookahead; /* how many slots ahead a push prefetches */
  XEX_CACHE_GAP;

  /* Where the next job goes, and XEX_QUEUE_CLOSED: one word decides close against push. */
  _Atomic XexPosition tail;
  /* A lap past some earlier head. Its release and acquire pass on to other pushers what was learnt
   * from the head: that the takers are done with the slots before it. */
  _Atomic XexPosition limit;
  XEX_CACHE_GAP;

  /* The oldest job, and XEX_QUEUE_FROZEN. The job at a given head never changes, so a taker whose
   * compare-and-swap succeeds has read the right one. */
  _Atomic XexPosition head;
  guint64 n_retracted; /* times the tail has moved back; guarded by the freeze */
  XEX_CACHE_GAP;
} XexQueue;

/* Jobs that have left a closed queue but still lie in its slots. */
typedef struct
{
  XexPosition begin;
  XexPosition end;
} XexSpan;

/* @slots are zeroed, and stay the caller's. */
void xex_queue_init (XexQueue *queue, XexSlot *slots, guint capacity);
void xex_queue_close (XexQueue *queue);

/* Takes the newest job in [@floor, *@top), and lowers *@top to it. */
gboolean xex_queue_take_newest (XexQueue *queue, XexPosition floor, XexPosition *top, XexJob *job);

/* Takes the job with no function and this @data, wherever it is. The others keep their order. */
gboolean xex_queue_take_matching (XexQueue *queue, gconstpointer data);

/* Takes up to @n_jobs of the oldest jobs before @end, and gives their number. */
guint xex_queue_take_many (XexQueue *queue, XexPosition end, XexJob *jobs, guint n_jobs);

/* Takes all the jobs of a closed queue. Read them with xex_queue_read_span(). */
XexSpan xex_queue_seize (XexQueue *queue);
gboolean xex_queue_read_span (XexQueue *queue, XexSpan *span, XexJob *job);

/* How many jobs were ever pushed, and how many are queued, at one instant. */
void xex_queue_measure (XexQueue *queue, guint64 *n_pushed, guint *n_queued);

/* How many jobs have left by the head. */
guint64 xex_queue_count_taken (XexQueue *queue);

/* A recent number of queued jobs. */
guint xex_queue_get_length (XexQueue *queue);

/* For a forked child, where the thread that froze the head is gone. */
void xex_queue_force_thaw (XexQueue *queue);

/* The slow half of xex_queue_check_limit(). */
XexStatus xex_queue_renew_limit (XexQueue *queue, XexPosition end);

/* @n is at most the capacity. */
static inline XexPosition
xex_queue_advance (const XexQueue *queue, XexPosition position, guint n)
{
  return position + n + ((position & queue->mask) + n >= queue->capacity ? queue->skipped : 0);
}

static inline XexSlot *
xex_queue_get_slot (const XexQueue *queue, XexPosition position)
{
  return &queue->slots[position & queue->mask];
}

static inline XexPosition
xex_queue_get_head (XexQueue *queue)
{
  return xex_atomic_load (&queue->head, seq_cst) & ~XEX_QUEUE_FROZEN;
}

static inline XexPosition
xex_queue_get_tail (XexQueue *queue)
{
  return xex_atomic_load (&queue->tail, seq_cst) & ~XEX_QUEUE_CLOSED;
}

static inline gboolean
xex_queue_is_closed (XexQueue *queue)
{
  return (xex_atomic_load (&queue->tail, seq_cst) & XEX_QUEUE_CLOSED) != 0;
}

/* Counts jobs that are still being written, so it is the check to make before sleeping. */
static inline gboolean
xex_queue_is_empty (XexQueue *queue)
{
  XexPosition head = xex_queue_get_head (queue);

  return xex_queue_get_tail (queue) == head;
}

/* A hint that xex_queue_take_oldest() would succeed, which leaves the pushers' line alone. */
static inline gboolean
xex_queue_is_ready (XexQueue *queue)
{
  XexPosition head = xex_atomic_load (&queue->head, relaxed);

  return xex_atomic_load (&xex_queue_get_slot (queue, head)->stamp, relaxed) == head + 1;
}

/* A chaos build yields at one field of the four, which is enough to tear the job. */
static inline void
xex_slot_read (XexSlot *slot, XexJob *job)
{
  job->func = atomic_load_explicit (&slot->func, memory_order_relaxed);
  job->data = xex_atomic_load (&slot->data, relaxed);
  job->free_func = atomic_load_explicit (&slot->free_func, memory_order_relaxed);
  job->free_context = atomic_load_explicit (&slot->free_context, memory_order_relaxed);
}

static inline void
xex_slot_write (XexSlot *slot, const XexJob *job)
{
  atomic_store_explicit (&slot->func, job->func, memory_order_relaxed);
  xex_atomic_store (&slot->data, job->data, relaxed);
  atomic_store_explicit (&slot->free_func, job->free_func, memory_order_relaxed);
  atomic_store_explicit (&slot->free_context, job->free_context, memory_order_relaxed);
}

/* Whether the tail may move to @end: OK, FULL or CLOSED. A closed tail is past every limit. Unless
 * it may @renew the limit, FULL only means that it does not know. */
static inline XexStatus
xex_queue_check_limit (XexQueue *queue, XexPosition end, gboolean renew)
{
  if (G_LIKELY (end <= xex_atomic_load (&queue->limit, acquire)))
    return XEX_STATUS_OK;

  return renew ? xex_queue_renew_limit (queue, end) : XEX_STATUS_FULL;
}

/* What pushing one job would give now. */
static inline XexStatus
xex_queue_check_room (XexQueue *queue, gboolean renew)
{
  XexPosition tail = xex_atomic_load (&queue->tail, seq_cst);

  return xex_queue_check_limit (queue, xex_queue_advance (queue, tail, 1), renew);
}

/* Pushes all @n_jobs, which fit the capacity, or none. *@first gets the first one's position.
 * Unless it may @renew the limit, it gives FULL as soon as it would have to look at the head. */
XEX_ALWAYS_INLINE XexStatus
xex_queue_push_full (XexQueue *queue,
                     const XexJob *jobs,
                     guint n_jobs,
                     XexPosition *first,
                     gboolean renew)
{
  XexPosition position;

  for (;; xex_give_way ())
    {
      XexPosition end;
      XexStatus status;

      position = xex_atomic_load (&queue->tail, seq_cst);
      end = xex_queue_advance (queue, position, n_jobs);
      status = xex_queue_check_limit (queue, end, renew);
      if (G_UNLIKELY (status != XEX_STATUS_OK))
        return status;
      if (G_LIKELY (xex_atomic_cas (&queue->tail, &position, end)))
        break;
    }

  /* Or the next compare-and-swap would wait for each slot's line to come back from a taker. */
  xex_platform_prefetch_to_write (
      xex_queue_get_slot (queue, xex_queue_advance (queue, position, queue->lookahead)));

  *first = position;
  for (guint i = 0; i < n_jobs; i++)
    {
      XexSlot *slot = xex_queue_get_slot (queue, position);

      xex_slot_write (slot, &jobs[i]);
      xex_atomic_store (&slot->stamp, position + 1, release);
      position = xex_queue_advance (queue, position, 1);
    }

  return XEX_STATUS_OK;
}

static inline XexStatus
xex_queue_push (XexQueue *queue, const XexJob *jobs, guint n_jobs, XexPosition *first)
{
  return xex_queue_push_full (queue, jobs, n_jobs, first, TRUE);
}

/* Whether the job at @head, which was read with acquire, is there and the head is not frozen. */
static inline gboolean
xex_queue_is_written (XexQueue *queue, XexPosition head)
{
  return xex_atomic_load (&xex_queue_get_slot (queue, head)->stamp, acquire) == head + 1;
}

/* Takes that job, unless another thread is quicker. */
XEX_ALWAYS_INLINE gboolean
xex_queue_take_at_head (XexQueue *queue, XexPosition head, XexJob *job)
{
  XexPosition next = xex_queue_advance (queue, head, 1);

  xex_slot_read (xex_queue_get_slot (queue, head), job);

  return xex_atomic_cas (&queue->head, &head, next);
}

/* Never waits, so it also fails while the head is frozen or its job is being written. */
XEX_ALWAYS_INLINE gboolean
xex_queue_take_oldest (XexQueue *queue, XexJob *job)
{
  for (;;)
    {
      /* Pairs with the release that thaws the head, after jobs have been moved. */
      XexPosition head = xex_atomic_load (&queue->head, acquire);

      if (G_LIKELY (xex_queue_is_written (queue, head)))
        {
          if (G_LIKELY (xex_queue_take_at_head (queue, head, job)))
            return TRUE;
          xex_give_way ();
        }
      else if (xex_atomic_load (&queue->head, relaxed) == head) /* if stale, it fails early */
        return FALSE;
    }
}
