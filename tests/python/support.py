# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""What the Python tests share."""

import contextlib
import faulthandler
import gc
import os
import subprocess
import sys
import textwrap
import threading
import time
import traceback
import unittest
from unittest import mock

import gi

gi.require_version('Xex', '1.0')
from gi.repository import Gio, GLib, Xex

from _xex import jobs, thread_pool

__all__ = ['Gio', 'GLib', 'Xex']

# Only a test that has hung takes this many seconds.
PATIENCE = 60

PRELUDE = '''\
import atexit, gc, os, sys, threading, time
import gi
gi.require_version('Xex', '1.0')
from gi.repository import Gio, GLib, Xex
'''


class Boom(Exception):
    pass


def explode(exception=None):
    raise exception or Boom('boom')


def identity(value):
    return value


def frames_of(exception):
    return [frame.name for frame in traceback.extract_tb(exception.__traceback__)]


def iterate_until(condition):
    while not condition():
        GLib.MainContext.default().iteration(True)


def poll_until(condition):
    while not condition():
        time.sleep(0.001)


class Gate:
    """A job that holds its thread until it is opened."""

    def __init__(self):
        self.entered = threading.Event()
        self._opened = threading.Event()
        self.open = self._opened.set

    def __call__(self):
        self.entered.set()
        self._opened.wait()


class Thread(threading.Thread):
    """Starts at once, and gives its function's outcome."""

    def __init__(self, func, *args):
        super().__init__()
        self._call = lambda: func(*args)
        self._value = self._exception = None
        self.start()

    def run(self):
        try:
            self._value = self._call()
        except BaseException as exception:
            self._exception = exception

    def result(self):
        self.join()
        if self._exception is not None:
            raise self._exception
        return self._value


class TestCase(unittest.TestCase):
    """Fails if an exception is printed and dropped, or if a job is never let go."""

    def setUp(self):
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        self.addCleanup(faulthandler.cancel_dump_traceback_later)

        self.printed = []
        for hook in 'excepthook', 'unraisablehook':
            patch = mock.patch.object(sys, hook, lambda *args: self.printed.append(args))
            patch.start()
            self.addCleanup(patch.stop)
        self.addCleanup(self.check_nothing_is_left)

    def check_nothing_is_left(self):
        gc.collect()
        self.assertEqual(self.printed, [])
        self.assertEqual((jobs.table, thread_pool._table), ({}, {}))

    def new_pool(self, threads=2, **properties):
        pool = Xex.Pool(threads=threads, **properties)
        self.addCleanup(pool.shutdown)
        return pool

    def new_executor(self, **properties):
        executor = Xex.OwnerExecutor(**properties)
        self.addCleanup(self.discard_jobs, executor)
        return executor

    def discard_jobs(self, executor):
        executor.abort()
        # It takes a pump to destroy them, which may also report a failure that the test has seen.
        with contextlib.suppress(Exception):
            executor.drain_pending()
        while GLib.MainContext.default().iteration(False):
            pass

    def hold(self, submit):
        """Occupies a thread through submit(job), until the gate is opened or the test ends."""
        gate = Gate()
        self.addCleanup(gate.open)
        submit(gate)
        gate.entered.wait()
        return gate

    @contextlib.contextmanager
    def assert_error(self, code):
        domain = Gio.io_error_quark() if isinstance(code, Gio.IOErrorEnum) else Xex.error_quark()
        with self.assertRaises(GLib.Error) as caught:
            yield
        self.assertTrue(caught.exception.matches(domain, code), caught.exception)

    def catch(self, func, *args):
        """Unlike assertRaises(), it leaves the traceback on the exception."""
        try:
            func(*args)
        except BaseException as exception:
            return exception
        self.fail('nothing was raised')

    def run_script(self, code, prelude=PRELUDE, quiet=True):
        """Runs it in a fresh interpreter, which must succeed. Gives its output, or else its log."""
        env = os.environ if quiet else {**os.environ, 'G_DEBUG': ''}
        result = subprocess.run([sys.executable, '-c', prelude + textwrap.dedent(code)], env=env,
                                capture_output=True, text=True, timeout=PATIENCE - 5)
        self.assertEqual(result.returncode, 0, result.stderr)
        if not quiet:
            return result.stderr
        self.assertEqual(result.stderr, '')
        return result.stdout.strip()
