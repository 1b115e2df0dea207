# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Xex.Pool and its threads."""

import threading

from gi.repository import GObject

from support import Boom, Gio, TestCase, Thread, Xex, identity, iterate_until


class TestPool(TestCase):
    def test_bad_values_raise(self):
        with self.assert_error(Xex.Error.INVALID_ARGUMENT):
            Xex.Pool(threads=257)
        with self.assert_error(Xex.Error.TOO_LARGE):
            Xex.Pool(threads=2, queue_limit=2 ** 24)
        with self.assert_error(Xex.Error.INVALID_ARGUMENT):
            Xex.Pool.new_fifo(0, 1)
        for properties in {'threads': -1}, {'threads': 'two'}, {'thread': 2}:
            self.assertRaises((TypeError, OverflowError), Xex.Pool, **properties)

    def test_with_drains_and_joins_also_after_an_exception(self):
        ran = []
        with self.assertRaises(Boom), Xex.Pool(threads=3, queue_limit=2) as pool:
            for index in range(500):
                pool.post_with_context(None, ran.append, index)
            raise Boom()

        self.assertEqual(sorted(ran), list(range(500)))
        stats = pool.get_stats()
        self.assertEqual((stats.executed, stats.submitted, stats.closed), (500, 500, True))
        self.assertEqual(threading.enumerate(), [threading.main_thread()])

    def test_with_on_its_own_worker_only_closes(self):
        pool = self.new_pool()

        def job():
            with pool:
                pass

        pool.submit(job).result()
        self.assertTrue(pool.props.closed)

    def test_thread_locals_last_between_jobs(self):
        local = threading.local()

        def count():
            local.count = getattr(local, 'count', 0) + 1
            return local.count

        for pool in Xex.Pool(threads=1), Xex.Pool.new(1, 0), Xex.Pool.new_fifo(1, 1):
            with pool:
                for expected in range(1, 50):
                    self.assertEqual(pool.submit(count).result(), expected)
                    pool.wait_idle()

    def test_jobs_run_side_by_side_on_named_threads(self):
        pool = self.new_pool(4, name='dog')
        barrier = threading.Barrier(4)

        def job():
            barrier.wait()
            return threading.current_thread().name

        futures = [pool.submit(job) for _ in range(4)]
        self.assertEqual(sorted(future.result() for future in futures),
                         ['dog-0', 'dog-1', 'dog-2', 'dog-3'])

    def test_a_fifo_pool_keeps_the_order(self):
        ran = []
        with Xex.Pool.new_fifo(1, 3) as pool:
            for index in range(1000):
                pool.post_with_context(ran.append, index)
        self.assertEqual(ran, list(range(1000)))

    def test_jobs_wait_for_their_children_on_one_thread(self):
        pool = self.new_pool(1, queue_limit=1)

        def fibonacci(n):
            if n < 2:
                return n
            children = [pool.submit(fibonacci, n - 1), pool.submit(fibonacci, n - 2)]
            return sum(child.result() for child in children)

        self.assertEqual(pool.submit(fibonacci, 10).result(), 55)

    def test_timeouts_and_cancelling(self):
        pool = self.new_pool(1)
        gate = self.hold(pool.try_post)
        first, second, third = [pool.submit(identity, index) for index in range(3)]

        for timeout in -1, 0, 0.01:
            self.assertRaises(TimeoutError, first.result, timeout)
        with self.assert_error(Xex.Error.TIMED_OUT):
            pool.wait_idle(1000)
        self.assertFalse(first.done())

        self.assertTrue(first.cancel())
        self.assertEqual(pool.cancel_pending(), 3)
        for future in first, second, third:
            self.assertTrue(future.done())
            with self.assert_error(Gio.IOErrorEnum.CANCELLED):
                future.result()

        last = pool.submit(identity, 3)
        gate.open()
        self.assertEqual(last.result(float('inf')), 3)

    def test_a_deadlock_is_refused(self):
        pool, executor = self.new_pool(1, name='stuck'), self.new_executor()
        executor.bind_thread()
        future = pool.submit(executor.run_sync, identity, 'unstuck')
        with self.assert_error(Xex.Error.WOULD_DEADLOCK):
            pool.shutdown()
        executor.drain_pending()
        self.assertEqual(future.result(), 'unstuck')

    def test_a_python_runnable(self):
        class Runnable(GObject.Object, Xex.Runnable):
            def do_run(self, cancellable):
                self.thread = threading.current_thread().name
                return True

        runnable, results = Runnable(), []
        self.new_pool(1, name='run').run_async(
            runnable, None, lambda pool, result: results.append(pool.run_finish(result)))
        iterate_until(lambda: results)
        self.assertEqual((results, runnable.thread), ([True], 'run-0'))

    def test_threads_race_to_post_the_first_job(self):
        for _ in range(50):
            barrier, ran = threading.Barrier(4), []

            def post():
                barrier.wait()
                pool.try_post(ran.append, 1)

            with Xex.Pool.new(1, 0) as pool:
                for thread in [Thread(post) for _ in range(4)]:
                    thread.result()
            self.assertEqual(len(ran), 4)
