/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-cpu-private.h"

#include <string.h>

#include "xexec/xex-atomic-private.h"
#include "xexec/xex-platform-private.h"

#define NO_QUOTA G_MAXUINT64

/* The positive number that is word @index of a file, or 0. */
static guint64
read_number (const char *folder, const char *name, guint index)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *text = NULL;
  g_auto (GStrv) words = NULL;
  guint64 number = 0;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return 0;

  words = g_strsplit (g_strstrip (text), " ", 0);
  if (index < g_strv_length (words))
    g_ascii_string_to_unsigned (words[index], 10, 1, G_MAXINT64, &number, NULL);

  return number;
}

static guint64
read_quota (const char *folder, gboolean unified)
{
  guint64 quota = read_number (folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
  guint64 period = 0;

  if (quota > 0)
    period = read_number (folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified ? 1 : 0);

  return period > 0 ? (quota + period - 1) / period : NO_QUOTA;
}

/* A group is limited by all its ancestors. Walking up also finds the quota of a container that has
 * its own group mounted as the root, but is told the host's name for it. */
static guint64
find_quota (const char *root, const char *controllers, char *group)
{
  guint64 smallest = NO_QUOTA;

  for (char *end = strchr (group, '\0'); end != NULL; end = strrchr (group, '/'))
    {
      g_autofree char *folder = NULL;
      guint64 quota;

      *end = '\0';
      folder = g_build_filename (root, "sys", "fs", "cgroup", controllers, group, NULL);
      quota = read_quota (folder, *controllers == '\0');
      smallest = MIN (smallest, quota);
    }

  return smallest;
}

guint
xex_cpu_count_in (const char *root, guint affinity)
{
  g_autofree char *path = g_build_filename (root, "proc", "self", "cgroup", NULL);
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  guint64 count = affinity;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return affinity;

  /* Each line is ID:CONTROLLERS:GROUP. The unified hierarchy lists no controllers. */
  lines = g_strsplit (text, "\n", 0);
  for (char **line = lines; *line != NULL; line++)
    {
      g_auto (GStrv) fields = g_strsplit (*line, ":", 3);
      g_auto (GStrv) controllers = NULL;

      if (g_strv_length (fields) != 3)
        continue;

      controllers = g_strsplit (fields[1], ",", 0);
      if (controllers[0] == NULL || g_strv_contains ((const char *const *) controllers, "cpu"))
        {
          guint64 quota = find_quota (root, fields[1], fields[2]);

          count = MIN (count, quota);
        }
    }

  return count;
}

guint
xex_cpu_count (void)
{
  return xex_cpu_count_in ("/", xex_platform_count_affinity ());
}

guint
xex_cpu_count_cached (void)
{
  static atomic_uint cached; /* publishes nothing else: relaxed */
  guint count = xex_atomic_load (&cached, relaxed);

  if (G_UNLIKELY (count == 0))
    {
      count = xex_platform_count_affinity ();
      xex_atomic_store (&cached, count, relaxed);
    }

  return count;
}
