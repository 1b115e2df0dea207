/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A worker's deque: its worker pushes and takes its newest jobs, while an outsider pushes and a
 * thief takes the oldest. The capacity is no power of two, and the positions wrap.
 *
 * Each accepted job is taken exactly once, no other is, and the queue never exceeds its capacity.
 */

#define CAPACITY 3
#define LAP 4

#include "queue.pml"

/* One bit for each job. */
byte accepted;
byte taken;

inline push (job)
{
  xex_queue_push (job, result);
  atomic {
    accepted = accepted | (result == OK -> 1 << job : 0);
    own_top = (result == OK -> ADVANCE (my_tail) : own_top);
    result = 0;
    forget ()
  }
}

inline run_job ()
{
  d_step {
    assert (job == 0 || !(taken & 1 << job));
    taken = taken | (job != 0 -> 1 << job : 0);
    job = 0
  }
}

active proctype worker ()
{
  QUEUE_LOCALS;
  byte job, own_top;
  mtype result;

  push (1);
  push (2);
  xex_queue_take_newest (own_top, job);
  run_job ();
  push (3);
  xex_queue_take_newest (own_top, job);
  run_job ()
}

active proctype outsider ()
{
  QUEUE_LOCALS;
  byte own_top;
  mtype result;

  push (4);
  push (5)
}

active proctype thief ()
{
  QUEUE_LOCALS;
  byte job;

  do
  :: xex_queue_take_oldest (job); run_job ()
  :: break
  od
}

/* Takes what is left. */
active proctype monitor ()
{
  QUEUE_LOCALS;
  byte job;

  timeout;
  atomic {
    do
    :: head != tail -> xex_queue_take_oldest (job); assert (job != 0); run_job ()
    :: else -> break
    od;
    assert (taken == accepted)
  }
}
