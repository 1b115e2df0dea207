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
      A cache line's round trip between the two CPUs takes about 60 ns at some times and 380 ns at
      others, as the host moves them. The benchmark prints it for each row. Figures marked †, and
      the chart's rows for posting to workers, the tree, submit and wait, and Python, include rounds
      with the longer trip, which slows whatever crosses threads. Compare the figures within a row,
      not between rows.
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
            <entry>13.7 ns</entry>
            <entry>libuv 61.2; GAsyncQueue 109</entry>
          </row>
          <row>
            <entry>Post to xex_owner_executor_run()</entry>
            <entry>7.47 ns</entry>
            <entry>libuv 27.4; GAsyncQueue 62.5</entry>
          </row>
          <row>
            <entry>Post to 64 workers</entry>
            <entry>11.9 ns</entry>
            <entry>oneTBB 161; GThreadPool 5,501</entry>
          </row>
          <row>
            <entry>Jobs of 100 µs on two workers †</entry>
            <entry>50,547 ns</entry>
            <entry>oneTBB 51,111; serial 101,290</entry>
          </row>
          <row>
            <entry>Submit 1000, then wait for each</entry>
            <entry>56.4 ns</entry>
            <entry>oneTBB 284; Taskflow 398</entry>
          </row>
          <row>
            <entry>Submit and wait on one CPU</entry>
            <entry>2,538 ns</entry>
            <entry>oneTBB 6,179; g_task_run_in_thread_sync 8,060</entry>
          </row>
          <row>
            <entry>A worker posts its result to the loop</entry>
            <entry>21.8 ns</entry>
            <entry>libdispatch 145; uv_queue_work 276</entry>
          </row>
          <row>
            <entry>xex_pool_run_async()</entry>
            <entry>786 ns</entry>
            <entry>g_task_run_in_thread 2,627</entry>
          </row>
          <row>
            <entry>xex_pool_map(), for each of 10 million items</entry>
            <entry>2.27 ns</entry>
            <entry>oneTBB 2.32; serial 4.18</entry>
          </row>
          <row>
            <entry>xex_pool_reduce_tree(), likewise</entry>
            <entry>1.07 ns</entry>
            <entry>oneTBB 1.05; serial 2.36</entry>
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
            <entry>22.5 µs</entry>
            <entry>libuv 22.5; g_idle_add 22.3</entry>
          </row>
          <row>
            <entry>The same, 99th percentile</entry>
            <entry>53 µs</entry>
            <entry>libuv 47.6; g_idle_add 51.6</entry>
          </row>
          <row>
            <entry>Post to run on a busy loop, median</entry>
            <entry>1.12 µs</entry>
            <entry>libuv 8.08; g_idle_add 7.53</entry>
          </row>
          <row>
            <entry>The same, 99th percentile</entry>
            <entry>7.66 µs</entry>
            <entry>libuv 14.9; g_idle_add 1,537</entry>
          </row>
          <row>
            <entry>CPU time for a pool's job, at one a millisecond †</entry>
            <entry>31 µs</entry>
            <entry>GThreadPool 36.1; oneTBB 363</entry>
          </row>
          <row>
            <entry>A 60 Hz timer while four threads flood the loop, 99th percentile</entry>
            <entry>0.989 ms late</entry>
            <entry>libuv 8.13; g_idle_add 862</entry>
          </row>
          <row>
            <entry>Growth of memory when a pool is flooded †</entry>
            <entry>52 KiB</entry>
            <entry>GThreadPool 10,744; oneTBB 70,940</entry>
          </row>
          <row>
            <entry>Memory for a queued job †</entry>
            <entry>40 bytes/job</entry>
            <entry>libuv 9; g_idle_add 258</entry>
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
      The aim is twice the speed of the fastest peer, and more for some rows. The run met 163 of its
      205 targets, and lists the others at its end. Most peers are unbounded and cannot take a
      queued job back. xexec pays for both with one compare-and-swap to post a job and one to take
      it, about 3 ns each here, and a source reads the coarse clock after each job to keep to its
      budget, about 6 ns.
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
            <entry>A result on the loop with xex_future_on_done()</entry>
            <entry>125 ns</entry>
            <entry>libdispatch 134; uv_queue_work 276</entry>
            <entry>The future and the callback are two allocations, whose cache lines go to the
              worker and back. If no future is needed, post the result from the job.</entry>
          </row>
          <row>
            <entry>Batches of 64 to a main loop</entry>
            <entry>9.58 ns</entry>
            <entry>libuv 2.03; moodycamel 2.59; single posts 9.58</entry>
            <entry>A batch only makes posting cheaper. Each job is still taken and timed by itself,
              which is what limits single posts too.</entry>
          </row>
          <row>
            <entry>Batches of 64 to a pool †</entry>
            <entry>10 ns</entry>
            <entry>single posts 14.9</entry>
            <entry>Each job is still taken by itself, so that the rest can be stolen or
              cancelled.</entry>
          </row>
          <row>
            <entry>Post to a main loop on one CPU</entry>
            <entry>19.4 ns</entry>
            <entry>libuv 14.6; GAsyncQueue 51.2</entry>
            <entry>A bounded queue makes the threads take turns every 1024 jobs. It is the same
              beside a busy process.</entry>
          </row>
          <row>
            <entry>A queue of one †</entry>
            <entry>675 ns</entry>
            <entry>GAsyncQueue 89.2; oneTBB-queue 1,600</entry>
            <entry>Each job is a round trip. Of the peers, only oneTBB's queue is bounded.</entry>
          </row>
          <row>
            <entry>xex_owner_executor_run_one()</entry>
            <entry>48.2 ns</entry>
            <entry>libuv 26.6</entry>
            <entry>It begins and ends a pump for each job. Use a drain.</entry>
          </row>
          <row>
            <entry>A job posts itself again, on a loop</entry>
            <entry>17.6 ns</entry>
            <entry>Asio 17.9</entry>
            <entry>The same two atomic steps and clock reading, on one thread.</entry>
          </row>
          <row>
            <entry>The same on a pool †</entry>
            <entry>39.9 ns</entry>
            <entry>libdispatch 34.2; oneTBB 102</entry>
            <entry>An idle worker keeps stealing the one job.</entry>
          </row>
          <row>
            <entry>xex_owner_executor_call() and wait</entry>
            <entry>184 ns</entry>
            <entry>moodycamel 214</entry>
            <entry>Both spin, and both wait for cache lines to make the round trip.</entry>
          </row>
          <row>
            <entry>Post to run on an idle pool, median †</entry>
            <entry>22 µs</entry>
            <entry>GThreadPool 26.1; oneTBB 23</entry>
            <entry>It is the kernel's wake-up.</entry>
          </row>
          <row>
            <entry>The same on a busy pool †</entry>
            <entry>1.61 µs</entry>
            <entry>oneTBB 0.726; GThreadPool 6.87</entry>
            <entry>A worker that has caught up leaves the queue alone for 2 µs.</entry>
          </row>
          <row>
            <entry>A refused post †</entry>
            <entry>27.8 ns</entry>
            <entry>oneTBB-queue 0.457</entry>
            <entry>It tries every queue and counts the refusal. The peer is an inlined
              comparison.</entry>
          </row>
          <row>
            <entry>Make, attach and drop an executor †</entry>
            <entry>4,141 ns</entry>
            <entry>GAsyncQueue 198; libuv 281</entry>
            <entry>It makes a GObject, all its slots and a descriptor.</entry>
          </row>
          <row>
            <entry>Make and drop a pool</entry>
            <entry>89,066 ns</entry>
            <entry>GThreadPool 38,294; Asio 50,309</entry>
            <entry>It starts, names and joins every thread.</entry>
          </row>
          <row>
            <entry>A short loop on 64 workers</entry>
            <entry>5,188 ns</entry>
            <entry>oneTBB 3,650; serial 5,426</entry>
            <entry>In this run it gained next to nothing from the second CPU.</entry>
          </row>
          <row>
            <entry>An uncontended #XexLock †</entry>
            <entry>11.2 ns</entry>
            <entry>GMutex 9.96</entry>
            <entry>It records and checks its holder.</entry>
          </row>
          <row>
            <entry>Python: make, use and close an executor †</entry>
            <entry>201,030 ns</entry>
            <entry>ThreadPoolExecutor 142,910</entry>
            <entry>All workers start at once.</entry>
          </row>
          <row>
            <entry>JavaScript: a promise for each post</entry>
            <entry>17,815 ns</entry>
            <entry>GLib.idle_add 5,229</entry>
            <entry>It costs as much as any promisified GIO call.</entry>
          </row>
          <row>
            <entry>JavaScript: a synchronous call on the owner</entry>
            <entry>1,466 ns</entry>
            <entry>invoke_full 1,409</entry>
            <entry>GJS makes a callback for each call.</entry>
          </row>
        </tbody>
      </tgroup>
    </informaltable>
    <para>
      Loops of a microsecond or so run on the caller alone, and so trail a plain loop by the cost of
      the call. Loops over millions of items use both CPUs fully, as the peers do.
    </para>
  </sect1>
</chapter>
