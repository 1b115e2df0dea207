<?xml version="1.0" encoding="UTF-8"?>
<!--
  SPDX-License-Identifier: LGPL-2.1-or-later
  SPDX-FileCopyrightText: 2027 The xexec authors
-->
<!DOCTYPE chapter PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN"
                         "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd">
<chapter id="limits">
  <?dbhtml stop-chunking?>
  <title>Limits</title>

  <sect1 id="limits-sizes" renderas="sect2">
    <title>Sizes</title>
    <para>
      A pool's workers and every queue are made at construction, and neither grow nor shrink.
      For the largest sizes, see a pool's #XexPool:threads and #XexPool:capacity properties, and an
      executor's #XexOwnerExecutor:queue-size. A capacity is exact, and need not be a power of two.
    </para>
    <para>
      A queue bounds the jobs that it has accepted. It does not bound the futures that you keep, the
      xex_future_on_done() callbacks that the owner has yet to run, or the
      <literal>_async</literal> calls that wait for room. Where the input has no end, keep a fixed
      number of those in flight, and start the next from the callback.
    </para>
  </sect1>

  <sect1 id="limits-scheduling" renderas="sect2">
    <title>Scheduling</title>
    <itemizedlist>
      <listitem><para>Jobs have no priorities and no start times. Use a second pool or executor for
        urgent work, and a GLib timeout for a delay.</para></listitem>
      <listitem><para>A job that blocks keeps its worker, and no thread is added to make up for
        it.</para></listitem>
      <listitem><para>A long job on an executor holds up the main loop until it returns:
        #XexOwnerExecutor:dispatch-budget is checked between jobs.</para></listitem>
      <listitem><para>Threads spin briefly before they sleep, which trades some CPU time under load
        for latency. An idle pool or executor makes no wake-ups.</para></listitem>
      <listitem><para>Deadlock refusal covers only xexec's own waits; see
        <link linkend="deadlock-blind-spots">What refusal cannot see</link>.</para></listitem>
    </itemizedlist>
  </sect1>

  <sect1 id="limits-process" renderas="sect2">
    <title>Processes and languages</title>
    <itemizedlist>
      <listitem><para>A pool does not survive <literal>fork</literal>; make a new one in the
        child. Like a #GMainContext, an executor that other threads were using must not be pumped
        there.</para></listitem>
      <listitem><para>Once loaded, the shared library is never unloaded.</para></listitem>
      <listitem><para>JavaScript cannot run on a pool's workers, and jobs in Python share the
        interpreter's lock.</para></listitem>
      <listitem><para>A job written in C++ must not let an exception escape.</para></listitem>
    </itemizedlist>
  </sect1>

  <sect1 id="limits-platforms" renderas="sect2">
    <title>Platforms</title>
    <para>
      xexec is tested on Debian 12 on x86-64, with gcc 12 and clang 14, against GLib 2.74. The C
      tests have also been run against GLib 2.90. It needs POSIX threads. Each Linux-only call has a
      fallback, but no other system or processor has been tried, and Windows is not supported.
    </para>
  </sect1>
</chapter>
