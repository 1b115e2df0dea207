# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Running an executor's jobs, on a thread that may be the main one."""

import weakref
from collections.abc import Generator
from types import CoroutineType
from typing import Any

from gi.repository import GLib

from . import errors, jobs, native, signals
from .errors import Outcome


class _SyncOutcome(Outcome):
    """Unlike a future's, its failure counts for the executor too."""


class Runner:
    """The Python side of one executor.

    The garbage collector cannot see what the library holds, and an exception may lead back to the
    executor. So only the executor owns this, and every other reference between them is weak.
    """

    def __init__(self, executor: Any) -> None:
        self._get_executor = executor.weak_ref()
        self._stored = Outcome()
        self._first_of_pump: Outcome | None = None
        self.dispatcher = self._new_dispatcher()
        self._spares: list[Any] = []
        _runners.add(self)

    def _new_dispatcher(self) -> Any:
        generator = _run_jobs(weakref.ref(self))
        next(generator)
        return jobs.new_dispatcher(type(generator).send, generator)

    def note_failure(self, exception: BaseException, error: GLib.Error) -> None:
        """Keeps the exception if the library may yet report its error."""
        if self._first_of_pump is not None and not self._first_of_pump.failed:
            self._first_of_pump.fail(exception, error)
        if not self._stored.failed:
            if self._get_executor().get_error_policy() == native.ErrorPolicy.STOP:
                self._stored.fail(exception, error)

    def call(self, call: jobs.Function, *args: object) -> Any:
        """Makes a call that may give the stored error."""
        return self._stored.replacing_error(signals.blocking, call, *args)

    def pump(self, call: jobs.Function, *args: object) -> Any:
        """Makes a call that may also give the first error of the jobs that it runs."""
        outer = self._first_of_pump
        if outer is not None:
            return self.call(call, *args)  # which will be refused

        self._first_of_pump = first = Outcome()
        try:
            return signals.blocking(call, *args)
        except GLib.Error as error:
            original = (first if first.stands_for(error) else self._stored).original(error)
        finally:
            self._first_of_pump = None
        raise original

    def run_sync(self, executor: Any, cancellable: object, func: jobs.Function,
                 args: tuple[Any, ...]) -> Any:
        if not executor.is_owner_thread():
            return _run_sync(self.dispatcher, executor, cancellable, func, args)

        # Inside a pump the job runs at once, while the usual generator may be busy with its caller.
        dispatcher = self._spares.pop() if self._spares else self._new_dispatcher()
        try:
            return _run_sync(dispatcher, executor, cancellable, func, args)
        finally:
            self._spares.append(dispatcher)

    def abort(self) -> None:
        executor = self._get_executor()
        if executor is not None:
            executor.abort()


_runners: weakref.WeakSet[Runner] = weakref.WeakSet()


def _run_sync(dispatcher: object, executor: object, cancellable: object, func: jobs.Function,
              args: tuple[Any, ...]) -> Any:
    outcome = _SyncOutcome()
    outcome.replacing_error(signals.blocking, native.Dispatcher.run_sync, dispatcher, executor,
                            jobs.add(func, args, outcome), cancellable)
    return outcome.value


def abort_all() -> None:
    for runner in list(_runners):
        runner.abort()


def _fail(exception: BaseException, outcome: Outcome | None, runner: Runner | None) -> None:
    error = jobs.fail(exception, outcome)
    counts = outcome is None or isinstance(outcome, _SyncOutcome)
    if counts and runner is not None and not errors.is_cancellation(error):
        runner.note_failure(exception, error)


def _end_pump(interruption: BaseException, in_job: bool) -> None:
    if in_job:
        # It is no failure of the job's, so it must not close the executor.
        native.Dispatcher.fail_job(errors.cancellation('executor: the job was interrupted'))

    if native.Dispatcher.end_pump():
        signals.defer_to_main_loop(interruption)
    else:
        signals.defer(interruption)


def _run_jobs(get_runner: weakref.ref[Runner]) -> Generator[bool, int, None]:
    """jobs.run() as a generator that is sent the tokens: the signals module says why.

    A handler can raise at a resumption, a call or a backward jump, and all of those must be inside
    the outer `try`. `started` says whether the library's last token has been received.
    """
    take = jobs.table.pop
    func: Any
    args: Any
    token = outcome = interruption = None
    started = False

    while True:
        try:
            if interruption is not None:
                _end_pump(signals.detach(interruption), in_job=token is not None)
                token = func = args = outcome = value = interruption = None

            while True:
                answer, started = started, False
                token = yield answer
                started = True
                func = take(token)
                try:
                    if type(func) is tuple:
                        func, args, outcome = func
                        value = func(*args)
                    else:
                        value = func()
                    if value is not None and type(value) is CoroutineType:
                        jobs.refuse_coroutine(func, value)
                    if outcome is not None:
                        outcome.value = value
                except BaseException as exception:
                    if isinstance(exception, KeyboardInterrupt) and signals.on_main_thread():
                        raise
                    _fail(signals.detach(exception), outcome, get_runner())
                token = func = args = outcome = value = None
        except GeneratorExit:
            return
        except BaseException as exception:
            interruption = exception
