#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Reports how well each file under a folder compresses: compress-report.py DIR

A pool compresses the files, which zlib does without the interpreter's lock. One thread walks the
folder and waits whenever the pool is full, so a tree of any size takes little memory. The main loop
prints the results as they come, and Ctrl-C ends it at once.
"""

import os
import sys
import threading
import zlib
from collections.abc import Callable

import gi

gi.require_version('Xex', '1.0')
from gi.repository import GLib, Xex

BLOCK_SIZE = 1 << 20


def measure(path: bytes, stopping: threading.Event) -> tuple[int, int]:
    """Runs on a worker. Gives the file's size, and its size compressed."""
    compressor = zlib.compressobj()
    size = packed = 0
    with open(path, 'rb') as file:
        while not stopping.is_set() and (block := file.read(BLOCK_SIZE)):
            size += len(block)
            packed += len(compressor.compress(block))
    return size, packed + len(compressor.flush())


class Report:
    """Only the main thread touches it, so it needs no lock."""

    def __init__(self) -> None:
        self.size = self.packed = 0
        self.complete = True

    def print_line(self, size: int, packed: int, name: bytes) -> None:
        sys.stdout.buffer.write(b'%12d %12d  %s\n' % (size, packed, name))

    def add_file(self, path: bytes, size: int, packed: int) -> None:
        self.size += size
        self.packed += packed
        self.print_line(size, packed, path)

    def add_error(self, error: OSError) -> None:
        self.complete = False
        print(f'compress-report: {error}', file=sys.stderr)


def main(folder: bytes) -> int:
    loop = GLib.MainLoop()
    report = Report()
    stopping = threading.Event()
    pool = Xex.Pool(queue_limit=16)
    to_main = Xex.OwnerExecutor(queue_size=64)
    to_main.attach(None)

    def visit(path: bytes) -> None:
        try:
            to_main.post_with_context(report.add_file, path, *measure(path, stopping))
        except OSError as error:
            error.filename = os.fsdecode(path)
            to_main.post_with_context(report.add_error, error)

    def walk() -> None:
        def on_error(error: OSError) -> None:
            to_main.post_with_context(report.add_error, error)

        for parent, _, names in os.walk(folder, onerror=on_error):
            for name in names:
                path = os.path.join(parent, name)
                if os.path.isfile(path) and not os.path.islink(path):
                    pool.post_with_context(unless_stopping, visit, path)
        pool.wait_idle()
        to_main.stop()

    def unless_stopping(func: Callable[..., None], *args: object) -> None:
        try:
            func(*args)
        except GLib.Error:
            # The pool and the executor have been closed under it.
            if not stopping.is_set():
                raise

    to_main.wait_async(None, lambda *_: loop.quit())
    walker = threading.Thread(target=unless_stopping, args=[walk])
    with pool:
        try:
            walker.start()
            loop.run()
        finally:
            stopping.set()
            pool.cancel()
            to_main.abort()
    walker.join()

    to_main.wait()  # raises what a job on the main loop raised, such as a failure to write
    report.print_line(report.size, report.packed, b'total')
    return 0 if report.complete else 1


if __name__ == '__main__':
    if len(sys.argv) != 2:
        sys.exit('Usage: compress-report.py DIR')
    try:
        sys.exit(main(os.fsencode(sys.argv[1])))
    except KeyboardInterrupt:
        sys.exit(130)
