# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Futures in coroutines, on each kind of loop."""

import asyncio
import contextlib
import gc
import importlib.util
import os
import threading
import unittest
import warnings

from support import Boom, Gio, GLib, TestCase, Xex, explode, frames_of, identity, iterate_until


class OnAnyLoop:
    def test_results_and_exceptions(self):
        pool = self.new_pool()

        async def main():
            for _ in range(200):
                value = object()
                self.assertIs(await pool.submit(identity, value), value)
                self.assertIs(threading.current_thread(), threading.main_thread())
            try:
                await pool.submit(explode)
            except Boom as exception:
                return frames_of(exception)[-1]

        self.assertEqual(self.complete(main()), 'explode')

    def test_the_loop_runs_meanwhile(self):
        pool = self.new_pool(1)
        gate = self.hold(pool.try_post)

        async def main():
            self.call_soon(gate.open)
            return await pool.submit(identity, 1)

        self.assertEqual(self.complete(main()), 1)

    def test_a_discarded_job_ends_the_wait(self):
        pool, executor = self.new_pool(1), self.new_executor()
        self.hold(pool.try_post)

        async def main():
            for submit, discard in (pool.submit, pool.cancel), (executor.call, executor.abort):
                future = submit(self.fail)
                self.call_soon(discard)
                with self.assert_error(Gio.IOErrorEnum.CANCELLED):
                    await future

        self.complete(main())


class TestSpawn(OnAnyLoop, TestCase):
    def call_soon(self, func):
        GLib.idle_add(func)

    def complete(self, coroutine):
        ended = []

        async def main():
            try:
                ended.append(await coroutine)
            except BaseException:
                ended.append(None)
                raise

        Xex.spawn(main())
        iterate_until(lambda: ended)
        return ended[0]

    def test_anything_else_cannot_wait(self):
        async def main():
            with self.assertRaisesRegex(TypeError, 'asyncio'):
                await asyncio.sleep(0)

        self.complete(main())


class TestAsyncio(OnAnyLoop, TestCase):
    def call_soon(self, func):
        asyncio.get_running_loop().call_soon(func)

    def complete(self, coroutine):
        return asyncio.run(coroutine)

    def test_many_at_once(self):
        pool = self.new_pool(1, queue_limit=5000)
        gate = self.hold(pool.try_post)

        async def main():
            everything = asyncio.gather(*(pool.submit(identity, index) for index in range(5000)))
            await asyncio.sleep(0)
            gate.open()
            return await everything

        self.assertEqual(self.complete(main()), list(range(5000)))

    def test_cancelling_the_wait_cancels_the_job(self):
        pool = self.new_pool(1)
        self.hold(pool.try_post)
        future = pool.submit(self.fail)

        async def main():
            with self.assertRaises(asyncio.TimeoutError):
                await asyncio.wait_for(future, 0.01)

        self.complete(main())
        self.assertEqual(future.get_state(), Xex.FutureState.CANCELLED)

    def test_spawn_makes_a_task(self):
        async def child(done):
            await asyncio.sleep(0)
            done.set_result(await self.new_pool().submit(identity, 1))

        async def main():
            done = asyncio.get_running_loop().create_future()
            Xex.spawn(child(done))
            return await done

        self.assertEqual(self.complete(main()), 1)

    def test_a_closed_loop_leaves_no_descriptor(self):
        def count_descriptors():
            self.test_the_loop_runs_meanwhile()
            gc.collect()
            return len(os.listdir('/dev/fd'))

        self.assertEqual(count_descriptors(), count_descriptors())


@unittest.skipUnless(importlib.util.find_spec('gi.events'), 'needs PyGObject 3.50')
class TestAsyncioOnGLib(TestAsyncio):
    def complete(self, coroutine):
        from gi.events import GLibEventLoopPolicy

        with warnings.catch_warnings():
            warnings.simplefilter('ignore', DeprecationWarning)
            asyncio.set_event_loop_policy(GLibEventLoopPolicy())
            try:
                with contextlib.closing(asyncio.get_event_loop()) as loop:
                    return loop.run_until_complete(coroutine)
            finally:
                asyncio.set_event_loop_policy(None)
