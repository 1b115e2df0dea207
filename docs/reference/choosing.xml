<?xml version="1.0" encoding="UTF-8"?>
<!--
  SPDX-License-Identifier: LGPL-2.1-or-later
  SPDX-FileCopyrightText: 2027 The xexec authors
-->
<!DOCTYPE chapter PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN"
                         "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd">
<chapter id="choosing">
  <?dbhtml stop-chunking?>
  <title>Which call to use</title>

  <sect1 id="choosing-admission" renderas="sect2">
    <title>Handing a job over</title>
    <para>
      The calls differ in what they do when the queue is full, and in whether the outcome comes
      back. A main loop must not wait for room; a thread of your own usually should, because that
      is what holds it to the pace of the jobs.
    </para>
    <informaltable>
      <tgroup cols="3">
        <thead>
          <row>
            <entry>When the queue is full</entry>
            <entry>To an owner executor</entry>
            <entry>To a pool</entry>
          </row>
        </thead>
        <tbody>
          <row>
            <entry>Fail at once</entry>
            <entry>xex_owner_executor_try_post()</entry>
            <entry>xex_pool_try_post()</entry>
          </row>
          <row>
            <entry>Wait</entry>
            <entry>xex_owner_executor_post_with_context()</entry>
            <entry>xex_pool_post_with_context()</entry>
          </row>
          <row>
            <entry>Wait for a limited time</entry>
            <entry>xex_owner_executor_post_with_timeout()</entry>
            <entry>xex_pool_post_with_timeout()</entry>
          </row>
          <row>
            <entry>Wait without blocking</entry>
            <entry>xex_owner_executor_post_async()</entry>
            <entry>xex_pool_run_async()</entry>
          </row>
          <row>
            <entry>Keep the refused job or batch</entry>
            <entry>xex_owner_executor_offer()</entry>
            <entry>xex_pool_offer()</entry>
          </row>
        </tbody>
      </tgroup>
    </informaltable>
    <para>For a job with a result, these give an #XexFuture:</para>
    <informaltable>
      <tgroup cols="3">
        <thead>
          <row>
            <entry>When the queue is full</entry>
            <entry>To an owner executor</entry>
            <entry>To a pool</entry>
          </row>
        </thead>
        <tbody>
          <row><entry>Fail at once</entry><entry>—</entry><entry>xex_pool_try_submit()</entry></row>
          <row>
            <entry>Wait</entry>
            <entry>xex_owner_executor_call()</entry>
            <entry>xex_pool_submit()</entry>
          </row>
          <row>
            <entry>Keep the refused job</entry>
            <entry>—</entry>
            <entry>xex_pool_offer_task()</entry>
          </row>
        </tbody>
      </tgroup>
    </informaltable>
    <para>
      To ask the owner something and wait for the answer, xex_owner_executor_run_sync() is simpler
      than a future.
    </para>
  </sect1>

  <sect1 id="choosing-results" renderas="sect2">
    <title>Getting a result</title>
    <informaltable>
      <tgroup cols="2">
        <thead>
          <row><entry>The caller is</entry><entry>Use</entry></row>
        </thead>
        <tbody>
          <row><entry>A main loop</entry><entry>xex_future_on_done()</entry></row>
          <row>
            <entry>Code built on GIO's async calls</entry>
            <entry>xex_future_wait_async()</entry>
          </row>
          <row>
            <entry>A thread or a job, which may block</entry>
            <entry>xex_future_get_int(), xex_future_get_value() or xex_future_take_pointer()</entry>
          </row>
          <row>
            <entry>The same, with a timeout or a #GCancellable</entry>
            <entry>xex_future_wait(), then a getter</entry>
          </row>
          <row>
            <entry>A frame loop that polls</entry>
            <entry>xex_future_get_state(), then a getter</entry>
          </row>
        </tbody>
      </tgroup>
    </informaltable>
  </sect1>

  <sect1 id="choosing-pump" renderas="sect2">
    <title>Running an executor's jobs</title>
    <informaltable>
      <tgroup cols="2">
        <thead>
          <row><entry>The owner thread has</entry><entry>Use</entry></row>
        </thead>
        <tbody>
          <row>
            <entry>A GLib main loop</entry>
            <entry>xex_owner_executor_attach(), or xex_owner_executor_create_source() for another
              priority</entry>
          </row>
          <row>
            <entry>A frame loop</entry>
            <entry>xex_owner_executor_bind_thread() once, then xex_owner_executor_drain_for() each
              frame</entry>
          </row>
          <row><entry>Nothing else to do</entry><entry>xex_owner_executor_run()</entry></row>
        </tbody>
      </tgroup>
    </informaltable>
  </sect1>

  <sect1 id="choosing-pool" renderas="sect2">
    <title>Choosing a pool</title>
    <informaltable>
      <tgroup cols="2">
        <thead>
          <row><entry>The work is</entry><entry>Use</entry></row>
        </thead>
        <tbody>
          <row>
            <entry>Computation, or jobs that submit jobs</entry>
            <entry>xex_pool_new()</entry>
          </row>
          <row>
            <entry>To be started in the order it was asked for</entry>
            <entry>xex_pool_new_fifo()</entry>
          </row>
          <row>
            <entry>To be run one job at a time, in order</entry>
            <entry>xex_pool_new_fifo() with one thread</entry>
          </row>
          <row>
            <entry>Blocking I/O</entry>
            <entry>A pool of its own, so that it cannot hold up computation</entry>
          </row>
          <row>
            <entry>A loop over an array</entry>
            <entry>xex_pool_for_each(), xex_pool_map() or xex_pool_reduce_tree()</entry>
          </row>
        </tbody>
      </tgroup>
    </informaltable>
    <para>
      Size a queue by the memory that its jobs hold. Where each carries a decoded image, a few slots
      are enough to keep the consumer busy.
    </para>
  </sect1>

  <sect1 id="choosing-bulk" renderas="sect2">
    <title>A parallel loop</title>
    <para>
      A bulk call costs far less than a job for each item, and returns when all the work is done.
      From a main loop, make the call inside a job.
    </para>
<informalexample><programlisting language="c"><![CDATA[
static void
halve_range (gsize begin, gsize end, gpointer user_data, GError **error)
{
  float *samples = user_data;

  for (gsize i = begin; i < end; i++)
    samples[i] /= 2;
}

static gboolean
halve (XexPool *pool, float *samples, gsize n_samples, GError **error)
{
  return xex_pool_for_each (pool, n_samples, 0, NULL, halve_range, samples, error);
}
]]></programlisting></informalexample>
  </sect1>
</chapter>
