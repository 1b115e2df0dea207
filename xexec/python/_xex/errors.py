# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Between exceptions and GLib.Error."""

import traceback
from collections.abc import Callable
from types import TracebackType
from typing import Any

from gi.repository import Gio, GLib

from . import native

# The domain of a job's exception when the library holds it.
DOMAIN = 'xex-python-exception'


def _to_utf8(text: str) -> str:
    return text.replace('\0', r'\0').encode(errors='backslashreplace').decode()


def to_error(exception: BaseException) -> GLib.Error:
    """Its message is the exception's last line and then the traceback, for whoever gets only it."""
    if isinstance(exception, GLib.Error):
        return GLib.Error(_to_utf8(str(exception.message)), exception.domain, exception.code)

    summary = ''.join(traceback.format_exception_only(type(exception), exception))
    frames = ''.join(traceback.format_tb(exception.__traceback__))
    message = f'{summary}Traceback (most recent call last):\n{frames}' if frames else summary
    return GLib.Error(_to_utf8(message.rstrip()), DOMAIN, 0)


def cancellation(message: str) -> GLib.Error:
    return GLib.Error.new_literal(Gio.io_error_quark(), message, Gio.IOErrorEnum.CANCELLED)


def is_cancellation(error: GLib.Error) -> bool:
    return error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)


def matches(error: GLib.Error, *codes: int) -> bool:
    """Whether it is one of those values of Xex.Error."""
    return any(error.matches(native.error_quark(), code) for code in codes)


# The value of a job that has not returned.
NOTHING = object()


class Outcome:
    """What a job returned or raised. The library would keep neither's identity."""

    value = NOTHING
    _failure: tuple[BaseException, TracebackType | None, str] | None = None

    @property
    def failed(self) -> bool:
        return self._failure is not None

    def fail(self, exception: BaseException, error: GLib.Error) -> None:
        self._failure = exception, exception.__traceback__, error.message

    def stands_for(self, error: GLib.Error) -> bool:
        """Whether the library's error is this job's failure, and not one of the call's own."""
        return self._failure is not None and self._failure[2] == error.message

    def original(self, error: GLib.Error) -> BaseException:
        """The exception that the library's error came from, or else that error."""
        if self._failure is None or not self.stands_for(error):
            return error
        # Each raise would otherwise add its frames to those of the one before.
        return self._failure[0].with_traceback(self._failure[1])

    def replacing_error(self, call: Callable[..., Any], *args: object) -> Any:
        """Makes a call that may report the job's failure, and raises the original in its place."""
        try:
            return call(*args)
        except GLib.Error as error:
            original = self.original(error)
        # Out here, so that the original keeps its own context.
        raise original
