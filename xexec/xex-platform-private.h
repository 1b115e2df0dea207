/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <glib.h>
#include <pthread.h>

/* Everything that POSIX and GLib do not offer. Each call has a portable fallback. */

#define XEX_THREAD_NAME_SIZE 16

/* Decades, yet safe to add to the clock, even in nanoseconds. */
#define XEX_MAX_DURATION_US (G_GINT64_CONSTANT (1) << 50)

/* How many CPUs the calling thread may run on. */
guint xex_platform_count_affinity (void);

/* Nanoseconds on the monotonic clock. */
gint64 xex_platform_get_time (void);

/* A value that changes at least once every kernel tick, for a fraction of the clock's cost. */
gint64 xex_platform_get_tick (void);

/* @name is cut to fit, between characters. */
void xex_platform_set_thread_name (pthread_t thread, const char *name);
char *xex_platform_dup_thread_name (pthread_t thread);

/* Whether the process runs GJS, and whether @func was made at run time, as its callbacks are. */
gboolean xex_platform_has_gjs (void);
gboolean xex_platform_is_generated_code (gconstpointer func);

/* A descriptor that polls as readable from the time it is rung until it is silenced. */
typedef struct
{
  int read_fd;
  int write_fd;
} XexBell;

void xex_bell_init (XexBell *bell);
void xex_bell_clear (XexBell *bell);
void xex_bell_ring (XexBell *bell);
void xex_bell_silence (XexBell *bell);

/* Starts to fetch a cache line that is about to be written. Compilers only use the x86 instruction
 * for that when told which processor to expect, though those that lack it ignore it. */
static inline void
xex_platform_prefetch_to_write (gconstpointer address)
{
#ifdef __x86_64__
  __asm__("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch (address, 1);
#endif
}

/* Tells the processor that this is a spin loop. */
static inline void
xex_platform_pause (void)
{
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause ();
#elif defined(__aarch64__)
  __asm__ __volatile__("isb");
#endif
}
