/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include <xexec/xex-lock.h>

#include <string.h>

#include "xexec/xex-sleep-private.h"

/**
 * SECTION:xex-lock
 * @title: XexLock
 * @short_description: A mutex that takes part in deadlock refusal
 *
 * xexec cannot see who holds a #GMutex. Use an #XexLock for data that jobs share with a thread that
 * may wait for those jobs: holding it across such a wait then gives %XEX_ERROR_WOULD_DEADLOCK, and
 * not a hang; see [Deadlock refusal][deadlock-refusal]. It is not recursive, and makes no promise
 * about the order in which waiters get it.
 */

/* The lock's first word is 0, or the holder's id shifted left by one, plus CONTENDED if a waiter
 * has been listed. */
#define CONTENDED 1u

/* Shared between locks, so that a lock needs no clearing, and may be freed by its next holder while
 * the last one is still waking the waiters. */
static XexWaitList wait_lists[61];

XEX_DEFINE_FORK_HANDLER (forget_waiters) { memset (wait_lists, 0, sizeof wait_lists); }

static _Atomic gsize *
get_word (XexLock *lock)
{
  return (_Atomic gsize *) lock;
}

static XexWaitList *
get_wait_list (XexLock *lock)
{
  return &wait_lists[GPOINTER_TO_SIZE (lock) % G_N_ELEMENTS (wait_lists)];
}

static gboolean
try_acquire (XexLock *lock)
{
  gsize unlocked = 0;

  return xex_atomic_cas (get_word (lock), &unlocked, xex_thread_get_id () << 1);
}

/* Only tells the waiter to try again. Handing the lock to a sleeper would make a convoy. */
static XexStatus
poll_unlocked (XexWaiter *waiter)
{
  gsize word = xex_atomic_load (get_word (waiter->data), seq_cst);

  while (word != 0)
    if (!xex_waiter_is_listed (waiter) ||
        xex_atomic_cas (get_word (waiter->data), &word, word | CONTENDED))
      return XEX_STATUS_NOT_ME;

  return XEX_STATUS_OK;
}

static gboolean
is_blocked (gpointer lock, XexProbe *probe)
{
  return xex_probe_thread (probe, xex_atomic_load (get_word (lock), seq_cst) >> 1);
}

static char *
describe (gpointer lock)
{
  /* Translators: what a thread waits for. %p is an address. */
  return g_strdup_printf (_("lock %p"), lock);
}

static G_GNUC_NO_INLINE gboolean
acquire_slowly (XexLock *lock, GError **error)
{
  static const XexCause cause = { is_blocked, describe };
  XexWait wait = {
    .list = get_wait_list (lock),
    .poll = poll_unlocked,
    .data = lock,
    .timeout_us = XEX_NO_TIMEOUT,
    .cause = &cause,
    .rank = XEX_RANK_ADMISSION,
    .subject = "lock",
    .spin_kind = XEX_SPIN_RESULT,
    .gap_ns = XEX_SPIN_POLITE_GAP_NS,
  };
  XexStatus status;

  do
    status = xex_sleep (&wait, error);
  while (status == XEX_STATUS_OK && !try_acquire (lock));

  return xex_status_report (status, wait.subject, error);
}

/**
 * xex_lock_acquire: (skip)
 * @lock: a lock
 * @error: return location for an error
 *
 * Waits for the lock and takes it. Fails with %XEX_ERROR_WOULD_DEADLOCK if the holder could never
 * release it, as when that is the caller.
 *
 * Returns: whether the caller now holds the lock
 *
 * Since: 1.0
 */
gboolean
xex_lock_acquire (XexLock *lock, GError **error)
{
  g_return_val_if_fail (lock != NULL, FALSE);

  return G_LIKELY (try_acquire (lock)) || acquire_slowly (lock, error);
}

/**
 * xex_lock_release: (skip)
 * @lock: a lock that the calling thread holds
 *
 * Releases the lock.
 *
 * Since: 1.0
 */
void
xex_lock_release (XexLock *lock)
{
  g_return_if_fail (lock != NULL);

  /* Relaxed: only this thread can have written its own id. */
  g_return_if_fail (xex_atomic_load (get_word (lock), relaxed) >> 1 == xex_thread_get_id ());

  if (G_UNLIKELY (xex_atomic_swap (get_word (lock), 0) & CONTENDED))
    xex_wait_list_update (get_wait_list (lock));
}
