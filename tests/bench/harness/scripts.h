/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Rows measured by a script, for the languages that reach xexec through introspection:
 * `python3 bindings.py` has the rows named python/…, and `gjs bindings.js` those named js/….
 * A script inherits our environment, which must lead it to the library, the typelib and the
 * override. It answers two commands.
 *
 * SCRIPT --list
 *   Prints a line for each row, of three or four fields separated by tabs:
 *
 *     NAME  UNIT  CONTENDERS  [TITLE]
 *     python/post  ns/job  xexec GLib.idle_add=2  Python: post to the main loop
 *     js/memory  KiB  xexec<1024
 *
 *   CONTENDERS are separated by spaces, and the first is `xexec`. `PEER=2` sets the target of
 *   being twice as fast as that peer, and `xexec<1024` that of a figure of at most 1024. A row
 *   with a title is a headline: it is drawn in the chart.
 *
 * SCRIPT NAME CONTENDER [--quick]
 *   Measures once and prints one number in UNIT, where less is better. The script warms up,
 *   chooses a size that takes about a tenth of a second, and checks that the work was done; if
 *   it was not, it exits with a failure. With --quick, which the test suite passes, it does the
 *   same at a tiny size. Rounds, turns and CPU affinity are the harness's business.
 */

#pragma once

#include "harness/row.h"

/* The BenchRows of the scripts that @filters (NULL: all) could match. */
GPtrArray *bench_scripts_list_rows (const char *const *filters, GError **error);
