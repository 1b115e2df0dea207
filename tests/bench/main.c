/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* xexec-bench: measures xexec and its peers by turns, and prints one table.
 *
 *   rows.c       what is measured, against whom, and the targets
 *   scenarios/   how each kind of row is measured, the same for everyone
 *   contenders/  each library, behind the operations of harness/contender.h
 *   harness/     running, judging and printing; scripts.h brings in Python and JavaScript
 *   chart.py     draws what --json wrote
 *
 * A missed target is a result, not a failure. The exit status tells only whether
 * every contender did its work.
 */

#include "harness/json.h"
#include "harness/scripts.h"
#include "harness/table.h"
#include "harness/work.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static BenchOptions options = { .rounds = 5, .time_ms = 30 };
static char **filters;
static char *json_path;
static gboolean list, headline, no_scripts;

static const GOptionEntry entries[] = {
  { "list", 'l', 0, G_OPTION_ARG_NONE, &list, "List the rows and their contenders", NULL },
  { "headline", 0, 0, G_OPTION_ARG_NONE, &headline, "Take only the headline rows", NULL },
  { "no-scripts", 0, 0, G_OPTION_ARG_NONE, &no_scripts, "Leave out Python and JavaScript", NULL },
  { "only", 'o', 0, G_OPTION_ARG_STRING_ARRAY, &options.only, "Run this contender (repeatable)",
    "NAME" },
  { "rounds", 'r', 0, G_OPTION_ARG_INT, &options.rounds, "Trials for each contender (5)", "N" },
  { "time", 't', 0, G_OPTION_ARG_INT, &options.time_ms, "Length of most trials (30)", "MS" },
  { "quick", 0, 0, G_OPTION_ARG_NONE, &options.quick, "Only check the work, at tiny sizes", NULL },
  { "json", 0, 0, G_OPTION_ARG_FILENAME, &json_path, "Also write the results to a file", "FILE" },
  { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &filters, NULL, "[ROW…]" },
  G_OPTION_ENTRY_NULL
};

static gboolean
parse_options (int argc, char **argv, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  g_option_context_set_summary (
      context, "Measures xexec and its peers by turns. A ROW is the name of a row or of a group,\n"
               "such as loop/post, or a pattern, such as '*/latency/*'.");
  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;

  if (options.rounds > 0 && options.time_ms > 0)
    return TRUE;

  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                       "--rounds and --time must be positive");
  return FALSE;
}

static gboolean
is_selected (const BenchRow *row)
{
  if (headline && row->title == NULL)
    return FALSE;

  for (char **filter = filters; filter != NULL && *filter != NULL; filter++)
    {
      /* A figure's name, as the table has it, stands for its row. */
      g_autofree char *pattern = g_strndup (*filter, strcspn (*filter, ":"));
      g_autofree char *group = g_build_path ("/", pattern, "*", NULL);

      if (g_pattern_match_simple (pattern, row->name) || g_pattern_match_simple (group, row->name))
        return TRUE;
    }

  return filters == NULL;
}

static GPtrArray *
select_rows (const GPtrArray *script_rows)
{
  GPtrArray *rows = g_ptr_array_new ();

  for (gsize i = 0; i < bench_n_rows + script_rows->len; i++)
    {
      const BenchRow *row =
          i < bench_n_rows ? &bench_rows[i] : script_rows->pdata[i - bench_n_rows];

      if (is_selected (row))
        g_ptr_array_add (rows, (gpointer) row);
    }

  return rows;
}

static void
print_row (gpointer data, gpointer user_data)
{
  const BenchRow *row = data;

  printf ("%-36s %s", row->name, row->contest->subject->name);
  for (guint i = 0; i < BENCH_MAX_PEERS; i++)
    if (row->contest->peers[i] != NULL)
      printf (" %s", row->contest->peers[i]->name);
  putchar ('\n');
}

static gboolean
run_rows (const GPtrArray *rows, GError **error)
{
  g_autoptr (GPtrArray) results =
      g_ptr_array_new_with_free_func ((GDestroyNotify) bench_result_free);
  guint failures = 0;

  bench_calibrate_work ();
  bench_table_print_heading ();

  for (guint i = 0; i < rows->len; i++)
    {
      g_autoptr (GError) failure = NULL;
      GPtrArray *figures = bench_run_row (rows->pdata[i], &options, &failure);

      if (figures == NULL)
        {
          g_printerr ("%s\n", failure->message);
          failures++;
          continue;
        }

      for (guint j = 0; j < figures->len; j++)
        bench_table_print_result (figures->pdata[j]);
      g_ptr_array_extend_and_steal (results, figures);
    }

  bench_table_print_summary (results);

  if (json_path != NULL && !bench_json_save (json_path, results, &options, error))
    return FALSE;

  if (failures > 0)
    g_set_error (error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "%u of %u rows failed", failures,
                 rows->len);
  else if (results->len == 0)
    g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                         "No row has such a contender; see --list");

  return failures == 0 && results->len > 0;
}

static gboolean
run (GError **error)
{
  g_autoptr (GPtrArray) script_rows = NULL;
  g_autoptr (GPtrArray) rows = NULL;

  script_rows = no_scripts ? g_ptr_array_new ()
                           : bench_scripts_list_rows ((const char *const *) filters, error);
  if (script_rows == NULL)
    return FALSE;

  rows = select_rows (script_rows);
  if (rows->len == 0)
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                           "No such row; see --list");
      return FALSE;
    }

  if (!list)
    return run_rows (rows, error);

  g_ptr_array_foreach (rows, print_row, NULL);
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  (void) setlocale (LC_CTYPE, "");

  if (parse_options (argc, argv, &error) && run (&error))
    return EXIT_SUCCESS;

  (void) fflush (stdout);
  g_printerr ("%s: %s\n", g_get_prgname (), error->message);
  return EXIT_FAILURE;
}
