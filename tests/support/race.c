/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "race.h"

#include <stdatomic.h>
#include <time.h>

#include "wait.h"

#define MAX_HEAD_START_NS 20000

typedef struct
{
  TestCallFunc func;
  gpointer data;
  guint delay_ns;
  atomic_bool *started;
} Racer;

guint
test_draw_delay (guint max_ns)
{
  guint limit = max_ns >> g_test_rand_int_range (0, 10);

  return (guint) g_test_rand_int_range (0, (gint32) limit + 1);
}

static gint64
get_time_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);

  return (gint64) now.tv_sec * 1000000000 + now.tv_nsec;
}

void
test_spin (guint ns)
{
  gint64 end = get_time_ns () + ns;

  while (get_time_ns () < end)
    ;
}

static gboolean
run_racer (gpointer data, GError **error)
{
  Racer racer = *(Racer *) data;

  atomic_store (racer.started, TRUE);
  test_spin (racer.delay_ns);

  return racer.func (racer.data, error);
}

TestCall *
test_call_start_racing (TestCallFunc func, gpointer data)
{
  atomic_bool started = FALSE;
  Racer racer = { func, data, test_draw_delay (MAX_HEAD_START_NS), &started };
  guint delay_ns = test_draw_delay (MAX_HEAD_START_NS);
  TestCall *call = test_call_start (run_racer, &racer);

  test_wait_until (atomic_load (&started));
  test_spin (delay_ns);

  return call;
}
