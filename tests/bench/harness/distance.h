/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* How far apart the two CPUs are. The host of a virtual machine moves them as it pleases, which
 * can change every figure several times over, so the distance is reported with each row. */

#pragma once

#include "harness/row.h"

/* The nanoseconds that a cache line takes there and back; infinite with one CPU, or if other
 * programs kept the two threads from running together. */
extern const BenchScenario bench_distance;
