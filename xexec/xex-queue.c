/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-queue-private.h"

void
xex_queue_init (XexQueue *queue, XexSlot *slots, guint capacity)
{
  guint64 lap = 1;

  while (lap < capacity)
    lap *= 2;

  *queue = (XexQueue){
    .slots = slots,
    .mask = lap - 1,
    .skipped = lap - capacity,
    .capacity = capacity,
    .lookahead = MIN (capacity / 32, 24),
    .limit = lap,
  };
}

void
xex_queue_close (XexQueue *queue)
{
  xex_atomic_or (&queue->tail, XEX_QUEUE_CLOSED);
}

XexStatus
xex_queue_renew_limit (XexQueue *queue, XexPosition end)
{
  XexPosition limit;

  if (end & XEX_QUEUE_CLOSED)
    return XEX_STATUS_CLOSED;

  /* The head was read after the tail, so a queue that looks full was full. */
  limit = xex_queue_get_head (queue) + queue->mask + 1;
  if (end > limit)
    return XEX_STATUS_FULL;

  /* Racing pushers may set it back, which only costs them another look at the head. */
  xex_atomic_store (&queue->limit, limit, release);

  return XEX_STATUS_OK;
}

static inline XexPosition
retreat (const XexQueue *queue, XexPosition position)
{
  return position - 1 - ((position & queue->mask) == 0 ? queue->skipped : 0);
}

/* The number of positions before @position. */
static guint64
count_before (const XexQueue *queue, XexPosition position)
{
  return position - (position >> __builtin_ctzll (queue->mask + 1)) * queue->skipped;
}

guint64
xex_queue_count_taken (XexQueue *queue)
{
  return count_before (queue, xex_queue_get_head (queue));
}

static inline XexPosition
freeze (XexQueue *queue)
{
  for (guint attempts = 0;; xex_back_off (&attempts))
    {
      XexPosition head = xex_atomic_load (&queue->head, relaxed);

      if (G_LIKELY (!(head & XEX_QUEUE_FROZEN) &&
                    xex_atomic_cas (&queue->head, &head, head | XEX_QUEUE_FROZEN)))
        return head;
    }
}

/* The release pairs with the next acquire of the head, by a taker or a pusher. A thaw that makes
 * room is sequentially consistent, like the compare-and-swap that it stands for: the caller looks
 * for threads that wait for room next. */
static inline void
thaw (XexQueue *queue, XexPosition old_head, XexPosition head)
{
  if (head == old_head)
    xex_atomic_store (&queue->head, head, release);
  else
    xex_atomic_store (&queue->head, head, seq_cst);
}

void
xex_queue_force_thaw (XexQueue *queue)
{
  xex_atomic_and (&queue->head, ~XEX_QUEUE_FROZEN);
}

/* The slot of a job that nobody else can take, once its pusher has written it. */
static inline XexSlot *
await_slot (XexQueue *queue, XexPosition position)
{
  XexSlot *slot = xex_queue_get_slot (queue, position);
  guint attempts = 0;

  while (G_UNLIKELY (xex_atomic_load (&slot->stamp, acquire) != position + 1))
    xex_back_off (&attempts);

  return slot;
}

static void
exchange_job (XexSlot *slot, XexJob *job)
{
  XexJob old;

  xex_slot_read (slot, &old);
  xex_slot_write (slot, job);
  *job = old;
}

/* Takes the job at @position, past the frozen head, and moves the newer ones back over it. */
static inline void
remove_from_tail_frozen (XexQueue *queue, XexPosition position, XexPosition tail, XexJob *job)
{
  XexPosition last;

  for (;;)
    {
      XexSlot *slot;

      last = retreat (queue, tail & ~XEX_QUEUE_CLOSED);
      slot = await_slot (queue, last);
      xex_slot_read (slot, job);

      /* The next pusher gets the same position, so the stamp must go before the tail moves, which
       * publishes that. */
      xex_atomic_store (&slot->stamp, 0, relaxed);
      if (G_LIKELY (xex_atomic_cas (&queue->tail, &tail, last | (tail & XEX_QUEUE_CLOSED))))
        break;
      xex_atomic_store (&slot->stamp, last + 1, release);
    }

  queue->n_retracted++;
  while (G_UNLIKELY (last != position))
    {
      last = retreat (queue, last);
      exchange_job (await_slot (queue, last), job);
    }
}

/* Takes the job at @position, moves the older ones forward over it, and gives the new head. */
static XexPosition
remove_from_head_frozen (XexQueue *queue, XexPosition position, XexPosition head, XexJob *job)
{
  xex_slot_read (await_slot (queue, head), job);
  for (XexPosition next = head; next != position;)
    {
      next = xex_queue_advance (queue, next, 1);
      exchange_job (await_slot (queue, next), job);
    }

  return xex_queue_advance (queue, head, 1);
}

static inline gboolean
freeze_and_take_newest (XexQueue *queue, XexPosition floor, XexPosition *top, XexJob *job)
{
  XexPosition head = freeze (queue), new_head = head;
  XexPosition tail = xex_atomic_load (&queue->tail, seq_cst);
  XexPosition end = MIN (*top, tail & ~XEX_QUEUE_CLOSED);
  gboolean found = end > MAX (floor, head);

  if (G_LIKELY (found))
    {
      *top = retreat (queue, end);
      if (G_LIKELY (*top != head))
        remove_from_tail_frozen (queue, *top, tail, job);
      else
        new_head = remove_from_head_frozen (queue, head, head, job);
    }

  thaw (queue, head, new_head);

  return found;
}

gboolean
xex_queue_take_newest (XexQueue *queue, XexPosition floor, XexPosition *top, XexJob *job)
{
  XexPosition head = xex_atomic_load (&queue->head, acquire);

  /* If it is also the oldest, one step will do. */
  if (xex_queue_advance (queue, head, 1) == *top && head >= floor &&
      xex_queue_is_written (queue, head) && xex_queue_take_at_head (queue, head, job))
    {
      *top = head;
      return TRUE;
    }

  return freeze_and_take_newest (queue, floor, top, job);
}

static gboolean
matches_frozen (XexQueue *queue, XexPosition position, gconstpointer data)
{
  XexJob job;

  xex_slot_read (await_slot (queue, position), &job);

  return job.func == NULL && job.data == data;
}

gboolean
xex_queue_take_matching (XexQueue *queue, gconstpointer data)
{
  XexPosition head = freeze (queue), new_head = head;
  XexPosition tail = xex_atomic_load (&queue->tail, seq_cst);
  XexPosition low = head, high = tail & ~XEX_QUEUE_CLOSED;
  gboolean found = FALSE;
  XexJob job;

  /* Children are waited for in the order of submission or in reverse, so look from both ends. */
  while (!found && low < high)
    {
      high = retreat (queue, high);
      if ((found = matches_frozen (queue, low, data)))
        new_head = remove_from_head_frozen (queue, low, head, &job);
      else if ((found = matches_frozen (queue, high, data)))
        remove_from_tail_frozen (queue, high, tail, &job);
      low = xex_queue_advance (queue, low, 1);
    }

  thaw (queue, head, new_head);

  return found;
}

gboolean
xex_queue_read_span (XexQueue *queue, XexSpan *span, XexJob *job)
{
  if (span->begin >= span->end)
    return FALSE;

  xex_slot_read (await_slot (queue, span->begin), job);
  span->begin = xex_queue_advance (queue, span->begin, 1);

  return TRUE;
}

guint
xex_queue_take_many (XexQueue *queue, XexPosition end, XexJob *jobs, guint n_jobs)
{
  XexPosition head = freeze (queue);
  XexPosition tail = xex_queue_get_tail (queue);
  XexSpan span = { head, MIN (end, tail) };
  guint n = 0;

  while (n < n_jobs && xex_queue_read_span (queue, &span, &jobs[n]))
    n++;
  thaw (queue, head, span.begin);

  return n;
}

XexSpan
xex_queue_seize (XexQueue *queue)
{
  XexSpan span;

  span.begin = freeze (queue);
  span.end = xex_queue_get_tail (queue);
  thaw (queue, span.begin, span.end);

  return span;
}

void
xex_queue_measure (XexQueue *queue, guint64 *n_pushed, guint *n_queued)
{
  XexPosition head = freeze (queue);
  guint64 before_tail = count_before (queue, xex_queue_get_tail (queue));

  *n_pushed = before_tail + queue->n_retracted;
  *n_queued = before_tail - count_before (queue, head);
  thaw (queue, head, head);
}

guint
xex_queue_get_length (XexQueue *queue)
{
  guint64 before_head = xex_queue_count_taken (queue);
  guint64 before_tail = count_before (queue, xex_queue_get_tail (queue));

  return MIN (before_tail - before_head, queue->capacity);
}
