/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-atomic-private.h"
#include "xexec/xex-thread-private.h"

/* Only in chaos builds. Each thread draws from its own sequence, made from $XEX_CHAOS_SEED. */
void
xex_chaos (void)
{
  static _Thread_local guint64 state;
  guint draw;

  if (state == 0)
    {
      const char *seed = g_getenv ("XEX_CHAOS_SEED");

      state = (guint64) g_str_hash (seed != NULL ? seed : "") << 32 | xex_thread_get_id ();
    }

  /* Knuth's linear congruential generator, of which the top 12 bits make a draw below 4096. */
  state = state * 6364136223846793005u + 1442695040888963407u;
  draw = state >> 52;

  /* A yield opens a window on this CPU, and a delay opens one for the others. A sleep lasts long
   * enough for them to wake a thread, or to lap a small queue. */
  if (draw < 2)
    g_usleep (1);
  else if (draw < 64)
    g_thread_yield ();
  else if (draw < 192)
    for (volatile guint i = 0; i < draw; i++)
      ;
}
