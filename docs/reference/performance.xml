<?xml version="1.0" encoding="UTF-8"?>
<!--
  SPDX-License-Identifier: LGPL-2.1-or-later
  SPDX-FileCopyrightText: 2027 The xexec authors
-->
<!DOCTYPE chapter PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN"
                         "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd">
<chapter id="performance">
  <?dbhtml stop-chunking?>
  <title>Performance</title>

  <sect1 id="performance-method" renderas="sect2">
    <title>Method</title>
    <para>
      All figures come from one run of <literal>./dev bench</literal>, which takes about three
      minutes and loads the installed shared library. xexec and its peers take turns, and a figure
      is the median of up to five rounds. Jobs are empty and queues hold 1024, unless a row says
      otherwise. Every row of that run is in <filename>docs/reference/performance.json</filename>.
    </para>
    <programlisting language="sh"><![CDATA[
./dev bench --json results.json
tests/bench/chart.py results.json chart.svg
./dev bench loop/post    # one group of rows; see --list
]]></programlisting>
    <para>
      The machine is a virtual one with two AMD EPYC CPUs, Debian 12 and gcc 12. The peers are GLib
      2.74, libuv 1.44, oneTBB 2021.8, gcc's OpenMP, Asio 1.22, moodycamel's queue, Taskflow and
      libdispatch. Debian has neither of the last two; the benchmark takes them if
      <literal>CPPFLAGS</literal> and <literal>LDFLAGS</literal> lead to a copy. Nothing has been
      measured on more than two CPUs.
    </para>
    <para>
      Its host is shared, and a row can take twice as long in one run as in another. This run met
      151 of its 205 targets, and is the median of three that met from 146 to 155. Compare the
      figures within a row, not between rows.
    </para>
    <para>
      A cache line's round trip between the two CPUs takes about 90 ns at some times and 420 ns at
      others, as the host moves them. The benchmark prints it for each row. Figures marked †, and
      the chart's rows for submit and wait and for a result on the loop, include rounds with the
      longer trip, which slows whatever crosses threads.
    </para>
  </sect1>

  <sect1 id="performance-throughput" renderas="sect2">
    <title>Throughput</title>
    <mediaobject>
      <imageobject><imagedata fileref="performance.svg" format="SVG"/></imageobject>
      <textobject><phrase>Bar charts of the time per job for xexec and its peers</phrase></textobject>
    </mediaobject>
    <informaltable>
      <tgroup cols="3">
        <thead>
          <row>
            <entry>Other work</entry>
            <entry>xexec</entry>
            <entry>Peers</entry>
          </row>
        </thead>
        <tbody>
          <row>
            <entry>Post to a main loop, with a destructor †</entry>
            <entry>19.6 ns</entry>
            <entry>libuv 70.5; GAsyncQueue 165</entry>
          </row>
          <row>
            <entry>Post to xex_owner_executor_run()</entry>
            <entry>10.1 ns</entry>
            <entry>moodycamel 35.5; libuv 37.7; GAsyncQueue 99.2</entry>
          </row>
          <row>
            <entry>A job posts itself again, on a loop</entry>
            <entry>28.4 ns</entry>
            <entry>moodycamel 41.2; GAsyncQueue 794</entry>
          </row>
          <row>
            <entry>Post to 64 workers</entry>
            <entry>16.5 ns</entry>
            <entry>oneTBB 719; GThreadPool 8,039</entry>
          </row>
          <row>
            <entry>Jobs of 100 µs on two workers</entry>
            <entry>49,159 ns</entry>
            <entry>oneTBB 50,086; serial 97,450</entry>
          </row>
          <row>
            <entry>Submit 1000, then wait for each</entry>
            <entry>48 ns</entry>
            <entry>oneTBB 322; Taskflow 551</entry>
          </row>
          <row>
            <entry>Submit and wait on one CPU</entry>
            <entry>3,098 ns</entry>
            <entry>oneTBB 6,205; g_task_run_in_thread_sync 10,072</entry>
          </row>
          <row>
            <entry>A worker posts its result to the loop †</entry>
            <entry>115 ns</entry>
            <entry>uv_queue_work 205; libdispatch 280</entry>
          </row>
          <row>
            <entry>xex_pool_run_async()</entry>
            <entry>1,366 ns</entry>
            <entry>g_task_run_in_thread 4,553</entry>
          </row>
        </tbody>
      </tgroup>
    </informaltable>
  </sect1>

  <sect1 id="performance-latency" renderas="sect2">
    <title>Latency, CPU time and memory</title>
    <informaltable>
      <tgroup cols="3">
        <thead>
          <row>
            <entry>Measure</entry>
            <entry>xexec</entry>
            <entry>Peers</entry>
          </row>
        </thead>
        <tbody>
          <row>
            <entry>Post to run on an idle loop, median</entry>
            <entry>38.7 µs</entry>
            <entry>libuv 43.3; g_idle_add 41.2</entry>
          </row>
          <row>
            <entry>The same, 99th percentile</entry>
            <entry>96.5 µs</entry>
            <entry>libuv 97.1; g_idle_add 97.9</entry>
          </row>
          <row>
            <entry>Post to run on a busy loop, median</entry>
            <entry>1.17 µs</entry>
            <entry>libuv 10.6; g_idle_add 10.7</entry>
          </row>
          <row>
            <entry>The same, 99th percentile</entry>
            <entry>12.7 µs</entry>
            <entry>libuv 27.4; g_idle_add 69.5</entry>
          </row>
          <row>
            <entry>CPU time for a pool's job, at one a millisecond</entry>
            <entry>55 µs</entry>
            <entry>GThreadPool 52.3; oneTBB 480</entry>
          </row>
          <row>
            <entry>A 60 Hz timer while four threads flood the loop, 99th percentile</entry>
            <entry>0.991 ms late</entry>
            <entry>libuv 6.57; g_idle_add 614</entry>
          </row>
          <row>
            <entry>Growth of memory when a pool is flooded</entry>
            <entry>32 KiB</entry>
            <entry>GThreadPool 10,828; oneTBB 72,112</entry>
          </row>
          <row>
            <entry>Memory for a queued job</entry>
            <entry>40 bytes/job</entry>
            <entry>libuv 9; g_idle_add 259</entry>
          </row>
          <row>
            <entry>An idle pool †</entry>
            <entry>0 wake-ups/s</entry>
            <entry>GThreadPool 0; oneTBB 0</entry>
          </row>
        </tbody>
      </tgroup>
    </informaltable>
  </sect1>

  <sect1 id="performance-behind" renderas="sect2">
    <title>Where xexec is not ahead</title>
    <para>
      The aim is twice the speed of the fastest peer, and more for some rows. The benchmark lists
      the targets that it missed at its end. Most peers are unbounded and cannot take a queued job
      back. xexec pays for both with one compare-and-swap to post a job and one to take it, about 6
      ns each here, and a source reads the coarse clock after each job to keep to its budget, 3 to 6
      ns. Much of that overlaps: without the second compare-and-swap, posting to a loop is only a
      tenth faster.
    </para>
    <para>
      xex_future_on_done() is ahead of every peer in the chart, but short of its aim of three times,
      and in some runs only level with libdispatch. The future and the callback are two allocations,
      whose cache lines go to the worker and back. If no future is needed, post the result from the
      job.
    </para>
    <informaltable>
      <tgroup cols="4">
        <thead>
          <row>
            <entry>Work</entry>
            <entry>xexec</entry>
            <entry>Peers</entry>
            <entry>Why</entry>
          </row>
        </thead>
        <tbody>
          <row>
            <entry>Four threads post to a main loop</entry>
            <entry>19.1 ns</entry>
            <entry>moodycamel 13.9; libuv 60.1</entry>
            <entry>The loop is the limit. moodycamel hands over many jobs at once, and keeps to no
              budget.</entry>
          </row>
          <row>
            <entry>Batches of 64 to a main loop</entry>
            <entry>13.4 ns</entry>
            <entry>libuv 2.54; moodycamel 3.46; single posts 15.7</entry>
            <entry>A batch only makes posting cheaper. Each job is still taken and timed by itself,
              which is what limits single posts too.</entry>
          </row>
          <row>
            <entry>Batches of 64 to a pool</entry>
            <entry>11.7 ns</entry>
            <entry>single posts 12.4</entry>
            <entry>Each job is still taken by itself, so that the rest can be stolen or
              cancelled.</entry>
          </row>
          <row>
            <entry>Post to a main loop on one CPU</entry>
            <entry>32.2 ns</entry>
            <entry>libuv 24.5; GAsyncQueue 94.4</entry>
            <entry>A bounded queue makes the threads take turns every 1024 jobs. It is the same
              beside a busy process.</entry>
          </row>
          <row>
            <entry>A queue of one</entry>
            <entry>275 ns</entry>
            <entry>GAsyncQueue 123; oneTBB-queue 197</entry>
            <entry>Each job is a round trip. Of the peers, only oneTBB's queue is bounded.</entry>
          </row>
          <row>
            <entry>xex_owner_executor_run_one()</entry>
            <entry>57.6 ns</entry>
            <entry>libuv 36.2</entry>
            <entry>It begins and ends a pump for each job. Use a drain.</entry>
          </row>
          <row>
            <entry>A job posts itself again, on a pool †</entry>
            <entry>51.6 ns</entry>
            <entry>libdispatch 44; oneTBB 101</entry>
            <entry>An idle worker keeps stealing the one job.</entry>
          </row>
          <row>
            <entry>xex_owner_executor_run_sync()</entry>
            <entry>368 ns</entry>
            <entry>moodycamel 331</entry>
            <entry>Both spin, and both wait for cache lines to make the round trip.</entry>
          </row>
          <row>
            <entry>Post to run on an idle pool, median</entry>
            <entry>38 µs</entry>
            <entry>GThreadPool 37.6; oneTBB 37.1</entry>
            <entry>It is the kernel's wake-up.</entry>
          </row>
          <row>
            <entry>The same on a busy pool †</entry>
            <entry>1.48 µs</entry>
            <entry>oneTBB 1; GThreadPool 9.79</entry>
            <entry>A worker that has caught up leaves the queue alone for 2 µs.</entry>
          </row>
          <row>
            <entry>A refused post</entry>
            <entry>23.9 ns</entry>
            <entry>oneTBB-queue 0.575</entry>
            <entry>It tries every queue and counts the refusal. The peer is an inlined
              comparison.</entry>
          </row>
          <row>
            <entry>Make, attach and drop an executor</entry>
            <entry>5,065 ns</entry>
            <entry>GAsyncQueue 249; libuv 358</entry>
            <entry>It makes a GObject, all its slots and a descriptor.</entry>
          </row>
          <row>
            <entry>Make and drop a pool</entry>
            <entry>143,710 ns</entry>
            <entry>GThreadPool 80,237; Asio 84,262</entry>
            <entry>It starts and joins every thread. Naming them is about a third of that.</entry>
          </row>
          <row>
            <entry>xex_pool_for_each() over 4,000 floats</entry>
            <entry>842 ns</entry>
            <entry>serial 768; oneTBB 1,198</entry>
            <entry>A loop of a microsecond or so runs on the caller alone, and trails by the cost of
              the call.</entry>
          </row>
          <row>
            <entry>A short loop on 64 workers</entry>
            <entry>6,757 ns</entry>
            <entry>oneTBB 4,825; serial 7,949</entry>
            <entry>A helper looks through every queue before it joins in.</entry>
          </row>
          <row>
            <entry>xex_pool_map(), for each of 10 million items</entry>
            <entry>3.42 ns</entry>
            <entry>Taskflow 2.89; oneTBB 3; serial 6.31</entry>
            <entry>All use both CPUs fully. The gap is within the spread between runs.</entry>
          </row>
          <row>
            <entry>xex_pool_reduce_tree(), likewise</entry>
            <entry>1.76 ns</entry>
            <entry>Taskflow 1.34; oneTBB 1.87; serial 3.52</entry>
            <entry>The peers fold in any order, where xexec keeps to a fixed tree.</entry>
          </row>
          <row>
            <entry>An uncontended #XexLock</entry>
            <entry>14 ns</entry>
            <entry>GMutex 13.5</entry>
            <entry>It records and checks its holder.</entry>
          </row>
          <row>
            <entry>Python: make, use and close an executor</entry>
            <entry>194,430 ns</entry>
            <entry>ThreadPoolExecutor 148,110</entry>
            <entry>All workers start at once.</entry>
          </row>
          <row>
            <entry>JavaScript: a promise for each post</entry>
            <entry>32,196 ns</entry>
            <entry>GLib.idle_add 10,906; skip_async 22,142</entry>
            <entry>GJS is slow at any promisified call, such as that of GIO.</entry>
          </row>
          <row>
            <entry>JavaScript: a synchronous call on the owner</entry>
            <entry>2,078 ns</entry>
            <entry>invoke_full 1,920</entry>
            <entry>GJS makes a callback for each call.</entry>
          </row>
        </tbody>
      </tgroup>
    </informaltable>
  </sect1>
</chapter>
