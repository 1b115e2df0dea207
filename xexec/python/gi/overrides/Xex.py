# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Makes the xexec library behave as Python programmers expect. The manual has the guide."""

import functools
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeVar

from gi.overrides import override
from gi.repository import Gio, GLib

from _xex import awaiting, bulk, jobs, native, pumping, waiting, workers
from _xex.awaiting import spawn
from _xex.errors import NOTHING, Outcome
from _xex.jobs import ASYNC, SUSPECT, Function, add, admit, table, tokens
from _xex.signals import blocking, guard
from _xex.thread_pool import ThreadPoolExecutor

__all__ = ['Future', 'OwnerExecutor', 'Pool', 'ThreadPoolExecutor', 'spawn']

T = TypeVar('T')

# Looking a name up in a gi.repository module takes as long as a post.
_Cancellable = Gio.Cancellable
_Dispatcher = native.Dispatcher
_try_post = _Dispatcher.try_post_home
_post_with_context = _Dispatcher.post_with_context
_call = _Dispatcher.call
_submit = _Dispatcher.submit
_wait = _Dispatcher.wait
_is_settled = _Dispatcher.is_settled
_get_value = native.Future.get_value

# The code object that try_post() last found not to be asynchronous, so that posting one function
# again skips the check. Unlike the function it cannot change, and it keeps no job's data alive.
_plain_code: object = object()

# From Python 3.12 on, several threads can be computing one cached_property.
_homing = threading.RLock()

# Pool.map() hands the interpreter to the workers and back once a window, which takes tens of µs.
_WINDOW_PER_THREAD = 64


def _split(first: object, args: tuple[Any, ...]) -> tuple[Any, Any, tuple[Any, ...]]:
    """Gives the cancellable, the job and its arguments. The first may have been left out."""
    if args and (first is None or isinstance(first, _Cancellable)):
        return first, args[0], args[1:]
    return None, first, args


@override
class Future(native.Future):
    """The outcome of one job. It can be awaited."""

    # Only set for a Python job. A dictionary to hold it would be a tenth of a submit().
    __slots__ = ('_outcome',)
    _outcome: Outcome

    wait_finish = guard(native.Future.wait_finish)

    def done(self) -> bool:
        """Whether it has settled."""
        return self.get_state() > native.FutureState.RUNNING

    def wait(self, timeout_us: int = waiting.NO_LIMIT,
             cancellable: Gio.Cancellable | None = None) -> bool:
        """Waits until it has settled, whatever the outcome."""
        return blocking(_wait, self, timeout_us, cancellable)

    def result(self, timeout: float | None = None) -> Any:
        """Waits, and returns what the job returned or raises what it raised.

        After `timeout` seconds it raises TimeoutError.
        """
        outcome = getattr(self, '_outcome', None)
        if outcome is not None and outcome.value is not NOTHING and _is_settled(self):
            return outcome.value

        if timeout is None:
            blocking(_wait, self, waiting.NO_LIMIT, None)
        elif not waiting.settles(self, waiting.to_us(timeout)):
            raise TimeoutError()

        if outcome is None:
            return blocking(_get_value, self)
        if outcome.value is NOTHING:
            outcome.replacing_error(blocking, _get_value, self)
        return outcome.value

    def get_value(self) -> Any:
        """result() with no timeout."""
        return self.result()

    def get_int(self) -> int:
        """Like result(), for a result that must be an int."""
        if hasattr(self, '_outcome') and isinstance(value := self.result(), int):
            return value
        return blocking(native.Future.get_int, self)

    def on_done(self, executor: 'OwnerExecutor', func: Function, /, *args: object) -> bool:
        """Runs func(future, *args) as a job of the executor once this has settled."""
        if not isinstance(executor, OwnerExecutor):
            raise TypeError(f'expected an Xex.OwnerExecutor, not {type(executor).__name__}')
        token = add(func, (self, *args), Outcome())
        return blocking(_Dispatcher.on_done, executor._dispatcher, executor, token, self)

    def __await__(self) -> Generator[Any, None, Any]:
        if not self.done():
            yield from awaiting.wait(self)
        return self.result()


def _submit_job(pool: 'Pool', func: Function, args: tuple[Any, ...], timeout_us: int,
                cancellable: Gio.Cancellable | None) -> Future:
    token = add(func, args, outcome := Outcome())
    future = blocking(_submit, pool._dispatcher, pool, token, timeout_us, cancellable)
    future._outcome = outcome
    return future


class _Target:
    """What an executor and a pool have in common."""

    def _new_dispatcher(self) -> Any:
        raise NotImplementedError

    @functools.cached_property
    def _dispatcher(self) -> Any:
        # Not made in __init__(), which an object from new() or from C never runs.
        new = self._new_dispatcher()
        with _homing:
            if '_dispatcher' not in self.__dict__:
                new.set_home(self)
            return self.__dict__.setdefault('_dispatcher', new)

    def try_post(self, func: Function, /, *args: object) -> bool:
        """Queues func(*args) if there is room now."""
        # This is add(), written out because its calls would be a quarter of a post and its run.
        global _plain_code
        if (code := getattr(func, '__code__', SUSPECT)) is not _plain_code:
            if code.co_flags & ASYNC:
                jobs.vet(func)
            else:
                _plain_code = code
        table[token := next(tokens)] = (func, args, None) if args else func
        if (refusal := _try_post(self._dispatcher, token)) is None:
            return True
        try:
            raise refusal
        finally:
            del refusal  # or its traceback would make a cycle

    def post_with_context(self, first: Gio.Cancellable | Function | None, /, *args: object) -> bool:
        """post_with_context([cancellable,] func, *args) queues the job, waiting for room."""
        cancellable, func, args = _split(first, args)
        return blocking(_post_with_context, self._dispatcher, self, add(func, args), cancellable)

    def post_with_timeout(self, timeout_us: int, func: Function, /, *args: object) -> bool:
        """Queues func(*args), waiting for room for at most that many microseconds."""
        token = add(func, args)
        return admit(_Dispatcher.post_with_timeout, self._dispatcher, self, token, timeout_us)


@override
class OwnerExecutor(_Target, native.OwnerExecutor):
    """A bounded queue of jobs for one thread."""

    new = staticmethod(guard(native.OwnerExecutor.new))
    init = guard(Gio.Initable.init)
    assert_owner_thread = guard(native.OwnerExecutor.assert_owner_thread)
    bind_thread = guard(native.OwnerExecutor.bind_thread)
    post_finish = guard(native.OwnerExecutor.post_finish)

    def __init__(self, **properties: object) -> None:
        native.OwnerExecutor.__init__(self, **properties)
        self.init(None)

    @functools.cached_property
    def _runner(self) -> pumping.Runner:
        return self.__dict__.setdefault('_runner', pumping.Runner(self))

    def _new_dispatcher(self) -> Any:
        return self._runner.dispatcher

    def post_async(self, func: Function, /, *args: object,
                   cancellable: Gio.Cancellable | None = None,
                   callback: Callable[['OwnerExecutor', Gio.AsyncResult], object] | None = None
                   ) -> None:
        """Queues func(*args) once there is room, without blocking. Finish with post_finish()."""
        token = add(func, args)
        admit(_Dispatcher.post_async, self._dispatcher, self, token, cancellable, callback)

    def call(self, first: Gio.Cancellable | Function | None, /, *args: object) -> Future:
        """call([cancellable,] func, *args) queues the job, waiting for room."""
        cancellable, func, args = _split(first, args)
        token = add(func, args, outcome := Outcome())
        future = blocking(_call, self._dispatcher, self, token, cancellable)
        future._outcome = outcome
        return future

    def run_sync(self, first: Gio.Cancellable | Function | None, /, *args: object) -> Any:
        """run_sync([cancellable,] func, *args) runs the job on the owner, and gives its outcome."""
        return self._runner.run_sync(self, *_split(first, args))

    def run(self) -> bool:
        """Runs jobs, sleeping when there are none, until the executor is terminal."""
        return self._runner.call(native.OwnerExecutor.run, self)

    def run_one(self) -> bool:
        """Runs the next job, and gives whether there was one."""
        return self._runner.pump(native.OwnerExecutor.run_one, self)

    def drain_pending(self, max_jobs: int = GLib.MAXINT) -> int:
        """Runs jobs until there are none or max_jobs have run, and gives their number."""
        return self._runner.pump(native.OwnerExecutor.drain_pending, self, max_jobs)

    def drain_for(self, budget_us: int) -> int:
        """Like drain_pending(), limited by time."""
        return self._runner.pump(native.OwnerExecutor.drain_for, self, budget_us)

    def wait(self, cancellable: Gio.Cancellable | None = None) -> bool:
        """Waits until the executor is terminal."""
        return self._runner.call(native.OwnerExecutor.wait, self, cancellable)

    def wait_finish(self, result: Gio.AsyncResult) -> bool:
        """Finishes wait_async()."""
        return self._runner.call(native.OwnerExecutor.wait_finish, self, result)


@override
class Pool(_Target, native.Pool):
    """Worker threads with a bounded queue. Leaving its `with` block shuts it down."""

    new = staticmethod(guard(native.Pool.new))
    new_fifo = staticmethod(guard(native.Pool.new_fifo))
    init = guard(Gio.Initable.init)
    run_finish = guard(native.Pool.run_finish)
    shutdown_finish = guard(native.Pool.shutdown_finish)

    def __init__(self, **properties: object) -> None:
        native.Pool.__init__(self, **properties)
        self.init(None)

    def _adopt(self) -> None:
        workers.adopt(self, f'{self.get_name() or "xexec"}-', workers.Exit.AFTER_THREADS)

    def _new_dispatcher(self) -> Any:
        self._adopt()
        return jobs.new_dispatcher(jobs.run)

    def __enter__(self) -> 'Pool':
        return self

    def __exit__(self, *exc_info: object) -> None:
        if self.is_worker_thread():
            self.close()
        else:
            self.shutdown()

    def try_submit(self, func: Function, /, *args: object) -> Future:
        """Queues func(*args) if there is room now."""
        return _submit_job(self, func, args, 0, None)

    def submit(self, first: Gio.Cancellable | Function | None, /, *args: object) -> Future:
        """submit([cancellable,] func, *args) queues the job, waiting for room."""
        if callable(first):
            return _submit_job(self, first, args, waiting.NO_LIMIT, None)
        cancellable, func, args = _split(first, args)
        return _submit_job(self, func, args, waiting.NO_LIMIT, cancellable)

    def run_async(self, *args: Any, **kwargs: Any) -> Any:
        """Runs an Xex.Runnable on a worker. Finish with run_finish()."""
        self._adopt()
        return native.Pool.run_async(self, *args, **kwargs)

    def map(self, func: Callable[..., T], iterable: Iterable[Any], /, *iterables: Iterable[Any],
            window: int | None = None) -> Iterator[T]:
        """Like the built-in map(), with at most `window` jobs submitted ahead of the consumer."""
        jobs.vet(func)
        if window is None:
            window = min(self.get_capacity(), _WINDOW_PER_THREAD * self.get_threads())
        elif window < 1:
            raise ValueError('window must be positive')

        def submit(args: tuple[Any, ...]) -> Future:
            return _submit_job(self, func, args, waiting.NO_LIMIT, None)

        return bulk.lazy_map(submit, zip(iterable, *iterables), window)

    def reduce_tree(self, func: Callable[[T, T], T], items: Iterable[T], /) -> T | None:
        """Combines neighbours, round by round, carrying an odd last item up. No items give None."""
        jobs.vet(func)
        return bulk.reduce_tree(self, func, items)

    def for_each(self, n: int, n_chunks: int, first: Gio.Cancellable | Function | None, /,
                 *args: object) -> bool:
        """for_each(n, n_chunks, [cancellable,] func, *args) calls func(begin, end, *args)."""
        cancellable, func, args = _split(first, args)
        jobs.vet(func)
        self._adopt()
        bulk.for_each(self, n, n_chunks, cancellable, func, args)
        return True

    def wait_idle(self, timeout_us: int = waiting.NO_LIMIT,
                  cancellable: Gio.Cancellable | None = None) -> bool:
        """Waits until no job is queued or running, and leaves the pool open."""
        return blocking(native.Pool.wait_idle, self, timeout_us, cancellable)

    def wait(self, timeout_us: int = waiting.NO_LIMIT,
             cancellable: Gio.Cancellable | None = None) -> bool:
        """Waits until the closed pool has drained."""
        return blocking(native.Pool.wait, self, timeout_us, cancellable)

    def shutdown(self, cancellable: Gio.Cancellable | None = None) -> bool:
        """Closes the pool, waits for its jobs and joins its workers."""
        return blocking(native.Pool.shutdown, self, cancellable)
