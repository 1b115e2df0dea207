/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include <xexec/xex-pool-bulk.h>

#include <string.h>

#include "xexec/xex-loop-private.h"
#include "xexec/xex-pool-private.h"

/**
 * SECTION:xex-pool-bulk
 * @title: Bulk calls
 * @short_description: Parallel loops, maps and reductions
 *
 * A bulk call shares one piece of work between the caller and the pool's idle workers. It never
 * returns while a part of it is running, even after an error, so it may use the caller's memory.
 *
 * It needs no queue slot, and the caller works too: it finishes on a full pool, inside a job, and
 * inside another bulk call. Parts must therefore not wait for each other. It counts in no
 * statistic. A closed pool refuses it, except from the pool's own draining jobs.
 *
 * Which error wins does not depend on timing. After an error or a cancellation, the parts that
 * cannot change the outcome are skipped, and whatever was produced is freed.
 */

static XexStatus
check_call (XexPool *self,
            gconstpointer func,
            gboolean has_items,
            GCancellable *cancellable,
            GError **error)
{
  XexStatus status = has_items ? xex_check_call (func, cancellable) : XEX_STATUS_NO_ITEMS;

  status = xex_pool_vet (self, status, func, error);
  if (status == XEX_STATUS_OK && xex_scheduler_is_closed (&self->scheduler) &&
      xex_scheduler_get_worker (&self->scheduler) == NULL)
    return XEX_STATUS_CLOSED;

  return status;
}

static void
free_item (gpointer item, GDestroyNotify free_func)
{
  if (item != NULL && free_func != NULL)
    free_func (item);
}

static void
free_items (gpointer *items, gsize n, GDestroyNotify free_func)
{
  for (gsize i = 0; items != NULL && free_func != NULL && i < n; i++)
    free_item (items[i], free_func);
}

typedef struct
{
  XexLoop loop;
  XexRangeFunc func;
  gpointer data;
  XexSplit chunks;
} ForEach;

static gboolean
run_range (ForEach *call, gsize begin, gsize end)
{
  GError *error = NULL;

  if (!xex_loop_admits (&call->loop, begin))
    return FALSE;

  call->func (begin, end, call->data, &error);
  if (G_UNLIKELY (error != NULL))
    xex_loop_fail (&call->loop, begin, error);

  return TRUE;
}

static void
run_piece_as_chunk (XexLoop *loop, gsize begin, gsize end)
{
  run_range ((ForEach *) loop, begin, end);
}

static void
run_chunks (XexLoop *loop, gsize begin, gsize end)
{
  ForEach *call = (ForEach *) loop;

  while (begin < end && run_range (call, xex_split_get_start (call->chunks, begin),
                                   xex_split_get_start (call->chunks, begin + 1)))
    begin++;
}

/**
 * xex_pool_for_each:
 * @self: a pool
 * @n: the length of the range
 * @n_chunks: into how many chunks to cut it, or 0 to let the pool choose and balance uneven work
 * @cancellable: (nullable): skips the chunks that have not started
 * @func: (scope call) (closure user_data): called for each chunk, on any thread
 * @user_data: passed to @func
 * @error: return location for the error of the lowest chunk that failed, or the call's
 *
 * Calls @func for contiguous chunks that together cover 0 to @n - 1 once. Given @n_chunks there are
 * that many, or @n if that is less, and the first ones are an item longer where it does not come
 * out even.
 *
 * Returns: whether every chunk ran and succeeded
 *
 * Since: 1.0
 */
gboolean
xex_pool_for_each (XexPool *self,
                   gsize n,
                   gsize n_chunks,
                   GCancellable *cancellable,
                   XexRangeFunc func,
                   gpointer user_data,
                   GError **error)
{
  ForEach call = { .func = func, .data = user_data };
  gsize n_units = n_chunks > 0 ? MIN (n, n_chunks) : n;
  XexStatus status;

  g_return_val_if_fail (XEX_IS_POOL (self), FALSE);

  status = check_call (self, func, TRUE, cancellable, error);
  if (status != XEX_STATUS_OK || n == 0)
    return xex_status_report (status, "pool", error);

  if (n_chunks > 0)
    {
      call.chunks = xex_split (n, n_units);
      xex_loop_init (&call.loop, &self->scheduler, cancellable, run_chunks, NULL, n);
    }
  else
    xex_loop_init (&call.loop, &self->scheduler, cancellable, run_piece_as_chunk, func, n);

  xex_loop_run (&call.loop, n_units, n);

  return xex_status_report (xex_loop_finish (&call.loop, error), "pool", error);
}

typedef struct
{
  XexLoop loop;
  XexMapFunc func;
  gpointer data;
  const gpointer *items;
  gpointer *results;
} Map;

static void
map_items (XexLoop *loop, gsize begin, gsize end)
{
  const Map *call = (Map *) loop;
  const gpointer *items = call->items;
  gpointer *results = call->results;
  GError *error = NULL;
  gsize i = begin;

  for (; i < end && error == NULL && xex_loop_admits (loop, i); i++)
    results[i] = call->func (items[i], call->data, &error);

  if (error != NULL)
    xex_loop_fail (loop, i - 1, error);
  memset (results + i, 0, (end - i) * sizeof *results);
}

/**
 * xex_pool_map: (skip)
 * @self: a pool
 * @items: (array length=n): the input
 * @n: the number of items
 * @result_free: (nullable): frees a result
 * @cancellable: (nullable): skips the items that have not started
 * @func: called for each item, on any thread
 * @user_data: passed to @func
 * @error: return location for the error of the lowest item that failed, or the call's
 *
 * Maps each item to a result. To keep errors item by item, return them as results.
 *
 * Returns: (transfer full): the results in the order of @items, in an array that owns them, or
 *   %NULL on error
 *
 * Since: 1.0
 */
GPtrArray *
xex_pool_map (XexPool *self,
              const gpointer *items,
              gsize n,
              GDestroyNotify result_free,
              GCancellable *cancellable,
              XexMapFunc func,
              gpointer user_data,
              GError **error)
{
  Map call = { .func = func, .data = user_data, .items = items };
  g_autoptr (GPtrArray) results = NULL;
  XexStatus status;

  g_return_val_if_fail (XEX_IS_POOL (self), NULL);

  status = check_call (self, func, items != NULL || n == 0, cancellable, error);
  if (status == XEX_STATUS_OK && n > G_MAXINT)
    status = xex_set_error (error, XEX_ERROR_TOO_LARGE, "pool", _("too many items for one array"));
  if (!xex_status_report (status, "pool", error))
    return NULL;

  /* g_ptr_array_set_size() would touch every page on this one thread. */
  results = g_ptr_array_sized_new (n);
  results->len = n;
  call.results = results->pdata;

  xex_loop_init (&call.loop, &self->scheduler, cancellable, map_items, func, n);
  xex_loop_run (&call.loop, n, n);
  if (!xex_status_report (xex_loop_finish (&call.loop, error), "pool", error))
    {
      free_items (results->pdata, n, result_free);
      return NULL;
    }

  g_ptr_array_set_free_func (results, result_free);

  return g_steal_pointer (&results);
}

/* A reduction goes in passes. Each reduces aligned blocks of 2^n_rounds values to one, which is
 * what that many rounds over the whole input would do, and leaves it in the place of the block's
 * first. */
typedef struct
{
  XexLoop loop;
  XexCombineFunc func;
  gpointer data;
  GDestroyNotify item_free;
  gpointer *items;

  gsize n_values;    /* left before this pass */
  guint first_round; /* they lie 2^first_round apart */
  guint n_rounds;
} Reduction;

#define MAX_ROUNDS_PER_PASS 9
#define MIN_BLOCKS_PER_THREAD 64

/* A combination's key is its round and then its index. Its operands have lower keys, so if it is
 * admitted, none of them was skipped. */
#define ROUND_SHIFT 58

/* The analyzer cannot tell that each round writes as many values as the next one reads.
 * NOLINTBEGIN(clang-analyzer-core.CallAndMessage,clang-analyzer-core.uninitialized.Assign) */

/* One round over @n values that lie @stride apart. Gives the number left in @out. */
static inline gsize
reduce_round (Reduction *call, gpointer *in, gsize stride, gsize n, gpointer *out, guint64 key)
{
  XexCombineFunc func = call->func;
  gpointer data = call->data;
  GError *error = NULL;
  gsize i = 0;

  /* Another block's failure comes before all these keys or after them, so one check will do. A
   * cancellation can come at any time, so it is looked for before each combination. */
  while (i < n / 2 && error == NULL && xex_loop_admits (&call->loop, key + i))
    for (gsize end = call->loop.cancellable != NULL ? i + 1 : n / 2; i < end && error == NULL;
         i++, in += 2 * stride)
      out[i] = func (in[0], in[stride], data, &error);

  if (G_UNLIKELY (error != NULL))
    xex_loop_fail (&call->loop, key + i - 1, error);

  for (; i < n / 2; i++, in += 2 * stride)
    {
      free_item (in[0], call->item_free);
      free_item (in[stride], call->item_free);
      out[i] = NULL;
    }

  if (n % 2 != 0)
    out[n / 2] = in[0];

  return (n + 1) / 2;
}

static void
reduce_blocks (XexLoop *loop, gsize begin, gsize end)
{
  Reduction *call = (Reduction *) loop;
  gpointer values[1 << (MAX_ROUNDS_PER_PASS - 1)];

  for (gsize block = begin; block < end; block++)
    {
      gsize first = block << call->n_rounds;
      gsize n = MIN (call->n_values - first, (gsize) 1 << call->n_rounds);
      gsize stride = (gsize) 1 << call->first_round;
      gpointer *place = &call->items[first * stride], *in = place;

      for (guint64 round = call->first_round; n > 1; round++, in = values, stride = 1)
        n = reduce_round (call, in, stride, n, values, round << ROUND_SHIFT | (first /= 2));

      *place = *in;
    }
}

/* NOLINTEND(clang-analyzer-core.CallAndMessage,clang-analyzer-core.uninitialized.Assign) */

/**
 * xex_pool_reduce_tree: (skip)
 * @self: a pool
 * @items: (array length=n): the values, which are consumed whatever happens; the array itself stays
 *   the caller's, and is overwritten
 * @n: the number of items
 * @item_free: (nullable): frees a value that an error or a cancellation leaves over
 * @cancellable: (nullable): skips the combinations that have not started
 * @func: combines two neighbours, on any thread
 * @user_data: passed to @func
 * @error: return location for the leftmost error of the earliest round, or the call's
 *
 * Reduces the items to one, in rounds. Each round combines neighbouring pairs, and carries an odd
 * last value up. So there are @n - 1 calls, and their grouping depends on @n alone: the result is
 * the same on any pool, also for floating-point sums.
 *
 * Returns: (transfer full) (nullable): the result; %NULL on error, or with no error if @n is 0
 *
 * Since: 1.0
 */
gpointer
xex_pool_reduce_tree (XexPool *self,
                      gpointer *items,
                      gsize n,
                      GDestroyNotify item_free,
                      GCancellable *cancellable,
                      XexCombineFunc func,
                      gpointer user_data,
                      GError **error)
{
  Reduction call = {
    .func = func, .data = user_data, .item_free = item_free, .items = items, .n_values = n
  };
  XexStatus status;

  g_return_val_if_fail (XEX_IS_POOL (self), NULL);

  status = check_call (self, func, items != NULL || n == 0, cancellable, error);
  if (!xex_status_report (status, "pool", error) || n == 0)
    {
      free_items (items, n, item_free);
      return NULL;
    }

  g_assert (items != NULL);
  xex_loop_init (&call.loop, &self->scheduler, cancellable, reduce_blocks, func, n);
  while (call.n_values > 1)
    {
      gsize values_per_block = call.n_values / MIN_BLOCKS_PER_THREAD / (self->threads + 1);
      gsize n_blocks;

      call.n_rounds = MIN (g_bit_storage (values_per_block / 2), MAX_ROUNDS_PER_PASS);
      n_blocks = ((call.n_values - 1) >> call.n_rounds) + 1;
      xex_loop_run (&call.loop, n_blocks, call.n_values - n_blocks);

      call.n_values = n_blocks;
      call.first_round += call.n_rounds;
    }

  if (xex_status_report (xex_loop_finish (&call.loop, error), "pool", error))
    return items[0];

  free_item (items[0], item_free);

  return NULL;
}
