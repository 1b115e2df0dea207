/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* How many processors the process may really use, which sizes a default pool. */

#include <glib/gstdio.h>
#include <sched.h>

#include "support/support.h"
#include "xexec/xex-cpu-private.h"

#define AFFINITY 8

#define GROUPS "proc/self/cgroup"
#define MOUNT "sys/fs/cgroup/"

/* A made-up file system, as pairs of path and contents, and what it should give. */
typedef struct
{
  const char *name;
  guint expected;
  const char *files[12];
} Case;

#define V2(limit)                                                                                  \
  {                                                                                                \
    GROUPS, "0::/app\n", MOUNT "app/cpu.max", limit                                                \
  }
#define V1(controllers, folder, quota, period)                                                     \
  {                                                                                                \
    GROUPS, "5:cpuset:/other\n4:" controllers ":/app\n0::/\n", MOUNT folder "/cpu.cfs_quota_us",   \
        quota, MOUNT folder "/cpu.cfs_period_us", period                                           \
  }
#define NESTED(root, parent, own)                                                                  \
  {                                                                                                \
    GROUPS, "0::/a/b\n", MOUNT "cpu.max", root, MOUNT "a/cpu.max", parent, MOUNT "a/b/cpu.max",    \
        own                                                                                        \
  }

static const Case cases[] = {
  { "no-files", AFFINITY, { NULL } },
  { "no-quota-file", AFFINITY, { GROUPS, "0::/app\n" } },
  { "malformed-groups", AFFINITY, { GROUPS, "nonsense\n\n:\n0:\n" } },

  { "v2/half", 1, V2 ("50000 100000\n") },
  { "v2/one-and-a-half", 2, V2 ("150000 100000\n") },
  { "v2/two", 2, V2 ("200000 100000\n") },
  { "v2/tiny", 1, V2 ("1 1000000\n") },
  { "v2/other-period", 3, V2 ("30000 10000") },
  { "v2/none", AFFINITY, V2 ("max 100000\n") },
  { "v2/over-affinity", AFFINITY, V2 ("6400000 100000\n") },
  { "v2/over-32-bits", AFFINITY, V2 ("4294967297 1\n") },
  { "v2/largest", AFFINITY, V2 ("9223372036854775807 100000\n") },
  { "v2/malformed/words", AFFINITY, V2 ("half a processor\n") },
  { "v2/malformed/empty", AFFINITY, V2 ("") },
  { "v2/malformed/no-period", AFFINITY, V2 ("50000\n") },
  { "v2/malformed/zero-period", AFFINITY, V2 ("50000 0\n") },
  { "v2/malformed/zero-quota", AFFINITY, V2 ("0 100000\n") },
  { "v2/malformed/negative", AFFINITY, V2 ("-50000 100000\n") },
  { "v2/malformed/overflow", AFFINITY, V2 ("99999999999999999999999 100000\n") },

  { "v2/nested/own", 2, NESTED ("max 100000\n", "400000 100000\n", "200000 100000\n") },
  { "v2/nested/parent", 3, NESTED ("max 100000\n", "300000 100000\n", "500000 100000\n") },
  { "v2/nested/root", 4, NESTED ("400000 100000\n", "max 100000\n", "max 100000\n") },
  { "v2/nested/past-malformed", 3, NESTED ("300000 100000\n", "?\n", "500000 100000\n") },
  { "v2/namespace", 2, { GROUPS, "0::/\n", MOUNT "cpu.max", "150000 100000\n" } },
  { "v2/sibling", AFFINITY, { GROUPS, "0::/a\n", MOUNT "ab/cpu.max", "50000 100000\n" } },
  { "v2/odd-name", 2, { GROUPS, "0::/a b:c\n", MOUNT "a b:c/cpu.max", "150000 100000\n" } },

  { "v1/half", 1, V1 ("cpu,cpuacct", "cpu,cpuacct/app", "50000\n", "100000\n") },
  { "v1/one-and-a-half", 2, V1 ("cpu", "cpu/app", "150000\n", "100000\n") },
  { "v1/none", AFFINITY, V1 ("cpu", "cpu/app", "-1\n", "100000\n") },
  { "v1/malformed", AFFINITY, V1 ("cpu", "cpu/app", "50000\n", "soon\n") },
  { "v1/zero-period", AFFINITY, V1 ("cpu", "cpu/app", "50000\n", "0\n") },

  /* A container mounts its own group as the root, but is told the host's name for it. */
  { "v1/container", 3, V1 ("cpu,cpuacct", "cpu,cpuacct", "300000\n", "100000\n") },
  { "v1/not-cpuset", AFFINITY, V1 ("cpu", "cpu/other", "50000\n", "100000\n") },
};

static void
remove_tree (const char *path)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      remove_tree (child);
    }

  g_assert_no_errno (g_remove (path));
}

static void
test_case (gconstpointer data)
{
  const Case *c = data;
  g_autofree char *root = g_dir_make_tmp ("xexec-cpu-XXXXXX", NULL);
  guint count, count_on_one;

  g_assert_nonnull (root);
  for (const char *const *file = c->files; *file != NULL; file += 2)
    {
      g_autofree char *path = g_build_filename (root, file[0], NULL);
      g_autofree char *folder = g_path_get_dirname (path);

      g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
      g_assert_true (
          g_file_set_contents_full (path, file[1], -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    }

  count = xex_cpu_count_in (root, AFFINITY);
  count_on_one = xex_cpu_count_in (root, 1);
  remove_tree (root);

  g_assert_cmpuint (count, ==, c->expected);
  g_assert_cmpuint (count_on_one, ==, 1);
}

static void
test_affinity (void)
{
  g_autoptr (XexPool) pool = NULL;
  cpu_set_t all, one;

  g_assert_no_errno (sched_getaffinity (0, sizeof all, &all));
  g_assert_cmpuint (xex_cpu_count (), ==, xex_cpu_count_in ("/", CPU_COUNT (&all)));

  CPU_ZERO (&one);
  CPU_SET (sched_getcpu (), &one);
  g_assert_no_errno (sched_setaffinity (0, sizeof one, &one));
  pool = xex_pool_new (0, 0, NULL);
  g_assert_no_errno (sched_setaffinity (0, sizeof all, &all));

  g_assert_cmpuint (xex_pool_get_threads (pool), ==, 1);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/cpu-count/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  g_test_add_func ("/cpu-count/affinity", test_affinity);

  return g_test_run ();
}
