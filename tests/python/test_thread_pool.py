# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Xex.ThreadPoolExecutor. What the standard class promises is tested on that one too."""

import asyncio
import concurrent.futures as futures
import itertools
import sys
import threading
import weakref
from concurrent.futures.thread import BrokenThreadPool

from support import Boom, Gate, TestCase, Thread, Xex, explode, frames_of, identity, poll_until


class Promises:
    def new(self, *args, **kwargs):
        executor = self.Executor(*args, **kwargs)
        self.addCleanup(executor.shutdown)
        return executor

    def new_held(self, **kwargs):
        executor = self.new(1, **kwargs)
        return executor, self.hold(executor.submit)

    def test_bad_values(self):
        self.assertRaises(ValueError, self.Executor, 0)
        self.assertRaises(ValueError, self.Executor, max_workers=-1)
        self.assertRaises(TypeError, self.Executor, initializer=1)
        self.assertEqual(self.new(10_000).submit(int).result(), 0)

    def test_submit(self):
        executor = self.new()
        self.assertIsInstance(executor, futures.Executor)
        future = executor.submit(dict, [(1, 2)], fn=3, self=4)
        self.assertIsInstance(future, futures.Future)
        self.assertEqual(future.result(), {1: 2, 'fn': 3, 'self': 4})
        self.assertIsNone(future.exception())
        self.assertIn('state=finished returned dict', repr(future))

    def test_exceptions(self):
        executor = self.new()
        for exception in Boom(), SystemExit(), KeyboardInterrupt():
            future = executor.submit(explode, exception)
            self.assertIs(future.exception(), exception)
            self.assertIs(self.catch(future.result), exception)
            self.assertEqual(frames_of(exception)[-1], 'explode')

    def test_states(self):
        executor, gate = self.new(1), Gate()
        running, queued = executor.submit(gate), executor.submit(self.fail)
        gate.entered.wait()
        self.assertEqual((running.running(), running.cancel(), running.done()),
                         (True, False, False))
        self.assertFalse(queued.running())
        for wait, timeout in itertools.product([queued.result, running.exception], [-1, 0, 0.01]):
            self.assertRaises(futures.TimeoutError, wait, timeout)

        waiter = Thread(queued.result)
        self.assertEqual((queued.cancel(), queued.cancelled(), queued.done()), (True, True, True))
        self.assertRaises(futures.CancelledError, waiter.result)
        self.assertRaises(futures.CancelledError, queued.exception)
        gate.open()
        self.assertEqual(futures.wait([running, queued]).not_done, set())

    def test_callbacks(self):
        (executor, gate), calls = self.new_held(), []
        future = executor.submit(int)
        future.add_done_callback(lambda done: calls.append(done.result()))
        future.add_done_callback(lambda done: explode())
        future.add_done_callback(calls.append)
        with self.assertLogs('concurrent.futures'):
            gate.open()
            executor.shutdown()
        future.add_done_callback(lambda done: calls.append('at once'))
        self.assertEqual(calls, [0, future, 'at once'])

    def test_a_result_does_not_wait_for_the_callbacks(self):
        (executor, gate), callback = self.new_held(), Gate()
        future = executor.submit(int)
        future.add_done_callback(lambda done: callback())
        threading.Timer(0.02, gate.open).start()
        self.assertEqual(future.result(), 0)
        callback.open()

    def test_wait_and_as_completed(self):
        executor = self.new(2)
        gate = Gate()
        slow, failing = executor.submit(gate), executor.submit(explode)
        for when in futures.FIRST_COMPLETED, futures.FIRST_EXCEPTION:
            self.assertEqual(futures.wait([slow, failing], return_when=when), ({failing}, {slow}))
        completed = futures.as_completed([slow, failing])
        self.assertIs(next(completed), failing)
        gate.open()
        self.assertEqual(list(completed), [slow])

    def test_watching_races_with_finishing(self):
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1e-6)
        executor = self.new(3)
        for _ in range(100):
            ran, called = [], []
            batch = [executor.submit(ran.append, index) for index in range(30)]
            cancelled = [index for index in range(0, 30, 3) if batch[index].cancel()]
            for future in batch[1::3]:
                future.add_done_callback(called.append)
            self.assertEqual(futures.wait(batch).not_done, set())
            self.assertEqual(sorted(ran + cancelled), list(range(30)))
            poll_until(lambda: len(called) == 10)

    def test_asyncio(self):
        executor = self.new()

        async def main():
            with self.assertRaises(Boom):
                await asyncio.wrap_future(executor.submit(explode))
            return await asyncio.get_running_loop().run_in_executor(executor, pow, 2, 5)

        self.assertEqual(asyncio.run(main()), 32)

    def test_map(self):
        executor, source = self.new(), iter(range(3000))
        results = executor.map(pow, source, itertools.repeat(2), chunksize=7)
        self.assertEqual(list(source), [])
        self.assertEqual(list(results), [index ** 2 for index in range(3000)])

        results = executor.map(divmod, [1, 1, 1], [1, 0, 1])
        self.assertEqual(next(results), (1, 0))
        self.assertRaises(ZeroDivisionError, next, results)

    def test_map_times_out_and_cancels_the_rest(self):
        (executor, gate), ran = self.new_held(), []
        results = executor.map(ran.append, range(5000), timeout=0.02)
        self.assertRaises(futures.TimeoutError, next, results)
        gate.open()
        executor.shutdown()
        self.assertEqual(ran, [])

    def test_nothing_keeps_a_job_or_a_result_that_was_taken(self):
        executor = self.new(1)
        for result in executor.map(identity, (Gate() for _ in range(3))):
            alive = weakref.ref(result)
            del result
            poll_until(lambda: alive() is None)

    def test_shutdown(self):
        executor, gate = self.new_held()
        queued = executor.submit(int)
        executor.shutdown(wait=False)
        self.assertRaisesRegex(RuntimeError, 'after shutdown', executor.submit, int)
        self.assertRaisesRegex(RuntimeError, 'after shutdown', executor.map, int, [1])
        gate.open()
        with executor:
            pass
        self.assertEqual(queued.result(0), 0)
        self.assertEqual(threading.enumerate(), [threading.main_thread()])

    def test_shutdown_cancels_futures(self):
        (executor, _), called = self.new_held(), []
        queued = [executor.submit(self.fail) for _ in range(300)]
        queued[0].add_done_callback(called.append)
        queued[1].cancel()
        executor.shutdown(wait=False, cancel_futures=True)
        self.assertTrue(all(future.cancelled() for future in queued))
        self.assertEqual(called, queued[:1])

    def test_shutdown_cancels_a_job_that_waits_for_its_initializer(self):
        gate = Gate()
        executor = self.new(1, initializer=gate)
        self.addCleanup(gate.open)
        future = executor.submit(self.fail)
        gate.entered.wait()
        executor.shutdown(wait=False, cancel_futures=True)
        self.assertTrue(future.cancelled())

    def test_a_thread_that_a_job_starts_is_no_daemon(self):
        self.assertFalse(self.new().submit(threading.Thread).result().daemon)

    def test_a_job_cannot_wait_for_the_shutdown(self):
        executor = self.new(1)
        self.assertIsInstance(executor.submit(executor.shutdown).exception(), RuntimeError)

    def test_names_and_initializers(self):
        local, barrier, prepared = threading.local(), threading.Barrier(3), []

        def prepare(value):
            local.value = value
            prepared.append(threading.current_thread().name)
            barrier.wait()

        executor = self.new(3, 'cat', prepare, ['ready'])
        self.assertEqual(list(executor.map(lambda _: local.value, range(99))), ['ready'] * 99)
        self.assertEqual(sorted(prepared), ['cat_0', 'cat_1', 'cat_2'])
        self.assertRegex(self.new().submit(threading.current_thread).result().name,
                         r'^ThreadPoolExecutor-\d+_\d+$')

    def test_a_failed_initializer_breaks_it(self):
        gate = Gate()
        executor = self.new(1, initializer=lambda: (gate(), explode()))
        queued = [executor.submit(self.fail) for _ in range(3)]
        with self.assertLogs('concurrent.futures', 'CRITICAL'):
            gate.open()
            for future in queued:
                self.assertRaises(BrokenThreadPool, future.result)
        self.assertRaises(BrokenThreadPool, executor.submit, int)

    def test_dropping_it_runs_its_jobs_and_ends_its_threads(self):
        executor = self.Executor(1, initializer=int)
        gate = self.hold(executor.submit)
        queued = executor.submit(int)
        del executor
        gate.open()
        self.assertEqual(queued.result(), 0)
        poll_until(lambda: threading.active_count() == 1)


class TestStandard(Promises, TestCase):
    Executor = futures.ThreadPoolExecutor


class TestXex(Promises, TestCase):
    Executor = Xex.ThreadPoolExecutor

    def test_bad_capacities_and_jobs(self):
        for capacity in 0, -1, 2 ** 24 + 1, 2 ** 64:
            self.assertRaises(ValueError, self.Executor, queue_capacity=capacity)
        self.assertRaises(TypeError, self.new().submit, asyncio.sleep, 1)

    def test_shutdown_spares_the_first_job_of_each_worker(self):
        for _ in range(20):
            executor, gate = self.new(3), Gate()
            submitted = [executor.submit(gate) for _ in range(5)]
            executor.shutdown(wait=False, cancel_futures=True)
            gate.open()
            self.assertEqual([future.cancelled() for future in submitted], [False] * 3 + [True] * 2)

    def test_submit_waits_for_room(self):
        (executor, gate), accepted = self.new_held(queue_capacity=3), []
        submitter = Thread(lambda: [accepted.append(executor.submit(int)) for _ in range(5)])
        poll_until(lambda: len(accepted) == 3)
        submitter.join(0.05)
        self.assertEqual(len(accepted), 3)
        gate.open()
        self.assertEqual(len(submitter.result()), 5)

    def test_shutdown_turns_a_waiting_submit_away(self):
        executor, gate = self.new_held(queue_capacity=1)
        executor.submit(int)
        submitter = Thread(executor.submit, self.fail)
        executor.shutdown(wait=False)
        self.assertRaises(RuntimeError, submitter.result)

    def test_map_gives_what_was_submitted_in_time(self):
        executor, gate = self.new_held(queue_capacity=2)
        results = executor.map(identity, range(5), timeout=0.02)
        gate.open()
        executor.shutdown()
        self.assertEqual([next(results), next(results)], [0, 1])
        self.assertRaises(futures.TimeoutError, next, results)

    def test_map_with_a_buffer(self):
        source = itertools.count()
        results = self.new().map(identity, source, buffersize=4)
        self.assertEqual(list(itertools.islice(results, 10)), list(range(10)))
        self.assertEqual(next(source), 14)
        self.assertRaises(ValueError, self.new().map, identity, [], buffersize=0)

    def test_a_job_can_wait_for_its_children(self):
        executor = self.new(1, queue_capacity=2)
        self.assertEqual(executor.submit(lambda: sum(executor.map(abs, range(10)))).result(), 45)

    def test_jobs_that_wait_for_each_other_are_refused(self):
        executor, both = self.new(2), threading.Barrier(3)

        def wait_for(index):
            both.wait()
            pair[index].result()

        pair = [executor.submit(wait_for, 1), executor.submit(wait_for, 0)]
        both.wait()
        self.assertRaisesRegex(RuntimeError, 'deadlock', pair[0].result)
