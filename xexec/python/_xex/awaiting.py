# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Futures in coroutines: under asyncio, and on a GLib main loop without it."""

import sys
import weakref
from collections.abc import Coroutine, Generator
from typing import TYPE_CHECKING, Any

from . import native

if TYPE_CHECKING:
    import asyncio

# For one turn of the event loop.
_BUDGET_US = 1000


def _wake(future: object, get_waiter: 'weakref.ref[asyncio.Future[None]]') -> None:
    waiter = get_waiter()
    if waiter is not None and not waiter.done():
        waiter.set_result(None)


class _Bridge:
    """An executor that an asyncio loop pumps. Only the loop owns it, until that closes."""

    def __init__(self, loop: 'asyncio.AbstractEventLoop') -> None:
        self._loop = loop
        self._waiters: set[asyncio.Future[None]] = set()
        self._executor = native.OwnerExecutor.new(1)
        loop.add_reader(native.binding_watch_executor(self._executor), self._pump)

    def _pump(self) -> None:
        self._executor.drain_for(_BUDGET_US)
        native.binding_watch_executor(self._executor)

    def wait(self, future: Any) -> Generator[Any, None, None]:
        waiter = self._loop.create_future()
        # The garbage collector cannot see what a job holds, and the waiter leads to the loop.
        future.on_done(self._executor, _wake, weakref.ref(waiter))
        self._waiters.add(waiter)
        try:
            yield from waiter
        finally:
            self._waiters.remove(waiter)
            if waiter.cancelled():
                future.cancel()


# By the id of the loop, which its bridge keeps alive.
_bridges: weakref.WeakValueDictionary[int, _Bridge] = weakref.WeakValueDictionary()


def _get_running_loop() -> 'asyncio.AbstractEventLoop | None':
    # Importing asyncio would slow the start of every program that does not use it.
    if 'asyncio' not in sys.modules:
        return None
    try:
        return sys.modules['asyncio'].get_running_loop()
    except RuntimeError:
        return None


def wait(future: Any) -> Generator[Any, None, None]:
    """Suspends the coroutine until the future has settled."""
    loop = _get_running_loop()
    if loop is None:
        yield future  # to spawn()
        return

    bridge = _bridges.get(id(loop))
    if bridge is None:
        bridge = _bridges[id(loop)] = _Bridge(loop)
    yield from bridge.wait(future)


def spawn(coroutine: Coroutine[Any, Any, object]) -> None:
    """Runs a coroutine that awaits Xex futures on the thread-default GLib main context.

    It runs up to its first wait before this returns. An exception after that is printed, like that
    of any GLib callback. Where an asyncio loop is running, the coroutine becomes a task of that.
    """
    def resume(*_: object) -> None:
        try:
            awaited = coroutine.send(None)
            while not isinstance(awaited, native.Future):
                awaited = coroutine.throw(TypeError('without asyncio only an Xex.Future can wait'))
        except StopIteration:
            return
        awaited.wait_async(None, resume)

    loop = _get_running_loop()
    if loop is None:
        resume()
    else:
        loop.create_task(coroutine)
