/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* XexLock as a mutex, and cycles that are made of locks alone. */

#include "support/deadlock.h"
#include "support/scale.h"

#define N_THREADS 4

static void
test_zeroed_is_ready (TestFixture *f)
{
  static XexLock in_static_storage;
  g_autofree XexLock *on_heap = g_new0 (XexLock, 1);

  for (guint i = 0; i < 3; i++)
    {
      test_assert_ok (f, xex_lock_acquire (&in_static_storage, &f->error));
      g_assert_true (xex_lock_acquire (on_heap, NULL));
      xex_lock_release (&in_static_storage);
      xex_lock_release (on_heap);
    }
}

static void
test_waiters_get_it_one_by_one (TestFixture *f)
{
  TestActor *waiters[N_THREADS];
  guint left = N_THREADS;

  test_assert_ok (f, xex_lock_acquire (&f->lock, &f->error));
  for (guint i = 0; i < N_THREADS; i++)
    {
      waiters[i] = test_actor_start ();
      test_actor_begin_asleep (waiters[i], STEP (LOCK, &f->lock));
    }
  xex_lock_release (&f->lock);

  while (left > 0)
    {
      guint i = 0;

      TEST_REPEAT_UNTIL ((i = (i + 1) % left, g_thread_yield ()), !test_actor_is_busy (waiters[i]));
      test_assert_ok (f, test_actor_finish (waiters[i], &f->error));
      test_wait_for_sleepers (--left);

      test_actor_do (waiters[i], STEP (UNLOCK, &f->lock));
      test_actor_free (waiters[i]);
      waiters[i] = waiters[left];
    }
}

static void
test_is_not_recursive (TestFixture *f)
{
  g_autoptr (TestActor) holder = test_actor_start ();
  g_autoptr (TestActor) other = test_actor_start ();

  test_actor_do (holder, STEP (LOCK, &f->lock));
  test_actor_begin (holder, STEP (LOCK, &f->lock));
  test_assert_deadlock (holder, "lock: *", 0);

  /* It is still held, once. */
  test_actor_begin_asleep (other, STEP (LOCK, &f->lock));
  test_actor_do (holder, STEP (UNLOCK, &f->lock));
  test_assert_ok (f, test_actor_finish (other, &f->error));
  test_actor_do (other, STEP (UNLOCK, &f->lock));
}

/* Each thread holds one lock and asks for the next. Only the last to ask closes the ring. */
static void
check_ring (TestFixture *f, guint n)
{
  g_autofree XexLock *locks = g_new0 (XexLock, n);
  g_autofree TestActor **actors = g_new (TestActor *, n);
  guint last = f->reversed ? 0 : n - 1;

  for (guint i = 0; i < n; i++)
    {
      actors[i] = test_actor_start ();
      test_actor_do (actors[i], STEP (LOCK, &locks[i]));
    }

  for (guint turn = 0; turn < n - 1; turn++)
    {
      guint i = f->reversed ? n - 1 - turn : turn;

      test_actor_begin_asleep (actors[i], STEP (LOCK, &locks[(i + 1) % n]));
    }
  test_actor_begin (actors[last], STEP (LOCK, &locks[(last + 1) % n]));
  test_assert_deadlock (actors[last], "lock: *", n - 1);

  for (guint turn = 0; turn < n; turn++)
    {
      guint i = (last + n - turn) % n;

      if (turn > 0)
        {
          test_assert_ok (f, test_actor_finish (actors[i], &f->error));
          test_actor_do (actors[i], STEP (UNLOCK, &locks[(i + 1) % n]));
        }
      test_actor_do (actors[i], STEP (UNLOCK, &locks[i]));
      test_actor_free (actors[i]);
    }
}

static void
test_rings (TestFixture *f)
{
  check_ring (f, 2);
  check_ring (f, 3);
  check_ring (f, 20);
}

typedef struct
{
  XexLock locks[2];
  guint totals[2]; /* each guarded by its lock */
  guint rounds;
  gboolean in_order;
  atomic_uint next_thread;
} Contest;

/* Takes both locks, and starts again if that is refused. */
static gboolean
contend (gpointer data, GError **error)
{
  Contest *contest = data;
  guint first = contest->in_order ? 0 : contest->next_thread++ % 2;

  for (guint done = 0; done < contest->rounds;)
    {
      g_autoptr (GError) refusal = NULL;

      /* A thread that holds nothing is in no cycle. */
      if (!xex_lock_acquire (&contest->locks[first], error))
        return FALSE;

      if (xex_lock_acquire (&contest->locks[!first], &refusal))
        {
          contest->totals[!first]++;
          xex_lock_release (&contest->locks[!first]);
          contest->totals[first]++;
          done++;
        }
      else
        {
          g_assert_false (contest->in_order);
          g_assert_error (refusal, XEX_ERROR, XEX_ERROR_WOULD_DEADLOCK);
        }
      xex_lock_release (&contest->locks[first]);
    }

  return TRUE;
}

static void
test_contention (TestFixture *f)
{
  Contest contest = { .rounds = TEST_SCALE (20000, 2000), .in_order = f->variant == 0 };
  TestCall *calls[N_THREADS];

  /* They all begin asleep, so that they overlap. */
  for (guint i = 0; i < 2; i++)
    test_assert_ok (f, xex_lock_acquire (&contest.locks[i], &f->error));
  for (guint i = 0; i < N_THREADS; i++)
    calls[i] = test_call_start_asleep (contend, &contest);
  for (guint i = 0; i < 2; i++)
    xex_lock_release (&contest.locks[i]);

  for (guint i = 0; i < N_THREADS; i++)
    test_assert_ok (f, test_call_finish (calls[i], &f->error));
  for (guint i = 0; i < 2; i++)
    g_assert_cmpuint (contest.totals[i], ==, N_THREADS * contest.rounds);
}

static gboolean
use_and_free (gpointer lock, GError **error)
{
  if (!xex_lock_acquire (lock, error))
    return FALSE;

  xex_lock_release (lock);
  g_free (lock);
  return TRUE;
}

/* As with any mutex, its last user may free it while the one before is still releasing it. */
static void
test_freed_by_next_holder (TestFixture *f)
{
  XexLock *lock = g_new0 (XexLock, 1);
  TestCall *next;

  test_assert_ok (f, xex_lock_acquire (lock, &f->error));
  next = test_call_start_racing (use_and_free, lock);
  xex_lock_release (lock);
  test_assert_ok (f, test_call_finish (next, &f->error));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add ("/lock/zeroed-is-ready", test_zeroed_is_ready);
  test_add ("/lock/waiters-get-it-one-by-one", test_waiters_get_it_one_by_one);
  test_add ("/lock/is-not-recursive", test_is_not_recursive);
  test_add ("/lock/rings", test_rings, .orders = TRUE);
  test_add ("/lock/contention", test_contention, .variants = { "in-order", "out-of-order" });
  test_add ("/lock/freed-by-next-holder", test_freed_by_next_holder,
            .rounds = TEST_SCALE (300, 100));

  return g_test_run ();
}
