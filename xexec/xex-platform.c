/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-platform-private.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

#ifdef HAVE_EVENTFD
#include <sys/eventfd.h>
#endif

guint
xex_platform_count_affinity (void)
{
#ifdef HAVE_SCHED_GETAFFINITY
  cpu_set_t set;

  if (sched_getaffinity (0, sizeof set, &set) == 0)
    return CPU_COUNT (&set);
#endif

  return g_get_num_processors ();
}

gint64
xex_platform_get_time (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);

  return now.tv_sec * G_GINT64_CONSTANT (1000000000) + now.tv_nsec;
}

gint64
xex_platform_get_tick (void)
{
#ifdef CLOCK_MONOTONIC_COARSE
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC_COARSE, &now);

  return (gint64) now.tv_sec << 30 | now.tv_nsec;
#else
  return xex_platform_get_time () >> 20;
#endif
}

void
xex_platform_set_thread_name (pthread_t thread, const char *name)
{
#ifdef HAVE_PTHREAD_SETNAME_NP
  char cut[XEX_THREAD_NAME_SIZE];
  const char *end;

  g_strlcpy (cut, name, sizeof cut);
  g_utf8_validate (cut, -1, &end);
  cut[end - cut] = '\0';
  pthread_setname_np (thread, cut);
#endif
}

char *
xex_platform_dup_thread_name (pthread_t thread)
{
  char name[XEX_THREAD_NAME_SIZE] = "";

#ifdef HAVE_PTHREAD_SETNAME_NP
  pthread_getname_np (thread, name, sizeof name);
#endif

  return g_utf8_make_valid (name, -1);
}

gboolean
xex_platform_has_gjs (void)
{
  return dlsym (RTLD_DEFAULT, "gjs_context_get_current") != NULL;
}

gboolean
xex_platform_is_generated_code (gconstpointer func)
{
  Dl_info info;

  return dladdr (func, &info) == 0;
}

void
xex_bell_init (XexBell *bell)
{
  g_autoptr (GError) error = NULL;
  int fds[2];

#ifdef HAVE_EVENTFD
  bell->read_fd = bell->write_fd = eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (bell->read_fd >= 0)
    return;
#endif

  /* Like the GMainContext that polls it, a source has no way to report this. */
  if (!g_unix_open_pipe (fds, FD_CLOEXEC, &error) ||
      !g_unix_set_fd_nonblocking (fds[0], TRUE, &error) ||
      !g_unix_set_fd_nonblocking (fds[1], TRUE, &error))
    g_error ("executor: cannot make a wake-up descriptor: %s", error->message);

  bell->read_fd = fds[0];
  bell->write_fd = fds[1];
}

void
xex_bell_clear (XexBell *bell)
{
  if (bell->write_fd != bell->read_fd)
    close (bell->write_fd);
  close (bell->read_fd);
}

void
xex_bell_ring (XexBell *bell)
{
  guint64 one = 1;

  while (write (bell->write_fd, &one, sizeof one) < 0 && errno == EINTR)
    ;
}

void
xex_bell_silence (XexBell *bell)
{
  guint64 rings[16];

  while (read (bell->read_fd, rings, sizeof rings) == sizeof rings)
    ;
}
