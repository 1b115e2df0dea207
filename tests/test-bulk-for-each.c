/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* How for_each cuts a range into chunks. */

#include "support/pool.h"
#include "support/scale.h"

typedef struct
{
  gsize begin, end;
} Chunk;

G_LOCK_DEFINE_STATIC (chunks);

static void
record_chunk (gsize begin, gsize end, gpointer chunks, GError **error)
{
  Chunk chunk = { begin, end };

  G_LOCK (chunks);
  g_array_append_val (chunks, chunk);
  G_UNLOCK (chunks);
}

static gint
compare_chunks (gconstpointer a, gconstpointer b)
{
  gsize left = ((const Chunk *) a)->begin;
  gsize right = ((const Chunk *) b)->begin;

  return (left > right) - (left < right);
}

/* The chunks of one call, in order, checked to cover the range exactly and not to be empty. */
static GArray *
collect_chunks (TestPool *t, gsize n, gsize n_chunks)
{
  GArray *chunks = g_array_new (FALSE, FALSE, sizeof (Chunk));
  gsize covered = 0;

  test_assert_ok (t,
                  xex_pool_for_each (t->pool, n, n_chunks, NULL, record_chunk, chunks, &t->error));
  g_array_sort (chunks, compare_chunks);

  for (guint i = 0; i < chunks->len; i++)
    {
      const Chunk *chunk = &g_array_index (chunks, Chunk, i);

      g_assert_cmpuint (chunk->begin, ==, covered);
      g_assert_cmpuint (chunk->end, >, chunk->begin);
      covered = chunk->end;
    }
  g_assert_cmpuint (covered, ==, n);

  return chunks;
}

static void
check_given_chunks (TestPool *t, gsize n, gsize n_chunks)
{
  g_autoptr (GArray) chunks = collect_chunks (t, n, n_chunks);
  gsize count = MIN (n, n_chunks);

  g_assert_cmpuint (chunks->len, ==, count);
  for (gsize i = 0; i < count; i++)
    {
      const Chunk *chunk = &g_array_index (chunks, Chunk, i);

      g_assert_cmpuint (chunk->end - chunk->begin, ==, n / count + (i < n % count));
    }
}

static void
test_given_chunks (TestPool *t)
{
  test_pool_start (t, 3, 1);

  for (gsize n = 0; n <= 33; n++)
    for (gsize n_chunks = 1; n_chunks <= n + 2; n_chunks++)
      check_given_chunks (t, n, n_chunks);

  check_given_chunks (t, 100003, 1000);
}

static void
test_extreme_sizes (TestPool *t)
{
  test_pool_start (t, 3, 1);

  check_given_chunks (t, 5, G_MAXSIZE);
  check_given_chunks (t, G_MAXSIZE, 1);
  check_given_chunks (t, G_MAXSIZE, 7);
  check_given_chunks (t, G_MAXSIZE - 1, 1000);
  g_array_unref (collect_chunks (t, G_MAXSIZE, 0));
}

static void
test_chosen_chunks (TestPool *t)
{
  for (guint threads = 1; threads <= 8; threads++)
    {
      test_pool_start (t, threads, 1);

      for (gsize n = 0; n <= 70; n++)
        g_array_unref (collect_chunks (t, n, 0));
      for (guint i = 0; i < 20; i++)
        g_array_unref (collect_chunks (t, g_test_rand_int_range (0, 10000000), 0));
    }
}

/* So few that the pool does not go by how long the function took before. */
#define UNEVEN_ITEMS 200

typedef struct
{
  gsize slow_item;
  atomic_size_t done;
} Uneven;

static void
run_uneven (gsize begin, gsize end, gpointer data, GError **error)
{
  Uneven *uneven = data;

  if (begin <= uneven->slow_item && uneven->slow_item < end)
    test_wait_until (uneven->done >= UNEVEN_ITEMS * 2 / 3);

  uneven->done += end - begin;
}

/* One item lasts until most others are done, which an even split in two never allows. */
static void
test_balances_uneven_work (TestPool *t)
{
  test_pool_start (t, 1, 1);

  for (gsize slow_item = 0; slow_item < UNEVEN_ITEMS; slow_item++)
    {
      Uneven uneven = { slow_item };

      g_assert_true (xex_pool_for_each (t->pool, UNEVEN_ITEMS, 0, NULL, run_uneven, &uneven, NULL));
      g_assert_cmpuint (uneven.done, ==, UNEVEN_ITEMS);
    }
}

#define MANY_ITEMS 10000

/* Longer than a tick of any kernel's coarse clock. */
#define SLOW_ITEM_US (12 * G_TIME_SPAN_MILLISECOND)

/* Given somewhere to say how large its chunk was, the last item is slow. */
static void
run_slow_last_item (gsize begin, gsize end, gpointer chunk_size, GError **error)
{
  if (chunk_size != NULL && end == MANY_ITEMS)
    {
      *(gsize *) chunk_size = end - begin;
      g_usleep (SLOW_ITEM_US);
    }
}

/* A function that has been quick gets few, large chunks. Once it turns slow, on whichever thread,
 * that must end within two calls and not come back.
 */
static void
test_balances_function_that_turns_slow (TestPool *t)
{
  test_pool_start (t, 1, 1);

  for (guint call = 0; call < 100; call++)
    g_assert_true (
        xex_pool_for_each (t->pool, MANY_ITEMS, 0, NULL, run_slow_last_item, NULL, NULL));

  for (guint call = 0; call < 10; call++)
    {
      gsize chunk_size = 0;

      g_assert_true (
          xex_pool_for_each (t->pool, MANY_ITEMS, 0, NULL, run_slow_last_item, &chunk_size, NULL));
      if (call >= 2)
        g_assert_cmpuint (chunk_size, <=, MANY_ITEMS / 16);
    }
}

static void
fail_from (gsize begin, gsize end, gpointer data, GError **error)
{
  gsize first_bad = *(gsize *) data;

  if (end > first_bad)
    g_set_error_literal (error, TEST_ERROR, (gint) MAX (begin, first_bad), "bad item");
}

static void
test_lowest_chosen_chunk_wins (TestPool *t)
{
  test_pool_start (t, 4, 1);

  for (guint round = 0; round < TEST_SCALE (1000, 200); round++)
    {
      gsize first_bad = g_test_rand_int_range (0, 100000);

      test_assert_fails (
          xex_pool_for_each (t->pool, 100000, 0, NULL, fail_from, &first_bad, &t->error), &t->error,
          TEST_ERROR, (gint) first_bad);
    }
}

static void
increment (gsize begin, gsize end, gpointer data, GError **error)
{
  guint *numbers = data;

  for (gsize i = begin; i < end; i++)
    numbers[i]++;
}

/* The memory is not atomic: each call must see what the one before wrote, on any thread. */
static void
test_repeated_on_callers_memory (TestPool *t)
{
  const guint rounds = TEST_SCALE (10000, 500);
  guint numbers[4000] = { 0 };

  test_pool_start (t, 2, 1);
  for (guint round = 1; round <= rounds; round++)
    {
      g_assert_true (xex_pool_for_each (t->pool, G_N_ELEMENTS (numbers), round % 5, NULL, increment,
                                        numbers, NULL));
      g_assert_cmpuint (numbers[round % G_N_ELEMENTS (numbers)], ==, round);
    }

  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    g_assert_cmpuint (numbers[i], ==, rounds);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_pool_add ("/bulk/for-each/given-chunks", test_given_chunks);
  test_pool_add ("/bulk/for-each/extreme-sizes", test_extreme_sizes);
  test_pool_add ("/bulk/for-each/chosen-chunks", test_chosen_chunks);
  test_pool_add ("/bulk/for-each/balances-uneven-work", test_balances_uneven_work);
  test_pool_add ("/bulk/for-each/balances-function-that-turns-slow",
                 test_balances_function_that_turns_slow);
  test_pool_add ("/bulk/for-each/lowest-chosen-chunk-wins", test_lowest_chosen_chunk_wins);
  test_pool_add ("/bulk/for-each/repeated-on-callers-memory", test_repeated_on_callers_memory);

  return g_test_run ();
}
