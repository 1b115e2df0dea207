/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <glib.h>

/* Holds threads until the test opens it, and tells the test when they have arrived.
 * It opens once and stays open. The library knows nothing of it, so to deadlock
 * refusal a thread held here is awake.
 */
typedef struct TestGate TestGate;

TestGate *test_gate_new (void);

/* Waits for threads that are still on their way out of test_gate_pass(). */
void test_gate_free (TestGate *gate);

void test_gate_open (TestGate *gate);

/* Counts an arrival, then blocks until the gate is open. */
void test_gate_pass (TestGate *gate);

/* Blocks until test_gate_pass() has been entered at least @n times. */
void test_gate_wait_for_arrivals (TestGate *gate, guint n);

/* An XexJobFunc that passes @gate. */
void test_gate_job (gpointer gate, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestGate, test_gate_free)
