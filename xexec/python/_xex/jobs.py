# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""The table of Python jobs, which the library knows only by their tokens.

The table has no order and no limit. An entry lasts from just before the library is asked to accept
its job until the library hands the token back, to be run or discarded.
"""

import functools
import inspect
import itertools
from collections.abc import Callable
from types import CoroutineType, SimpleNamespace
from typing import Any, NoReturn

from gi.repository import GLib

from . import errors, native
from .errors import Outcome
from .signals import blocking

Function = Callable[..., Any]

# An entry is (func, args, outcome). A post without arguments may be func alone, to save the tuple.
table: dict[int, Any] = {}
tokens = itertools.count()

ASYNC = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR

# `getattr(func, '__code__', SUSPECT).co_flags & ASYNC` is 0 for the usual jobs, which then need no
# call to vet().
SUSPECT = SimpleNamespace(co_flags=ASYNC)


def _refuse_async(func: object) -> NoReturn:
    raise TypeError(f'{func!r} is asynchronous, and would not run as a job')


def vet(func: object) -> None:
    """Raises TypeError for what cannot be a job. `inspect` would take as long as a whole post."""
    code = getattr(func, '__code__', None)
    if code is not None:
        if code.co_flags & ASYNC:
            _refuse_async(func)
    elif not callable(func):
        raise TypeError(f'a job must be callable, not {type(func).__name__}')
    elif isinstance(func, functools.partial):
        vet(func.func)


def refuse_coroutine(func: object, coroutine: Any) -> NoReturn:
    """For a job that turns out to be asynchronous only when it is called."""
    coroutine.close()
    _refuse_async(func)


def add(func: Function, args: tuple[Any, ...], outcome: Outcome | None = None) -> int:
    """Gives the job's token, which must go straight to the library."""
    if getattr(func, '__code__', SUSPECT).co_flags & ASYNC:
        vet(func)
    table[token := next(tokens)] = func, args, outcome
    return token


def admit(call: Function, dispatcher: object, target: object, token: int, *options: object) -> Any:
    """Calls a method of Xex.Dispatcher that may sleep, with options that came from the user."""
    try:
        return blocking(call, dispatcher, target, token, *options)
    except (TypeError, ValueError, OverflowError):
        # PyGObject turned an option down, so the library never had the token.
        table.pop(token, None)
        raise


def fail(exception: BaseException, outcome: Outcome | None) -> GLib.Error:
    """Tells the library that the running job has raised this."""
    error = errors.to_error(exception)
    native.Dispatcher.fail_job(error)
    if outcome is not None:
        outcome.fail(exception, error)
    return error


def new_dispatcher(dispatch: Function, *data: object) -> Any:
    """Makes an Xex.Dispatcher for the jobs of this table."""
    dispatcher = native.Dispatcher.new(dispatch, *data)
    # Being built in, pop() cannot be interrupted. The None is its default.
    dispatcher.set_discard_func(table.pop, None)
    return dispatcher


def run(token: int) -> bool:
    """Runs a job on a thread that handles no signals."""
    entry = table.pop(token)
    func, args, outcome = entry if type(entry) is tuple else (entry, (), None)
    try:
        value = func(*args)
        if type(value) is CoroutineType:
            refuse_coroutine(func, value)
        if outcome is not None:
            outcome.value = value
    except BaseException as exception:
        fail(exception, outcome)
    return True
