/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Work that arrives just as the pump goes to sleep. No wait here has a timeout, and no later
 * job comes to the rescue: one lost wake-up hangs the test.
 */

#include "support/fixture.h"
#include "support/scale.h"

/* Reaches past the time for which a pump spins before it sleeps. */
#define MAX_DELAY_NS 64000

/* A thread that slept for each job would always be too late for the pump's last look. */
#define SPINS 40
#define SPIN_NS 100

typedef struct
{
  GMutex mutex;
  GCond changed;
  atomic_uint count; /* written with mutex held */
} Runs;

static void
count_run (gpointer data, GError **error)
{
  Runs *runs = data;

  g_mutex_lock (&runs->mutex);
  runs->count++;
  g_cond_signal (&runs->changed);
  g_mutex_unlock (&runs->mutex);
}

static void
count_task (XexFuture *future, gpointer runs, GError **error)
{
  count_run (runs, error);
}

static void
wait_for_runs (Runs *runs, guint count)
{
  for (guint i = 0; i < SPINS && runs->count < count; i++)
    test_spin (SPIN_NS);

  if (runs->count < count)
    {
      g_mutex_lock (&runs->mutex);
      while (runs->count < count)
        g_cond_wait (&runs->changed, &runs->mutex);
      g_mutex_unlock (&runs->mutex);
    }

  g_assert_cmpuint (runs->count, ==, count);
}

typedef gboolean (*SendFunc) (TestFixture *f, Runs *runs);

static void
send_with_jitter (TestFixture *f, SendFunc send, guint n)
{
  TestCall *pump = test_start_endless_pump (f);
  Runs runs;

  g_mutex_init (&runs.mutex);
  g_cond_init (&runs.changed);
  atomic_init (&runs.count, 0);

  for (guint i = 1; i <= n; i++)
    {
      test_spin (test_draw_delay (MAX_DELAY_NS));
      test_assert_ok (f, send (f, &runs));
      wait_for_runs (&runs, i);
    }

  xex_owner_executor_stop (f->executor);
  test_assert_ok (f, test_call_finish (pump, &f->error));
  g_cond_clear (&runs.changed);
  g_mutex_clear (&runs.mutex);
}

static gboolean
send_post (TestFixture *f, Runs *runs)
{
  return xex_owner_executor_try_post (f->executor, count_run, runs, NULL, &f->error);
}

static void
test_post_wakes (TestFixture *f)
{
  send_with_jitter (f, send_post, TEST_SCALE (100000, 10000));
}

/* Here the answer can be lost too, as the caller goes to sleep. */
static gboolean
send_sync (TestFixture *f, Runs *runs)
{
  return xex_owner_executor_run_sync (f->executor, NULL, count_run, runs, &f->error);
}

static void
test_run_sync_wakes (TestFixture *f)
{
  send_with_jitter (f, send_sync, TEST_SCALE (10000, 2000));
}

static gboolean
send_on_done (TestFixture *f, Runs *runs)
{
  return xex_future_on_done (f->future, f->executor, count_task, runs, NULL, &f->error);
}

static void
test_on_done_wakes (TestFixture *f)
{
  f->future = test_post_call (f, 0);
  test_drain (f);
  send_with_jitter (f, send_on_done, TEST_SCALE (10000, 2000));
}

static void
test_ending_wakes (TestFixture *f)
{
  TestCall *pump = test_start_endless_pump (f);

  test_assert_ok (f, test_step_take (STEP (RUN_SYNC, f->executor, JOB (f, 0)), &f->error));
  test_spin (test_draw_delay (MAX_DELAY_NS));
  test_assert_ok (f, test_step_take (CASE_STEP (f, 0), &f->error));
  test_assert_ok (f, test_call_finish (pump, &f->error));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add ("/executor/wake-up/post", test_post_wakes, .variants = { TEST_ENDLESS_PUMPS });
  test_add ("/executor/wake-up/run-sync", test_run_sync_wakes, .variants = { TEST_ENDLESS_PUMPS });
  test_add ("/executor/wake-up/on-done", test_on_done_wakes, .variants = { TEST_ENDLESS_PUMPS });
  test_add ("/executor/wake-up/ending", test_ending_wakes, .variants = { TEST_ENDLESS_PUMPS },
            .steps = { TEST_ENDINGS }, .rounds = TEST_SCALE (300, 60));

  return g_test_run ();
}
