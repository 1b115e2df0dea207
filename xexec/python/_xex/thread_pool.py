# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Xex.ThreadPoolExecutor."""

import concurrent.futures
import itertools
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures._base import LOGGER
from typing import Any, ParamSpec, TypeVar

from gi._ossighelper import register_sigint_fallback
from gi.repository import GLib

from . import bulk, errors, jobs, native, waiting, workers
from .signals import blocking
from .standard_future import StandardFuture

P = ParamSpec('P')
T = TypeVar('T')

_MAX_THREADS = 256

# About as long as a worker takes to wake.
_WAKE_US = 100


def _new_broken_error() -> Exception:
    # That module cannot be imported once the exit has begun, and this one must be.
    from concurrent.futures.thread import BrokenThreadPool

    return BrokenThreadPool('the pool cannot be used, because an initializer failed')


class _Initializer:
    """Prepares each thread of one pool, ahead of its first job."""

    def __init__(self, pool: Any, func: Callable[..., object], args: tuple[Any, ...]) -> None:
        self._pool = pool
        self._func = func
        self._args = args
        self._thread = threading.local()
        self._waiting: set[StandardFuture[Any]] = set()
        self._cancelled = False
        self.failed = False

    def prepare_thread(self, future: StandardFuture[Any]) -> bool:
        """Gives whether the thread may go on to the future's job."""
        if not self.failed and not hasattr(self._thread, 'prepared'):
            self._thread.prepared = True
            self._waiting.add(future)
            if self._cancelled:
                future.cancel()
            try:
                self._func(*self._args)
            except BaseException:
                LOGGER.critical('Exception in initializer:', exc_info=True)
                self.failed = True
                self._pool.cancel()
            self._waiting.remove(future)
        return not self.failed

    def cancel_waiting(self) -> None:
        """Cancels the jobs that have left the pool's queue and wait for their thread."""
        self._cancelled = True
        for future in self._waiting.copy():
            future.cancel()


# Like jobs.table.
_table: dict[int, tuple[StandardFuture[Any], jobs.Function, Any, Any, _Initializer | None]] = {}


def _give_up(future: StandardFuture[Any], initializer: _Initializer | None) -> None:
    if initializer is None or not initializer.failed:
        future.cancel()
    if future.set_running_or_notify_cancel():
        future.set_exception(_new_broken_error())


def _run(token: int) -> bool:
    future, func, args, kwargs, initializer = _table.pop(token)
    if initializer is not None and not initializer.prepare_thread(future):
        _give_up(future, initializer)
    else:
        future.run(func, args, kwargs)
    return True


def _discard(token: int) -> None:
    future, *_, initializer = _table.pop(token)
    _give_up(future, initializer)


_dispatcher = native.Dispatcher.new(_run)
_dispatcher.set_discard_func(_discard)
_submit = native.Dispatcher.submit


class ThreadPoolExecutor(concurrent.futures.Executor):
    """The standard class with backpressure: submit() waits while queue_capacity jobs are queued."""

    _numbers = itertools.count()

    def __init__(self, max_workers: int | None = None, thread_name_prefix: str = '',
                 initializer: Callable[..., object] | None = None, initargs: tuple[Any, ...] = (),
                 *, queue_capacity: int = 1024) -> None:
        if max_workers is None:
            max_workers = min(32, (os.cpu_count() or 1) + 4)
        if max_workers <= 0:
            raise ValueError('max_workers must be greater than 0')
        if not 0 < queue_capacity <= GLib.MAXUINT:
            raise ValueError('queue_capacity is out of range')
        if initializer is not None and not callable(initializer):
            raise TypeError('initializer must be a callable')

        name = thread_name_prefix or f'ThreadPoolExecutor-{next(self._numbers)}'
        self._pool = native.Pool(threads=min(max_workers, _MAX_THREADS), queue_limit=queue_capacity,
                                 scheduling=native.Scheduling.FIFO, name=name)
        try:
            blocking(self._pool.init, None)
        except GLib.Error as error:
            too_large = errors.matches(error, native.Error.TOO_LARGE)
            raise (ValueError if too_large else RuntimeError)(error.message) from error

        workers.adopt(self._pool, f'{name}_', workers.Exit.WITH_THREADS)
        self._initializer = (None if initializer is None
                             else _Initializer(self._pool, initializer, initargs))

    def _explain(self, error: GLib.Error) -> Exception:
        if self._initializer is not None and self._initializer.failed:
            return _new_broken_error()
        if errors.matches(error, native.Error.CLOSED):
            return RuntimeError('cannot schedule new futures after shutdown')
        if errors.matches(error, native.Error.TIMED_OUT, native.Error.FULL):
            return concurrent.futures.TimeoutError()
        return RuntimeError(error.message)

    def _submit(self, func: jobs.Function, args: object, kwargs: object,
                timeout_us: int) -> StandardFuture[Any]:
        future: StandardFuture[Any] = StandardFuture()
        token = next(jobs.tokens)
        _table[token] = future, func, args, kwargs, self._initializer
        try:
            future.handle = blocking(_submit, _dispatcher, self._pool, token, timeout_us, None)
        except GLib.Error as error:
            raise self._explain(error) from None
        return future

    def submit(self, fn: Callable[P, T], /, *args: P.args,
               **kwargs: P.kwargs) -> concurrent.futures.Future[T]:
        """Schedules fn(*args, **kwargs), waiting for room in the queue if need be."""
        if getattr(fn, '__code__', jobs.SUSPECT).co_flags & jobs.ASYNC:
            jobs.vet(fn)
        return self._submit(fn, args, kwargs, waiting.NO_LIMIT)

    def map(self, fn: Callable[..., T], *iterables: Iterable[Any], timeout: float | None = None,
            chunksize: int = 1, buffersize: int | None = None) -> Iterator[T]:
        """Submits all the calls, or buffersize of them ahead, and gives their results in order.

        The timeout also bounds the wait for room. If it ends there, the iterator raises on reaching
        the first call that was not submitted.
        """
        jobs.vet(fn)
        if buffersize is not None and buffersize < 1:
            raise ValueError('buffersize must be None or > 0')
        deadline = waiting.Deadline(timeout)
        no_kwargs: dict[str, object] = {}

        def futures() -> Iterator[Any]:
            for args in zip(*iterables):
                timeout_us = waiting.to_us(deadline.get_time_left())
                try:
                    future = self._submit(fn, args, no_kwargs, timeout_us)
                except concurrent.futures.TimeoutError as timed_out:
                    yield bulk.Refusal(timed_out)
                    return
                yield future

        def get_result(future: Any) -> Any:
            return future.result(deadline.get_time_left())

        return bulk.in_order(futures(), buffersize, get_result, lambda future: future.cancel())

    def _let_first_jobs_start(self) -> None:
        """Waits until each worker has had a job, or none is queued.

        The standard submit() waits for the thread that it starts, so cancel_futures spares those
        jobs there, and programs have come to rely on it.
        """
        stats = self._pool.get_stats()
        while stats.queued > 0 and stats.running + stats.executed < stats.threads:
            try:
                blocking(native.Pool.wait_idle, self._pool, _WAKE_US, None)
            except GLib.Error as error:
                if not errors.matches(error, native.Error.TIMED_OUT):
                    return
            stats = self._pool.get_stats()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Refuses further calls, cancels the queued ones if asked, and waits for the rest."""
        self._pool.close()
        if cancel_futures:
            self._let_first_jobs_start()
            # Ctrl-C is put off, or it could leave a discarded job's future pending for ever.
            with register_sigint_fallback(lambda: None):
                self._pool.cancel()
            if self._initializer is not None:
                self._initializer.cancel_waiting()

        if wait:
            try:
                blocking(native.Pool.shutdown, self._pool, None)
            except GLib.Error as error:
                raise RuntimeError(error.message) from error
