/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Sleep and wake-up: two posters wait in line, two threads each make room for one job, and one
 * poster may be cancelled at any time.
 *
 * Nobody sleeps on while there is room, a poster hears OK exactly if its job was queued for it, and
 * no waiter is touched after its call has returned. */

#define N_SLEEPERS 2

#include "wait-list.pml"

byte room;
bool admitted[N_SLEEPERS];

/* xex_request_poll(), which acts for the waiter. */
inline poll (waiter)
{
  d_step {
    assert (!returned[waiter]);
    if
    :: room > 0 -> room--; admitted[waiter] = true; polled = OK
    :: else -> polled = NOT_YET
    fi
  }
}

active [N_SLEEPERS] proctype poster ()
{
  mtype result;
  byte my_ticket;

  wait_in_list (_pid, result, my_ticket);
  assert (admitted[_pid] == (result == OK))
}

active [N_SLEEPERS] proctype taker ()
{
  room++;
  xex_wait_list_update ()
}

active proctype canceller ()
{
  if
  :: on_cancelled (0)
  :: skip
  fi
}
