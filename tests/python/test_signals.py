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
import sys
import threading
import time
from concurrent import futures

from support import PRELUDE, Boom, GLib, TestCase, Thread, Xex, explode, identity

from _xex import jobs, thread_pool


def signal_soon(number=signal.SIGINT):
    """The calls never end by themselves, so the delay only decides where the signal lands."""
    _thread.start_new_thread(lambda: (time.sleep(0.02), os.kill(os.getpid(), number)), ())


@contextlib.contextmanager
def signal_on_entering(func, number=signal.SIGINT):
    def profile(frame, event, arg):
        if event == 'call' and frame.f_code is func.__code__:
            sys.setprofile(None)
            signal.raise_signal(number)

    sys.setprofile(profile)
    try:
        yield
    finally:
        sys.setprofile(None)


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

    def test_a_loop_of_refusals_ends_wherever_the_signal_lands(self):
        executor, pool, standard = self.new_executor(), self.new_pool(), Xex.ThreadPoolExecutor(1)
        executor.abort()
        pool.close()
        standard.shutdown()
        chance = random.Random(1)

        self.addCleanup(signal.signal, signal.SIGALRM, signal.SIG_DFL)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for post in [executor.try_post, executor.post_with_context, executor.call,
                     executor.run_sync, pool.try_post, pool.try_submit, standard.submit] * 40:
            with self.assertRaises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, chance.uniform(0.0002, 0.001))
                while True:
                    with contextlib.suppress(RuntimeError):
                        post(self.fail)

    def test_a_signal_while_an_error_is_converted(self):
        executor, closed, pool = self.new_executor(), self.new_executor(), self.new_pool()
        pending, cancelled = executor.call(int), executor.call(int)
        cancelled.cancel()
        closed.abort()
        pool.close()

        self.addCleanup(signal.signal, signal.SIGUSR1, signal.SIG_DFL)
        signal.signal(signal.SIGUSR1, lambda *_: explode())
        for (number, expected), (call, *args) in itertools.product([
            (signal.SIGINT, KeyboardInterrupt), (signal.SIGUSR1, Boom),
        ], [
            (closed.try_post, int), (closed.post_with_timeout, 0, int), (closed.run_sync, int),
            (pending.on_done, closed, id), (pending.wait, 0), (pending.result, 0),
            (cancelled.result,), (pool.submit, int), (pool.for_each, 1, 1, max),
            (closed.assert_owner_thread,), (Xex.Pool.new, 10 ** 6, 1),
            (lambda: Xex.Pool(threads=10 ** 6),),
            (lambda: Xex.ThreadPoolExecutor(queue_capacity=2 ** 25),),
        ]):
            with self.subTest(call), self.assertRaises(expected):
                with signal_on_entering(GLib.Error.__init__, number):
                    call(*args)

    def test_no_method_that_throws_is_left_to_pygobject(self):
        for cls in Xex.Future, Xex.OwnerExecutor, Xex.Pool:
            for method in cls.__info__.get_methods():
                if method.can_throw_gerror():
                    self.assertNotIsInstance(getattr(cls, method.get_name()), type(method))

    def test_other_exceptions_still_reach_the_hook_of_the_program(self):
        executor = self.new_executor(error_policy=Xex.ErrorPolicy.CONTINUE)
        hook = sys.excepthook
        executor.connect('job-failed', lambda *_: explode())
        executor.try_post(divmod, 1, 0)
        executor.try_post(executor.stop)
        executor.run()
        self.assertIs(self.printed.pop()[0], Boom)
        self.assertIs(sys.excepthook, hook)

        executor = self.new_executor()
        executor.try_post(setattr, sys, 'excepthook', print)
        executor.run_one()
        self.assertIs(sys.excepthook, print)

    def test_a_signal_while_futures_are_cancelled_leaves_none_pending(self):
        standard = Xex.ThreadPoolExecutor(1)
        self.addCleanup(standard.shutdown)
        self.hold(standard.submit)
        queued = [standard.submit(self.fail) for _ in range(3)]
        with self.assertRaises(KeyboardInterrupt), signal_on_entering(thread_pool._discard):
            standard.shutdown(cancel_futures=True)
        self.assertTrue(all(future.cancelled() for future in queued))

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
