/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* xex-queue-private.h and xex-queue.c, for the models that include this.
 *
 * Those define CAPACITY and LAP, the next power of two. A job is a number from 1, and 0 is none.
 * Each process that uses the queue declares QUEUE_LOCALS. */

#define MASK (LAP - 1)
#define SKIPPED (LAP - CAPACITY)
#define CLOSED 128 /* in the tail */
#define FROZEN 128 /* in the head */

#define POSITION(word) ((word) & 127)
#define ADVANCE(at) ((at) + 1 + (((at) & MASK) + 1 >= CAPACITY -> SKIPPED : 0))
#define RETREAT(at) ((at) - 1 - (((at) & MASK) == 0 -> SKIPPED : 0))

#define QUEUE_LOCALS byte my_head, my_tail, position, value

mtype = { OK, FULL, IS_CLOSED };

byte tail;
byte limit = LAP;
byte head;
byte stamp[CAPACITY];
byte slot[CAPACITY];

/* Forgetting what is dead keeps the number of states down. */
inline forget ()
{
  d_step { my_head = 0; my_tail = 0; position = 0; value = 0 }
}

inline xex_queue_push (job, result)
{
  do
  :: my_tail = tail;
     if
     :: ADVANCE (my_tail) <= limit
     :: else -> /* xex_queue_renew_limit() */
        value = POSITION (head) + LAP;
        if
        :: my_tail & CLOSED -> result = IS_CLOSED; break
        :: !(my_tail & CLOSED) && ADVANCE (my_tail) > value -> result = FULL; break
        :: else -> limit = value
        fi
     fi;
     if
     :: atomic {
          tail == my_tail -> tail = ADVANCE (my_tail);
          assert (tail <= POSITION (head) + LAP)
        };
        slot[my_tail & MASK] = job;
        atomic { stamp[my_tail & MASK] = my_tail + 1; result = OK };
        break
     :: tail != my_tail
     fi
  od
}

#define IS_WRITTEN(at) (stamp[(at) & MASK] == (at) + 1)

inline xex_queue_take_at_head (job)
{
  job = slot[my_head & MASK];
  if
  :: atomic { head == my_head -> head = ADVANCE (my_head) }
  :: atomic { head != my_head -> job = 0 }
  fi
}

inline xex_queue_take_oldest (job)
{
  do
  :: my_head = head;
     if
     :: IS_WRITTEN (my_head) ->
        xex_queue_take_at_head (job);
        if
        :: job != 0 -> break
        :: else
        fi
     :: else ->
        if
        :: head == my_head -> break
        :: else
        fi
     fi
  od;
  forget ()
}

inline freeze ()
{
#ifdef TAKE_WITHOUT_FREEZING
  my_head = head
#else
  atomic { !(head & FROZEN) -> my_head = head; head = head | FROZEN }
#endif
}

inline thaw (new_head)
{
#ifdef TAKE_WITHOUT_FREEZING
  head = (new_head > head -> new_head : head)
#else
  head = new_head
#endif
}

inline await_slot (at)
{
  IS_WRITTEN (at)
}

inline remove_from_tail_frozen (at, job)
{
  do
  :: position = RETREAT (POSITION (my_tail));
     await_slot (position);
     job = slot[position & MASK];
#ifndef CLEAR_STAMP_LATE
     stamp[position & MASK] = 0;
#endif
     if
     :: atomic { tail == my_tail -> tail = position | (my_tail & CLOSED) }; break
     :: atomic { tail != my_tail -> my_tail = tail }; stamp[position & MASK] = position + 1
     fi
  od;
#ifdef CLEAR_STAMP_LATE
  stamp[position & MASK] = 0;
#endif

  do
  :: position == at -> break
  :: else ->
     position = RETREAT (position);
     await_slot (position);
     value = slot[position & MASK];
     atomic { slot[position & MASK] = job; job = value }
  od
}

inline freeze_and_take_newest (top, job)
{
  freeze ();
  my_tail = tail;
  top = (top < POSITION (my_tail) -> top : POSITION (my_tail));
  if
  :: top > my_head ->
     top = RETREAT (top);
     if
#ifndef RETRACT_OLDEST
     :: top == my_head ->
        await_slot (my_head);
        job = slot[my_head & MASK];
        my_head = ADVANCE (my_head)
#endif
     :: else -> remove_from_tail_frozen (top, job)
     fi
  :: else
  fi;
  thaw (my_head)
}

/* With a floor of 0. */
inline xex_queue_take_newest (top, job)
{
  my_head = head;
  if
  :: ADVANCE (my_head) == top && IS_WRITTEN (my_head) -> xex_queue_take_at_head (job)
  :: else
  fi;
  if
  :: job != 0 -> top = my_head
  :: else -> freeze_and_take_newest (top, job)
  fi;
  forget ()
}
