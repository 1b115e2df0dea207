/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <xexec/xexec.h>

#define PROBE_TYPE_JOB (probe_job_get_type ())
G_DECLARE_DERIVABLE_TYPE (ProbeJob, probe_job, PROBE, JOB, GObject)

struct _ProbeJobClass
{
  GObjectClass parent_class;
};

guint probe_job_count_alive (void);

void probe_job_hold (ProbeJob *self);
void probe_job_wait_until_held (ProbeJob *self);
void probe_job_release (ProbeJob *self);
void probe_job_set_failure (ProbeJob *self, const char *message);
guint probe_job_count_runs_at_home (ProbeJob *self);
guint probe_job_count_runs_away (ProbeJob *self);

XexFuture *probe_job_submit (ProbeJob *self, XexPool *pool, GError **error);
XexFuture *
probe_job_relay (ProbeJob *self, XexPool *pool, XexOwnerExecutor *executor, GError **error);
