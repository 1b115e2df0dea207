/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "call.h"

/* Sleepers are the threads asleep in blocking calls of the library, timed or not. Idle
 * workers and an idle xex_owner_executor_run() do not count. The shared library does not
 * export their number, so a test that uses this file cannot be installed.
 */

guint test_count_sleepers (void);

/* Waits until there are exactly @n. */
void test_wait_for_sleepers (guint n);

/* These give the call once there is one more than before, so other threads must not fall
 * asleep or wake meanwhile. The test fails if the call returns instead.
 */
TestCall *test_call_wait_until_asleep (TestCall *call, guint sleepers_before);
TestCall *test_call_start_asleep (TestCallFunc func, gpointer data);
