# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Python's timeouts, which are seconds or None, in the library's waits."""

import math
import time
from typing import Any

from gi.repository import GLib

from . import errors, native
from .signals import blocking

NO_LIMIT = -1


def to_us(timeout: float | None) -> int:
    if timeout is None:
        return NO_LIMIT
    return math.ceil(min(max(timeout, 0) * 1e6, 2 ** 62))


class Deadline:
    def __init__(self, timeout: float | None) -> None:
        self._end = None if timeout is None else time.monotonic() + timeout

    def get_time_left(self) -> float | None:
        return None if self._end is None else self._end - time.monotonic()


_wait = native.Dispatcher.wait


def settles(future: Any, timeout_us: int, cancellable: object = None) -> bool:
    """Waits for an Xex.Future, and gives whether that did not time out."""
    try:
        return blocking(_wait, future, timeout_us, cancellable)
    except GLib.Error as error:
        if errors.matches(error, native.Error.TIMED_OUT):
            return False
        raise
