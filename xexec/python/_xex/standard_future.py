# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""The futures of Xex.ThreadPoolExecutor."""

import concurrent.futures
import threading
from collections.abc import Callable
from concurrent.futures._base import FINISHED, PENDING, RUNNING
from typing import Any, NamedTuple, TypeVar

from gi.repository import Gio, GLib

from . import errors, waiting

T = TypeVar('T')

# A wait that is this short is not worth the means to end it early.
_BRIEF_US = 200


class _Audience(NamedTuple):
    condition: threading.Condition
    waiters: list[Any]
    callbacks: list[Callable[[Any], object]]


class StandardFuture(concurrent.futures.Future[T]):
    """A concurrent.futures.Future that is cheap until somebody watches it.

    Most of the standard one's cost is its condition and its lists, which wait(), as_completed() and
    its own methods reach for by name. Here the first of them to do so makes the three, and until
    then the job changes the state with no lock. Each line marked "one step" has no call and no
    backward jump, so the interpreter does not switch threads within it.

    It waits in the library, which is faster, lets a worker run the job that it is waiting for, and
    refuses a deadlock.
    """

    __slots__ = ('_state', '_result', '_exception', '_audience', 'handle')

    handle: Any  # the job's Xex.Future

    def __init__(self) -> None:
        self._state: str = PENDING
        self._result: Any = None
        self._exception: BaseException | None = None
        self._audience: _Audience | None = None

    def _get_audience(self) -> _Audience:
        if self._audience is None:
            new = _Audience(threading.Condition(), [], [])
            self._audience = new if self._audience is None else self._audience  # one step
        return self._audience

    _condition: Any = property(lambda self: self._get_audience().condition)
    _waiters: Any = property(lambda self: self._get_audience().waiters)
    _done_callbacks: Any = property(lambda self: self._get_audience().callbacks)

    def run(self, func: Callable[..., T], args: Any, kwargs: Any) -> None:
        """Runs the job, unless it has been cancelled."""
        self._state = RUNNING if self._audience is None else self._state  # one step
        if self._state is not RUNNING and not self.set_running_or_notify_cancel():
            return

        try:
            self._result = func(*args, **kwargs)
        except BaseException as exception:
            self.set_exception(exception)
        else:
            self._state = FINISHED if self._audience is None else self._state  # one step
            if self._state is not FINISHED:
                self.set_result(self._result)
        del self  # or an exception's traceback would make a cycle

    def _wait(self, timeout: float | None) -> None:
        """Returns once it is done, or the time is up."""
        if timeout is not None and timeout <= 0:
            return
        if waiting.settles(self.handle, _BRIEF_US):
            return

        # The handle only settles after the callbacks have run, and never hears of cancel().
        done = Gio.Cancellable()

        def wake(future: object) -> None:
            done.cancel()

        with self._condition:
            if self.done():
                return
            self._done_callbacks.insert(0, wake)

        try:
            waiting.settles(self.handle, waiting.to_us(timeout), done)
        except GLib.Error as error:
            if not errors.is_cancellation(error):
                raise RuntimeError(error.message) from error
        finally:
            with self._condition:
                if not self.done():
                    self._done_callbacks.remove(wake)

    def result(self, timeout: float | None = None) -> T:
        if self._state is not FINISHED:
            self._wait(timeout)
        if self._state is FINISHED and self._exception is None:
            return self._result
        try:
            return super().result(0)
        finally:
            del self

    def exception(self, timeout: float | None = None) -> BaseException | None:
        if self._state is not FINISHED:
            self._wait(timeout)
        return super().exception(0)
