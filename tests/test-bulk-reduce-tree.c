/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* The shape of reduce_tree's tree, held against a serial reduction, round by round. */

#include "support/pool.h"
#include "support/scale.h"

#define ALL_LENGTHS_UP_TO 70

static const guint large_lengths[] = { 1023, 1024, TEST_SCALE (100003, 2049) };

/* An item, or the combination of items @begin to @end - 1. */
typedef struct
{
  guint begin, end;
  guint64 hash;
  atomic_uint made, freed;
} Value;

/* The values of one reduction. Each call joins two runs of items at a seam of its own, which
 * is named after the item to its right.
 */
typedef struct
{
  guint n;
  Value *leaves;
  Value *joined;         /* by seam */
  const gboolean *fails; /* by seam */
  guint cancelling_seam; /* 0: none */
  GCancellable *cancellable;
  gpointer *items;
  atomic_uint calls;
} Tree;

static Tree *
tree_new (guint n, const gboolean *fails)
{
  Tree *tree = g_new0 (Tree, 1);

  *tree = (Tree){ n, g_new0 (Value, n), g_new0 (Value, n), fails, .items = g_new (gpointer, n) };
  for (guint i = 0; i < n; i++)
    {
      tree->leaves[i] = (Value){ i, i + 1, i, .made = 1 };
      tree->items[i] = &tree->leaves[i];
    }

  return tree;
}

static void
tree_free (Tree *tree)
{
  g_free (tree->items);
  g_free (tree->joined);
  g_free (tree->leaves);
  g_free (tree);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Tree, tree_free)

static void
value_free (gpointer data)
{
  Value *value = data;

  g_assert_cmpuint (value->made, ==, 1);
  g_assert_cmpuint (value->freed++, ==, 0);
}

static void
assert_all_freed (const Tree *tree)
{
  for (guint i = 0; i < tree->n; i++)
    {
      g_assert_cmpuint (tree->leaves[i].freed, ==, 1);
      g_assert_cmpuint (tree->joined[i].freed, ==, tree->joined[i].made);
    }
}

/* Neither associative nor commutative, so any other tree gives another hash. */
static guint64
mix (guint64 left, guint64 right)
{
  guint64 hash = left * 0x9e3779b97f4a7c15 + right + 1;

  return (hash ^ (hash >> 29)) * 0xbf58476d1ce4e5b9;
}

static gpointer
combine (gpointer left_value, gpointer right_value, gpointer data, GError **error)
{
  Tree *tree = data;
  Value *left = left_value, *right = right_value;
  guint seam = right->begin;
  Value *result = &tree->joined[seam];

  g_assert_no_error (*error);
  g_assert_cmpuint (left->end, ==, seam);
  value_free (left);
  value_free (right);
  tree->calls++;

  if (seam == tree->cancelling_seam)
    g_cancellable_cancel (tree->cancellable);
  if (tree->fails != NULL && tree->fails[seam])
    {
      g_set_error_literal (error, TEST_ERROR, (gint) seam, "bad seam");
      return NULL;
    }

  *result = (Value){ left->begin, right->end, mix (left->hash, right->hash), .made = 1 };

  return result;
}

static Value *
reduce_serially (Tree *tree, GError **error)
{
  gpointer *items = tree->items;

  for (guint n = tree->n; n > 1; n = (n + 1) / 2)
    for (guint i = 0; i < n; i += 2)
      {
        items[i / 2] = i + 1 < n ? combine (items[i], items[i + 1], tree, error) : items[i];
        if (*error != NULL)
          return NULL;
      }

  return tree->n > 0 ? items[0] : NULL;
}

static Value *
reduce_on_pool (TestPool *t, Tree *tree, XexCombineFunc func)
{
  tree->cancellable = t->cancellable;

  return xex_pool_reduce_tree (t->pool, tree->items, tree->n, value_free, t->cancellable, func,
                               tree, &t->error);
}

static void
check_against_oracle (TestPool *t, guint n, guint n_failures)
{
  g_autofree gboolean *fails = g_new0 (gboolean, n);
  g_autoptr (Tree) oracle = tree_new (n, fails);
  g_autoptr (Tree) tree = tree_new (n, fails);
  g_autoptr (GError) expected_error = NULL;
  Value *expected, *result;

  /* Half of all seams belong to the first round, so each is moved up by some rounds. */
  for (guint i = 0; i < n_failures && n > 1; i++)
    {
      guint seam = g_test_rand_int_range (1, n);
      guint rounds = g_test_rand_int_range (0, g_bit_storage (seam));

      fails[seam >> rounds << rounds] = TRUE;
    }

  expected = reduce_serially (oracle, &expected_error);
  result = reduce_on_pool (t, tree, combine);

  if (expected_error != NULL)
    {
      test_assert_fails (result, &t->error, TEST_ERROR, expected_error->code);
    }
  else if (expected != NULL)
    {
      g_assert_no_error (t->error);
      g_assert_cmphex (result->hash, ==, expected->hash);
      g_assert_cmpuint (tree->calls, ==, n - 1);
      value_free (result);
    }
  else
    {
      g_assert_no_error (t->error);
      g_assert_null (result);
    }

  assert_all_freed (tree);
}

static void
check_all_lengths (TestPool *t, guint n_failures)
{
  for (guint threads = 1; threads <= 8; threads++)
    {
      test_pool_start (t, threads, 1);

      for (guint n = 0; n <= ALL_LENGTHS_UP_TO; n++)
        check_against_oracle (t, n, n_failures);
      for (guint i = 0; i < G_N_ELEMENTS (large_lengths); i++)
        check_against_oracle (t, large_lengths[i], n_failures);
    }
}

static void
test_oracle (TestPool *t)
{
  check_all_lengths (t, 0);
}

static void
test_oracle_with_failures (TestPool *t)
{
  check_all_lengths (t, 1);
  check_all_lengths (t, 2);
  check_all_lengths (t, 6);
}

/* Seam 2 is in the second round. It lies far to the left of the last seam of the first. */
static void
test_earlier_round_beats_left (TestPool *t)
{
  gboolean fails[1000] = { [2] = TRUE, [999] = TRUE };

  for (gboolean held = FALSE; held <= TRUE; held++)
    {
      g_autoptr (Tree) tree = tree_new (G_N_ELEMENTS (fails), fails);

      (held ? test_pool_start_held : test_pool_start) (t, 2, 1);
      test_assert_fails (reduce_on_pool (t, tree, combine), &t->error, TEST_ERROR, 999);
      assert_all_freed (tree);
    }
}

static void
test_cancel_consumes_items (TestPool *t)
{
  for (guint round = 0; round < TEST_SCALE (64, 8); round++)
    {
      g_autoptr (Tree) tree = tree_new (g_test_rand_int_range (2, 5000), NULL);
      Value *result;

      test_pool_start (t, 1 + round % 8, 1);
      tree->cancelling_seam = g_test_rand_int_range (1, tree->n);

      /* It may have come too late to skip anything. */
      result = reduce_on_pool (t, tree, combine);
      if (result != NULL)
        g_assert_cmpuint (tree->calls, ==, tree->n - 1);
      else
        test_assert_cancelled (t, result);

      g_clear_pointer (&result, value_free);
      assert_all_freed (tree);
    }
}

static void
check_refusal (TestPool *t, XexCombineFunc func, GQuark domain, gint code)
{
  for (guint n = 1; n <= 5; n++)
    {
      g_autoptr (Tree) tree = tree_new (n, NULL);

      test_assert_fails (reduce_on_pool (t, tree, func), &t->error, domain, code);
      g_assert_cmpuint (tree->calls, ==, 0);
      assert_all_freed (tree);
    }
}

static void
test_refusal_consumes_items (TestPool *t)
{
  test_pool_start (t, 1, 1);

  check_refusal (t, NULL, XEX_ERROR, XEX_ERROR_INVALID_ARGUMENT);
  xex_pool_close (t->pool);
  check_refusal (t, combine, XEX_ERROR, XEX_ERROR_CLOSED);
  g_cancellable_cancel (t->cancellable);
  check_refusal (t, combine, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static gpointer
scale_and_subtract (gpointer left, gpointer right, gpointer factor, GError **error)
{
  return GINT_TO_POINTER (*(gint *) factor * GPOINTER_TO_INT (left) - GPOINTER_TO_INT (right));
}

static gint
reduce_numbers (TestPool *t, gint factor, const gint *numbers, gsize n)
{
  g_autofree gpointer *items = g_new (gpointer, n);
  gpointer result;

  for (gsize i = 0; i < n; i++)
    items[i] = GINT_TO_POINTER (numbers[i]);

  result =
      xex_pool_reduce_tree (t->pool, items, n, NULL, NULL, scale_and_subtract, &factor, &t->error);
  g_assert_no_error (t->error);

  return GPOINTER_TO_INT (result);
}

static void
test_known_answers (TestPool *t)
{
  test_pool_start (t, 2, 1);

  g_assert_cmpint (reduce_numbers (t, 1, (gint[]){ 1, 2, 3, 4, 5 }, 5), ==, -5);
  g_assert_cmpint (reduce_numbers (t, 3, (gint[]){ 5, 1, 4, 2, 8, 7, 3 }, 7), ==, 48);

  /* NULL is a value like any other, as an item and as a result. */
  g_assert_cmpint (reduce_numbers (t, 3, (gint[]){ 1, 3, 0, 2, 0 }, 5), ==, 6);
}

static void
test_null_items (TestPool *t)
{
  test_pool_start (t, 1, 1);
  test_assert_refused (
      t, xex_pool_reduce_tree (t->pool, NULL, 2, value_free, NULL, combine, NULL, &t->error),
      XEX_ERROR_INVALID_ARGUMENT);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add ("/bulk/reduce-tree/known-answers", test_known_answers);
  test_pool_add ("/bulk/reduce-tree/oracle", test_oracle);
  test_pool_add ("/bulk/reduce-tree/oracle-with-failures", test_oracle_with_failures);
  test_pool_add ("/bulk/reduce-tree/earlier-round-beats-left", test_earlier_round_beats_left);
  test_pool_add ("/bulk/reduce-tree/cancel-consumes-items", test_cancel_consumes_items);
  test_pool_add ("/bulk/reduce-tree/refusal-consumes-items", test_refusal_consumes_items);
  test_pool_add ("/bulk/reduce-tree/null-items", test_null_items);

  return g_test_run ();
}
