# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Memory stays flat however many jobs come and go."""

from support import TestCase

# A leak of one pointer for each of a million jobs is eight times as much.
MAX_GROWTH_KIB = 1024


class TestMemory(TestCase):
    def assert_flat(self, setup, one_round, n_rounds=1000):
        growth = self.run_script(f'''
            import itertools

            def get_resident_kib():
                with open('/proc/self/statm') as file:
                    return int(file.read().split()[1]) * os.sysconf('SC_PAGESIZE') // 1024

            def refused(post):
                try:
                    post(lambda: None)
                except GLib.Error:
                    return
                sys.exit('it was accepted')

            def failed(future):
                try:
                    future.result()
                except TypeError:
                    return
                sys.exit('it succeeded')

            def repeat(n):
                for _ in range(n):
                    {one_round}
                gc.collect()
                return get_resident_kib()

            {setup}
            before = repeat(20)
            print(repeat({n_rounds}) - before)
            ''')
        self.assertLess(int(growth), MAX_GROWTH_KIB)

    def test_refused_by_an_executor(self):
        self.assert_flat('executor = Xex.OwnerExecutor(queue_size=1); executor.try_post(int)',
                         '[refused(executor.try_post) for _ in range(1000)]')

    def test_refused_by_a_pool(self):
        self.assert_flat('pool = Xex.Pool(); pool.close()',
                         '[refused(pool.submit) for _ in range(1000)]')

    def test_run_by_an_executor(self):
        self.assert_flat('executor = Xex.OwnerExecutor()',
                         '[executor.try_post(id, [n]) for n in range(1000)]; '
                         'executor.drain_pending()')

    def test_an_endless_map(self):
        self.assert_flat('results = Xex.Pool(threads=2).map(str, itertools.count())',
                         'list(itertools.islice(results, 1000))', 300)

    def test_thread_pool_executor(self):
        self.assert_flat('executor = Xex.ThreadPoolExecutor(2)',
                         'list(executor.map(str, range(1000)))')

    def test_failures(self):
        # A raised exception and its future form a cycle, through the caller's frame.
        self.assert_flat('executor = Xex.OwnerExecutor()',
                         'futures = [executor.call(abs) for _ in range(1000)]; '
                         'executor.drain_pending(); [failed(future) for future in futures]; '
                         'gc.collect()', 30)

    def test_run_sync_inside_a_job(self):
        self.assert_flat('executor = Xex.OwnerExecutor(); executor.bind_thread()',
                         'executor.run_sync(lambda: [executor.run_sync(int) for _ in range(1000)])',
                         100)
