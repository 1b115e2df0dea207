/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A thread calls the owner and waits for the answer. The job may therefore use
 * the caller's stack, and its error comes back to the caller. */

#include <xexec/xexec.h>

typedef struct
{
  guint amount;
  guint remaining;
} Withdrawal;

/* Only the owner touches this. */
static guint balance = 100;

static void
withdraw (gpointer user_data, GError **error)
{
  Withdrawal *withdrawal = user_data;

  if (withdrawal->amount > balance)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "only %u left", balance);
      return;
    }

  balance -= withdrawal->amount;
  withdrawal->remaining = balance;
}

static gpointer
go_shopping (gpointer user_data)
{
  XexOwnerExecutor *executor = user_data;
  const guint prices[] = { 30, 90, 70 };

  for (gsize i = 0; i < G_N_ELEMENTS (prices); i++)
    {
      g_autoptr (GError) error = NULL;
      Withdrawal withdrawal = { .amount = prices[i] };

      if (xex_owner_executor_run_sync (executor, NULL, withdraw, &withdrawal, &error))
        g_print ("paid %u, leaving %u\n", prices[i], withdrawal.remaining);
      else
        g_print ("could not pay %u: %s\n", prices[i], error->message);
    }

  xex_owner_executor_stop (executor);
  return NULL;
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (8, &error);
  GThread *shopper;

  if (executor == NULL)
    g_error ("%s", error->message);

  /* By default the first failure would close the executor. */
  xex_owner_executor_set_error_policy (executor, XEX_ERROR_POLICY_CONTINUE);

  shopper = g_thread_new ("shopper", go_shopping, executor);
  if (!xex_owner_executor_run (executor, &error))
    g_error ("%s", error->message);
  g_thread_join (shopper);

  return 0;
}
