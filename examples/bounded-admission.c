/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Backpressure: a full queue refuses a job at once, after a timeout, or when
 * the wait for room is cancelled. A posted job's data is freed either way. */

#include <xexec/xexec.h>

#define TIMEOUT_US (20 * G_TIME_SPAN_MILLISECOND)

static void
say (gpointer user_data, GError **error)
{
  g_print ("running %s\n", (const char *) user_data);
}

static void
report (const char *name, gboolean accepted, GError **error)
{
  g_print ("%s: %s\n", name, accepted ? "accepted" : (*error)->message);
  g_clear_error (error);
}

static void
try_post (XexOwnerExecutor *executor, const char *name)
{
  GError *error = NULL;

  report (name, xex_owner_executor_try_post (executor, say, g_strdup (name), g_free, &error),
          &error);
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (2, &error);
  gboolean accepted;

  if (executor == NULL)
    g_error ("%s", error->message);

  try_post (executor, "first");
  try_post (executor, "second");
  try_post (executor, "third");

  /* Nobody is pumping, so no room comes. */
  accepted = xex_owner_executor_post_with_timeout (executor, TIMEOUT_US, say, g_strdup ("fourth"),
                                                   g_free, &error);
  report ("fourth", accepted, &error);

  g_cancellable_cancel (cancellable);
  accepted = xex_owner_executor_post_with_context (executor, cancellable, say, g_strdup ("fifth"),
                                                   g_free, &error);
  report ("fifth", accepted, &error);

  /* Running one job makes room for one. */
  if (!xex_owner_executor_run_one (executor, &error))
    g_error ("%s", error->message);
  try_post (executor, "sixth");

  xex_owner_executor_stop (executor);
  if (!xex_owner_executor_run (executor, &error))
    g_error ("%s", error->message);

  return 0;
}
