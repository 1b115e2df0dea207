<?xml version="1.0" encoding="UTF-8"?>
<!--
  SPDX-License-Identifier: LGPL-2.1-or-later
  SPDX-FileCopyrightText: 2027 The xexec authors
-->
<!DOCTYPE chapter PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN"
                         "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd">
<chapter id="vala">
  <title>Vala</title>

  <para>
    Compile with <literal>--pkg xexec</literal>, or with <literal>dependency('xexec')</literal> in
    meson. A job is a delegate, and fails by throwing. The pool or executor owns it, and frees what
    it captured once it has run or has been refused or discarded. Each
    <literal>_async</literal> call is an <literal>async</literal> method.
  </para>
  <programlisting language="vala"><![CDATA[
async void main () {
    try {
        var pool = new Xex.Pool (0, 0);
        var executor = new Xex.OwnerExecutor (64);
        executor.attach ();

        var answer = pool.submit (null, (job) => {
            executor.run_sync (null, () => print ("on the main loop\n"));
            job.return_int (6 * 7);
        });
        yield answer.wait_async ();
        print ("%d\n", (int) answer.get_int ());

        var failure = pool.submit (null, (job) => {
            throw new IOError.NOT_FOUND ("no such thing");
        });
        yield pool.shutdown_async ();
        failure.get_value ();
    } catch (Error error) {
        print ("%s\n", error.message);
    }
}
]]></programlisting>
  <screen role="output">
on the main loop
42
no such thing
</screen>
  <para>
    <filename>examples/count-lines.vala</filename> is a complete program.
  </para>

  <itemizedlist>
    <listitem><para>Closures share the variables of a block, and a job keeps all of its block's
      captured variables alive. Declare a job's input inside the loop that submits it. A worker may
      be the one that frees them, so keep widgets out of that block, and out of a
      <literal>this</literal> that the job uses.</para></listitem>
    <listitem><para>After <literal>using Xex;</literal> the name <literal>Error</literal> is
      ambiguous. Write <literal>GLib.Error</literal> and
      <literal>Xex.Error</literal>.</para></listitem>
    <listitem><para>A class that implements #XexRunnable can be started from
      <link linkend="javascript-pool">JavaScript</link>.</para></listitem>
    <listitem><para>The offers, xex_pool_map(), xex_pool_reduce_tree(), pointer results, #XexLock,
      the scope and the guard are not in the vapi.</para></listitem>
  </itemizedlist>

  <para>
    Where xexec may come from <link linkend="compiling">a wrap</link>, also ask it for its vapi:
  </para>
  <programlisting language="meson" role="tests/packaging/consumers/meson.build"><![CDATA[
xexec_deps = [dependency('xexec')]
if xexec_deps[0].type_name() == 'internal'
  xexec_deps += subproject('xexec').get_variable('xexec_vapi')
endif
]]></programlisting>
</chapter>
