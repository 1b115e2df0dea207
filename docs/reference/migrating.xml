<?xml version="1.0" encoding="UTF-8"?>
<!--
  SPDX-License-Identifier: LGPL-2.1-or-later
  SPDX-FileCopyrightText: 2027 The xexec authors
-->
<!DOCTYPE chapter PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN"
                         "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd">
<chapter id="migrating">
  <?dbhtml stop-chunking?>
  <title>Moving from GLib's own calls</title>

  <para>
    xexec works beside GLib's calls, so a program can move one call at a time. Below,
    <varname>ui</varname> is an executor that is attached to the main loop, and
    <varname>pool</varname> is a pool, both made as in
    <link linkend="first-program">the first program</link>. The one new question at each call is
    <link linkend="choosing-admission">what to do when the queue is full</link>.
  </para>

  <sect1 id="from-idle-add" renderas="sect2">
    <title>From g_idle_add</title>
    <para>Before:</para>
<informalexample><programlisting language="c"><![CDATA[
static gboolean
show_line (gpointer line)
{
  g_print ("%s\n", (char *) line);
  return G_SOURCE_REMOVE;
}

static void
report (const char *line)
{
  g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, show_line, g_strdup (line), g_free);
}
]]></programlisting></informalexample>
    <para>After:</para>
<informalexample><programlisting language="c"><![CDATA[
static void
show_line (gpointer line, GError **error)
{
  g_print ("%s\n", (char *) line);
}

static gboolean
report (XexOwnerExecutor *ui, const char *line, GError **error)
{
  return xex_owner_executor_post_with_context (ui, NULL, show_line, g_strdup (line), g_free, error);
}
]]></programlisting></informalexample>
    <itemizedlist>
      <listitem><para>A thread that outruns the main loop now waits for it. For progress reports, of
        which some may be dropped, use xex_owner_executor_try_post().</para></listitem>
      <listitem><para>A job runs once. In place of returning %G_SOURCE_CONTINUE, post it
        again.</para></listitem>
      <listitem><para>There is no source id. For a job that you may want to withdraw, use
        xex_owner_executor_call() and xex_future_cancel().</para></listitem>
    </itemizedlist>
  </sect1>

  <sect1 id="from-invoke" renderas="sect2">
    <title>From g_main_context_invoke</title>
    <para>Before, to ask the main thread something and wait for the answer:</para>
<informalexample><programlisting language="c"><![CDATA[
static const char *title; /* belongs to the main thread */

typedef struct
{
  GMutex mutex;
  GCond cond;
  gboolean done;
  char *answer;
} Question;

static gboolean
read_title (gpointer user_data)
{
  Question *question = user_data;

  g_mutex_lock (&question->mutex);
  question->answer = g_strdup (title);
  question->done = TRUE;
  g_cond_signal (&question->cond);
  g_mutex_unlock (&question->mutex);
  return G_SOURCE_REMOVE;
}

static char *
dup_title (void)
{
  Question question = { .done = FALSE };

  g_mutex_init (&question.mutex);
  g_cond_init (&question.cond);
  g_main_context_invoke (NULL, read_title, &question);

  g_mutex_lock (&question.mutex);
  while (!question.done)
    g_cond_wait (&question.cond, &question.mutex);
  g_mutex_unlock (&question.mutex);

  g_cond_clear (&question.cond);
  g_mutex_clear (&question.mutex);
  return question.answer;
}
]]></programlisting></informalexample>
    <para>After:</para>
<informalexample><programlisting language="c"><![CDATA[
static const char *title; /* belongs to the main thread */

static void
read_title (gpointer answer, GError **error)
{
  *(char **) answer = g_strdup (title);
}

static char *
dup_title (XexOwnerExecutor *ui, GError **error)
{
  char *answer = NULL;

  xex_owner_executor_run_sync (ui, NULL, read_title, &answer, error);
  return answer;
}
]]></programlisting></informalexample>
    <itemizedlist>
      <listitem><para>The job always runs on the owner. g_main_context_invoke() runs it on the calling
        thread whenever nobody holds the default context, as before the loop starts.</para></listitem>
      <listitem><para>Outside the loop, the main thread is the owner only if it has called
        xex_owner_executor_bind_thread(). Do that if it makes this call itself during
        startup.</para></listitem>
      <listitem><para>Where you did not wait for the function, post it, as above.</para></listitem>
    </itemizedlist>
  </sect1>

  <sect1 id="from-thread-pool" renderas="sect2">
    <title>From GThreadPool</title>
    <para>Before:</para>
<informalexample><programlisting language="c"><![CDATA[
static void
delete_file (gpointer file, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!g_file_delete (file, NULL, &error))
    g_warning ("%s", error->message);
  g_object_unref (file);
}

static void
delete_all (GList *files)
{
  GThreadPool *pool = g_thread_pool_new (delete_file, NULL, 4, FALSE, NULL);

  for (GList *link = files; link != NULL; link = link->next)
    g_thread_pool_push (pool, g_object_ref (link->data), NULL);
  g_thread_pool_free (pool, FALSE, TRUE);
}
]]></programlisting></informalexample>
    <para>After:</para>
<informalexample><programlisting language="c"><![CDATA[
static void
delete_file (gpointer file, GError **error)
{
  g_file_delete (file, NULL, error);
}

static gboolean
delete_all (GList *files, GError **error)
{
  g_autoptr (XexPoolScope) pool = xex_pool_new_fifo (4, 64, error);

  if (pool == NULL)
    return FALSE;

  for (GList *link = files; link != NULL; link = link->next)
    if (!xex_pool_post_with_context (pool, NULL, delete_file, g_object_ref (link->data),
                                     g_object_unref, error))
      return FALSE;
  return TRUE;
}
]]></programlisting></informalexample>
    <informaltable>
      <tgroup cols="2">
        <thead>
          <row><entry>GThreadPool</entry><entry>XexPool</entry></row>
        </thead>
        <tbody>
          <row><entry>g_thread_pool_free(), waiting</entry><entry>xex_pool_shutdown()</entry></row>
          <row>
            <entry>g_thread_pool_free(), immediately</entry>
            <entry>xex_pool_cancel(), then xex_pool_shutdown()</entry>
          </row>
          <row><entry>g_thread_pool_unprocessed()</entry><entry>#XexPool:queued</entry></row>
          <row>
            <entry>g_thread_pool_set_max_threads(), g_thread_pool_set_sort_function()</entry>
            <entry>None; see <link linkend="limits">Limits</link></entry>
          </row>
        </tbody>
      </tgroup>
    </informaltable>
  </sect1>

  <sect1 id="from-task" renderas="sect2">
    <title>From GTask</title>
    <para>Before:</para>
<informalexample><programlisting language="c"><![CDATA[
static void
load (GTask *task, gpointer source, gpointer path, GCancellable *cancellable)
{
  GError *error = NULL;
  char *text;

  if (g_file_get_contents (path, &text, NULL, &error))
    g_task_return_pointer (task, text, g_free);
  else
    g_task_return_error (task, error);
}

static void
on_loaded (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = g_task_propagate_pointer (G_TASK (result), &error);

  g_print ("%s\n", text != NULL ? text : error->message);
}

static void
show_file (const char *path)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_loaded, NULL);

  g_task_set_task_data (task, g_strdup (path), g_free);
  g_task_run_in_thread (task, load);
}
]]></programlisting></informalexample>
    <para>After:</para>
<informalexample><programlisting language="c"><![CDATA[
static void
load (XexFuture *future, gpointer path, GError **error)
{
  char *text;

  if (g_file_get_contents (path, &text, NULL, error))
    xex_future_return_pointer (future, text, g_free);
}

static void
on_loaded (XexFuture *future, gpointer user_data, GError **unused)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = xex_future_take_pointer (future, &error);

  g_print ("%s\n", text != NULL ? text : error->message);
}

static gboolean
show_file (XexPool *pool, XexOwnerExecutor *ui, const char *path, GError **error)
{
  g_autoptr (XexFuture) future = xex_pool_try_submit (pool, load, g_strdup (path), g_free, error);

  return future != NULL && xex_future_on_done (future, ui, on_loaded, NULL, NULL, error);
}
]]></programlisting></informalexample>
    <itemizedlist>
      <listitem><para>The job runs on your pool, and not on the one that GIO shares across the
        process.</para></listitem>
      <listitem><para>A late cancellation never turns a result into an error. See
        <link linkend="ownership-cancelling">Cancelling</link>.</para></listitem>
      <listitem><para>For g_task_run_in_thread_sync(), call xex_pool_submit() and then a
        getter.</para></listitem>
      <listitem><para>To keep a public <literal>_async</literal> and <literal>_finish</literal> pair,
        make the work an #XexRunnable and start it with xex_pool_run_async().</para></listitem>
    </itemizedlist>
  </sect1>
</chapter>
