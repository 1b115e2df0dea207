/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "harness/table.h"

#include "bench-config.h"

#include <math.h>
#include <stdio.h>

/* About three significant digits, without an exponent. */
static int
decimals (double value)
{
  return value == 0 || value >= 100 ? 0 : value >= 10 ? 1 : value >= 0.1 ? 2 : 4;
}

void
bench_table_print_heading (void)
{
  printf (
      "Peers: %s\n"
      "Less is better. Spread: half the range of the rounds. Ratio: peer / xexec.\n"
      "A contender in [brackets] does another job, and is never \"%s\".\n"
      "CPUs apart: a cache line's round trip before each round. Compare runs where it is alike.\n\n"
      "%-50s %11s %7s %8s  %s\n",
      BENCH_PEERS, BENCH_FASTEST, "row, contender", "median", "spread", "ratio", "target");
}

static void
print_verdicts (const BenchResult *result, const BenchEntry *peer)
{
  const char *separator = "  ";

  for (guint i = 0; i < result->verdicts->len; i++)
    {
      const BenchVerdict *verdict = &g_array_index (result->verdicts, BenchVerdict, i);

      if (verdict->peer == peer)
        {
          printf ("%s%s: %s", separator, verdict->goal, verdict->met ? "met" : "MISSED");
          separator = "; ";
        }
    }
}

static void
print_entry (const BenchEntry *entry)
{
  const BenchContender *contender = entry->contender;
  g_autoptr (GString) label = g_string_new (contender->name);
  const double spread = entry->median > 0 ? 50 * (entry->max - entry->min) / entry->median : 0;

  if (contender->role == BENCH_ROLE_REFERENCE)
    g_string_append_c (g_string_prepend_c (label, '['), ']');
  if (contender->note != NULL)
    g_string_append_printf (label, " (%s)", contender->note);

  printf ("  %-48s %11.*f %6.0f%%", label->str, decimals (entry->median), entry->median, spread);

  if (isfinite (entry->ratio))
    printf (" %7.*fx", decimals (entry->ratio), entry->ratio);
  else
    printf (" %8s", "-");
}

void
bench_table_print_result (const BenchResult *result)
{
  printf ("%-50s %11s", result->name, result->unit);
  if (isfinite (result->nearest))
    printf ("%19s(CPUs %.0f-%.0f ns apart)", "", result->nearest, result->farthest);
  putchar ('\n');

  for (guint i = 0; i < result->entries->len; i++)
    {
      const BenchEntry *entry = &g_array_index (result->entries, BenchEntry, i);

      print_entry (entry);
      print_verdicts (result, i == 0 ? NULL : entry);
      putchar ('\n');
    }
}

void
bench_table_print_summary (const GPtrArray *results)
{
  guint met = 0, total = 0;

  putchar ('\n');
  for (guint i = 0; i < results->len; i++)
    {
      const BenchResult *result = results->pdata[i];

      for (guint j = 0; j < result->verdicts->len; j++, total++)
        {
          const BenchVerdict *verdict = &g_array_index (result->verdicts, BenchVerdict, j);

          if (verdict->met)
            met++;
          else
            printf ("Missed %-43s %11.*f  for %s\n", result->name, decimals (verdict->actual),
                    verdict->actual, verdict->goal);
        }
    }

  printf ("Met %u of %u targets.\n", met, total);
}
