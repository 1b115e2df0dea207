/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-budget-private.h"

#define READING_INTERVAL_NS 10000
#define MAX_STRIDE 256

void
xex_budget_begin (XexBudget *budget, gint64 budget_us)
{
  budget->last_time = xex_platform_get_time ();
  budget->deadline = budget->last_time + CLAMP (budget_us, 0, XEX_MAX_DURATION_US) * 1000;
  budget->stride = budget->countdown = 1;
}

gboolean
xex_budget_read_clock (XexBudget *budget)
{
  gint64 now;

  budget->last_tick = xex_platform_get_tick ();
  now = xex_platform_get_time ();

  if (now - budget->last_time > READING_INTERVAL_NS)
    budget->stride = 1;
  else if (now - budget->last_time < READING_INTERVAL_NS / 2)
    budget->stride = MIN (2 * budget->stride, MAX_STRIDE);

  budget->last_time = now;
  budget->countdown = budget->stride;

  return now >= budget->deadline;
}
