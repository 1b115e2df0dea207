/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "harness/runner.h"

#include "harness/distance.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A trial that lost a job would wait for ever. */
#define TRIAL_LIMIT_S(options) (20 + (guint) (options)->time_ms / 50)

static BenchTrial
plan_trial (const BenchRow *row, const BenchContender *contender, const BenchOptions *options)
{
  BenchTrial trial = { row->name, contender, row->params, row->contest->scenario->n,
                       options->quick };
  BenchParams *params = &trial.params;

  params->cpus = params->cpus > 0 ? params->cpus : 2;
  params->workers = params->workers > 0 ? params->workers : 2;
  params->queue_size = params->queue_size > 0 ? params->queue_size : 1024;
  params->producers = MAX (params->producers, 1);
  params->batch = MAX (params->batch, 1);

  if (options->quick)
    {
      trial.n = trial.n > 0 ? MIN (trial.n, 7) : 50;
      params->queue_size = MIN (params->queue_size, 1024);
      params->items = MIN (params->items, 5000);
    }

  return trial;
}

/* The child dies with us, and may use the first @cpus of our CPUs: contenders
 * size themselves differently, but then all have the same hardware. */
static pid_t
fork_confined (guint cpus)
{
  cpu_set_t allowed;
  pid_t pid;

  (void) fflush (NULL);
  pid = fork ();
  g_assert_no_errno (pid);
  if (pid > 0)
    return pid;

  prctl (PR_SET_PDEATHSIG, SIGKILL);

  g_assert_no_errno (sched_getaffinity (0, sizeof allowed, &allowed));
  for (int cpu = CPU_SETSIZE - 1; CPU_COUNT (&allowed) > (int) cpus; cpu--)
    CPU_CLR (cpu, &allowed);
  g_assert_no_errno (sched_setaffinity (0, sizeof allowed, &allowed));

  return 0;
}

static pid_t
start_neighbour (guint cpus)
{
  pid_t pid = fork_confined (cpus);

  if (pid > 0)
    return pid;

  for (;;)
    continue;
}

/* Contenders differ a hundredfold, so each gets its own n, and equal time. */
static void
choose_size (const BenchScenario *scenario, BenchTrial *trial, double time_ns)
{
  for (trial->n = 16;; trial->n *= 4)
    {
      scenario->measure (trial);
      if (trial->figures[0] * (double) trial->n >= time_ns / 5)
        break;
    }

  trial->n = (guint64) (time_ns / trial->figures[0]) + 1;
}

/* Measures @trial, or, if it has no size yet, only chooses one. */
static gboolean
run_trial (const BenchScenario *scenario,
           BenchTrial *trial,
           const BenchOptions *options,
           GError **error)
{
  BenchTrial *shared =
      mmap (NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pid_t neighbour = trial->params.neighbour ? start_neighbour (trial->params.cpus) : 0;
  pid_t child;
  int status;

  g_assert_true (shared != MAP_FAILED);

  child = fork_confined (trial->params.cpus);
  if (child == 0)
    {
      alarm (TRIAL_LIMIT_S (options));
      if (trial->n == 0)
        choose_size (scenario, trial, options->time_ms * 1e6);
      else
        scenario->measure (trial);

      *shared = *trial;
      exit (EXIT_SUCCESS);
    }

  waitpid (child, &status, 0);
  if (neighbour != 0)
    {
      kill (neighbour, SIGKILL);
      waitpid (neighbour, NULL, 0);
    }

  if (status == 0)
    *trial = *shared;
  munmap (shared, sizeof *shared);

  if (WIFSIGNALED (status) && WTERMSIG (status) == SIGALRM)
    g_set_error (error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "Not finished after %u s",
                 TRIAL_LIMIT_S (options));
  else if (g_spawn_check_wait_status (status, error))
    return TRUE;

  g_prefix_error (error, "%s, %s: ", trial->row_name, trial->contender->name);
  return FALSE;
}

static gboolean
note_distance (const BenchTrial *next,
               GPtrArray *results,
               const BenchOptions *options,
               GError **error)
{
  BenchTrial probe = {
    next->row_name, next->contender, { .cpus = next->params.cpus }, bench_distance.n
  };

  if (!run_trial (&bench_distance, &probe, options, error))
    return FALSE;

  for (guint i = 0; i < results->len; i++)
    bench_result_add_distance (results->pdata[i], probe.figures[0]);
  return TRUE;
}

GPtrArray *
bench_run_row (const BenchRow *row, const BenchOptions *options, GError **error)
{
  const BenchScenario *scenario = row->contest->scenario;
  g_autoptr (GPtrArray) results =
      g_ptr_array_new_with_free_func ((GDestroyNotify) bench_result_free);
  guint rounds = options->quick ? 1 : (guint) options->rounds;
  BenchTrial trials[BENCH_MAX_PEERS + 1];
  guint n_trials = 0;

  if (scenario->max_rounds > 0)
    rounds = MIN (rounds, scenario->max_rounds);

  for (guint i = 0; i <= BENCH_MAX_PEERS; i++)
    {
      const BenchContender *contender = i == 0 ? row->contest->subject : row->contest->peers[i - 1];

      if (contender != NULL &&
          (options->only == NULL ||
           g_strv_contains ((const char *const *) options->only, contender->name)))
        trials[n_trials++] = plan_trial (row, contender, options);
    }

  for (guint i = 0; n_trials > 0 && i < BENCH_MAX_FIGURES && scenario->figures[i].unit != NULL; i++)
    g_ptr_array_add (results, bench_result_new (row, i));

  for (guint i = 0; i < n_trials; i++)
    if (trials[i].n == 0 && !run_trial (scenario, &trials[i], options, error))
      return NULL;

  /* Each round starts one contender later, so none always follows the same. */
  for (guint round = 0; round < rounds; round++)
    for (guint turn = 0; turn < n_trials; turn++)
      {
        BenchTrial *trial = &trials[(round + turn) % n_trials];

        if (turn == 0 && !note_distance (trial, results, options, error))
          return NULL;
        if (!run_trial (scenario, trial, options, error))
          return NULL;

        for (guint i = 0; i < results->len; i++)
          bench_result_add (results->pdata[i], trial->contender, trial->figures[i]);
      }

  g_ptr_array_foreach (results, (GFunc) bench_result_judge, NULL);
  return g_steal_pointer (&results);
}
