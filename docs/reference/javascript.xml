<?xml version="1.0" encoding="UTF-8"?>
<!--
  SPDX-License-Identifier: LGPL-2.1-or-later
  SPDX-FileCopyrightText: 2027 The xexec authors
-->
<!DOCTYPE chapter PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN"
                         "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd">
<chapter id="javascript">
  <?dbhtml stop-chunking?>
  <title>JavaScript</title>

  <para>
    A GJS script can use all of #XexOwnerExecutor. It cannot run on another thread, so it uses an
    #XexPool to start jobs that are written in C or Vala.
  </para>

  <sect1 id="javascript-executor" renderas="sect2">
    <title>Jobs on the main loop</title>
    <para>
      Any function is a job. What it returns is ignored, and what it throws is its failure. A call
      that is refused throws a <literal>GLib.Error</literal>. The main thread must not block, so it
      waits through promises.
    </para>
    <programlisting language="js"><![CDATA[
import GLib from 'gi://GLib';
import Gio from 'gi://Gio';
import Xex from 'gi://Xex?version=1.0';

Gio._promisify(Xex.OwnerExecutor.prototype, 'post_async');
Gio._promisify(Xex.OwnerExecutor.prototype, 'wait_async');

async function main() {
    const executor = Xex.OwnerExecutor.new(2);
    executor.attach(null);

    for (const word of ['one', 'two', 'three'])
        await executor.post_async(() => print(word), null);

    const future = executor.call(null, job => job.return_value('four'));
    await new Promise(resolve => future.on_done(executor, resolve));
    print(future.get_value());

    executor.stop();
    await executor.wait_async(null);
}

const loop = new GLib.MainLoop(null, false);
main().catch(logError).finally(() => loop.quit());
loop.run();
]]></programlisting>
    <screen role="output">
one
two
three
four
</screen>
    <itemizedlist>
      <listitem><para><literal>Gio._promisify</literal> works for the executor and the pool. It does
        not work for a future, which is not a GObject: wrap <literal>on_done</literal> as
        above.</para></listitem>
      <listitem><para>A future's result can be a number, a string, a boolean, a GObject or a
        <literal>GLib.Variant</literal>. Hand an array or a plain object over in a
        variable.</para></listitem>
      <listitem><para>An <literal>async</literal> function's job ends at its first
        <literal>await</literal>, and the executor does not see its promise
        fail.</para></listitem>
      <listitem><para><literal>Xex.OwnerExecutor.new()</literal> and
        <literal>Xex.Pool.new()</literal> throw at once for a bad size. After
        <literal>new Xex.Pool({…})</literal>, the first call that can fail
        does.</para></listitem>
      <listitem><para>The end of the script does not wait for jobs. Await
        <literal>wait_async</literal> or <literal>shutdown_async</literal>
        first.</para></listitem>
    </itemizedlist>
  </sect1>

  <sect1 id="javascript-dispatcher" renderas="sect2">
    <title>One function, many jobs</title>
    <para>
      GJS makes a C callback each time it passes a function, even the same one, and that is most of
      the cost of a post. An #XexDispatcher makes the callback once. Each job then carries only an
      integer, such as an index.
    </para>
    <programlisting language="js"><![CDATA[
import Xex from 'gi://Xex?version=1.0';

const rows = ['apple', 'banana'];
const executor = Xex.OwnerExecutor.new(16);
const showRow = Xex.Dispatcher.new_simple(index => print(rows[index]));

for (const index of rows.keys())
    showRow.try_post(executor, index);
executor.drain_pending(16);
]]></programlisting>
    <screen role="output">
apple
banana
</screen>
    <para>
      Give it no discard function: the garbage collector may be what discards a job, and GJS cannot
      be called then.
    </para>
  </sect1>

  <sect1 id="javascript-pool" renderas="sect2">
    <title>Jobs on a pool</title>
    <para>
      Write the job as an #XexRunnable in a small library with a typelib, and pass it to
      xex_pool_run_async(). <filename>examples/hasher/</filename> is such a library, and
      <filename>examples/hash-folder.js</filename> uses it:
    </para>
    <programlisting language="js" role="examples/hash-folder.js"><![CDATA[
async function hash(pool, {file, name}) {
    const hasher = Hasher.File.new(file, GLib.ChecksumType.SHA256);

    try {
        await pool.run_async(hasher, null);
        return {name, digest: hasher.get_digest()};
    } catch (error) {
        return {name, error};
    }
}
]]></programlisting>
    <para>
      <literal>Promise.all</literal> can take more of these than the pool holds. The pool's
      statistics are notified on the main loop, so a script can connect to them or bind them to a
      widget.
    </para>
    <para>
      A pool refuses a JavaScript function, or a runnable with a <literal>vfunc_run</literal>, with
      %XEX_ERROR_NOT_SUPPORTED. It cannot see what native code does on a worker. That code must not
      emit a signal or change a property that a script listens to, and must not pump an executor
      that a script posts to. To reach the script, it posts to an executor on the main loop.
    </para>
  </sect1>
</chapter>
