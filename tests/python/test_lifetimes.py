# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Garbage collection, the interpreter's exit and fork()."""

import gc
import threading
import weakref

from gi.repository import GObject

from support import PRELUDE, Boom, TestCase, Xex, explode, poll_until


class TestCollection(TestCase):
    def test_dropping_a_busy_pool_does_not_wait_for_it(self):
        def in_a_cycle(pool):
            cycle = [pool]
            cycle.append(cycle)

        def in_its_own_cycle(pool):
            pool.itself = pool

        def in_a_value(pool):
            return GObject.Value(GObject.Object, pool)

        for keep in id, in_a_cycle, in_its_own_cycle, in_a_value:
            with self.subTest(keep.__name__):
                pool, ran = Xex.Pool(threads=1), []
                gate = self.hold(pool.try_post)
                for index in range(100):
                    pool.try_post(ran.append, index)

                keeper = keep(pool)
                del pool, keeper
                gc.collect()

                gate.open()
                poll_until(lambda: threading.active_count() == 1)
                self.assertEqual(sorted(ran), list(range(100)))

    def test_a_job_drops_the_last_reference(self):
        holder = [Xex.Pool(threads=2)]
        gate = self.hold(holder[0].try_post)
        future = holder[0].submit(lambda: (gate(), holder.clear(), gc.collect(), 'done')[-1])
        gate.open()
        self.assertEqual(future.result(), 'done')
        poll_until(lambda: threading.active_count() == 1)

    def test_an_executor_that_its_own_failure_refers_to(self):
        executor = Xex.OwnerExecutor()
        executor.try_post(lambda executor: explode(), executor)
        self.assertRaises(Boom, executor.run)
        alive = executor.weak_ref()
        del executor
        gc.collect()
        self.assertIsNone(alive())

    def test_dropping_an_executor_lets_its_jobs_go(self):
        executor, payload = Xex.OwnerExecutor(), threading.Event()
        future = executor.call(payload.set)
        alive = weakref.ref(payload)
        del executor, payload
        self.assertIsNone(alive())
        self.assertEqual(future.get_state(), Xex.FutureState.CANCELLED)

    def test_a_result_that_refers_to_its_future(self):
        result = threading.Event()
        result.future = self.new_pool().submit(lambda result: result, result)
        result.future.wait()
        alive = weakref.ref(result)
        del result
        gc.collect()
        self.assertIsNone(alive())

    def test_an_attached_executor_works_without_a_python_reference(self):
        self.assertEqual(self.run_script('''
            loop = GLib.MainLoop()
            executor = Xex.OwnerExecutor()
            executor.attach(None)
            executor.connect('job-failed', lambda _, error: (print(error.message[:4]), loop.quit()))
            executor.try_post(lambda: 1 / 0)
            del executor
            gc.collect()
            loop.run()
            '''), 'Zero')


class TestExit(TestCase):
    def test_accepted_jobs_run(self):
        for ending in '', 'del pool', 'pool.close()', 'sys.exit(0)':
            with self.subTest(ending):
                self.assertEqual(self.run_script(f'''
                    pool = Xex.Pool.new_fifo(1, 999)
                    pool.try_post(time.sleep, 0.05)
                    for index in range(200):
                        pool.submit(print, index)
                    {ending}
                    ''').split(), [str(index) for index in range(200)])

    def test_a_thread_pool_executors_jobs_run_before_any_exit_handler(self):
        for ending in '', 'del pool', 'pool.shutdown(wait=False)':
            with self.subTest(ending):
                self.assertEqual(self.run_script(f'''
                    pool = Xex.ThreadPoolExecutor(1)
                    pool.submit(time.sleep, 0.05)
                    pool.submit(print, 'job')
                    atexit.register(print, 'handler')
                    {ending}
                    ''').split(), ['job', 'handler'])

    def test_a_thread_that_outlives_the_main_one_can_use_a_pool(self):
        self.assertEqual(self.run_script('''
            def late():
                threading.main_thread().join()
                print(pool.submit(abs, -1).result())

            pool = Xex.Pool()
            pool.submit(int).result()
            threading.Thread(target=late).start()
            '''), '1')

    def test_it_can_be_imported_during_the_exit(self):
        self.assertEqual(self.run_script('''
            import atexit, threading
            atexit.register(exec, PRELUDE + 'print(Xex.Pool().submit(abs, -1).result())', {})
            ''', prelude=f'PRELUDE = {PRELUDE!r}\n'), '1')

    def test_a_job_that_waits_for_a_loop_that_has_quit(self):
        self.assertEqual(self.run_script('''
            def job():
                try:
                    executor.run_sync(print, 'too late')
                except GLib.Error:
                    print('released')

            executor = Xex.OwnerExecutor()
            executor.attach(None)
            GLib.MainContext.default().iteration(False)
            pool = Xex.Pool()
            pool.try_post(job)
            '''), 'released')

    def test_jobs_left_in_an_executor_do_no_harm(self):
        self.assertEqual(self.run_script('''
            executor = Xex.OwnerExecutor()
            executor.try_post(print, 'never')
            future = executor.call(print, executor)
            '''), '')


class TestFork(TestCase):
    def test_a_child_refuses_the_parents_pool_and_drains_its_own(self):
        self.assertEqual(self.run_script('''
            import warnings
            warnings.simplefilter('ignore', DeprecationWarning)

            pool = Xex.Pool(threads=2)
            pool.submit(int).result()
            if os.fork() == 0:
                try:
                    pool.submit(int)
                except GLib.Error as error:
                    print(error.matches(Xex.error_quark(), Xex.Error.NOT_SUPPORTED))
                Xex.Pool().try_post(lambda: time.sleep(0.02) or print('child'))
                sys.exit(0)
            print(os.wait()[1], pool.submit(abs, -1).result())
            ''').split(), ['True', 'child', '0', '1'])
