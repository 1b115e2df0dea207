/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* This is compiled both as C and as C++. */

#include <xexec/xexec.h>

#if !XEX_CHECK_VERSION(1, 0, 0) || XEX_CHECK_VERSION(XEX_MAJOR_VERSION, XEX_MINOR_VERSION + 1, 0)
#error "XEX_CHECK_VERSION() disagrees with the version macros"
#endif

static void
answer (XexFuture *future, gpointer user_data, GError **error)
{
  xex_future_return_int (future, 42);
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (XexPoolScope) pool = NULL;
  g_autoptr (XexFuture) future = NULL;

  pool = xex_pool_new (1, 1, &error);
  g_assert_no_error (error);
  future = xex_pool_submit (pool, NULL, answer, NULL, NULL, &error);
  g_assert_no_error (error);

  g_print ("xexec %s says %d\n", XEX_VERSION_STRING, (int) xex_future_get_int (future, NULL));

  return 0;
}
