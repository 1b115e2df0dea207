/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "xexec/xex-platform-private.h"

/* A time limit that is checked after every job. The precise clock costs more than a short job, so
 * it is read after as many jobs as recently took some microseconds, and whenever the kernel has
 * ticked. That bounds the overrun by one tick and one job, however their lengths are mixed. */
typedef struct
{
  gint64 deadline;
  gint64 last_time;
  gint64 last_tick;
  guint stride;    /* jobs between two readings of the precise clock */
  guint countdown; /* jobs until the next */
} XexBudget;

void xex_budget_begin (XexBudget *budget, gint64 budget_us);

/* The slow half of xex_budget_is_spent(). */
gboolean xex_budget_read_clock (XexBudget *budget);

static inline gboolean
xex_budget_is_spent (XexBudget *budget)
{
  if (G_LIKELY (--budget->countdown > 0 && xex_platform_get_tick () == budget->last_tick))
    return FALSE;

  return xex_budget_read_clock (budget);
}
