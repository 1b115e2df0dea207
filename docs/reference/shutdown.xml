<?xml version="1.0" encoding="UTF-8"?>
<!--
  SPDX-License-Identifier: LGPL-2.1-or-later
  SPDX-FileCopyrightText: 2027 The xexec authors
-->
<!DOCTYPE chapter PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN"
                         "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd">
<chapter id="shutdown">
  <?dbhtml stop-chunking?>
  <title>Shutdown and deadlocks</title>

  <sect1 id="shutdown-application" renderas="sect2">
    <title>Ending an application</title>
    <para>
      Jobs on a pool often need the main loop, for room in its executor or for an answer. So end the
      pool first, and keep the loop running until it has:
    </para>
    <orderedlist>
      <listitem><para>If the remaining work is not wanted, call xex_pool_cancel(), and cancel the
        #GCancellable that running jobs watch.</para></listitem>
      <listitem><para>Call xex_pool_shutdown_async().</para></listitem>
      <listitem><para>When that has finished, call xex_owner_executor_stop(), and quit after
        xex_owner_executor_wait_async() has finished too.</para></listitem>
    </orderedlist>
<informalexample><programlisting language="c"><![CDATA[
#include <xexec/xexec.h>

static GMainLoop *loop;

static void
report (gpointer user_data, GError **error)
{
  g_print ("saved\n");
}

static void
save (gpointer ui, GError **error)
{
  xex_owner_executor_post_with_context (ui, NULL, report, NULL, NULL, error);
}

static void
on_ui_ended (GObject *ui, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!xex_owner_executor_wait_finish (XEX_OWNER_EXECUTOR (ui), result, &error))
    g_warning ("%s", error->message);
  g_main_loop_quit (loop);
}

static void
on_pool_ended (GObject *pool, GAsyncResult *result, gpointer ui)
{
  g_autoptr (GError) error = NULL;

  if (!xex_pool_shutdown_finish (XEX_POOL (pool), result, &error))
    g_warning ("%s", error->message);
  xex_owner_executor_stop (ui);
  xex_owner_executor_wait_async (ui, NULL, on_ui_ended, NULL);
}

int
main (void)
{
  g_autoptr (XexOwnerExecutor) ui = xex_owner_executor_new (64, NULL);
  g_autoptr (XexPool) pool = xex_pool_new (0, 0, NULL);

  loop = g_main_loop_new (NULL, FALSE);
  xex_owner_executor_attach (ui, NULL);
  xex_pool_try_post (pool, save, ui, NULL, NULL);

  xex_pool_shutdown_async (pool, NULL, on_pool_ended, ui);
  g_main_loop_run (loop);
  g_main_loop_unref (loop);
  return 0;
}
]]></programlisting></informalexample>
    <para>It prints:</para>
    <screen role="output">saved</screen>
    <para>
      If the loop has already quit, call xex_owner_executor_abort() and then xex_pool_shutdown().
      Jobs that wait for the executor get an error, and can finish.
    </para>
  </sect1>

  <sect1 id="shutdown-scope" renderas="sect2">
    <title>A pool for one block</title>
    <para>
      An #XexPoolScope shuts its pool down on every way out of a block. An #XexCancelGuard
      declared after it tells the jobs to stop first.
    </para>
<informalexample><programlisting language="c"><![CDATA[
#include <xexec/xexec.h>

static void
watch (gpointer cancellable, GError **error)
{
  while (!g_cancellable_set_error_if_cancelled (cancellable, error))
    g_usleep (1000);
  g_print ("the watcher has stopped\n");
}

int
main (void)
{
  g_autoptr (GCancellable) stop = g_cancellable_new ();
  g_autoptr (XexPoolScope) pool = xex_pool_new (1, 0, NULL);
  g_autoptr (XexCancelGuard) guard = xex_cancel_guard_new (stop);

  xex_pool_try_post (pool, watch, stop, NULL, NULL);
  return 0; /* cancels, then joins */
}
]]></programlisting></informalexample>
    <para>It prints:</para>
    <screen role="output">the watcher has stopped</screen>
  </sect1>

  <sect1 id="deadlock-refusal" renderas="sect2">
    <title>Deadlock refusal</title>
    <para>
      When threads wait for each other in a cycle that none of them can break, one of the calls
      fails at once with %XEX_ERROR_WOULD_DEADLOCK, and the others carry on. No timer is involved.
      Here the main thread joins a pool while it holds an #XexLock that a job needs:
    </para>
<informalexample><programlisting language="c"><![CDATA[
#include <locale.h>
#include <xexec/xexec.h>

static XexLock index_lock;

static void
update_index (gpointer user_data, GError **error)
{
  if (xex_lock_acquire (&index_lock, error))
    xex_lock_release (&index_lock);
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (XexPool) pool = g_initable_new (XEX_TYPE_POOL, NULL, NULL,
                                             "name", "indexer", "threads", 1, NULL);

  setlocale (LC_ALL, "");

  if (xex_lock_acquire (&index_lock, NULL))
    {
      xex_pool_try_post (pool, update_index, NULL, NULL, NULL);
      if (!xex_pool_shutdown (pool, NULL, &error))
        g_print ("%s\n", g_strdelimit (error->message, ";", '\n'));
      xex_lock_release (&index_lock);
    }
  return 0;
}
]]></programlisting></informalexample>
    <para>
      The message names each step of the cycle, so set the #XexPool:name of each pool and the
      #XexOwnerExecutor:name of each executor. Here a star stands for what varies:
    </para>
<screen role="output">
pool: waiting would deadlock: thread * waits for the last job in pool “indexer”, which needs thread “indexer-0” (*)
 thread “indexer-0” (*) waits for lock *, which needs thread *
</screen>
    <para>
      So that no work is lost, the call that is refused is of the first kind in this list that the
      cycle has. Among several of that kind, it is the last to have started waiting.
    </para>
    <orderedlist>
      <listitem><para>A wait for a pool, or its shutdown. If that is the last reference, it warns and
        leaves the workers to finish alone.</para></listitem>
      <listitem><para>A wait for a future or for an executor.</para></listitem>
      <listitem><para>A wait for room, for an #XexLock, or for the job of
        xex_owner_executor_run_sync() to start.</para></listitem>
    </orderedlist>
    <para>
      A bulk call, the end of an #XexPoolScope and a synchronous job that has started are never
      refused, because a job is using their caller's memory. A cycle of those alone is logged as a
      critical.
    </para>
  </sect1>

  <sect1 id="deadlock-blind-spots" renderas="sect2">
    <title>What refusal cannot see</title>
    <itemizedlist>
      <listitem><para>A thread that waits outside xexec, for a #GMutex, in g_thread_join() or in a
        read, counts as awake. So does one that waits with a timeout. A cycle through either is not
        refused.</para></listitem>
      <listitem><para>That some other thread might cancel a wait, or stop an executor, does not save
        a cycle from refusal.</para></listitem>
      <listitem><para>An executor that is pumped by hand has no owner between pumps, unless you call
        xex_owner_executor_bind_thread().</para></listitem>
      <listitem><para>While nobody holds an attached #GMainContext, the thread that iterated it last
        is taken to be the one that will again. That is what catches a join after the loop has quit.
        To hand a context over, let the new thread call g_main_context_acquire() before the old one
        waits.</para></listitem>
    </itemizedlist>
  </sect1>
</chapter>
