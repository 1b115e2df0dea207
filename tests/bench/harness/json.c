/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "harness/json.h"

#include "bench-config.h"

#include <math.h>
#include <sys/utsname.h>

/* Every value is written with a comma after it, which closing takes back. */
static void
close_with (GString *json, char bracket)
{
  if (json->str[json->len - 1] == ',')
    g_string_truncate (json, json->len - 1);
  g_string_append_printf (json, "%c,", bracket);
}

static void
add_key (GString *json, const char *key)
{
  if (key != NULL)
    g_string_append_printf (json, "\"%s\":", key);
}

static void
add_string (GString *json, const char *key, const char *value)
{
  add_key (json, key);
  if (value == NULL)
    {
      g_string_append (json, "null,");
      return;
    }

  g_string_append_c (json, '"');
  for (; *value != '\0'; value++)
    if (*value == '"' || *value == '\\' || g_ascii_iscntrl (*value))
      g_string_append_printf (json, "\\u%04x", *value);
    else
      g_string_append_c (json, *value);
  g_string_append (json, "\",");
}

static void
add_number (GString *json, const char *key, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  add_key (json, key);
  g_string_append_printf (
      json, "%s,", isfinite (value) ? g_ascii_formatd (text, sizeof text, "%.5g", value) : "null");
}

static void
add_boolean (GString *json, const char *key, gboolean value)
{
  add_key (json, key);
  g_string_append (json, value ? "true," : "false,");
}

static void
add_machine (GString *json)
{
  g_autoptr (GRegex) model = g_regex_new ("^model name\\s*: (.*)", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *system = g_get_os_info (G_OS_INFO_KEY_PRETTY_NAME);
  g_autofree char *cpuinfo = NULL;
  g_autofree char *cpu = NULL;
  struct utsname names;

  uname (&names);
  if (g_file_get_contents ("/proc/cpuinfo", &cpuinfo, NULL, NULL) &&
      g_regex_match (model, cpuinfo, 0, &match))
    cpu = g_match_info_fetch (match, 1);

  add_string (json, "cpu", cpu != NULL ? cpu : names.machine);
  add_number (json, "cpus", g_get_num_processors ());
  add_string (json, "system", system != NULL ? system : names.sysname);
  add_string (json, "compiler", BENCH_COMPILER);
  add_string (json, "peers", BENCH_PEERS);
}

static void
add_entry (GString *json, const BenchEntry *entry)
{
  g_string_append (json, "\n  {");
  add_string (json, "name", entry->contender->name);
  add_string (json, "note", entry->contender->note);
  add_boolean (json, "reference", entry->contender->role == BENCH_ROLE_REFERENCE);
  add_number (json, "median", entry->median);
  add_number (json, "ratio", entry->ratio);

  g_string_append (json, "\"samples\":[");
  for (guint i = 0; i < entry->samples->len; i++)
    add_number (json, NULL, g_array_index (entry->samples, double, i));
  close_with (json, ']');
  close_with (json, '}');
}

static void
add_verdict (GString *json, const BenchVerdict *verdict)
{
  g_string_append (json, "\n  {");
  add_string (json, "goal", verdict->goal);
  add_string (json, "peer", verdict->peer != NULL ? verdict->peer->contender->name : NULL);
  add_number (json, "actual", verdict->actual);
  add_boolean (json, "met", verdict->met);
  close_with (json, '}');
}

static void
add_result (GString *json, const BenchResult *result)
{
  g_string_append (json, "\n {");
  add_string (json, "name", result->name);
  add_string (json, "title", result->figure == 0 ? result->row->title : NULL);
  add_string (json, "unit", result->unit);
  add_number (json, "nearest_ns", result->nearest);
  add_number (json, "farthest_ns", result->farthest);

  g_string_append (json, "\"contenders\":[");
  for (guint i = 0; i < result->entries->len; i++)
    add_entry (json, &g_array_index (result->entries, BenchEntry, i));
  close_with (json, ']');

  g_string_append (json, "\"targets\":[");
  for (guint i = 0; i < result->verdicts->len; i++)
    add_verdict (json, &g_array_index (result->verdicts, BenchVerdict, i));
  close_with (json, ']');
  close_with (json, '}');
}

gboolean
bench_json_save (const char *path,
                 const GPtrArray *results,
                 const BenchOptions *options,
                 GError **error)
{
  g_autoptr (GString) json = g_string_new ("{");

  add_machine (json);
  add_number (json, "rounds", options->rounds);

  g_string_append (json, "\"rows\":[");
  for (guint i = 0; i < results->len; i++)
    add_result (json, results->pdata[i]);
  close_with (json, ']');
  close_with (json, '}');
  json->str[json->len - 1] = '\n';

  return g_file_set_contents (path, json->str, (gssize) json->len, error);
}
