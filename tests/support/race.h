/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "call.h"

/* A delay of up to @max_ns from the test's seed, as likely to be of one order of magnitude as
 * of another. Only the test's main thread may draw one.
 */
guint test_draw_delay (guint max_ns);

/* Passes the time without giving up the processor. */
void test_spin (guint ns);

/* Returns at about the moment that the call begins: a little earlier or later each time. */
TestCall *test_call_start_racing (TestCallFunc func, gpointer data);
