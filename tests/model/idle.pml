/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The idle workers' protocol (xex-idle.c, and the loop in xex-worker.c): two threads post jobs, of
 * which any may never end. The queues are two counts, and a worker in the list of sleepers is one
 * that blocks until there is a permit; sleep.pml shows that to be sound.
 *
 * When all is quiet, no job is queued while a worker sleeps, and the state word is true. */

#define N_WORKERS 3
#define N_JOBS 3
#define SLEEPER 16

#define NEEDS_WAKING(value) ((value) % SLEEPER == 0 && (value) != 0)

byte state = N_WORKERS; /* sleeping * SLEEPER + searching */
byte permits;

byte n_queued; /* has_work(): counts jobs that are being written */
byte n_ready;  /* sees_work() */

byte n_posted;
byte n_in_bed;

/* The compare-and-swap is repeated for as long as it is needed, so it is one step. */
inline xex_idle_wake_sleeper ()
{
  if
  :: atomic { NEEDS_WAKING (state) -> state = state - SLEEPER + 1 }; permits++
  :: !NEEDS_WAKING (state)
  fi
}

inline pass_on_search ()
{
  if
  :: NEEDS_WAKING (state) ->
     if
     :: n_queued > 0 -> xex_idle_wake_sleeper ()
     :: else
     fi
  :: else
  fi
}

active [2] proctype poster ()
{
  do
  :: atomic { n_posted < N_JOBS -> n_posted++ };
#ifdef WAKE_BEFORE_PUSHING
     xex_idle_wake_sleeper ();
     n_queued++;
     n_ready++
#else
     n_queued++;
     n_ready++;
     xex_idle_wake_sleeper ()
#endif
  :: break
  od
}

active [N_WORKERS] proctype worker ()
{
  bool passed_on;

seek:
  if
  :: n_ready > 0 -> goto work
  :: n_queued == 0
  fi;
  state = state + SLEEPER - 1; /* xex_idle_prepare_sleep() */
#ifndef SLEEP_WITHOUT_PASSING_ON
  pass_on_search ();
#endif
  n_in_bed++;
end_in_bed:
  atomic { permits > 0 -> permits--; n_in_bed-- };
  goto seek;

work:
  state--; /* xex_idle_end_search() */
  do
  :: atomic { n_ready > 0 -> n_ready--; n_queued-- };
#ifndef WORK_WITHOUT_PASSING_ON
     if
     :: !passed_on -> passed_on = true; pass_on_search ()
     :: else
     fi;
#endif
     if
     :: skip
     :: skip;
end_in_job:
        false
     fi
  :: break /* picking also fails on a frozen head, so it may at any time */
  od;
  atomic { passed_on = false; state++ }; /* xex_idle_begin_search() */
  goto seek
}

active proctype monitor ()
{
  timeout -> assert ((n_queued == 0 || n_in_bed == 0) && state == n_in_bed * SLEEPER)
}
