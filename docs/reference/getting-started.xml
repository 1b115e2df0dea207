<?xml version="1.0" encoding="UTF-8"?>
<!--
  SPDX-License-Identifier: LGPL-2.1-or-later
  SPDX-FileCopyrightText: 2027 The xexec authors
-->
<!DOCTYPE chapter PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN"
                         "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd">
<chapter id="getting-started">
  <?dbhtml stop-chunking?>
  <title>Getting started</title>

  <para>
    xexec moves work between the threads of a GLib program. A <emphasis>job</emphasis> is a function
    with its data, and there are two places to run one:
  </para>
  <itemizedlist>
    <listitem><para>an #XexPool runs jobs on its worker threads;</para></listitem>
    <listitem><para>an #XexOwnerExecutor runs them on a thread of yours, usually the one with the
      main loop.</para></listitem>
  </itemizedlist>
  <para>
    Each has a queue of a fixed size, so a thread that produces jobs too fast is slowed down or
    refused, and memory does not grow. There is no init call, no global pool and no hidden thread,
    and any thread may call any function.
  </para>

  <sect1 id="first-program" renderas="sect2">
    <title>A first program</title>
    <para>
      This counts primes on a pool, and adds the counts up on the main loop. Only the main thread
      touches the tally, so it needs no lock.
    </para>
<informalexample><programlisting language="c"><![CDATA[
#include <xexec/xexec.h>

#define N_RANGES 10
#define RANGE_SIZE 10000

typedef struct
{
  guint n_ranges;
  guint n_primes;
} Tally;

static gboolean
is_prime (guint n)
{
  for (guint divisor = 2; divisor * divisor <= n; divisor++)
    if (n % divisor == 0)
      return FALSE;
  return n > 1;
}

/* Runs on a worker. */
static void
count_primes (XexFuture *future, gpointer user_data, GError **error)
{
  guint first = GPOINTER_TO_UINT (user_data) * RANGE_SIZE;
  guint count = 0;

  for (guint n = first; n < first + RANGE_SIZE; n++)
    count += is_prime (n);
  xex_future_return_int (future, count);
}

/* Runs on the main loop, once the future has its result. */
static void
add_count (XexFuture *future, gpointer user_data, GError **error)
{
  Tally *tally = user_data;

  tally->n_primes += xex_future_get_int (future, error);
  tally->n_ranges++;
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (XexOwnerExecutor) ui = NULL;
  g_autoptr (XexPool) pool = NULL;
  Tally tally = { 0, 0 };

  ui = xex_owner_executor_new (64, &error);
  if (ui == NULL)
    g_error ("%s", error->message);
  xex_owner_executor_attach (ui, NULL);

  pool = xex_pool_new (0, 0, &error); /* a worker for each CPU */
  if (pool == NULL)
    g_error ("%s", error->message);

  for (guint i = 0; i < N_RANGES; i++)
    {
      g_autoptr (XexFuture) future = NULL;

      future = xex_pool_try_submit (pool, count_primes, GUINT_TO_POINTER (i), NULL, &error);
      if (future == NULL || !xex_future_on_done (future, ui, add_count, &tally, NULL, &error))
        g_error ("%s", error->message);
    }

  while (tally.n_ranges < N_RANGES)
    g_main_context_iteration (NULL, TRUE);

  g_print ("%u primes below %u\n", tally.n_primes, N_RANGES * RANGE_SIZE);
  return 0;
}
]]></programlisting></informalexample>
    <para>It prints:</para>
    <screen role="output">9592 primes below 100000</screen>
    <para>
      An application makes its executor and its pools once, at startup.
      <link linkend="choosing">Which call to use</link> shows the other ways to hand a job over, and
      <link linkend="shutdown">Shutdown and deadlocks</link> how to end.
    </para>
  </sect1>

  <sect1 id="installing" renderas="sect2">
    <title>Installing</title>
    <para>You need a C11 compiler, Meson 1.0 and GLib 2.74, or later versions.</para>
<programlisting language="sh"><![CDATA[
meson setup _build
meson compile -C _build
sudo meson install -C _build
sudo ldconfig
]]></programlisting>
    <para>
      That installs into <filename>/usr/local</filename>, where Python and GJS may not look for
      typelibs: add the <filename>girepository-1.0</filename> folder there to
      <envar>GI_TYPELIB_PATH</envar>. To try a script without installing, run it in
      <literal>meson devenv -C _build</literal>.
    </para>
    <para>
      Introspection, the Vala bindings, the Python override and the translations are built if their
      tools are found. <literal>meson configure _build</literal> lists every option. The main ones:
    </para>
    <informaltable>
      <tgroup cols="2">
        <thead><row><entry>Option</entry><entry>Builds</entry></row></thead>
        <tbody>
          <row>
            <entry><option>-Dauto_features=disabled</option></entry>
            <entry>The C library alone</entry>
          </row>
          <row><entry><option>-Ddocs=enabled</option></entry><entry>This manual too</entry></row>
          <row>
            <entry><option>-Ddefault_library=both</option></entry>
            <entry>A static library too</entry>
          </row>
          <row>
            <entry><option>-Dinstalled_tests=enabled</option></entry>
            <entry>Tests for <literal>gnome-desktop-testing-runner</literal> too</entry>
          </row>
        </tbody>
      </tgroup>
    </informaltable>
  </sect1>

  <sect1 id="compiling" renderas="sect2">
    <title>Compiling a program</title>
    <para>
      From C or C++, include <filename>&lt;xexec/xexec.h&gt;</filename>. The pkg-config module is
      <literal>xexec</literal>:
    </para>
<programlisting language="sh" role="tests/packaging/consumers/compile.sh"><![CDATA[
cc greet.c -o greet $(pkg-config --cflags --libs xexec)
]]></programlisting>
    <para>With Meson:</para>
<programlisting language="meson" role="tests/packaging/consumers/meson.build"><![CDATA[
executable('greet', 'greet.c', dependencies: dependency('xexec'))
]]></programlisting>
    <para>
      To have Meson fetch and build xexec where it is not installed, add
      <filename>subprojects/xexec.wrap</filename>, with the address that you cloned it from:
    </para>
<programlisting language="ini" role="tests/packaging/consumers/xexec.wrap"><![CDATA[
[wrap-git]
url = REPOSITORY
revision = HEAD

[provide]
dependency_names = xexec
]]></programlisting>
  </sect1>

  <sect1 id="examples" renderas="sect2">
    <title>Examples</title>
    <para>These C programs are in the <filename>examples</filename> folder of the sources.</para>
    <informaltable>
      <tgroup cols="2">
        <thead><row><entry>Program</entry><entry>Shows</entry></row></thead>
        <tbody>
          <row>
            <entry><filename>thumbnailer/</filename></entry>
            <entry>A GTK 4 application, with progress, Cancel and live statistics</entry>
          </row>
          <row>
            <entry><filename>checksum-tree.c</filename></entry>
            <entry>A pool and a main loop in a pipeline, with backpressure and Ctrl-C</entry>
          </row>
          <row>
            <entry><filename>basic-post.c</filename></entry>
            <entry>Posting to an executor, and pumping it</entry>
          </row>
          <row>
            <entry><filename>bounded-admission.c</filename></entry>
            <entry>What a full queue does to each kind of post</entry>
          </row>
          <row>
            <entry><filename>run-sync.c</filename></entry>
            <entry>Calling the owner and waiting for the answer</entry>
          </row>
          <row>
            <entry><filename>frame-loop.c</filename></entry>
            <entry>Pumping by hand, a few jobs a frame</entry>
          </row>
          <row>
            <entry><filename>render-upload.c</filename></entry>
            <entry>Workers that feed a render thread</entry>
          </row>
          <row>
            <entry><filename>thread-bound-handle.c</filename></entry>
            <entry>A foreign handle with a thread of its own</entry>
          </row>
          <row>
            <entry><filename>stop-from-job.c</filename></entry>
            <entry>Stopping an executor from one of its jobs</entry>
          </row>
          <row>
            <entry><filename>pool-basic.c</filename></entry>
            <entry>Many jobs through a small pool</entry>
          </row>
          <row>
            <entry><filename>pool-tour.c</filename></entry>
            <entry>Batches, destructors, jobs that spawn jobs, statistics</entry>
          </row>
          <row>
            <entry><filename>futures.c</filename></entry>
            <entry>Results, cancelling, map and reduce</entry>
          </row>
          <row>
            <entry><filename>refused-deadlock.c</filename></entry>
            <entry>A refused deadlock, and its cure</entry>
          </row>
        </tbody>
      </tgroup>
    </informaltable>
  </sect1>
</chapter>
