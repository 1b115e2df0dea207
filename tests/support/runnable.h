/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "ledger.h"

#define TEST_TYPE_RUNNABLE (test_runnable_get_type ())
G_DECLARE_FINAL_TYPE (TestRunnable, test_runnable, TEST, RUNNABLE, GObject)

/* Running it runs @job, and finalizing it destroys @job. */
XexRunnable *test_runnable_new (TestJob *job);

/* The cancellable that it was run with. */
GCancellable *test_runnable_get_cancellable (XexRunnable *runnable);
