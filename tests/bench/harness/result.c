/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "harness/result.h"

#include "harness/meter.h"

#include <math.h>

static void
clear_entry (gpointer entry)
{
  g_array_unref (((BenchEntry *) entry)->samples);
}

static void
clear_verdict (gpointer verdict)
{
  g_free (((BenchVerdict *) verdict)->goal);
}

BenchResult *
bench_result_new (const BenchRow *row, guint figure)
{
  const BenchFigure *about = &row->contest->scenario->figures[figure];
  BenchResult *self = g_new0 (BenchResult, 1);

  self->row = row;
  self->figure = figure;
  self->name = g_strjoin (":", row->name, about->suffix, NULL);
  self->unit = about->unit;
  self->nearest = self->farthest = NAN;
  self->entries = g_array_new (FALSE, FALSE, sizeof (BenchEntry));
  self->verdicts = g_array_new (FALSE, FALSE, sizeof (BenchVerdict));
  g_array_set_clear_func (self->entries, clear_entry);
  g_array_set_clear_func (self->verdicts, clear_verdict);

  return self;
}

void
bench_result_free (BenchResult *self)
{
  g_array_unref (self->verdicts);
  g_array_unref (self->entries);
  g_free (self->name);
  g_free (self);
}

void
bench_result_add (BenchResult *self, const BenchContender *contender, double sample)
{
  guint i = 0;

  while (i < self->entries->len &&
         g_array_index (self->entries, BenchEntry, i).contender != contender)
    i++;

  if (i == self->entries->len)
    {
      BenchEntry entry = { contender, g_array_new (FALSE, FALSE, sizeof (double)) };

      g_array_append_val (self->entries, entry);
    }

  g_array_append_val (g_array_index (self->entries, BenchEntry, i).samples, sample);
}

void
bench_result_add_distance (BenchResult *self, double distance)
{
  if (isfinite (distance))
    {
      self->nearest = fmin (self->nearest, distance);
      self->farthest = fmax (self->farthest, distance);
    }
}

static void
summarise (BenchEntry *entry)
{
  const guint n = entry->samples->len;
  g_autofree double *sorted = g_memdup2 (entry->samples->data, n * sizeof (double));

  entry->median = bench_median (sorted, n);
  entry->min = sorted[0];
  entry->max = sorted[n - 1];
}

static gboolean
is_meant (const BenchContender *contender, const char *peer)
{
  if (g_str_equal (peer, BENCH_FASTEST))
    return contender->role != BENCH_ROLE_REFERENCE;
  if (g_str_equal (peer, BENCH_GLIB))
    return contender->role == BENCH_ROLE_GLIB;

  return g_str_equal (peer, contender->name);
}

/* xexec is the first entry. */
static const BenchEntry *
find_peer (const BenchResult *self, const char *peer)
{
  const BenchEntry *best = NULL;

  for (guint i = 1; i < self->entries->len; i++)
    {
      const BenchEntry *entry = &g_array_index (self->entries, BenchEntry, i);

      if (is_meant (entry->contender, peer) && (best == NULL || entry->median < best->median))
        best = entry;
    }

  return best;
}

static void
judge_target (BenchResult *self, const BenchTarget *target)
{
  const double own = g_array_index (self->entries, BenchEntry, 0).median;
  BenchVerdict verdict = { NULL };

  if (target->kind == BENCH_AT_MOST)
    {
      verdict.goal = g_strdup_printf ("at most %g %s", target->value, self->unit);
      verdict.actual = own;
      verdict.met = own <= target->value;
    }
  else if ((verdict.peer = find_peer (self, target->peer)) == NULL)
    return;
  else if (target->kind == BENCH_TIMES)
    {
      verdict.goal = g_strdup_printf ("%gx %s", target->value, target->peer);
      verdict.actual = verdict.peer->ratio;
      verdict.met = verdict.peer->median >= own * target->value;
    }
  else
    {
      verdict.goal = g_strdup_printf ("within %gx of %s", target->value, target->peer);
      verdict.actual = 1 / verdict.peer->ratio;
      verdict.met = own <= verdict.peer->median * target->value;
    }

  g_array_append_val (self->verdicts, verdict);
}

void
bench_result_judge (BenchResult *self)
{
  const BenchContest *contest = self->row->contest;
  const BenchEntry *first = &g_array_index (self->entries, BenchEntry, 0);
  const gboolean has_subject = first->contender == contest->subject;
  const BenchTarget *target =
      self->figure == 0 ? self->row->targets : contest->scenario->figures[self->figure].targets;

  for (guint i = 0; i < self->entries->len; i++)
    {
      BenchEntry *entry = &g_array_index (self->entries, BenchEntry, i);

      summarise (entry);
      entry->ratio = has_subject && i > 0 ? entry->median / first->median : NAN;
    }

  for (; has_subject && target != NULL && target->kind != BENCH_END; target++)
    judge_target (self, target);
}
