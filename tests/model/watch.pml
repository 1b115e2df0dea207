/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Watching a future (xex-task-watch.c) for on_done callbacks (xex-mailbox.c). While a worker
 * settles the future, callback 0 is registered on one executor and callbacks 1 and 2, in that
 * order, on another. Each owner then runs its callbacks or aborts, and frees its executor.
 *
 * A callback is delivered at most once, in order, and exactly once unless it was abandoned. Nothing
 * is used after it has been freed. */

#define NONE 3
#define MAILBOX(callback) (callback == 0 -> 0 : 1)

/* The future's word. */
bool settled, has_first, watched, notifying;

/* The last reference goes with the last callback, and the memory once nobody is notifying. */
#define FUTURE_FREED (callback_freed[0] && callback_freed[1] && callback_freed[2] && !notifying)

byte first_waiter = NONE;
bool first_notified;

bool list_lock;
byte list[3];
byte n_listed;

bool is_first[3], delivered[3], callback_freed[3];
byte n_waking[2];
bool mailbox_freed[2];
bool aborting; /* the second executor, which then runs nothing */

inline end_notice (callback)
{
  d_step {
    assert (!callback_freed[callback]);
    first_notified = first_notified || is_first[callback]
  }
}

inline use_mailbox (callback)
{
  assert (!mailbox_freed[MAILBOX (callback)])
}

inline deliver (callback)
{
  d_step {
    use_mailbox (callback);
    assert (!callback_freed[callback] && !delivered[callback]);
    assert (callback != 2 || delivered[1] || aborting);
    delivered[callback] = true
  };

  /* Whether a consumer is asleep. */
  use_mailbox (callback);
  if
  :: end_notice (callback)
  ::
#ifdef WAKE_UNCOUNTED
     end_notice (callback);
     use_mailbox (callback)
#else
     n_waking[MAILBOX (callback)]++;
     end_notice (callback);
     use_mailbox (callback);
     n_waking[MAILBOX (callback)]--
#endif
  fi
}

inline await_first_notice ()
{
  !has_first || first_notified
}

inline unlink_locked (callback)
{
  d_step {
    if
    :: n_listed > 0 && list[0] == callback -> list[0] = list[1]; list[1] = list[2]; n_listed--
    :: n_listed > 1 && list[1] == callback -> list[1] = list[2]; n_listed--
    :: n_listed > 2 && list[2] == callback -> n_listed--
    :: else
    fi
  }
}

inline poll_locked (cursor)
{
  do
  :: n_listed > 0 && settled ->
#ifndef LATER_OVERTAKES
     await_first_notice ();
#endif
     cursor = list[0];
     unlink_locked (cursor);
     deliver (cursor)
  :: else -> break
  od
}

inline lock_list ()
{
  atomic { !list_lock -> assert (!FUTURE_FREED); list_lock = true }
}

inline xex_task_watch (callback, cursor, was_settled)
{
  d_step {
    is_first[callback] = !has_first && !watched;
    has_first = has_first || is_first[callback];
    watched = watched || !is_first[callback];
    was_settled = settled
  };

  if
  :: !is_first[callback] ->
     lock_list ();
     d_step { list[n_listed] = callback; n_listed++ };
     poll_locked (cursor);
     list_lock = false
  :: is_first[callback] && was_settled -> deliver (callback)
  :: else -> first_waiter = callback
  fi
}

inline xex_task_unwatch (callback)
{
  if
  :: !is_first[callback] -> lock_list (); unlink_locked (callback); list_lock = false
#ifdef VACATE_FOR_ANOTHER
  :: atomic { is_first[callback] && !settled -> has_first = false }
#else
  :: atomic { is_first[callback] && !settled -> has_first = false; watched = true }
#endif
  :: is_first[callback] && settled ->
#ifdef UNWATCH_WITHOUT_WAITING
     skip
#else
     await_first_notice ()
#endif
  fi
}

/* The pump takes it from the inbox, and calls xex_task_sync(). */
inline run_callback (callback, cursor)
{
  delivered[callback];
  await_first_notice ();
  if
  :: notifying -> lock_list (); poll_locked (cursor); list_lock = false
  :: else
  fi;
  callback_freed[callback] = true
}

inline xex_mailbox_clear (mailbox)
{
  n_waking[mailbox] == 0;
  mailbox_freed[mailbox] = true
}

active proctype worker ()
{
  bool had_first, was_watched;
  byte cursor;

  d_step { settled = true; had_first = has_first; was_watched = watched; notifying = watched };

  if
  :: had_first ->
     atomic { first_waiter != NONE -> assert (!FUTURE_FREED); cursor = first_waiter };
     deliver (cursor)
  :: else
  fi;
#ifdef READ_WORD_AFTER_NOTICE
  d_step { assert (!FUTURE_FREED); was_watched = notifying };
#endif
  if
  :: was_watched -> lock_list (); poll_locked (cursor); list_lock = false; notifying = false
  :: else
  fi
}

active proctype one_callback ()
{
  bool was_settled;
  byte cursor;

  xex_task_watch (0, cursor, was_settled);
  if
  :: skip -> run_callback (0, cursor)
  :: skip -> xex_task_unwatch (0); callback_freed[0] = true
  fi;
  xex_mailbox_clear (0)
}

active proctype two_callbacks ()
{
  bool was_settled;
  byte cursor;

  xex_task_watch (1, cursor, was_settled);
  xex_task_watch (2, cursor, was_settled);
  if
  :: skip -> run_callback (1, cursor); run_callback (2, cursor)
  :: aborting = true;
     xex_task_unwatch (1);
     xex_task_unwatch (2);
     d_step { callback_freed[1] = true; callback_freed[2] = true }
  fi;
  xex_mailbox_clear (1)
}
