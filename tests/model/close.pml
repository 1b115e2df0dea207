/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Close against submit, and a pool's way from there to dismissing its workers (xex-scheduler.c,
 * xex-scheduler-census.c): two threads post, one closes, and two workers share the queue. An idle
 * worker blocks until there is work; idle.pml shows that to be sound.
 *
 * No job is accepted once close has returned, the workers are only dismissed when every accepted
 * job has run, and they always are. */

#define CAPACITY 2
#define LAP 2
#define N_WORKERS 2

#include "queue.pml"

bool closed;
bool dismissed;
byte n_executed[N_WORKERS];
byte tail_at_close;

inline xex_scheduler_review ()
{
  if
  :: closed ->
     my_head = POSITION (head);
     if
     :: POSITION (tail) == my_head ->
#ifdef EMPTY_MEANS_IDLE
        dismissed = true
#else
        value = n_executed[0];
        value = value + n_executed[1];
        freeze (); /* xex_queue_measure() */
        my_tail = POSITION (tail);
        thaw (my_head);
        dismissed = dismissed || value == my_tail
#endif
     :: else
     fi
  :: else
  fi;
  forget ()
}

active [N_WORKERS] proctype worker ()
{
  QUEUE_LOCALS;
  byte job;

  do
  :: POSITION (head) != POSITION (tail) ->
     do
     :: xex_queue_take_oldest (job);
        if
        :: job != 0 -> atomic { assert (!dismissed); n_executed[_pid]++; job = 0 }
        :: else -> break
        fi
     od;
     xex_scheduler_review ()
  :: dismissed -> break
  od;

  assert (POSITION (tail) == tail_at_close && n_executed[0] + n_executed[1] == tail_at_close)
}

active [2] proctype poster ()
{
  QUEUE_LOCALS;
  mtype result;

  if
#ifdef CLOSED_IN_ANOTHER_WORD
  :: closed
#endif
  :: else -> xex_queue_push (1, result)
  fi
}

active proctype closer ()
{
  QUEUE_LOCALS;

#ifndef CLOSED_IN_ANOTHER_WORD
  tail = tail | CLOSED; /* xex_queue_close() */
#endif
  atomic { closed = true; tail_at_close = POSITION (tail) };
#ifndef CLOSE_WITHOUT_REVIEW
  xex_scheduler_review ()
#endif
}
