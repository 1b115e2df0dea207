/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "support/scale.h"
#include "support/support.h"
#include "xexec/xex-queue-private.h"

#define MAX_CAPACITY 13
#define N_THREADS 4

/* Powers of two, their neighbours, and one with most of a lap skipped. */
static const guint capacities[] = { 1, 2, 3, 4, 5, 7, 8, 9, MAX_CAPACITY };

typedef struct
{
  guint pusher;
  gboolean is_task; /* only those can be matched */
  guint n_taken;    /* not atomic, like the rest: the queue is all that orders its users */
} Item;

static XexJob
describe (Item *item)
{
  return (XexJob){ item->is_task ? NULL : test_job_run, item, (XexJobFreeFunc) g_free, item + 1 };
}

/* No part of a job may have been mixed up with another's. */
static Item *
receive (const XexJob *job)
{
  Item *item = job->data;
  XexJob expected = describe (item);

  g_assert_cmpmem (job, sizeof *job, &expected, sizeof expected);
  g_assert_cmpuint (item->n_taken++, ==, 0);

  return item;
}

static void
init_queue (XexQueue *queue, guint capacity)
{
  xex_queue_init (queue, g_new0 (XexSlot, capacity), capacity);
}

/* Against a list */

#define N_CALLS 200

typedef struct
{
  XexQueue queue;
  Item items[N_CALLS * MAX_CAPACITY];
  guint n_pushed;
  GQueue list;
  gboolean closed;
} Model;

static XexPosition
get_position (Model *m, guint index)
{
  return xex_queue_advance (&m->queue, xex_queue_get_head (&m->queue), index);
}

static XexStatus
predict_push (Model *m, guint n_jobs)
{
  if (m->closed)
    return XEX_STATUS_CLOSED;

  return m->list.length + n_jobs > m->queue.capacity ? XEX_STATUS_FULL : XEX_STATUS_OK;
}

static void
call_push (Model *m)
{
  guint n_jobs = test_draw (test_draw (m->queue.capacity) + 1) + 1;
  XexStatus status = predict_push (m, n_jobs);
  XexJob jobs[MAX_CAPACITY];
  XexPosition first = G_MAXUINT64;

  for (guint i = 0; i < n_jobs; i++)
    {
      m->items[m->n_pushed + i].is_task = test_draw (4) > 0;
      jobs[i] = describe (&m->items[m->n_pushed + i]);
    }

  g_assert_cmpint (xex_queue_push (&m->queue, jobs, n_jobs, &first), ==, status);
  if (status != XEX_STATUS_OK)
    return;

  g_assert_cmpuint (first, ==, get_position (m, m->list.length));
  for (guint i = 0; i < n_jobs; i++)
    g_queue_push_tail (&m->list, &m->items[m->n_pushed++]);
}

static void
call_take_oldest (Model *m)
{
  XexJob job;
  Item *item = xex_queue_take_oldest (&m->queue, &job) ? receive (&job) : NULL;

  g_assert_true (item == g_queue_pop_head (&m->list));
}

static void
call_take_newest (Model *m)
{
  guint floor = test_draw (2) ? 0 : test_draw (m->queue.capacity + 1);
  guint top = test_draw (m->queue.capacity + 1);
  guint end = MIN (top, m->list.length);
  XexPosition position = get_position (m, top);
  XexPosition lowered = end > floor ? get_position (m, end - 1) : position;
  XexJob job;

  /* Where jobs were, a floor may lie behind the head. */
  if (xex_queue_take_newest (&m->queue, floor > 0 ? get_position (m, floor) : 0, &position, &job))
    g_assert_true (end > floor && receive (&job) == g_queue_pop_nth (&m->list, end - 1));
  else
    g_assert_cmpuint (end, <=, floor);

  g_assert_cmpuint (position, ==, lowered);
}

/* Also asks for jobs that have left, whose slots still hold them. */
static void
call_take_matching (Model *m)
{
  guint age = test_draw (m->queue.capacity + 3);
  Item *item = &m->items[m->n_pushed - MIN (age, m->n_pushed)];
  gboolean queued = item->is_task && g_queue_remove (&m->list, item);

  g_assert_cmpint (xex_queue_take_matching (&m->queue, item), ==, queued);
}

static void
call_take_many (Model *m)
{
  guint end = test_draw (m->queue.capacity + 1), wanted = test_draw (m->queue.capacity + 1);
  XexJob jobs[MAX_CAPACITY];
  guint n = xex_queue_take_many (&m->queue, get_position (m, end), jobs, wanted);

  g_assert_cmpuint (n, ==, MIN (MIN (end, wanted), m->list.length));
  for (guint i = 0; i < n; i++)
    g_assert_true (receive (&jobs[i]) == g_queue_pop_head (&m->list));
}

static void
compare (Model *m)
{
  guint64 n_pushed;
  guint n_queued;

  xex_queue_measure (&m->queue, &n_pushed, &n_queued);
  g_assert_cmpuint (n_pushed, ==, m->n_pushed);
  g_assert_cmpuint (n_queued, ==, m->list.length);
  g_assert_cmpuint (xex_queue_get_length (&m->queue), ==, m->list.length);
  g_assert_cmpint (xex_queue_is_empty (&m->queue), ==, m->list.length == 0);
  g_assert_cmpint (xex_queue_is_ready (&m->queue), ==, m->list.length > 0);
  g_assert_cmpint (xex_queue_is_closed (&m->queue), ==, m->closed);

  /* Not always, since asking renews the pushers' limit. */
  if (test_draw (4) == 0)
    g_assert_cmpint (xex_queue_check_room (&m->queue, TRUE), ==, predict_push (m, 1));
}

static void
close_and_compare (Model *m)
{
  xex_queue_close (&m->queue);
  m->closed = TRUE;
  compare (m);
}

static void
make_random_calls (Model *m, guint n_calls)
{
  static void (*const calls[]) (Model *) = {
    call_push,        call_push,        call_push,          call_push,          call_take_oldest,
    call_take_newest, call_take_newest, call_take_matching, call_take_matching, call_take_many,
  };

  for (guint i = 0; i < n_calls; i++)
    {
      calls[test_draw (G_N_ELEMENTS (calls))](m);
      compare (m);
    }
}

static void
test_sequential (gconstpointer capacity)
{
  for (guint i = 0; i < TEST_SCALE (200, 30); i++)
    {
      g_autofree Model *m = g_new0 (Model, 1);
      XexSpan span;
      XexJob job;

      init_queue (&m->queue, *(const guint *) capacity);
      make_random_calls (m, test_draw (N_CALLS - 8));
      close_and_compare (m);
      make_random_calls (m, test_draw (8));

      span = xex_queue_seize (&m->queue);
      g_assert_true (xex_queue_is_empty (&m->queue));
      while (xex_queue_read_span (&m->queue, &span, &job))
        g_assert_true (receive (&job) == g_queue_pop_head (&m->list));
      g_assert_cmpuint (m->list.length, ==, 0);
      compare (m);

      g_free (m->queue.slots);
    }
}

/* From several threads, each of which pushes and takes in every way */

#define N_ITEMS TEST_SCALE (4000, 400)

typedef struct
{
  XexQueue *queue;
  guint number;
  GRand *rand;
  Item items[N_ITEMS];
  guint n_pushed;
  XexPosition top;

  const Item *last_from[N_THREADS];
  guint64 n_seen_pushed;
} User;

static guint
draw (User *user, guint n)
{
  return g_rand_int_range (user->rand, 0, (gint32) n);
}

static void
receive_in_order (User *user, const XexJob *job)
{
  const Item *item = receive (job);

  g_assert_true (user->last_from[item->pusher] == NULL || user->last_from[item->pusher] < item);
  user->last_from[item->pusher] = item;
}

/* The first to run out of items closes the queue. */
static XexStatus
push_some (User *user)
{
  guint n_jobs = draw (user, draw (user, user->queue->capacity) + 1) + 1;
  XexJob jobs[MAX_CAPACITY];
  XexPosition first;
  XexStatus status;

  if (user->n_pushed + n_jobs > N_ITEMS)
    {
      xex_queue_close (user->queue);
      return XEX_STATUS_CLOSED;
    }

  for (guint i = 0; i < n_jobs; i++)
    {
      user->items[user->n_pushed + i] = (Item){ user->number, draw (user, 4) > 0 };
      jobs[i] = describe (&user->items[user->n_pushed + i]);
    }

  status = xex_queue_push (user->queue, jobs, n_jobs, &first);
  if (status == XEX_STATUS_OK)
    {
      user->n_pushed += n_jobs;
      user->top = xex_queue_advance (user->queue, first, n_jobs);
    }

  return status;
}

static void
take_back (User *user)
{
  guint age = draw (user, user->queue->capacity) + 1;
  Item *item = &user->items[user->n_pushed - MIN (age, user->n_pushed)];

  if (xex_queue_take_matching (user->queue, item))
    g_assert_cmpuint (item->n_taken++, ==, 0);
}

static void
measure (User *user)
{
  guint64 n_pushed;
  guint n_queued;

  xex_queue_measure (user->queue, &n_pushed, &n_queued);
  g_assert_cmpuint (n_queued, <=, user->queue->capacity);
  g_assert_cmpuint (n_pushed, >=, MAX (user->n_seen_pushed, user->n_pushed));
  user->n_seen_pushed = n_pushed;
}

static void
take_some (User *user)
{
  XexJob jobs[2];
  guint n = 0;

  switch (draw (user, 6))
    {
    case 0:
      if (xex_queue_take_newest (user->queue, 0, &user->top, jobs))
        receive (jobs);
      break;
    case 1:
      take_back (user);
      break;
    case 2:
      measure (user);
      break;
    case 3:
      n = xex_queue_take_many (user->queue, user->top, jobs, G_N_ELEMENTS (jobs));
      break;
    default:
      n = xex_queue_take_oldest (user->queue, jobs);
    }

  for (guint i = 0; i < n; i++)
    receive_in_order (user, &jobs[i]);
}

static gboolean
use_queue (gpointer data, GError **error)
{
  User *user = data;
  XexSpan span;
  XexJob job;

  while (push_some (user) != XEX_STATUS_CLOSED)
    for (guint n = draw (user, 5); n > 0; n--)
      take_some (user);

  span = xex_queue_seize (user->queue);
  while (xex_queue_read_span (user->queue, &span, &job))
    receive_in_order (user, &job);

  return TRUE;
}

static void
share_queue (guint capacity)
{
  g_autofree User *users = g_new0 (User, N_THREADS);
  TestCall *calls[N_THREADS];
  guint64 n_pushed;
  guint n_queued;
  XexQueue queue;

  init_queue (&queue, capacity);
  for (guint i = 0; i < N_THREADS; i++)
    {
      users[i].queue = &queue;
      users[i].number = i;
      users[i].rand = g_rand_new_with_seed (g_test_rand_int ());
      calls[i] = test_call_start (use_queue, &users[i]);
    }
  for (guint i = 0; i < N_THREADS; i++)
    test_call_finish (calls[i], NULL);

  xex_queue_measure (&queue, &n_pushed, &n_queued);
  for (User *user = users; user < users + N_THREADS; user++)
    {
      for (guint i = 0; i < N_ITEMS; i++)
        g_assert_cmpuint (user->items[i].n_taken, ==, i < user->n_pushed);
      n_pushed -= user->n_pushed;
      g_rand_free (user->rand);
    }

  g_assert_cmpuint (n_pushed, ==, 0);
  g_assert_cmpuint (n_queued, ==, 0);
  g_free (queue.slots);
}

static void
test_concurrent (gconstpointer capacity)
{
  for (guint i = 0; i < 10; i++)
    share_queue (*(const guint *) capacity);
}

static void
add_for_each_capacity (const char *path, GTestDataFunc func)
{
  for (gsize i = 0; i < G_N_ELEMENTS (capacities); i++)
    {
      g_autofree char *full_path = g_strdup_printf ("%s/%u", path, capacities[i]);

      g_test_add_data_func (full_path, &capacities[i], func);
    }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  add_for_each_capacity ("/queue/sequential", test_sequential);
  add_for_each_capacity ("/queue/concurrent", test_concurrent);

  return g_test_run ();
}
