/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <glib.h>

/* What Linux says of this process. */

/* A joined thread can stay in this count for a moment, so wait for it to fall. */
guint test_count_threads (void);

guint test_count_descriptors (void);
gsize test_get_resident_bytes (void);

/* The threads whose names start with a prefix. */
typedef struct
{
  guint count;
  guint asleep;
  guint64 switches; /* how often they have left a processor, in all */
} TestThreads;

TestThreads test_describe_threads (const char *name_prefix);
