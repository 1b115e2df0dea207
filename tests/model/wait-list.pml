/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* xex-wait-list.c, xex-parker.c and xex-sleep.c, for the models that include this.
 *
 * Those define N_SLEEPERS, and `inline poll (waiter)`, which sets `polled`. Sleepers are numbered
 * from 0. */

mtype = { NOT_YET, OK, CANCELLED };

bool list_lock;
bool list_freed;
byte list[N_SLEEPERS];
byte n_listed; /* 0 stands for first == NULL */

/* Guarded by the list's lock. */
mtype polled;
byte cursor;

bool listed[N_SLEEPERS];
mtype status[N_SLEEPERS] = NOT_YET;
bool cancelled[N_SLEEPERS];
bool returned[N_SLEEPERS]; /* its XexWaiter has left the stack */

byte ticket[N_SLEEPERS];
bool parked[N_SLEEPERS]; /* in g_cond_wait() */

inline lock_list ()
{
  atomic { !list_lock -> assert (!list_freed); list_lock = true }
}

inline unlock_list ()
{
  atomic { assert (!list_freed); polled = 0; cursor = 0; list_lock = false }
}

/* The parker's own lock makes each atomic block one step. Nothing wakes a thread for no reason
 * here, as that would hide a lost wake-up. */
inline xex_parker_park (me, my_ticket)
{
  atomic { parked[me] = (ticket[me] == my_ticket); my_ticket = 0 };
  !parked[me]
}

inline xex_parker_unpark (thread)
{
  ticket[thread]++;
  parked[thread] = false
}

inline unlink_locked (waiter)
{
  d_step {
    listed[waiter] = false;
    n_listed--;
    list[0] = (list[0] == waiter -> list[n_listed] : list[0]);
    list[n_listed] = 0
  }
}

inline poll_locked ()
{
  do
  :: n_listed == 0 -> break
  :: else ->
     cursor = list[0];
     poll (cursor);
     if
     :: polled == NOT_YET -> break
     :: else ->
        unlink_locked (cursor);
        atomic { assert (!returned[cursor]); status[cursor] = polled };
        xex_parker_unpark (cursor)
     fi
  od
}

inline xex_wait_list_poll ()
{
  lock_list ();
  poll_locked ();
  unlock_list ()
}

inline xex_wait_list_update ()
{
  if
  :: n_listed > 0 -> xex_wait_list_poll ()
  :: else
  fi
}

inline link_locked (me)
{
  d_step { list[n_listed] = me; listed[me] = true; n_listed++ }
}

inline xex_wait_list_append (me)
{
  lock_list ();
#ifdef POLL_BEFORE_LINKING
  poll (me);
  if
  :: polled == NOT_YET -> link_locked (me)
  :: else -> status[me] = polled
  fi;
#else
  link_locked (me);
  poll_locked ();
#endif
  unlock_list ()
}

inline check (me, result)
{
  result = status[me];
  if
  :: result == NOT_YET && cancelled[me] -> result = CANCELLED
  :: else
  fi
}

inline park (me, result, my_ticket)
{
  do
  ::
#ifdef TICKET_AFTER_CHECK
     check (me, result);
     my_ticket = ticket[me];
#else
     my_ticket = ticket[me];
     check (me, result);
#endif
     if
     :: result != NOT_YET -> break
     :: else -> xex_parker_park (me, my_ticket)
     fi
  od
}

inline wait_in_list (me, result, my_ticket)
{
  xex_wait_list_append (me);
  park (me, result, my_ticket);

  if
  :: status[me] == NOT_YET ->
     xex_wait_list_update ();
     lock_list ();
     if
     :: listed[me] -> unlink_locked (me)
#ifdef CANCEL_BEATS_READY
     :: else
#else
     :: else -> result = status[me]
#endif
     fi;
     unlock_list ()
  :: else -> result = status[me]
  fi;

  returned[me] = true
}

inline on_cancelled (thread)
{
  cancelled[thread] = true;
  xex_parker_unpark (thread)
}
