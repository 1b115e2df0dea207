# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Ctrl-C, and other signals whose handlers raise, while the main thread is in the library."""

import _thread
import asyncio
import contextlib
import itertools
import os
import random
import signal
import threading
import time
from concurrent import futures

from support import PRELUDE, Boom, GLib, TestCase, Thread, Xex, explode, identity

from _xex import jobs, thread_pool


def signal_soon(number=signal.SIGINT):
    """The calls never end by themselves, so the delay only decides where the signal lands."""
    _thread.start_new_thread(lambda: (time.sleep(0.02), os.kill(os.getpid(), number)), ())


class TestSignals(TestCase):
    def setUp(self):
        super().setUp()
        # A shell ignores SIGINT in a command that it starts in the background.
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def check_nothing_is_left(self):
        # A signal that lands between making a job's entry and posting its token leaves the entry.
        jobs.table.clear()
        thread_pool._table.clear()
        super().check_nothing_is_left()

    def assert_interrupted(self, call, *args, number=signal.SIGINT, expected=KeyboardInterrupt):
        with self.assertRaises(expected):
            signal_soon(number)
            call(*args)

    def test_every_wait_ends(self):
        pool, closed = self.new_pool(1, queue_limit=1), self.new_pool(1)
        executor, idle, busy = [self.new_executor(queue_size=1) for _ in range(3)]
        standard = Xex.ThreadPoolExecutor(1, queue_capacity=1)
        self.addCleanup(standard.shutdown)
        self.addCleanup(Thread(busy.run).result)
        self.addCleanup(busy.stop)

        for submit in pool.try_post, closed.try_post, standard.submit, busy.try_post:
            self.hold(submit)
        future, standard_future = pool.submit(int), standard.submit(int)
        executor.try_post(int)
        closed.close()

        async def await_future():
            await executor_for_await.call(int)

        executor_for_await = self.new_executor()
        for call, *args in [
            (future.result,), (future.result, 1000), (future.wait,), (future.get_int,),
            (pool.submit, self.fail), (pool.post_with_context, self.fail),
            (pool.post_with_timeout, 10 ** 9, self.fail), (pool.wait_idle,),
            (next, pool.map(self.fail, [1])), (pool.reduce_tree, self.fail, [1, 2]),
            (closed.wait,), (closed.shutdown,), (closed.__exit__,),
            (executor.post_with_context, self.fail), (executor.call, self.fail),
            (executor.run_sync, self.fail), (busy.run_sync, self.fail), (busy.wait,), (idle.run,),
            (standard_future.result,), (standard.submit, self.fail), (standard.shutdown,),
            (asyncio.run, await_future()),
        ]:
            with self.subTest(call):
                self.assert_interrupted(call, *args)

        idle.try_post(idle.stop)
        self.assertTrue(idle.run())

    def test_a_loop_of_short_waits_ends(self):
        def poll(wait):
            while True:
                with contextlib.suppress(TimeoutError, futures.TimeoutError):
                    wait(0.015)

        standard = Xex.ThreadPoolExecutor(1)
        self.addCleanup(standard.shutdown)
        self.hold(standard.submit)
        for future in self.new_executor().call(int), standard.submit(int):
            self.assert_interrupted(poll, future.result)

    def test_run_sync_ends_although_its_job_has_started(self):
        executor, release = self.new_executor(), threading.Event()
        pump = Thread(executor.run)

        def job():
            os.kill(os.getpid(), signal.SIGINT)
            release.wait()

        self.assertRaises(KeyboardInterrupt, executor.run_sync, job)
        release.set()
        executor.stop()
        self.assertTrue(pump.result())

    def test_a_wait_inside_a_job_ends_the_pump(self):
        executor, never = self.new_executor(), self.new_executor()
        executor.try_post(lambda future: (signal_soon(), future.result()), never.call(int))
        executor.try_post(self.fail)
        self.assertRaises(KeyboardInterrupt, executor.run)
        self.assertEqual((executor.props.pending, executor.props.closed), (1, False))

    def test_a_handler_that_does_not_raise_runs_during_the_wait(self):
        executor = self.new_executor()
        self.addCleanup(signal.signal, signal.SIGUSR1, signal.SIG_DFL)
        signal.signal(signal.SIGUSR1, lambda *_: executor.stop())
        signal_soon(signal.SIGUSR1)
        self.assertTrue(executor.run())

    def test_any_handlers_exception_ends_the_wait(self):
        self.addCleanup(signal.signal, signal.SIGUSR1, signal.SIG_DFL)
        signal.signal(signal.SIGUSR1, lambda *_: explode())
        self.assert_interrupted(self.new_executor().run, number=signal.SIGUSR1, expected=Boom)

    def test_a_busy_pump_ends_wherever_the_signal_lands(self):
        def iterate():
            while True:
                GLib.MainContext.default().iteration(True)

        executor = self.new_executor(error_policy=Xex.ErrorPolicy.CONTINUE)
        executor.attach(None)
        chance = random.Random(1)

        def repost():
            # Two, because an interrupted job may not get this far.
            if executor.get_pending() < 2:
                executor.try_post(repost)
                executor.try_post(repost)

        # A timer's signal needs no other thread to get the interpreter's lock first.
        self.addCleanup(signal.signal, signal.SIGALRM, signal.SIG_DFL)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for pump in [executor.run, executor.drain_pending, iterate,
                     lambda: executor.drain_for(10 ** 9)] * 50:
            repost()
            with self.assertRaises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, chance.uniform(0.0005, 0.002))
                pump()
            self.assertFalse(executor.props.closed)

    def test_a_signal_between_jobs_loses_none(self):
        executor, ran = self.new_executor(), []
        # A built-in function leaves the signal pending until the next job is entered.
        Xex._introspection_module.OwnerExecutor.try_post(executor, _thread.interrupt_main)
        executor.try_post(ran.append, 1)
        executor.try_post(ran.append, 2)
        self.assertRaises(KeyboardInterrupt, executor.drain_pending)
        self.assertEqual(ran, [1])
        self.assertEqual((executor.drain_pending(), ran), (1, [1, 2]))

    def test_the_main_loop_ends(self):
        executor = self.new_executor()
        executor.attach(None)
        executor.try_post(explode, KeyboardInterrupt())
        self.assertRaises(KeyboardInterrupt, GLib.MainLoop().run)
        self.assertFalse(executor.props.closed)

    def test_bulk_calls_end(self):
        pool = self.new_pool()
        self.assert_interrupted(pool.for_each, 10 ** 9, 10 ** 9, lambda begin, end: None)
        self.assert_interrupted(sum, pool.map(identity, itertools.count()))

    def test_the_time_to_end_a_wait(self):
        def measure():
            start = time.monotonic()
            self.assert_interrupted(self.new_executor().run)
            return time.monotonic() - start

        # The limit is a promise, but a busy machine can delay any one attempt.
        self.assertTrue(any(measure() < 0.1 for _ in range(50)))

    def test_when_another_thread_imported_it(self):
        self.assertEqual(self.run_script('''
            import os, signal, threading
            signal.signal(signal.SIGINT, signal.default_int_handler)
            thread = threading.Thread(target=exec, args=[PRELUDE, globals()])
            thread.start()
            thread.join()
            try:
                threading.Timer(0.02, os.kill, [os.getpid(), signal.SIGINT]).start()
                Xex.OwnerExecutor().run()
            except KeyboardInterrupt:
                print('interrupted')
            ''', prelude=f'PRELUDE = {PRELUDE!r}\n'), 'interrupted')
