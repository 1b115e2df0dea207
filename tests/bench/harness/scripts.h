/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "harness/row.h"

/* The BenchRows of the scripts that @filters (NULL: all) could match. */
GPtrArray *bench_scripts_list_rows (const char *const *filters, GError **error);
