# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""What can be a job, and what becomes of its result and its exception, on every way in."""

import functools
import sys
import weakref

from support import Boom, Gio, GLib, TestCase, Thread, Xex, explode, frames_of, identity


class Payload:
    def method(self, *args):
        return args

    def __call__(self, *args):
        return args

    async def coroutine(self):
        pass


async def coroutine_function():
    pass


async def async_generator():
    yield


class TestOutcomes(TestCase):
    def setUp(self):
        super().setUp()
        self.pool = self.new_pool()
        self.executor = self.new_executor(error_policy=Xex.ErrorPolicy.CONTINUE)
        self.addCleanup(Thread(self.executor.run).result)
        self.addCleanup(self.executor.stop)

        self.bound = self.new_executor(error_policy=Xex.ErrorPolicy.CONTINUE)
        self.bound.bind_thread()

    def ways(self):
        """Yields each function that runs a job and gives its outcome."""
        for name, way in {
            'submit': lambda *job: self.pool.submit(None, *job).result(),
            'short submit': lambda *job: self.pool.submit(*job).get_value(),
            'try_submit': lambda *job: self.pool.try_submit(*job).result(),
            'call': lambda *job: self.executor.call(Gio.Cancellable(), *job).result(),
            'run_sync': functools.partial(self.executor.run_sync, None),
            'inline run_sync': self.bound.run_sync,
            'nested run_sync': functools.partial(self.bound.run_sync, self.bound.run_sync),
        }.items():
            with self.subTest(name):
                yield way

    def test_any_callable_is_a_job(self):
        payload = Payload()
        for run in self.ways():
            self.assertIsNone(run(lambda: None))
            self.assertEqual(run(max, 1, 3, 2), 3)
            self.assertEqual(run(payload, None, ()), (None, ()))
            self.assertEqual(run(payload.method, 1), (1,))
            self.assertEqual(run(functools.partial(pow, 2), 5), 32)
            self.assertIsInstance(run(Payload), Payload)

    def test_a_posted_job_can_be_a_tuple_itself(self):
        class Job(tuple):
            def __call__(self, *args):
                self[0].append(args)

        calls = []
        for target, wait in [(self.bound, self.bound.drain_pending),
                             (self.pool, self.pool.wait_idle)]:
            for args in (), (1,):
                target.try_post(Job([calls]), *args)
                wait()
        self.assertEqual(calls, [(), (1,)] * 2)

    def test_results_keep_their_identity(self):
        values = [None, False, 2 ** 32, 2 ** 200, -2 ** 63 - 1, 1.5, 'a\0\udcff', b'\xff', [],
                  object(), Gio.Cancellable(), Boom()]
        for run in self.ways():
            for value in values:
                self.assertIs(run(identity, value), value)

    def test_the_original_exception_is_raised_with_its_traceback(self):
        class Unprintable(Exception):
            def __str__(self):
                raise ValueError

        for run in self.ways():
            for exception in [Boom('100%s \0 \udcff'), StopIteration(1), GeneratorExit(),
                              SystemExit(3), Unprintable(), GLib.Error('mine', 'domain', 7)]:
                self.assertIs(self.catch(run, explode, exception), exception)
                self.assertEqual(frames_of(exception)[-1], 'explode')
                self.assertIsNone(exception.__context__)

    def test_an_asynchronous_or_uncallable_job_is_refused(self):
        future = self.pool.submit(int)
        posts = [getattr(target, name) for target in (self.pool, self.executor)
                 for name in ('try_post', 'post_with_context')]
        posts += [self.executor.post_async, functools.partial(self.pool.post_with_timeout, 10),
                  functools.partial(future.on_done, self.executor)]

        for job in [coroutine_function, async_generator, Payload().coroutine,
                    functools.partial(coroutine_function), None, 42]:
            for post in posts:
                self.assertRaises(TypeError, post, job)
            for run in self.ways():
                self.assertRaises(TypeError, run, job)
        self.assertEqual(self.pool.get_submitted(), 1)

    def test_a_function_is_refused_once_it_has_become_asynchronous(self):
        def job():
            pass

        self.bound.try_post(job)
        self.bound.drain_pending()
        job.__code__ = coroutine_function.__code__
        for _ in range(2):
            self.assertRaises(TypeError, self.bound.try_post, job)

    def test_a_job_that_returns_a_coroutine_fails(self):
        for run in self.ways():
            with self.assertRaisesRegex(TypeError, 'asynchronous'):
                run(lambda: coroutine_function())

    def test_a_job_is_let_go_once_it_has_run(self):
        for run in self.ways():
            payload = Payload()
            alive = weakref.ref(payload)
            run(id, payload)
            del payload
            self.assertIsNone(alive())

    def test_a_future_can_be_read_again(self):
        future = self.pool.submit(explode)
        first = frames_of(self.catch(future.result))
        self.assertEqual(frames_of(self.catch(future.result)), first)
        self.assertEqual(future.get_state(), Xex.FutureState.FAILED)
        self.pool.wait_idle()
        self.assertEqual(self.pool.get_failed(), 1)

    def test_a_future_has_settled_once_it_has_given_its_result(self):
        for _ in range(2000):
            future = self.pool.submit(int)
            future.result()
            self.assertEqual(future.get_state(), Xex.FutureState.SUCCEEDED)

    def test_get_int(self):
        self.assertEqual(self.pool.submit(identity, 2 ** 70).get_int(), 2 ** 70)
        self.assertRaises(Boom, self.pool.submit(explode).get_int)
        with self.assert_error(Xex.Error.INVALID_ARGUMENT):
            self.pool.submit(str).get_int()

    def test_a_cancellation_is_no_failure(self):
        cancellable = Gio.Cancellable()
        cancellable.cancel()
        future = self.pool.submit(cancellable.set_error_if_cancelled)
        with self.assert_error(Gio.IOErrorEnum.CANCELLED):
            future.result()
        self.assertEqual(future.get_state(), Xex.FutureState.CANCELLED)
        self.assertEqual(self.pool.get_failed(), 0)

    def test_a_native_future_gives_its_value(self):
        future = Xex._introspection_module.Pool.submit(
            self.pool, None, lambda future: future.return_value('native'))
        self.assertEqual(future.result(), 'native')


class TestUnheardFailures(TestCase):
    def test_each_is_logged_once_with_its_traceback(self):
        for start in ['pool.try_post(job)', 'pool.submit(job).wait()',
                      'executor.try_post(job); GLib.MainContext.default().iteration(True)']:
            with self.subTest(start):
                log = self.run_script(f'''
                    def job():
                        {{}}['the key']
                    executor = Xex.OwnerExecutor(error_policy=Xex.ErrorPolicy.CONTINUE)
                    executor.attach(None)
                    with Xex.Pool() as pool:
                        {start}
                    ''', quiet=False)
                self.assertEqual(log.count("KeyError: 'the key'"), 1, log)
                self.assertRegex(log, r'(?s)Xex-WARNING.*line \d+, in job')


class TestRefusals(TestCase):
    def test_a_refused_job_is_let_go(self):
        executor, pool = self.new_executor(queue_size=1), self.new_pool(1, queue_limit=1)
        self.hold(pool.try_post)
        payload = Payload()

        for target in executor, pool:
            target.try_post(int)
            before = sys.getrefcount(payload)
            with self.assert_error(Xex.Error.FULL):
                target.try_post(payload, payload)
            with self.assert_error(Xex.Error.TIMED_OUT):
                target.post_with_timeout(1, payload)
            self.assertRaises(TypeError, target.post_with_timeout, 'soon', payload)
            self.assertRaises(OverflowError, target.post_with_timeout, 2 ** 64, payload)
            self.assertEqual(sys.getrefcount(payload), before)

        with self.assert_error(Xex.Error.FULL):
            pool.try_submit(payload)
        self.assertEqual(pool.get_rejected(), 3)
