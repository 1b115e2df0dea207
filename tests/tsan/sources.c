/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "shim.h"

/* A main context's lock orders what is done to a source: attaching it, making it ready, running its
 * functions on whichever thread holds the context, and letting go of it. To show that, an attached
 * source gets functions that acquire it, call its own, and release it. */
typedef struct
{
  GSourceFuncs funcs;
  const GSourceFuncs *real;
} Relay;

static const GSourceFuncs *
enter (GSource *source)
{
  __tsan_acquire (source);

  return ((const Relay *) source->source_funcs)->real;
}

static gboolean
leave (GSource *source, gboolean result)
{
  __tsan_release (source);

  return result;
}

static gboolean
relay_prepare (GSource *source, int *timeout)
{
  return leave (source, enter (source)->prepare (source, timeout));
}

static gboolean
relay_check (GSource *source)
{
  return leave (source, enter (source)->check (source));
}

static gboolean
relay_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  return leave (source, enter (source)->dispatch (source, callback, user_data));
}

static void
relay_finalize (GSource *source)
{
  const GSourceFuncs *real = enter (source);

  g_free ((gpointer) source->source_funcs);
  source->source_funcs = real;
  if (real->finalize != NULL)
    real->finalize (source);
}

SHIM (guint, g_source_attach, (GSource * source, GMainContext *context))
{
  const GSourceFuncs *real = source->source_funcs;
  Relay *relay = g_new (Relay, 1);

  *relay = (Relay){ *real, real };
  relay->funcs.prepare = real->prepare != NULL ? relay_prepare : NULL;
  relay->funcs.check = real->check != NULL ? relay_check : NULL;
  relay->funcs.dispatch = relay_dispatch;
  relay->funcs.finalize = relay_finalize;
  source->source_funcs = &relay->funcs;
  __tsan_release (source);

  return __real_g_source_attach (source, context);
}

SHIM (void, g_source_set_ready_time, (GSource * source, gint64 ready_time))
{
  __tsan_release (source);
  __real_g_source_set_ready_time (source, ready_time);
}

SHIM (void, g_source_unref, (GSource * source))
{
  __tsan_release (source);
  __real_g_source_unref (source);
}
