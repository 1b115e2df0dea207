/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "gate.h"

struct TestGate
{
  GMutex mutex;
  GCond changed;

  /* Guarded by mutex. */
  gboolean open;
  guint arrivals;
  guint departures;
};

TestGate *
test_gate_new (void)
{
  TestGate *gate = g_new0 (TestGate, 1);

  g_mutex_init (&gate->mutex);
  g_cond_init (&gate->changed);

  return gate;
}

void
test_gate_free (TestGate *gate)
{
  g_mutex_lock (&gate->mutex);
  g_assert_true (gate->open || gate->arrivals == 0);
  while (gate->departures < gate->arrivals)
    g_cond_wait (&gate->changed, &gate->mutex);
  g_mutex_unlock (&gate->mutex);

  g_cond_clear (&gate->changed);
  g_mutex_clear (&gate->mutex);
  g_free (gate);
}

void
test_gate_open (TestGate *gate)
{
  g_mutex_lock (&gate->mutex);
  gate->open = TRUE;
  g_cond_broadcast (&gate->changed);
  g_mutex_unlock (&gate->mutex);
}

void
test_gate_pass (TestGate *gate)
{
  g_mutex_lock (&gate->mutex);
  gate->arrivals++;
  g_cond_broadcast (&gate->changed);
  while (!gate->open)
    g_cond_wait (&gate->changed, &gate->mutex);
  gate->departures++;
  g_cond_broadcast (&gate->changed);
  g_mutex_unlock (&gate->mutex);
}

void
test_gate_wait_for_arrivals (TestGate *gate, guint n)
{
  g_mutex_lock (&gate->mutex);
  while (gate->arrivals < n)
    g_cond_wait (&gate->changed, &gate->mutex);
  g_mutex_unlock (&gate->mutex);
}

void
test_gate_job (gpointer gate, GError **error G_GNUC_UNUSED)
{
  test_gate_pass (gate);
}
