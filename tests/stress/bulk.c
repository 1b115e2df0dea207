/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "stress.h"

#define MAX_ITEMS 24

/* On the caller's stack, and not atomic: a piece that outlives its call is a race. */
typedef struct
{
  Step *step;
  gsize n_items;
  gsize failing_item; /* or more than there are */
  guint visits[MAX_ITEMS];
} Bulk;

static void
visit (Bulk *bulk, gsize item, GError **error)
{
  g_assert_cmpuint (bulk->visits[item]++, ==, 0);

  /* Gives the workers time to join in. */
  if (item % 4 == 0)
    g_thread_yield ();
  if (item == bulk->failing_item)
    g_set_error_literal (error, TEST_ERROR, 0, "as planned");
}

static void
visit_range (gsize begin, gsize end, gpointer bulk, GError **error)
{
  for (gsize item = begin; item < end; item++)
    visit (bulk, item, error);
}

/* Items are their index plus one. */
static gpointer
map_item (gconstpointer item, gpointer bulk, GError **error)
{
  visit (bulk, GPOINTER_TO_SIZE (item) - 1, error);

  return (gpointer) item;
}

/* Gives the left one, so each item but the first is on the right exactly once. */
static gpointer
combine_items (gpointer left, gpointer right, gpointer bulk, GError **error)
{
  g_assert_cmpuint (GPOINTER_TO_SIZE (left), <, GPOINTER_TO_SIZE (right));
  visit (bulk, GPOINTER_TO_SIZE (right) - 1, error);

  return left;
}

static void
call (Bulk *bulk, GCancellable *cancellable, GError **error)
{
  XexPool *pool = bulk->step->round->pool;
  g_autoptr (GPtrArray) results = NULL;
  gpointer items[MAX_ITEMS];
  gsize n = bulk->n_items;

  for (gsize i = 0; i < n; i++)
    items[i] = GSIZE_TO_POINTER (i + 1);

  switch (roll (&bulk->step->dice, 3))
    {
    case 0:
      xex_pool_for_each (pool, n, roll (&bulk->step->dice, 8), cancellable, visit_range, bulk,
                         error);
      break;

    case 1:
      results = xex_pool_map (pool, items, n, NULL, cancellable, map_item, bulk, error);
      if (results != NULL)
        g_assert_cmpmem (results->pdata, results->len * sizeof (gpointer), items,
                         n * sizeof (gpointer));
      break;

    default:
      if (xex_pool_reduce_tree (pool, items, n, NULL, cancellable, combine_items, bulk, error) ==
          GSIZE_TO_POINTER (1))
        bulk->visits[0]++;
    }
}

void
step_call_in_bulk (Step *step)
{
  GCancellable *cancellable = step_draw_cancellable (step);
  Bulk bulk = { .step = step, .n_items = roll (&step->dice, MAX_ITEMS) + 1 };
  g_autoptr (GError) error = NULL;

  bulk.failing_item = roll (&step->dice, 4 * MAX_ITEMS) + 1;
  call (&bulk, cancellable, &error);

  if (error == NULL)
    {
      g_assert_cmpuint (bulk.failing_item, >=, bulk.n_items);
      for (gsize i = 0; i < bulk.n_items; i++)
        g_assert_cmpuint (bulk.visits[i], ==, 1);
    }
  else if (error->domain == TEST_ERROR)
    g_assert_cmpuint (bulk.failing_item, <, bulk.n_items);
  else if (g_error_matches (error, XEX_ERROR, XEX_ERROR_CLOSED))
    g_assert_true (step->here != POOL && peek (&step->round->hosts[POOL].closing));
  else
    check_gave_up (&error, -1, cancellable);
}
