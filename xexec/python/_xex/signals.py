# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Ctrl-C while the main thread is inside the library.

Python runs a signal's handler when the main thread next enters Python code, which is then one of
our callbacks. PyGObject would print and drop what the handler raises. A function cannot prevent
that, because the handler runs before its `try` begins, but a generator is resumed inside its own.
So callbacks on the main thread are generators. They leave the exception here and end the library's
call, and blocking() raises it.
"""

import _thread
import os
import signal
import threading
from collections.abc import Callable, Generator
from typing import Any

from gi.repository import GLib

from . import native

_caught: list[BaseException] = []
_watching = False


def on_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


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
    interrupted = False
    while True:
        try:
            while True:
                yield interrupted
                interrupted = False
        except GeneratorExit:
            return
        except BaseException as exception:
            defer(detach(exception))
            interrupted = True


def _watch() -> None:
    global _watching
    _watching = True
    check = _check_signals()
    next(check)
    native.binding_set_interrupt_func(check.send, None)


def _forget_parent() -> None:
    # The thread that forked is the main one now.
    global _watching
    _watching = False
    _caught.clear()


os.register_at_fork(after_in_child=_forget_parent)


def blocking(call: Callable[..., Any], *args: object) -> Any:
    """Makes a call into the library that may sleep or run jobs."""
    if not _watching and on_main_thread():
        _watch()
    try:
        return call(*args)
    finally:
        if _caught and on_main_thread():
            raise _caught.pop() from None
