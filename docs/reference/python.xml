<?xml version="1.0" encoding="UTF-8"?>
<!--
  SPDX-License-Identifier: LGPL-2.1-or-later
  SPDX-FileCopyrightText: 2027 The xexec authors
-->
<!DOCTYPE chapter PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN"
                         "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd">
<chapter id="python">
  <?dbhtml stop-chunking?>
  <title>Python</title>

  <para>
    xexec installs a PyGObject override, for Python 3.10 or later. It goes where the interpreter
    looks under the prefix. For a prefix that it does not search, put
    <filename>lib/python3.X/site-packages</filename> on <envar>PYTHONPATH</envar>.
    <literal>meson devenv -C BUILD python3</literal> uses it without installing.
    <filename>examples/compress-report.py</filename> is a complete program.
  </para>

  <sect1 id="python-jobs" renderas="sect2">
    <title>Jobs</title>
    <para>
      Any callable is a job, and its positional arguments follow it. What it returns is its result,
      and any exception is its failure. The cancellable that comes first in C can be left out.
    </para>
    <programlisting language="python"><![CDATA[
import gi

gi.require_version('Xex', '1.0')
from gi.repository import GLib, Xex

loop = GLib.MainLoop()
executor = Xex.OwnerExecutor(queue_size=64)
executor.attach(None)


def show(future):
    print('on the main loop:', future.result())
    loop.quit()


with Xex.Pool(threads=2) as pool:
    try:
        pool.submit(int, 'seven').result()
    except ValueError as error:
        print(error)

    pool.submit(pow, 2, 70).on_done(executor, show)
    loop.run()
]]></programlisting>
    <screen role="output">
invalid literal for int() with base 10: 'seven'
on the main loop: 1180591620717411303424
</screen>
    <itemizedlist>
      <listitem><para>Futures, <literal>run_sync</literal>, the pumps and the executor's
        <literal>wait</literal> raise a job's own exception, with its traceback.
        #XexOwnerExecutor::job-failed and the log get a <literal>GLib.Error</literal> with both in
        its message.</para></listitem>
      <listitem><para>The library's own errors, a constructor's too, are
        <literal>GLib.Error</literal>s. Test one with
        <literal>error.matches(Xex.error_quark(), Xex.Error.FULL)</literal>.</para></listitem>
      <listitem><para>A coroutine function is refused with <literal>TypeError</literal>, and a job
        that returns a coroutine fails with it.</para></listitem>
      <listitem><para>A worker is one Python thread for all its life, so
        <literal>threading.local</literal> lasts between jobs. Jobs run in parallel only while they
        release the interpreter's lock, as I/O, hashing and compression do.</para></listitem>
    </itemizedlist>
    <informaltable>
      <tgroup cols="2">
        <thead><row><entry>Call</entry><entry>What it adds</entry></row></thead>
        <tbody>
          <row><entry><literal>with pool:</literal></entry>
            <entry>Shuts the pool down at the end of the block.</entry></row>
          <row><entry><literal>future.result(timeout=None)</literal></entry>
            <entry>Gives the outcome, or raises <literal>TimeoutError</literal> after that many
              seconds. <literal>future.done()</literal> says whether it would wait.</entry></row>
          <row><entry><literal>pool.map(func, *iterables, window=None)</literal></entry>
            <entry>Iterates lazily over the results, in order, so the input can be endless. At most
              <literal>window</literal> jobs are ahead of the consumer: by default 64 a worker, or
              the pool's capacity if that is less. Ending early cancels the rest.</entry></row>
          <row><entry><literal>pool.reduce_tree(func, items)</literal></entry>
            <entry>Pairs items like xex_pool_reduce_tree(). No items give <literal>None</literal>.
              Here and in <literal>map</literal>, each call is an ordinary job.</entry></row>
          <row><entry><literal>executor.post_async(func, *args, cancellable=None,
              callback=None)</literal></entry>
            <entry>Takes its options by keyword.</entry></row>
        </tbody>
      </tgroup>
    </informaltable>
  </sect1>

  <sect1 id="python-await" renderas="sect2">
    <title>Coroutines</title>
    <para>
      A future can be awaited under asyncio, whether that runs its own loop or, from PyGObject 3.50
      on, GLib's. Cancelling the wait cancels the job if it has not started. On a GLib main loop
      without asyncio, <literal>Xex.spawn</literal> runs a coroutine that awaits only these futures.
      <literal>submit</literal> blocks the loop while the pool is full, and
      <literal>try_submit</literal> does not.
    </para>
    <programlisting language="python"><![CDATA[
import asyncio

import gi

gi.require_version('Xex', '1.0')
from gi.repository import GLib, Xex


async def add_up(pool, then):
    print(await pool.try_submit(sum, range(10)))
    then()


with Xex.Pool() as pool:
    asyncio.run(add_up(pool, lambda: None))

    loop = GLib.MainLoop()
    GLib.idle_add(Xex.spawn, add_up(pool, loop.quit))
    loop.run()
]]></programlisting>
    <screen role="output">
45
45
</screen>
  </sect1>

  <sect1 id="python-thread-pool-executor" renderas="sect2">
    <title>In place of ThreadPoolExecutor</title>
    <para>
      <literal>Xex.ThreadPoolExecutor</literal> takes the arguments of the standard class and raises
      its exceptions. Its futures work with <literal>wait</literal>,
      <literal>as_completed</literal>, <literal>asyncio.wrap_future</literal> and
      <literal>run_in_executor</literal>.
    </para>
    <programlisting language="python"><![CDATA[
import gi

gi.require_version('Xex', '1.0')
from gi.repository import Xex

with Xex.ThreadPoolExecutor(max_workers=4, queue_capacity=100) as executor:
    print(sum(executor.map(len, ['one', 'two', 'three'], timeout=60)))
]]></programlisting>
    <screen role="output">
11
</screen>
    <para>It differs in these ways:</para>
    <itemizedlist>
      <listitem><para><literal>submit</literal> and <literal>map</literal> wait while
        <literal>queue_capacity</literal> calls are queued, 1024 by default. The timeout of
        <literal>map</literal> bounds that wait too.</para></listitem>
      <listitem><para>All its threads start at once, and there are at most 256.</para></listitem>
      <listitem><para>A job that waits for a queued call's result runs that call itself. A wait that
        would deadlock raises <literal>RuntimeError</literal>.</para></listitem>
      <listitem><para>It refuses a coroutine function, or something that is not callable, with
        <literal>TypeError</literal>.</para></listitem>
    </itemizedlist>
  </sect1>

  <sect1 id="python-ending" renderas="sect2">
    <title>Ctrl-C, garbage and exit</title>
    <itemizedlist>
      <listitem><para>Ctrl-C raises <literal>KeyboardInterrupt</literal> from any wait or pump within
        100 ms. A job that it cuts short counts as cancelled, so the executor stays open. Only
        <literal>for_each</literal> first lets its running chunks finish. To see signals, the main
        thread wakes every 40 ms while it is in such a wait.</para></listitem>
      <listitem><para>Dropping a pool that has had Python jobs closes it and never waits, so the
        garbage collector cannot deadlock on it.</para></listitem>
      <listitem><para>The interpreter's exit waits for every job that a pool has accepted, a dropped
        pool too. Executors are not pumped then. If a job is waiting for one that the main thread
        owned, they are aborted. A program that first imports Xex inside an
        <literal>atexit</literal> handler must shut its pools down itself.</para></listitem>
      <listitem><para>A queued job is a reference that the garbage collector cannot see. If it refers
        to its own executor, pump or abort that.</para></listitem>
    </itemizedlist>
  </sect1>
</chapter>
