/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "stress.h"

G_DECLARE_FINAL_TYPE (TicketRunnable, ticket_runnable, TICKET, RUNNABLE, GObject)

struct _TicketRunnable
{
  GObject parent_instance;
  Ticket *ticket;
};

static gboolean
ticket_runnable_run (XexRunnable *runnable, GCancellable *cancellable, GError **error)
{
  ticket_run (TICKET_RUNNABLE (runnable)->ticket, error);

  return TRUE;
}

static void
ticket_runnable_iface_init (XexRunnableInterface *iface)
{
  iface->run = ticket_runnable_run;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (TicketRunnable,
                               ticket_runnable,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (XEX_TYPE_RUNNABLE,
                                                      ticket_runnable_iface_init))

static void
ticket_runnable_class_init (TicketRunnableClass *klass)
{
}

static void
ticket_runnable_init (TicketRunnable *self)
{
}

XexRunnable *
ticket_runnable_new (Ticket *ticket)
{
  TicketRunnable *self = g_object_new (ticket_runnable_get_type (), NULL);

  self->ticket = ticket;

  return XEX_RUNNABLE (self);
}
