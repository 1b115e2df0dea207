/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-board-private.h"

XexNotice *
xex_board_post (XexBoard *board, XexChore *chore, guint n_helpers)
{
  for (guint i = 0; i < G_N_ELEMENTS (board->notices); i++)
    {
      XexNotice *notice = &board->notices[i];
      XexChore *none = NULL;
      guint n_used;

      if (!xex_atomic_cas (&notice->chore, &none, chore))
        continue;

      xex_atomic_store (&notice->seats, n_helpers * XEX_NOTICE_VACANCY, seq_cst);
      n_used = xex_atomic_load (&board->n_used, seq_cst);
      while (n_used <= i && !xex_atomic_cas (&board->n_used, &n_used, i + 1))
        ;

      return notice;
    }

  return NULL;
}

void
xex_notice_withdraw (XexNotice *notice)
{
  xex_atomic_and (&notice->seats, XEX_NOTICE_VACANCY - 1);
}

void
xex_notice_release (XexNotice *notice)
{
  /* Pairs with the next caller's compare-and-swap. */
  xex_atomic_store (&notice->chore, NULL, release);
}

XexNotice *
xex_board_join (XexBoard *board, guint *helper)
{
  guint n_used = xex_atomic_load (&board->n_used, seq_cst);

  for (XexNotice *notice = board->notices; notice < board->notices + n_used; notice++)
    {
      guint seats = xex_atomic_load (&notice->seats, seq_cst);

      while ((*helper = seats / XEX_NOTICE_VACANCY) > 0)
        if (xex_atomic_cas (&notice->seats, &seats, seats - XEX_NOTICE_VACANCY + 1))
          return notice;
    }

  return NULL;
}

void
xex_board_leave (XexBoard *board, XexNotice *notice)
{
  /* A helper only leaves when nothing is left, so it is no use for another to come. */
  xex_notice_withdraw (notice);
  xex_atomic_sub (&notice->seats, 1);
  xex_wait_list_update (&board->callers);
}

/* All the notices' seats, merged bit by bit. */
static guint
merge_seats (XexBoard *board)
{
  guint n_used = xex_atomic_load (&board->n_used, seq_cst);
  guint seats = 0;

  for (guint i = 0; i < n_used; i++)
    seats |= xex_atomic_load (&board->notices[i].seats, seq_cst);

  return seats;
}

gboolean
xex_board_has_vacancy (XexBoard *board)
{
  return merge_seats (board) >= XEX_NOTICE_VACANCY;
}

gboolean
xex_board_has_helpers (XexBoard *board)
{
  return merge_seats (board) % XEX_NOTICE_VACANCY != 0;
}
