/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The table on standard output, printed as the results come in. */

#pragma once

#include "harness/result.h"

void bench_table_print_heading (void);
void bench_table_print_result (const BenchResult *result);

/* Counts the targets of all BenchResults, and repeats those that were missed. */
void bench_table_print_summary (const GPtrArray *results);
