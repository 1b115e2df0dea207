/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The future's word (xex-task.c): a worker runs the job, one holder of a reference waits for it,
 * and another may cancel the job or the wait.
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
#define NOTIFYING 16
#define REF 32

#define STATE(value) ((value) & STATE_MASK)
#define WITH_STATE(value, state) \
  ((value) & ~STATE_MASK | state | (state > RUNNING && ((value) & WATCHED) -> NOTIFYING : 0))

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

inline release_memory ()
{
  assert (!list_freed && ran != withdrawn);
  list_freed = true
}

inline end_notifying (old)
{
  d_step { assert (!list_freed); old = word; word = word & ~NOTIFYING };
  if
  :: !(old & NOTIFYING) -> release_memory ()
  :: else
  fi
}

inline notify (old)
{
  if
  :: old & WATCHED -> xex_wait_list_poll (); end_notifying (old)
  :: else
  fi
}

inline task_free (old)
{
  if
#ifndef FREE_WHILE_NOTIFYING
  :: old & NOTIFYING -> end_notifying (old)
#endif
  :: else -> release_memory ()
  fi
}

inline xex_task_unref (old)
{
  d_step { assert (!list_freed); old = word };
  if
  :: old >= 2 * REF -> d_step { assert (!list_freed); old = word; word = word - REF }
  :: else
  fi;
  if
  :: old < 2 * REF -> task_free (old)
  :: else
  fi
}

/* A compare-and-swap that is repeated for as long as it is needed is one step. */
inline leave_pending (state, old)
{
  d_step { old = word; word = (STATE (word) == PENDING -> WITH_STATE (word, state) : word) }
}

inline xex_task_settle (old)
{
#ifdef SETTLE_ON_STALE_WATCHED
  old = word & WATCHED;
  d_step { old = old | word & ~WATCHED; word = WITH_STATE (old, SUCCEEDED) - REF };
#else
  d_step { old = word; word = WITH_STATE (word, SUCCEEDED) - REF };
#endif
  if
  :: old < 2 * REF -> task_free (old)
  :: else -> notify (old)
  fi
}

active proctype waiter ()
{
  mtype result;
  byte my_ticket, old;

  wait_in_list (0, result, my_ticket);
  assert (result == CANCELLED || STATE (word) == (ran -> SUCCEEDED : STATE_CANCELLED));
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
     :: withdrawn -> notify (old)
     :: else
     fi
  :: on_cancelled (0)
  :: skip
  fi;
  xex_task_unref (old)
}

/* Nothing leaks. */
active proctype monitor ()
{
  timeout -> assert (list_freed || !returned[0])
}
