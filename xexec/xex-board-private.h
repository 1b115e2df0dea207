/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-wait-list-private.h"

/* Where a bulk call asks a pool's idle workers for help. It takes no queue slot, so it works on a
 * full pool, and nothing of it is left behind for a worker to find later. */

typedef struct XexChore XexChore;
struct XexChore
{
  /* Returns when nothing is left to start. Helpers are numbered from 1. */
  void (*help) (XexChore *chore, guint helper);
};

typedef struct
{
  /* Set while a caller has the notice. It stays valid as long as a helper is inside. */
  _Atomic (XexChore *) chore;
  atomic_uint seats; /* vacant * XEX_NOTICE_VACANCY + inside */
  XEX_CACHE_GAP;
} XexNotice;

#define XEX_NOTICE_VACANCY (1u << 16)

typedef struct
{
  XexNotice notices[16];
  atomic_uint n_used; /* the later notices have never been taken */
  XexWaitList callers;
} XexBoard;

/* For the caller. If the board is full, so is the pool, and posting gives NULL. Withdrawing keeps
 * new helpers out; the notice is released once the last has left. */
XexNotice *xex_board_post (XexBoard *board, XexChore *chore, guint n_helpers);
void xex_notice_withdraw (XexNotice *notice);
void xex_notice_release (XexNotice *notice);

/* For a worker. Joining gives NULL if no seat is vacant, and otherwise its number in *@helper. */
XexNotice *xex_board_join (XexBoard *board, guint *helper);
void xex_board_leave (XexBoard *board, XexNotice *notice);

/* Whether any notice wants another helper, and whether any has one inside. */
gboolean xex_board_has_vacancy (XexBoard *board);
gboolean xex_board_has_helpers (XexBoard *board);

static inline gboolean
xex_notice_has_helpers (XexNotice *notice)
{
  return xex_atomic_load (&notice->seats, seq_cst) % XEX_NOTICE_VACANCY != 0;
}
