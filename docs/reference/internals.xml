<?xml version="1.0" encoding="UTF-8"?>
<!--
  SPDX-License-Identifier: LGPL-2.1-or-later
  SPDX-FileCopyrightText: 2027 The xexec authors
-->
<!DOCTYPE chapter PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN"
                         "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd">
<chapter id="internals">
  <?dbhtml stop-chunking?>
  <title>Internals</title>

  <para>
    This page is for those who change the library. It states each protocol between threads, with the
    names that the code uses. Every read-modify-write is sequentially consistent, and so is every
    other atomic operation unless <link linkend="internals-orderings">listed below</link>.
  </para>
  <para>
    One argument recurs, called a <emphasis>handshake</emphasis> here: each of two threads writes
    its own word and then reads the other's, so at least one of them sees the other.
  </para>

  <sect1 id="internals-queue" renderas="sect2">
    <title>The queue</title>
    <para>
      <filename>xex-queue.c</filename> is an executor's queue, a FIFO pool's, and each work-stealing
      worker's deque. A position counts laps and slots, and never wraps.
    </para>
    <informaltable>
      <tgroup cols="3">
        <thead><row><entry>Word</entry><entry>Holds</entry><entry>Written by</entry></row></thead>
        <tbody>
          <row><entry><literal>tail</literal></entry>
            <entry>The next free position, and <literal>XEX_QUEUE_CLOSED</literal></entry>
            <entry>Pushers, the closer, and the freezer when it retracts a job</entry></row>
          <row><entry><literal>head</literal></entry>
            <entry>The oldest job's position, and <literal>XEX_QUEUE_FROZEN</literal></entry>
            <entry>Takers and the freezer</entry></row>
          <row><entry><literal>limit</literal></entry>
            <entry>A lap past some earlier head</entry><entry>Pushers</entry></row>
          <row><entry><literal>stamp</literal></entry>
            <entry>Per slot: its position plus one, once the job is there</entry>
            <entry>The slot's pusher, and the freezer</entry></row>
        </tbody>
      </tgroup>
    </informaltable>
    <itemizedlist>
      <listitem><para><literal>push</literal> checks the new tail against the limit, swaps it in,
        writes the slot and stamps it. A closed tail is past every limit, so one word decides close
        against push.</para></listitem>
      <listitem><para><literal>take_oldest</literal> checks the stamp at the head, copies the job,
        and swaps in the next head.</para></listitem>
      <listitem><para><literal>take_newest</literal>, <literal>take_matching</literal>, discarding
        and measuring freeze the head, which keeps takers out but not pushers. To retract the newest
        job the freezer clears its stamp and then moves the tail back; in the other order it could
        wipe the next pusher's stamp.</para></listitem>
    </itemizedlist>
    <para>
      A taker may have copied a job before a freeze, and swap after the thaw. That is safe because
      the job at a given head never changes: a freezer that takes or moves it always advances the
      head.
    </para>
  </sect1>

  <sect1 id="internals-sleep" renderas="sect2">
    <title>Sleep and wake-up</title>
    <para>
      Sleeping threads, async calls, sources and a future's later callbacks all wait as an
      <literal>XexWaiter</literal> in an <literal>XexWaitList</literal>, and every thread sleeps in
      <literal>xex_sleep</literal>. A list's <literal>first</literal> is written under its lock and
      read without.
    </para>
    <orderedlist>
      <listitem><para>The waiter links itself, and then polls the list.</para></listitem>
      <listitem><para>Whoever changes the condition then reads <literal>first</literal>, and polls
        the list if anybody is there. That is a handshake with step 1.</para></listitem>
      <listitem><para>A poll that succeeds unlinks the waiter and notifies it, under the lock. For a
        thread, that sets its <literal>status</literal> and unparks it.</para></listitem>
      <listitem><para>The thread takes its parker's <literal>ticket</literal>, checks its status and
        its cancellable, and parks only if the ticket is unchanged. An unpark raises the ticket, so
        none is lost between the check and the park.</para></listitem>
      <listitem><para>To give up, it unlinks itself. If it was unlinked already, the poll's status
        wins.</para></listitem>
    </orderedlist>
    <para>
      A poll may act for its waiter. In the <literal>line</literal> for room it queues the waiter's
      job, so nobody is woken only to find the slot gone. A source waits in
      <literal>consumers</literal> while its loop polls, and is woken through a descriptor of its
      own, so posters never touch its #GMainContext. An async call ends as a parcel for its
      context's <literal>XexCourier</literal>.
    </para>
    <para>
      A batch that does not fit lets the line go by. After a whole capacity of jobs it sets
      <literal>claimed_until</literal>, and blocking posters from outside sleep until then, or until
      it leaves. That is an ordinary timed sleep, so it can neither hang nor be refused.
    </para>
  </sect1>

  <sect1 id="internals-idle" renderas="sect2">
    <title>Idle workers</title>
    <para>
      A worker is busy, searching or sleeping, and <literal>state</literal> in
      <filename>xex-idle.c</filename> counts the last two. Each worker moves itself, except that a
      waker turns a sleeper into a searcher at once and leaves it one of the
      <literal>permits</literal>.
    </para>
    <itemizedlist>
      <listitem><para>A poster pushes, and then wakes a sleeper only if nobody is
        searching.</para></listitem>
      <listitem><para>A worker that stops searching, to sleep or to work, then calls
        <literal>pass_on_search</literal>: if a queue's tail is past its head, and nobody is
        searching, it wakes a sleeper, which may be itself.</para></listitem>
    </itemizedlist>
    <para>
      The wake-up would be lost if the poster relied on a searcher that was just leaving. The tail
      and the state are a handshake, so either the poster sees no searcher, or the last one sees the
      job.
    </para>
  </sect1>

  <sect1 id="internals-ending" renderas="sect2">
    <title>Ending</title>
    <para>
      A pool closes each queue and then sets <literal>closed</literal>. The closer, each worker that
      runs out of jobs and each thread that has discarded some then call
      <literal>xex_scheduler_review</literal>, so the last of them finds the pool closed and idle,
      and dismisses the workers. Idle means that as many jobs have completed as were submitted, and
      that no worker is helping a bulk call. Both totals only grow and the smaller is read first, so
      if they are equal, they were so at one instant.
    </para>
    <para>
      An executor is terminal when it is <literal>closed</literal>, its queue and its mailbox are
      empty, and neither <literal>busy</literal> nor <literal>aborting</literal> is set. A pump or
      an abort sets its flag before it takes a job, and the check reads the flags last, so no job is
      missed in between. Whoever closes it or clears a flag checks again.
    </para>
  </sect1>

  <sect1 id="internals-future" renderas="sect2">
    <title>The future's word</title>
    <para>
      One <literal>word</literal> in <filename>xex-task.c</filename> holds the #XexFutureState, the
      reference count, <literal>XEX_TASK_WATCHED</literal>, <literal>XEX_TASK_NOTIFYING</literal>
      and <literal>XEX_TASK_HAS_FIRST</literal>.
    </para>
    <itemizedlist>
      <listitem><para>Starting and cancelling race to leave <literal>PENDING</literal> with a
        compare-and-swap, so one of them wins.</para></listitem>
      <listitem><para>A listed waiter sets <literal>WATCHED</literal>, and reads the state in the
        same step. Either it sees the future settled, or the settler sees the bit and polls the
        list.</para></listitem>
      <listitem><para>Settling drops the queue's reference in the same step, so a woken waiter may
        drop the last one while the settler is still polling. A settler that has to poll therefore
        sets <literal>NOTIFYING</literal>. It and the last reference both clear that bit, and the
        second releases the memory.</para></listitem>
    </itemizedlist>
    <para>
      A future's first xex_future_on_done() callback is in no list, and so costs no lock
      (<filename>xex-task-watch.c</filename>).
    </para>
    <orderedlist>
      <listitem><para>It sets <literal>HAS_FIRST</literal> and takes its reference in one
        step, unless that bit or <literal>WATCHED</literal> is set already. If the future had
        settled it delivers itself, and otherwise it stores
        <literal>first_waiter</literal>.</para></listitem>
      <listitem><para>A settler that finds the bit pushes the callback to its mailbox, and then sets
        <literal>first_notified</literal>. The pump, an abort and later callbacks spin for that,
        which keeps the future and the executor alive, and the callbacks in
        order.</para></listitem>
      <listitem><para>Waking the pump may block, so it comes after that flag. The mailbox counts
        such threads in <literal>n_waking</literal>, and finalizing waits for
        them.</para></listitem>
      <listitem><para>An abort takes the callback back by swapping the bit for
        <literal>WATCHED</literal>, unless the future has settled.</para></listitem>
    </orderedlist>
  </sect1>

  <sect1 id="internals-deadlock" renderas="sect2">
    <title>The wait graph</title>
    <para>
      A thread enters the graph in <filename>xex-wait-graph.c</filename> just before it parks. The
      graph stores no edges: it asks each sleeper's <literal>XexCause</literal> whom it needs. If
      the new sleeper needs only other sleepers, the search marks everybody
      <literal>stuck</literal>, and unmarks those who have a timeout, have been woken, or could be
      helped by an unmarked thread, until nothing changes. Of the rest that lie on a cycle, the
      lowest <literal>XexRank</literal> gets the <literal>verdict</literal>.
    </para>
    <para>
      Three rules prevent a false refusal. No sleeper leaves during a search, which holds the
      graph's lock. A thread that ends a wait sets its status before it can sleep itself, and the
      search reads the status after the edges. And a pool never counts as stalled while jobs have
      left its queues without being cancelled yet (<literal>n_seizing</literal>, which only
      changes under that lock). A thread that removes a way out and stays awake, by ending a pump, a
      source or such a seizure, searches again.
    </para>
  </sect1>

  <sect1 id="internals-lifetimes" renderas="sect2">
    <title>What keeps memory alive</title>
    <informaltable>
      <tgroup cols="2">
        <thead><row><entry>Still in use by</entry><entry>Safe because</entry></row></thead>
        <tbody>
          <row><entry>A poster, after its job may have run</entry>
            <entry>The caller keeps the executor or pool alive until the call returns</entry></row>
          <row><entry>A waker, after the sleeper has returned</entry>
            <entry>Parkers, and the wait lists of an #XexLock, are static</entry></row>
          <row><entry>A notifier of a source or an async call</entry>
            <entry>It holds the list's or the courier's lock, which their clean-up
              takes</entry></row>
          <row><entry>A settler that delivers a callback to an executor</entry>
            <entry>The callback is only freed after <literal>xex_task_sync</literal> or
              <literal>xex_task_unwatch</literal>, and finalizing waits for
              <literal>n_waking</literal></entry></row>
          <row><entry>A search that follows a future to its executor or pool</entry>
            <entry>Their finalizers call <literal>xex_wait_graph_sync</literal></entry></row>
          <row><entry>A worker</entry>
            <entry>It is joined, or holds the pool through <literal>n_users</literal></entry></row>
          <row><entry>A helper of a bulk call</entry>
            <entry>The caller withdraws the notice, and waits until its <literal>seats</literal> are
              empty</entry></row>
        </tbody>
      </tgroup>
    </informaltable>
  </sect1>

  <sect1 id="internals-orderings" renderas="sect2">
    <title>Weaker orderings</title>
    <informaltable>
      <tgroup cols="3">
        <thead><row><entry>Release</entry><entry>Acquired
          by</entry><entry>Publishes</entry></row></thead>
        <tbody>
          <row><entry>A push's <literal>stamp</literal></entry><entry>Takers and the freezer</entry>
            <entry>The job, whose fields are relaxed, and what it points to</entry></row>
          <row><entry><literal>limit</literal></entry><entry>Other pushers</entry>
            <entry>That takers are done with the slots before it</entry></row>
          <row><entry>A thaw that leaves <literal>head</literal> in place</entry>
            <entry>The next taker or freezer</entry><entry>The jobs that were moved</entry></row>
          <row><entry><literal>first</literal>, on unlinking</entry><entry>The next update</entry>
            <entry>What the last poll did</entry></row>
          <row><entry>A worker's <literal>n_executed</literal> and other counts</entry>
            <entry>The census, after reading the idle <literal>state</literal></entry>
            <entry>What the jobs did</entry></row>
          <row><entry>A mailbox's <literal>ready</literal> and <literal>n_registered</literal>, or
              the
              swap of <literal>head</literal></entry>
            <entry>The check for the terminal state</entry>
            <entry>The pump's relaxed store to <literal>busy</literal></entry></row>
          <row><entry>Clearing <literal>NOTIFYING</literal></entry>
            <entry><literal>xex_task_sync</literal></entry>
            <entry>That every delivery is over</entry></row>
          <row><entry>A future's <literal>first_waiter</literal></entry>
            <entry>The settler</entry><entry>The callback</entry></row>
          <row><entry>Its <literal>first_notified</literal></entry>
            <entry>The pump, an abort, later callbacks</entry>
            <entry>That the first delivery is over</entry></row>
          <row><entry>Dropping a reference to a future</entry>
            <entry>The holder of the last, which only reads the word</entry>
            <entry>All use of the future</entry></row>
          <row><entry>Clearing a notice's <literal>chore</literal></entry>
            <entry>The next bulk call</entry><entry>That the notice is free</entry></row>
        </tbody>
      </tgroup>
    </informaltable>
    <para>
      Other relaxed operations are hints, or are ordered by a lock or by another word; the code says
      which. There is no standalone fence.
    </para>
  </sect1>

  <sect1 id="internals-locks" renderas="sect2">
    <title>Lock order</title>
    <para>
      A thread that holds one of these only takes those further down. No user code runs under any.
    </para>
    <orderedlist>
      <listitem><para>The wait graph's; a source's, a notifier's or an async
        call's</para></listitem>
      <listitem><para>An executor's <literal>abort_lock</literal></para></listitem>
      <listitem><para>A mailbox's</para></listitem>
      <listitem><para><literal>sources_lock</literal>, <literal>discard_lock</literal>, and the
        <literal>line</literal></para></listitem>
      <listitem><para>A future's <literal>waiters</literal></para></listitem>
      <listitem><para>Every other wait list</para></listitem>
      <listitem><para>A parker's, a courier's, a #GMainContext's, and a frozen head</para></listitem>
    </orderedlist>
  </sect1>

  <sect1 id="internals-checks" renderas="sect2">
    <title>What checks it</title>
    <para>
      <literal>./dev test</literal> runs all of these, and <literal>./dev soak</literal> repeats the
      tests that depend on timing.
    </para>
    <informaltable>
      <tgroup cols="2">
        <thead><row><entry>Check</entry><entry>Covers</entry></row></thead>
        <tbody>
          <row><entry><filename>tests/model/</filename></entry>
            <entry>Every interleaving of a few threads, in Spin: <filename>deque.pml</filename>,
              <filename>sleep.pml</filename>, <filename>idle.pml</filename>,
              <filename>close.pml</filename> for a pool's ending,
              <filename>future.pml</filename> and <filename>watch.pml</filename>. Each has broken
              variants that must fail.</entry></row>
          <row><entry>ThreadSanitizer</entry>
            <entry>That the weaker orderings publish enough. <filename>tests/tsan/</filename> shows
              it
              GLib's locks, and has a race that it must report.</entry></row>
          <row><entry>AddressSanitizer</entry><entry>Lifetimes</entry></row>
          <row><entry><filename>tests/stress/</filename></entry>
            <entry>The real code under random calls and tiny queues, job by job. With
              <literal>-Dchaos=true</literal> it yields at random around each atomic
              operation.</entry></row>
          <row><entry><filename>tests/test-*-model.c</filename></entry>
            <entry>Random calls on an executor and a pool, against a sequential model</entry></row>
          <row><entry><filename>tests/test-deadlock-*.c</filename></entry>
            <entry>True cycles in both orders of arrival, and waits that only look like
              one</entry></row>
        </tbody>
      </tgroup>
    </informaltable>
    <para>
      The Spin models assume sequential consistency, and are not generated from the code: change
      them with the protocols. None covers an executor's ending or the wait graph. Only reading
      checks that a handshake's operations are sequentially consistent.
    </para>
  </sect1>
</chapter>
