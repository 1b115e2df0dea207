/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "harness/scripts.h"

#include "bench-config.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

typedef struct
{
  const char *prefix;
  const char *interpreter;
  const char *path;
} Script;

static const Script scripts[] = {
  { "python/", BENCH_PYTHON, BENCH_SOURCE_DIR "/bindings.py" },
  { "js/", BENCH_GJS, BENCH_SOURCE_DIR "/bindings.js" },
};

/* A listed row, with everything that it points to. */
typedef struct
{
  BenchRow row;
  BenchContest contest;
  BenchScenario scenario;
  BenchContender contenders[BENCH_MAX_PEERS + 1];
  BenchTarget targets[BENCH_MAX_PEERS + 2];
} ScriptRow;

/* A script that hangs must not outlive the trial that is killed for it. */
static void
die_with_parent (gpointer data)
{
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

/* Returns what @script prints for @trial, or, without one, its list. */
static char *
run_script (const Script *script, const BenchTrial *trial, GError **error)
{
  const char *argv[6] = { script->interpreter, script->path, "--list" };
  g_autofree char *output = NULL;
  int status;

  if (trial != NULL)
    {
      argv[2] = trial->row_name;
      argv[3] = trial->contender->name;
      argv[4] = trial->quick ? "--quick" : NULL;
    }

  if (!g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_DEFAULT, die_with_parent, NULL, &output,
                     NULL, &status, error) ||
      !g_spawn_check_wait_status (status, error))
    {
      g_prefix_error (error, "%s %s: ", script->path, argv[2]);
      return NULL;
    }

  return g_steal_pointer (&output);
}

static void
measure_script (BenchTrial *trial)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *output = NULL;
  const Script *script = scripts;
  char *end;

  while (!g_str_has_prefix (trial->row_name, script->prefix))
    script++;

  output = run_script (script, trial, &error);
  g_assert_no_error (error);

  trial->figures[0] = g_ascii_strtod (g_strstrip (output), &end);
  g_assert_true (end != output && *end == '\0');
}

static void
parse_contenders (ScriptRow *self, const char *field)
{
  g_auto (GStrv) words = g_strsplit (field, " ", BENCH_MAX_PEERS + 1);
  BenchTarget *target = self->targets;

  for (guint i = 0; words[i] != NULL; i++)
    {
      BenchContender *contender = &self->contenders[i];
      char *mark = words[i] + strcspn (words[i], "=<");
      char sign = *mark;

      *mark = '\0';
      contender->name = g_intern_string (words[i]);

      if (sign != '\0')
        *target++ = (BenchTarget){ sign == '=' ? BENCH_TIMES : BENCH_AT_MOST,
                                   g_ascii_strtod (mark + 1, NULL), contender->name };

      if (i == 0)
        self->contest.subject = contender;
      else
        self->contest.peers[i - 1] = contender;
    }
}

static BenchRow *
parse_row (const Script *script, const char *line, GError **error)
{
  g_auto (GStrv) fields = g_strsplit (line, "\t", 4);
  ScriptRow *self;

  if (g_strv_length (fields) < 3 || !g_str_has_prefix (fields[0], script->prefix) ||
      !g_str_has_prefix (fields[2], "xexec"))
    {
      g_set_error (error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "%s lists a malformed row: %s",
                   script->path, line);
      return NULL;
    }

  self = g_new0 (ScriptRow, 1);
  self->scenario = (BenchScenario){ .measure = measure_script,
                                    .n = 1,
                                    .max_rounds = 3,
                                    .figures = { { .unit = g_intern_string (fields[1]) } } };
  self->contest.scenario = &self->scenario;
  self->row.name = g_intern_string (fields[0]);
  self->row.title = g_intern_string (fields[3]);
  self->row.contest = &self->contest;
  self->row.targets = self->targets;
  parse_contenders (self, fields[2]);

  return &self->row;
}

/* Starting an interpreter only to learn that none of its rows is wanted would
 * slow a short run down and pollute its profile. */
static gboolean
is_wanted (const Script *script, const char *const *filters)
{
  if (filters == NULL)
    return TRUE;

  for (; *filters != NULL; filters++)
    if (**filters == '*' ||
        strncmp (*filters, script->prefix, MIN (strlen (*filters), strlen (script->prefix))) == 0)
      return TRUE;

  return FALSE;
}

GPtrArray *
bench_scripts_list_rows (const char *const *filters, GError **error)
{
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func (g_free);

  for (const Script *script = scripts; script < scripts + G_N_ELEMENTS (scripts); script++)
    {
      g_autofree char *output = NULL;
      g_auto (GStrv) lines = NULL;

      if (*script->interpreter == '\0' || !is_wanted (script, filters))
        continue;

      output = run_script (script, NULL, error);
      if (output == NULL)
        return NULL;

      lines = g_strsplit (g_strchomp (output), "\n", -1);
      for (char **line = lines; *line != NULL; line++)
        {
          BenchRow *row = parse_row (script, *line, error);

          if (row == NULL)
            return NULL;
          g_ptr_array_add (rows, row);
        }
    }

  return g_steal_pointer (&rows);
}
