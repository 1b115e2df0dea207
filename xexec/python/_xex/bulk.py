# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""map, reduce_tree and for_each."""

import collections
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from types import CoroutineType
from typing import Any, NoReturn

from gi._ossighelper import register_sigint_fallback
from gi.repository import GLib

from . import errors, jobs, native
from .signals import blocking


class Refusal:
    """Stands in for the future of a job that could not be submitted, and raises in its turn."""

    def __init__(self, exception: Exception) -> None:
        self._exception = exception

    def result(self, timeout: float | None = None) -> NoReturn:
        raise self._exception

    def cancel(self) -> bool:
        return True


def in_order(futures: Iterator[Any], window: int | None, get_result: Callable[[Any], Any],
             abandon: Callable[[Any], object]) -> Iterator[Any]:
    """Iterates over the results of futures that are submitted as they are drawn.

    It draws a window's worth at once, and then one for each result. If it ends early, it abandons
    those that it has drawn.
    """
    pending = collections.deque(itertools.islice(futures, window))

    def results() -> Iterator[Any]:
        try:
            while pending:
                # A list, so that this frame does not keep the result while the caller has it.
                result = [get_result(pending[0])]
                pending.popleft()
                if (future := next(futures, None)) is not None:
                    pending.append(future)
                yield result.pop()
        finally:
            for future in pending:
                abandon(future)

    return results()


def _abandon(future: Any) -> None:
    # By then the pools have drained, and PyGObject can no longer prepare a call.
    if not sys.is_finalizing() and not future.cancel():
        native.binding_ignore_failure(future)


def _get_result(future: Any) -> Any:
    # Nobody else has the future, so it does not matter whether the library has yet settled it.
    if isinstance(future, Refusal) or (value := future._outcome.value) is errors.NOTHING:
        return future.result()
    return value


def lazy_map(submit: Callable[..., Any], calls: Iterable[tuple[Any, ...]],
             window: int) -> Iterator[Any]:
    def futures() -> Iterator[Any]:
        try:
            for args in calls:
                yield submit(args)
        except Exception as exception:
            yield Refusal(exception)

    yield from in_order(futures(), window, _get_result, _abandon)


def reduce_tree(pool: Any, func: jobs.Function, items: Iterable[Any]) -> Any:
    level = list(items)
    while len(level) > 1:
        odd_one = level[-1:] if len(level) % 2 else []
        level = [*pool.map(func, level[0::2], level[1::2]), *odd_one]
    return level[0] if level else None


def for_each(pool: Any, n: int, n_chunks: int, cancellable: object, func: jobs.Function,
             args: tuple[Any, ...]) -> None:
    failures: dict[int, BaseException] = {}
    interrupted: list[bool] = []

    def run_chunk(begin: int, end: int) -> None:
        if interrupted:
            raise errors.cancellation('pool: the call was interrupted')
        try:
            value = func(begin, end, *args)
            if type(value) is CoroutineType:
                jobs.refuse_coroutine(func, value)
        except BaseException as exception:
            failures[begin] = exception
            raise errors.to_error(exception) from None

    # All the threads share this callback, so it cannot be a generator. Ctrl-C is put off instead,
    # as GLib.MainLoop.run() does it.
    with register_sigint_fallback(lambda: interrupted.append(True)):
        try:
            blocking(native.Pool.for_each, pool, n, n_chunks, cancellable, run_chunk)
        except GLib.Error:
            if not failures:
                raise
    if failures:
        raise failures[min(failures)]
