# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""map, reduce_tree and for_each."""

import itertools
import operator
import threading

from support import Boom, Gio, TestCase, Xex, explode, frames_of, identity


async def coroutine_function(*args):
    pass


class TestMap(TestCase):
    def test_results_come_in_order_whichever_finishes_first(self):
        second_is_done = threading.Event()

        def job(index):
            if index == 0:
                second_is_done.wait()
            second_is_done.set()
            return index

        self.assertEqual(list(self.new_pool().map(job, range(3000))), list(range(3000)))

    def test_it_zips_its_iterables(self):
        pool = self.new_pool(queue_limit=1)
        self.assertEqual(list(pool.map(pow, [2, 3, 4], iter([5, 2]), window=100)), [32, 9])
        self.assertEqual(list(pool.map(abs, [])), [])

    def test_it_is_lazy_and_bounded_on_an_endless_input(self):
        pool = self.new_pool(queue_limit=3)
        for window, bound in (1, 1), (5, 5), (None, pool.props.capacity):
            source = itertools.count()
            results = pool.map(identity, source, window=window)
            self.assertEqual(next(source), 0)
            self.assertEqual(list(itertools.islice(results, 100)), list(range(1, 101)))
            self.assertLessEqual(next(source), 101 + bound)

    def test_the_default_window_grows_with_the_workers(self):
        source = itertools.count()
        next(self.new_pool(3).map(identity, source))
        self.assertEqual(next(source), 1 + 3 * 64)

    def test_closing_it_cancels_the_rest(self):
        pool = self.new_pool(1, scheduling=Xex.Scheduling.FIFO)
        started, closed, ran = threading.Event(), threading.Event(), []

        def job(index):
            ran.append(index)
            if index == 1:
                started.set()
                closed.wait()
                explode()  # which must not be logged

        results = pool.map(job, itertools.count())
        next(results)
        started.wait()
        results.close()
        closed.set()
        pool.wait_idle()
        self.assertEqual(ran, [0, 1])

    def test_the_first_failure_comes_after_the_results_before_it(self):
        def failing_input():
            yield from range(5)
            raise Boom(5)

        pool = self.new_pool()
        for results in [pool.map(lambda n: n if n < 5 else explode(Boom(n)), range(100)),
                        pool.map(identity, failing_input())]:
            self.assertEqual(list(itertools.islice(results, 5)), list(range(5)))
            self.assertEqual(self.catch(next, results).args, (5,))
            self.assertEqual(list(results), [])

    def test_bad_input(self):
        pool = self.new_pool()
        self.assertRaises(TypeError, pool.map, coroutine_function, [1])
        self.assertRaises(TypeError, pool.map, abs, 7)
        self.assertRaises(ValueError, pool.map, abs, [1], window=0)
        pool.close()
        with self.assert_error(Xex.Error.CLOSED):
            list(pool.map(abs, [1]))


class TestReduceTree(TestCase):
    def test_known_answers(self):
        pool = self.new_pool()
        self.assertEqual(pool.reduce_tree(operator.sub, range(1, 6)), -5)
        self.assertEqual(pool.reduce_tree(lambda a, b: 3 * a - b, [5, 1, 4, 2, 8, 7, 3]), 48)
        self.assertEqual(pool.reduce_tree(self.fail, 'a'), 'a')
        self.assertIsNone(pool.reduce_tree(self.fail, []))

    def test_the_shape_depends_on_the_length_alone(self):
        def shape(first, n):
            if n == 1:
                return first
            left = 1 << (n - 1).bit_length() - 1
            return shape(first, left), shape(first + left, n - left)

        pool = self.new_pool(3, queue_limit=1)
        for n in [*range(1, 71), 1001]:
            self.assertEqual(pool.reduce_tree(lambda *pair: pair, range(n)), shape(0, n))

    def test_the_earliest_rounds_leftmost_failure_wins(self):
        def combine(a, b):
            return a + b if a in ('a', 'c') else explode(Boom(a))

        self.assertEqual(self.catch(self.new_pool().reduce_tree, combine, 'abcdefgh').args, ('e',))

    def test_inside_a_job(self):
        pool = self.new_pool(1, queue_limit=1)
        self.assertEqual(pool.submit(pool.reduce_tree, operator.add, range(100)).result(), 4950)


class TestForEach(TestCase):
    def test_chunks(self):
        chunks = []
        self.new_pool().for_each(10, 3, None, lambda *args: chunks.append(args), 'extra')
        self.assertEqual(sorted(chunks), [(0, 4, 'extra'), (4, 7, 'extra'), (7, 10, 'extra')])

    def test_the_lowest_chunks_exception_is_raised(self):
        exception = self.catch(self.new_pool().for_each, 100, 100,
                               lambda begin, end: begin >= 40 and explode(Boom(begin)))
        self.assertEqual((exception.args, frames_of(exception)[-1]), ((40,), 'explode'))

    def test_bad_input(self):
        pool, cancellable = self.new_pool(), Gio.Cancellable()
        self.assertRaises(TypeError, pool.for_each, 1, 1, coroutine_function)
        self.assertRaises(TypeError, pool.for_each, 1, 1, lambda *_: coroutine_function())
        cancellable.cancel()
        with self.assert_error(Gio.IOErrorEnum.CANCELLED):
            pool.for_each(1, 1, cancellable, self.fail)
