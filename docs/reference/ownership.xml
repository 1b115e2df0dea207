<?xml version="1.0" encoding="UTF-8"?>
<!--
  SPDX-License-Identifier: LGPL-2.1-or-later
  SPDX-FileCopyrightText: 2027 The xexec authors
-->
<!DOCTYPE chapter PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN"
                         "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd">
<chapter id="ownership">
  <?dbhtml stop-chunking?>
  <title>Ownership and errors</title>

  <sect1 id="ownership-data" renderas="sect2">
    <title>Who frees a job's data</title>
    <para>
      A call with a <parameter>destroy</parameter> argument takes the data, whether it accepts the
      job or not, and destroys it exactly once. So there is nothing to clean up after a refusal. The
      <literal>offer</literal> calls are the exception: they take only what they accept.
    </para>
<informalexample><programlisting language="c"><![CDATA[
#include <xexec/xexec.h>

static void
greet (gpointer name, GError **error)
{
  g_print ("hello, %s\n", (char *) name);
}

static void
free_name (gpointer name)
{
  g_print ("freeing %s\n", (char *) name);
  g_free (name);
}

int
main (void)
{
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (1, NULL);
  g_autoptr (GError) error = NULL;

  xex_owner_executor_try_post (executor, greet, g_strdup ("first"), free_name, NULL);
  if (!xex_owner_executor_try_post (executor, greet, g_strdup ("second"), free_name, &error))
    g_print ("%s\n", error->message);

  xex_owner_executor_run_one (executor, NULL);
  return 0;
}
]]></programlisting></informalexample>
    <para>It prints:</para>
<screen role="output">
freeing second
executor: queue is full
hello, first
freeing first
</screen>
    <informaltable>
      <tgroup cols="2">
        <thead>
          <row><entry>The job</entry><entry>Its data is destroyed</entry></row>
        </thead>
        <tbody>
          <row><entry>Runs</entry><entry>Right after it, on the same thread</entry></row>
          <row>
            <entry>Is refused</entry>
            <entry>By the refusing call, before that returns</entry>
          </row>
          <row>
            <entry>Is discarded by xex_pool_cancel() or xex_pool_cancel_pending()</entry>
            <entry>By that call</entry>
          </row>
          <row>
            <entry>Is cancelled with xex_future_cancel()</entry>
            <entry>By the thread that reaches it in the queue</entry>
          </row>
          <row>
            <entry>Is dropped by xex_owner_executor_abort()</entry>
            <entry>As that call describes</entry>
          </row>
        </tbody>
      </tgroup>
    </informaltable>
    <para>
      So a job that a worker runs or posts may be destroyed on that worker, and must not hold the
      last reference to a widget. Give the widget to xex_future_on_done() instead, on the main
      thread.
    </para>
    <para>
      Neither a job nor a destructor runs under a lock of xexec's, so both may call the library.
    </para>
    <para>
      A thread needs its executor or pool to stay alive until its call has returned, which can be
      after the job has run. Give each posting thread a reference, or join it before dropping yours.
    </para>
  </sect1>

  <sect1 id="ownership-failures" renderas="sect2">
    <title>Where a failure goes</title>
    <para>
      A job fails by setting its <parameter>error</parameter>. No failure vanishes: one that no call
      returns and no handler hears is logged, once, as a warning in the <literal>Xex</literal>
      domain.
    </para>
    <informaltable>
      <tgroup cols="3">
        <thead>
          <row>
            <entry>The job came from</entry>
            <entry>Its error goes to</entry>
            <entry>Closes the executor by default</entry>
          </row>
        </thead>
        <tbody>
          <row>
            <entry>A post or an offer to an executor</entry>
            <entry>#XexOwnerExecutor::job-failed, and the call that is pumping</entry>
            <entry>Yes</entry>
          </row>
          <row>
            <entry>xex_owner_executor_run_sync()</entry>
            <entry>The caller, and the call that is pumping</entry>
            <entry>Yes</entry>
          </row>
          <row>
            <entry>xex_future_on_done()</entry>
            <entry>#XexOwnerExecutor::job-failed</entry>
            <entry>No</entry>
          </row>
          <row>
            <entry>xex_owner_executor_call()</entry>
            <entry>The future's getters</entry>
            <entry>No</entry>
          </row>
          <row>
            <entry>A post or an offer to a pool</entry>
            <entry>The log</entry>
            <entry>—</entry>
          </row>
          <row>
            <entry>A submit to a pool</entry>
            <entry>The future's getters</entry>
            <entry>—</entry>
          </row>
          <row>
            <entry>xex_pool_run_async()</entry>
            <entry>xex_pool_run_finish()</entry>
            <entry>—</entry>
          </row>
          <row><entry>A bulk call</entry><entry>The caller</entry><entry>—</entry></row>
        </tbody>
      </tgroup>
    </informaltable>
    <para>
      Stopping at the first failure suits a pipeline. An application's main loop should usually
      carry on, and tell the user:
    </para>
<informalexample><programlisting language="c"><![CDATA[
static void
on_job_failed (XexOwnerExecutor *ui, GError *error, gpointer user_data)
{
  g_printerr ("%s\n", error->message);
}

static void
carry_on_after_failures (XexOwnerExecutor *ui)
{
  xex_owner_executor_set_error_policy (ui, XEX_ERROR_POLICY_CONTINUE);
  g_signal_connect (ui, "job-failed", G_CALLBACK (on_job_failed), NULL);
}
]]></programlisting></informalexample>
  </sect1>

  <sect1 id="ownership-refusals" renderas="sect2">
    <title>When a job is refused</title>
    <para>
      A refused job never runs, and the call says why with an #XexError. Of several reasons it gives
      the first in this order: a bad argument, a cancelled #GCancellable or no time left, closed, too
      large, no room. Pass %NULL for the error where refusals are routine; a refusal then allocates
      nothing.
    </para>
    <para>
      Making an executor or a pool can fail too. If one is made with g_object_new(), as bindings do,
      g_initable_init() and every other call with a #GError report that failure.
    </para>
  </sect1>

  <sect1 id="ownership-cancelling" renderas="sect2">
    <title>Cancelling</title>
    <para>
      xexec never interrupts a running job. To stop a long one, put a #GCancellable into its data
      and have it call g_cancellable_set_error_if_cancelled() now and then. A job that ends with
      %G_IO_ERROR_CANCELLED passes that on to its future or its waiting caller; otherwise it counts
      as no failure.
    </para>
    <informaltable>
      <tgroup cols="2">
        <thead>
          <row><entry>To cancel</entry><entry>Use</entry></row>
        </thead>
        <tbody>
          <row>
            <entry>A wait for room or for a result</entry>
            <entry>The call's #GCancellable</entry>
          </row>
          <row><entry>One job that has not started</entry><entry>xex_future_cancel()</entry></row>
          <row>
            <entry>All of a pool's queued jobs</entry>
            <entry>xex_pool_cancel_pending(), or xex_pool_cancel() to close it too</entry>
          </row>
          <row>
            <entry>All of an executor's queued jobs</entry>
            <entry>xex_owner_executor_abort()</entry>
          </row>
        </tbody>
      </tgroup>
    </informaltable>
  </sect1>
</chapter>
