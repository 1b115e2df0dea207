/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <glib.h>

/* Carries finished async calls to a main context, in order. All the calls on one context share one
 * source, since attaching one for each would make the workers fight the loop for the context's
 * lock. */

typedef struct XexCourier XexCourier;

typedef struct XexParcel XexParcel;
struct XexParcel
{
  void (*open) (XexParcel *parcel); /* called on the context */
  GList link;
};

/* One booking for each parcel, which ends with its delivery. Keep @context alive until then. */
XexCourier *xex_courier_book (GMainContext *context);

/* From any thread, and under any lock. */
void xex_courier_send (XexCourier *self, XexParcel *parcel);
