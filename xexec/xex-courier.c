/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "config.h"

#include "xexec/xex-courier-private.h"

#include <string.h>

#include "xexec/xex-atomic-private.h"
#include "xexec/xex-budget-private.h"
#include "xexec/xex-thread-private.h"

#define DISPATCH_BUDGET_US 1000

struct XexCourier
{
  GSource source;
  GMainContext *context;
  guint n_bookings; /* guarded by the registry's lock */

  /* Written under the lock. Only a rise in the number must be seen at once; the rest is relaxed. */
  GMutex lock;
  GQueue parcels;
  atomic_uint n_parcels;
};

/* The couriers that have bookings, by context. */
static GMutex registry_lock;
static GHashTable *registry;

/* A child starts afresh. The couriers that it inherits still deliver. */
XEX_DEFINE_FORK_HANDLER (reset_registry_lock)
{
  if (!g_mutex_trylock (&registry_lock))
    registry = NULL;
  memset (&registry_lock, 0, sizeof registry_lock);
}

static void
end_booking (XexCourier *self)
{
  gboolean last;

  g_mutex_lock (&registry_lock);
  last = --self->n_bookings == 0;
  if (last && registry != NULL && g_hash_table_lookup (registry, self->context) == self)
    g_hash_table_remove (registry, self->context);
  g_mutex_unlock (&registry_lock);

  if (last)
    g_source_destroy (&self->source);
}

static gboolean
courier_check (GSource *source)
{
  return xex_atomic_load (&((XexCourier *) source)->n_parcels, seq_cst) > 0;
}

static gboolean
courier_prepare (GSource *source, int *timeout)
{
  return courier_check (source);
}

/* One at a time, so that a nested main loop in a callback finds the rest. */
static XexParcel *
take_parcel (XexCourier *self)
{
  GList *link;

  g_mutex_lock (&self->lock);
  link = g_queue_pop_head_link (&self->parcels);
  xex_atomic_store (&self->n_parcels, self->parcels.length, relaxed);
  g_mutex_unlock (&self->lock);

  return link != NULL ? link->data : NULL;
}

static gboolean
courier_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  XexCourier *self = (XexCourier *) source;
  XexParcel *parcel;
  XexBudget budget;

  /* Calls that these callbacks start wait for the next iteration, as in GIO. */
  xex_budget_begin (&budget, DISPATCH_BUDGET_US);
  for (guint n = xex_atomic_load (&self->n_parcels, relaxed);
       n > 0 && (parcel = take_parcel (self)); n--)
    {
      parcel->open (parcel);
      end_booking (self);
      if (xex_budget_is_spent (&budget))
        break;
    }

  return G_SOURCE_CONTINUE;
}

static void
courier_finalize (GSource *source)
{
  g_mutex_clear (&((XexCourier *) source)->lock);
}

XexCourier *
xex_courier_book (GMainContext *context)
{
  static GSourceFuncs funcs = { courier_prepare, courier_check, courier_dispatch,
                                courier_finalize };
  XexCourier *self;

  g_mutex_lock (&registry_lock);

  if (registry == NULL)
    registry = g_hash_table_new (NULL, NULL);

  self = g_hash_table_lookup (registry, context);
  if (self == NULL)
    {
      g_autoptr (GSource) source = g_source_new (&funcs, sizeof (XexCourier));

      self = (XexCourier *) source;
      self->context = context;
      g_mutex_init (&self->lock);
      g_source_set_static_name (source, "[xexec] async results");
      g_source_set_can_recurse (source, TRUE);
      g_source_attach (source, context);
      g_hash_table_insert (registry, context, self);
    }

  self->n_bookings++;
  g_mutex_unlock (&registry_lock);

  return self;
}

void
xex_courier_send (XexCourier *self, XexParcel *parcel)
{
  parcel->link = (GList){ .data = parcel };

  /* The lock keeps the parcel from being delivered, and so the context from going away. */
  g_mutex_lock (&self->lock);
  g_queue_push_tail_link (&self->parcels, &parcel->link);
  xex_atomic_store (&self->n_parcels, self->parcels.length, seq_cst);
  if (self->parcels.length == 1)
    g_main_context_wakeup (self->context);
  g_mutex_unlock (&self->lock);
}
