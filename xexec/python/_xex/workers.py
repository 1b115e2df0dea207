# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""A pool's threads as Python threads, and the interpreter's exit."""

import atexit
import contextlib
import enum
import functools
import threading
from typing import Any

from gi.repository import GLib

from . import errors, native, pumping
from .signals import blocking


class Exit(enum.IntEnum):
    """When a pool that is still running is shut down."""

    WITH_THREADS = 0  # before any atexit handler, as the standard ThreadPoolExecutor promises
    AFTER_THREADS = 1  # once no thread that Python waits for can use it any more


def _serve(name_prefix: str, index: int) -> None:
    thread = threading.current_thread()
    thread.name = f'{name_prefix}{index}'
    # Python takes a foreign thread for a daemon, and a thread that a job starts would inherit that.
    setattr(thread, '_daemonic', False)
    try:
        native.binding_serve()
    finally:
        # Before Python 3.13 the Thread object of a foreign thread is listed for ever.
        getattr(threading, '_active').pop(threading.get_ident(), None)


def adopt(pool: Any, name_prefix: str, when: Exit) -> None:
    """Must come before the pool's first Python job. Only the first call for a pool counts."""
    native.binding_wrap_workers(pool, when, functools.partial(_serve, name_prefix))


def _shut_down_pools(when: Exit) -> None:
    try:
        blocking(native.binding_shut_down_pools, when)
    except GLib.Error as error:
        if not errors.matches(error, native.Error.WOULD_DEADLOCK):
            raise
        # A job is waiting for this thread to pump, which it never will again.
        pumping.abort_all()
        blocking(native.binding_shut_down_pools, when)


atexit.register(_shut_down_pools, Exit.AFTER_THREADS)
atexit.register(_shut_down_pools, Exit.WITH_THREADS)  # for any made since
with contextlib.suppress(RuntimeError):  # which says that the exit has begun
    getattr(threading, '_register_atexit')(_shut_down_pools, Exit.WITH_THREADS)
