/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The future's word (xex-task.c): a worker runs the job, one holder of a reference waits for it,
 * and another may cancel it.
 *
 * The job runs exactly if no cancel succeeds, the waiter wakes, and the future is freed once, after
 * its last use by anybody. */

#define N_SLEEPERS 1

#include "wait-list.pml"

#define PENDING 0
#define RUNNING 1
#define SUCCEEDED 2
#define STATE_CANCELLED 4
#define STATE_MASK 7
#define WATCHED 8
#define REF 16

#define STATE(value) ((value) & STATE_MASK)

byte word = 3 * REF | PENDING; /* the queue's, the waiter's and the canceller's */
bool ran;
bool withdrawn;

/* xex_task_poll() */
inline poll (waiter)
{
  d_step {
    word = word | WATCHED;
    polled = (STATE (word) > RUNNING -> OK : NOT_YET)
  }
}

inline sub_word (amount, old)
{
  d_step { assert (!list_freed); old = word; word = word - (amount) }
}

inline free_if_last (old)
{
  if
  :: old < 2 * REF ->
#ifndef FREE_WITHOUT_LOCK
     if
     :: old & WATCHED -> xex_wait_list_poll ()
     :: else
     fi;
#endif
     d_step { assert (!list_freed && ran != withdrawn); list_freed = true }
  :: else
  fi
}

inline xex_task_unref (old)
{
  sub_word (REF, old);
  free_if_last (old)
}

/* The compare-and-swap is repeated until it succeeds or the state is another, so it is one step. */
inline leave_pending (state, old)
{
  d_step { old = word; word = (STATE (word) == PENDING -> word | state : word) }
}

#define CHANGE (REF + RUNNING - SUCCEEDED)

inline xex_task_settle (old)
{
#ifdef SETTLE_WITHOUT_CAS
  old = word;
  if
  :: !(old & WATCHED) -> word = word - CHANGE
  :: else
  fi;
#else
  d_step { old = word; word = (word & WATCHED -> word : word - CHANGE) };
#endif
  if
  :: old & WATCHED ->
     lock_list ();
     sub_word (CHANGE, old);
     xex_wait_list_poll_locked ();
     unlock_list ()
  :: else
  fi;
  free_if_last (old)
}

active proctype waiter ()
{
  mtype result;
  byte my_ticket, old;

  wait_in_list (0, result, my_ticket);
  assert (STATE (word) == (ran -> SUCCEEDED : STATE_CANCELLED));
  xex_task_unref (old)
}

active proctype worker ()
{
  byte old;

#ifdef START_WITHOUT_CAS
  old = word;
  word = (STATE (old) == PENDING -> word & ~STATE_MASK | RUNNING : word);
#else
  leave_pending (RUNNING, old);
#endif
  if
  :: STATE (old) == PENDING -> ran = true; xex_task_settle (old)
  :: else -> xex_task_unref (old)
  fi
}

active proctype canceller ()
{
  byte old;

  if
  :: leave_pending (STATE_CANCELLED, old);
     withdrawn = (STATE (old) == PENDING);
     if
     :: withdrawn && (old & WATCHED) -> xex_wait_list_poll ()
     :: else
     fi
  :: skip
  fi;
  xex_task_unref (old)
}

/* Nothing leaks. */
active proctype monitor ()
{
  timeout -> assert (list_freed || !returned[0])
}
