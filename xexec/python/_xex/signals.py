# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Ctrl-C while the main thread is inside the library.

Python runs a signal's handler when the main thread next enters Python code, which is then one of
our callbacks. PyGObject would print and drop what the handler raises. A function cannot prevent
that, because the handler runs before its `try` begins, but a generator is resumed inside its own.
So callbacks on the main thread are generators. They leave the exception here and end the library's
call, and blocking() raises it.

Some code cannot be a generator, such as the constructor that PyGObject calls for a GLib.Error. It
prints through sys.excepthook, so blocking() listens there too, and every call that can throw an
error must go through blocking().
"""

import _thread
import functools
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator
from threading import get_ident
from types import MethodType, TracebackType
from typing import Any

from gi.repository import GLib

from . import native

_caught: list[BaseException] = []
_watching = False
_main_thread = threading.main_thread().ident


def on_main_thread() -> bool:
    return get_ident() == _main_thread


def detach(exception: BaseException) -> BaseException:
    """Takes the generator that caught an exception out of its traceback.

    traceback.clear_frames(), which unittest calls, would close it.
    """
    frames = exception.__traceback__
    return exception.with_traceback(frames and frames.tb_next)


def defer(exception: BaseException) -> None:
    """Has the main thread's current blocking() raise this."""
    _caught[:] = [exception]


def _raise(exception: BaseException) -> None:
    raise exception


def defer_to_main_loop(exception: BaseException) -> None:
    """Repeats it once the running source has returned, so that it acts as in a loop without us."""
    source = GLib.idle_source_new()
    source.set_priority(GLib.PRIORITY_HIGH)
    if isinstance(exception, KeyboardInterrupt):
        source.set_callback(_thread.interrupt_main, signal.SIGINT)
    else:
        source.set_callback(_raise, exception)
    source.attach(GLib.main_current_source().get_context())


def _check_signals() -> Generator[bool, object, None]:
    while True:
        try:
            while True:
                yield bool(_caught)
        except GeneratorExit:
            return
        except BaseException as exception:
            defer(detach(exception))


def _watch() -> None:
    global _watching
    _watching = True
    check = _check_signals()
    next(check)
    native.binding_set_interrupt_func(check.send, None)


def _forget_parent() -> None:
    # The thread that forked is the main one now.
    global _watching, _main_thread
    _watching = False
    _main_thread = get_ident()
    _caught.clear()


os.register_at_fork(after_in_child=_forget_parent)


def _rescue(print_it: Callable[..., object], kind: type[BaseException], exception: BaseException,
            frames: TracebackType | None) -> None:
    """Defers an interruption that PyGObject is about to drop from the call that blocking() made."""
    caller = sys._getframe().f_back
    in_conversion = frames is not None and frames.tb_frame.f_code is GLib.Error.__init__.__code__
    if (on_main_thread() and caller is not None and caller.f_code is blocking.__code__
            and (in_conversion or isinstance(exception, KeyboardInterrupt))):
        defer(exception)
    else:
        print_it(kind, exception, frames)


def blocking(call: Callable[..., Any], *args: object) -> Any:
    """Makes a call into the library that may sleep, run jobs or throw an error."""
    if get_ident() != _main_thread:
        return call(*args)
    if not _watching:
        _watch()

    print_it = sys.excepthook
    sys.excepthook = hook = MethodType(_rescue, print_it)
    try:
        return call(*args)
    finally:
        if sys.excepthook is hook:  # or else a job has set its own
            sys.excepthook = print_it
        if _caught:
            raise _caught.pop() from None


def guard(call: Callable[..., Any]) -> Callable[..., Any]:
    """Gives a function or method that makes the call through blocking()."""
    def guarded(*args: object, **kwargs: object) -> Any:
        return blocking(functools.partial(call, **kwargs), *args)

    guarded.__name__ = guarded.__qualname__ = call.__name__
    guarded.__doc__ = call.__doc__
    return guarded
