/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Prints one of the library's error messages, and checks that producing it left the process's
 * locale and text domain alone. With any argument it first adopts the user's locale. */

#include <libintl.h>
#include <locale.h>
#include <stdio.h>
#include <xexec/xexec.h>

int
main (int argc, char **argv)
{
  g_autofree char *locale = g_strdup (setlocale (LC_ALL, argc > 1 ? "" : NULL));
  g_autofree char *domain = g_strdup (textdomain (NULL));
  g_autoptr (GError) error = NULL;

  g_assert_nonnull (locale);
  g_assert_null (xex_owner_executor_new (0, &error));
  g_assert_error (error, XEX_ERROR, XEX_ERROR_INVALID_ARGUMENT);

  g_assert_cmpstr (setlocale (LC_ALL, NULL), ==, locale);
  g_assert_cmpstr (textdomain (NULL), ==, domain);

  puts (error->message);

  return 0;
}
