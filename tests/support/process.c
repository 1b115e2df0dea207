/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "process.h"

#include <string.h>

static guint
count_entries (const char *path)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  guint n = 0;

  g_assert_nonnull (dir);
  while (g_dir_read_name (dir) != NULL)
    n++;

  return n;
}

static const char *
find_field (const char *status, const char *label)
{
  const char *field = strstr (status, label);

  g_assert_nonnull (field);

  return field + strlen (label);
}

static guint64
read_number (const char *status, const char *label)
{
  return g_ascii_strtoull (find_field (status, label), NULL, 10);
}

static guint64
read_own_number (const char *label)
{
  g_autofree char *status = NULL;

  g_assert_true (g_file_get_contents ("/proc/self/status", &status, NULL, NULL));

  return read_number (status, label);
}

guint
test_count_threads (void)
{
  return (guint) read_own_number ("\nThreads:");
}

guint
test_count_descriptors (void)
{
  return count_entries ("/proc/self/fd");
}

gsize
test_get_resident_bytes (void)
{
  return read_own_number ("\nVmRSS:") * 1024;
}

TestThreads
test_describe_threads (const char *name_prefix)
{
  g_autoptr (GDir) dir = g_dir_open ("/proc/self/task", 0, NULL);
  TestThreads threads = { 0 };
  const char *id;

  g_assert_nonnull (dir);
  while ((id = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename ("/proc/self/task", id, "status", NULL);
      g_autofree char *status = NULL;

      /* The thread may have exited since it was listed. */
      if (!g_file_get_contents (path, &status, NULL, NULL) ||
          !g_str_has_prefix (find_field (status, "Name:\t"), name_prefix))
        continue;

      threads.count++;
      threads.asleep += *find_field (status, "\nState:\t") == 'S';
      threads.switches += read_number (status, "\nvoluntary_ctxt_switches:") +
                          read_number (status, "\nnonvoluntary_ctxt_switches:");
    }

  return threads;
}
