/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "harness/runner.h"

/* Writes the BenchResults, with the machine that they come from, for chart.py. */
gboolean bench_json_save (const char *path,
                          const GPtrArray *results,
                          const BenchOptions *options,
                          GError **error);
