/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "runnable.h"

struct _TestRunnable
{
  GObject parent_instance;

  TestJob *job;
  GCancellable *cancellable; /* unowned */
};

static gboolean
test_runnable_run (XexRunnable *runnable, GCancellable *cancellable, GError **error)
{
  TestRunnable *self = TEST_RUNNABLE (runnable);
  GError *local_error = NULL;

  self->cancellable = cancellable;
  test_job_run (self->job, &local_error);
  if (local_error == NULL)
    return TRUE;

  g_propagate_error (error, local_error);
  return FALSE;
}

static void
test_runnable_iface_init (XexRunnableInterface *iface)
{
  iface->run = test_runnable_run;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (TestRunnable,
                               test_runnable,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (XEX_TYPE_RUNNABLE, test_runnable_iface_init))

static void
test_runnable_finalize (GObject *object)
{
  test_job_destroy (TEST_RUNNABLE (object)->job);

  G_OBJECT_CLASS (test_runnable_parent_class)->finalize (object);
}

static void
test_runnable_class_init (TestRunnableClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = test_runnable_finalize;
}

static void
test_runnable_init (TestRunnable *self)
{
}

XexRunnable *
test_runnable_new (TestJob *job)
{
  TestRunnable *self = g_object_new (TEST_TYPE_RUNNABLE, NULL);

  self->job = job;

  return XEX_RUNNABLE (self);
}

GCancellable *
test_runnable_get_cancellable (XexRunnable *runnable)
{
  return TEST_RUNNABLE (runnable)->cancellable;
}
