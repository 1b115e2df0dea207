# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Xex.OwnerExecutor."""

import threading
import traceback
import weakref

from support import (Boom, Gio, GLib, TestCase, Thread, Xex, explode, frames_of, identity,
                     iterate_until, poll_until)


class TestExecutor(TestCase):
    def test_bad_sizes_raise(self):
        for make in Xex.OwnerExecutor.new, lambda size: Xex.OwnerExecutor(queue_size=size):
            with self.assert_error(Xex.Error.INVALID_ARGUMENT):
                make(0)
            with self.assert_error(Xex.Error.TOO_LARGE):
                make(2 ** 31)

    def test_threads_post_in_order_through_a_small_queue(self):
        executor = Xex.OwnerExecutor.new(3)
        executor.attach(None)
        self.addCleanup(self.discard_jobs, executor)
        seen = []

        def produce(name):
            for index in range(2000):
                executor.post_with_context(None, lambda *job: seen.append(
                    (*job, threading.current_thread())), name, index)

        producers = [Thread(produce, name) for name in 'abcd']
        iterate_until(lambda: len(seen) == 8000)
        for name, producer in zip('abcd', producers):
            producer.result()
            self.assertEqual([job for job in seen if job[0] == name],
                             [(name, index, threading.main_thread()) for index in range(2000)])

    def test_pumps_count_their_jobs(self):
        executor = self.new_executor()
        for _ in range(6):
            self.assertTrue(executor.try_post(int))
        self.assertTrue(executor.run_one())
        self.assertEqual(executor.drain_pending(2), 2)
        self.assertEqual(executor.drain_for(0), 1)
        self.assertEqual(executor.props.pending, 2)
        self.assertEqual(executor.drain_pending(), 2)
        self.assertFalse(executor.run_one())

    def test_an_exception_closes_it_and_is_raised_by_every_ending(self):
        executor = self.new_executor()
        exception, ran = Boom(), []
        executor.try_post(explode, exception)
        executor.try_post(ran.append, 1)

        for ending in executor.drain_pending, executor.run, executor.run_one, executor.wait:
            self.assertIs(self.catch(ending), exception)
            self.assertEqual(frames_of(exception)[-1], 'explode')
        self.assertEqual(ran, [1])
        with self.assert_error(Xex.Error.CLOSED):
            executor.try_post(int)

    def test_a_synchronous_failure_is_stored_and_a_futures_is_not(self):
        executor, exception = self.new_executor(), Boom()
        future = executor.call(explode)
        pump = Thread(executor.run)
        self.assertRaises(Boom, future.result)
        self.assertIs(self.catch(executor.run_sync, explode, exception), exception)
        self.assertIs(self.catch(pump.result), exception)

    def test_under_continue_each_pump_raises_its_own_first(self):
        executor = self.new_executor(error_policy=Xex.ErrorPolicy.CONTINUE)
        heard = []
        executor.connect('job-failed', lambda _, error: heard.append(error))

        for _ in range(2):
            first = Boom('first')
            executor.try_post(explode, first)
            executor.try_post(explode, GLib.Error('second', 'domain', 7))
            self.assertIs(self.catch(executor.drain_pending), first)

        self.assertFalse(executor.props.closed)
        self.assertEqual(len(heard), 4)
        self.assertRegex(heard[0].message, r'(?s)^support.Boom: first\n.*in explode')
        self.assertEqual((heard[1].message, heard[1].domain, heard[1].code),
                         ('second', 'domain', 7))

    def test_clearing_an_exceptions_frames_does_no_harm(self):
        executor = self.new_executor(error_policy=Xex.ErrorPolicy.CONTINUE)
        for exception in Boom(), KeyboardInterrupt(), Boom():
            executor.try_post(explode, exception)
            self.assertIs(self.catch(executor.run_one), exception)
            traceback.clear_frames(exception.__traceback__)

    def test_a_job_that_failed_on_the_main_loop_is_let_go(self):
        executor = self.new_executor(error_policy=Xex.ErrorPolicy.CONTINUE)
        executor.attach(None)
        heard = []
        executor.connect('job-failed', lambda *_: heard.append(True))
        payload = threading.Event()
        alive = weakref.ref(payload)
        executor.try_post(lambda payload: 1 / 0, payload)
        del payload
        iterate_until(lambda: heard)
        self.assertIsNone(alive())

    def test_a_nested_pump_is_refused_and_another_executors_is_not(self):
        outer, inner = self.new_executor(), self.new_executor()
        ran = []

        def job():
            with self.assert_error(Xex.Error.ALREADY_PUMPING):
                outer.drain_pending()
            inner.drain_pending()

        inner.try_post(ran.append, 1)
        outer.try_post(job)
        outer.drain_pending()
        self.assertEqual(ran, [1])

    def test_cancelling_withdraws_a_synchronous_job(self):
        executor, cancellable, ran = self.new_executor(), Gio.Cancellable(), []
        caller = Thread(executor.run_sync, cancellable, ran.append, 1)
        poll_until(executor.get_pending)
        cancellable.cancel()
        with self.assert_error(Gio.IOErrorEnum.CANCELLED):
            caller.result()
        executor.drain_pending()
        self.assertEqual(ran, [])

    def test_post_async_waits_for_room_in_order(self):
        executor = self.new_executor(queue_size=1)
        executor.attach(None)
        ran, accepted = [], []
        for index in range(5):
            executor.post_async(ran.append, index, callback=lambda source, result: accepted.append(
                source.post_finish(result)))
        executor.post_async(ran.append, 5)
        iterate_until(lambda: len(ran) + len(accepted) == 11)
        self.assertEqual((ran, accepted), (list(range(6)), [True] * 5))

    def test_wait_async_raises_the_original(self):
        executor, exception, results = self.new_executor(), Boom(), []
        executor.attach(None)
        executor.wait_async(None, lambda source, result: results.append(result))
        executor.try_post(explode, exception)
        iterate_until(lambda: results)
        self.assertIs(self.catch(executor.wait_finish, results[0]), exception)

    def test_on_done_brings_the_same_future_to_the_owner(self):
        executor, seen = self.new_executor(), []
        executor.attach(None)
        future = self.new_pool().submit(identity, seen)
        future.on_done(executor, lambda *args: seen.append((*args, executor.is_owner_thread())), 7)
        iterate_until(lambda: seen)
        self.assertIs(seen[0][0].result(), seen)
        self.assertEqual(seen[0][1:], (7, True))
        self.assertRaises(TypeError, future.on_done, None, print)

    def test_abort_cancels_the_futures(self):
        executor = self.new_executor()
        future = executor.call(self.fail)
        executor.abort()
        with self.assert_error(Gio.IOErrorEnum.CANCELLED):
            future.result()
