# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""test_checksum_tree.py PROGRAM: holds checksum-tree against sha256sum itself."""

import contextlib
import os
import pathlib
import pty
import random
import re
import signal
import socket
import subprocess
import sys
import tempfile
import termios
import time
import unittest

PROGRAM = os.path.abspath(sys.argv.pop(1))
STATISTICS = re.compile(
    rb'pool: (?P<threads>\d+) threads, (?P<submitted>\d+) submitted, (?P<executed>\d+) executed, '
    rb'(?P<stolen>\d+) stolen, (?P<cancelled>\d+) cancelled')
PATIENCE = 60
MIB = 1 << 20

# Sparse, so it takes no room, and far too long to hash within PATIENCE.
ENDLESS = 1 << 40

# Root reads any file unless it gives these capabilities up.
CAPABILITIES = '-dac_override,-dac_read_search'
UNPRIVILEGED = (['setpriv', f'--bounding-set={CAPABILITIES}', f'--inh-caps={CAPABILITIES}']
                if os.geteuid() == 0 else [])

os.environ['LC_ALL'] = 'C'


def write(path, contents=b'contents'):
    path = pathlib.Path(os.fsdecode(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents)


def write_sparse(path, size):
    write(path, b'')
    os.truncate(path, size)


def sha256sum(*paths):
    return subprocess.check_output(['sha256sum', '--', *paths])


def expected_for(folder):
    found = subprocess.check_output(['find', '-H', folder, '-type', 'f', '-print0'])
    return sha256sum(*sorted(found.split(b'\0')[:-1]))


def run(*args, prefix=(), stdout=subprocess.PIPE):
    return subprocess.run([*prefix, PROGRAM, *args], stdout=stdout, stderr=subprocess.PIPE,
                          timeout=PATIENCE)


@contextlib.contextmanager
def running(*args, stderr=subprocess.PIPE):
    with subprocess.Popen([PROGRAM, *args], stdout=subprocess.PIPE, stderr=stderr) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until_read(process, size):
    """Waits until the process is at least that far into some file."""
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        for info in pathlib.Path(f'/proc/{process.pid}/fdinfo').iterdir():
            with contextlib.suppress(FileNotFoundError):
                if int(info.read_text().split()[1]) >= size:
                    return
        time.sleep(0.01)
    raise AssertionError(f'it never read {size} bytes of a file')


def peak_memory(process):
    status = pathlib.Path(f'/proc/{process.pid}/status').read_text()
    return int(re.search(r'VmHWM:\s*(\d+) kB', status)[1]) * 1024


class TreeTestCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(scratch.name)
        os.mkdir('tree')

    def statistics(self, stderr, messages=()):
        """Checks that stderr is the messages, in any order, then the statistics."""
        *lines, last, rest = stderr.split(b'\n')
        self.assertEqual(rest, b'')
        self.assertCountEqual(lines, [b'checksum-tree: ' + message for message in messages])
        match = STATISTICS.fullmatch(last)
        self.assertIsNotNone(match, last)
        return {name: int(value) for name, value in match.groupdict().items()}

    def assert_matches(self, folder='tree', *options):
        result = run(*options, folder)
        self.assertEqual(result.stdout, expected_for(folder))
        self.assertEqual(result.returncode, 0, result.stderr)
        statistics = self.statistics(result.stderr)
        self.assertEqual(statistics['executed'], result.stdout.count(b'\n'))
        return statistics


class Output(TreeTestCase):
    def test_sizes(self):
        data = random.Random(1).randbytes(3 * MIB)
        for size in 0, 1, 55, 56, 64, 65535, 65536, 65537, len(data):
            write(f'tree/{size}', data[:size])
        self.assert_matches()

    def test_every_byte_in_a_name(self):
        for byte in set(range(1, 256)) - {ord('/')}:
            write(b'tree/a%cb' % byte, bytes([byte]))
        self.assert_matches()

    def test_odd_names(self):
        for name in ('-', ' lead', 'trail ', '%s%n', '.hidden', 'été', '\\\n\r', 'a\nb/c',
                     'n' * 255):
            write(f'tree/{name}'.encode())
        self.assert_matches()

    def test_order_is_of_whole_paths(self):
        for name in 'a/b', 'a.b', 'a-b/c', 'a0', 'B', 'a b':
            write(f'tree/{name}')
        self.assert_matches()

    def test_more_files_than_the_queues_hold(self):
        for i in range(2000):
            write(f'tree/{i % 7}/{i % 3}/{i}', str(i).encode())
        for threads in 1, 2, 16:
            with self.subTest(threads=threads):
                statistics = self.assert_matches('tree', f'--threads={threads}')
                self.assertEqual(statistics['threads'], threads)

    def test_only_regular_files(self):
        write('tree/folder/file')
        os.link('tree/folder/file', 'tree/hard')
        os.mkfifo('tree/fifo')
        for name, target in (('file', 'folder/file'), ('loop', '.'), ('dangling', 'nothing'),
                             ('device', '/dev/zero')):
            os.symlink(target, f'tree/{name}')
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind('tree/socket')
        with contextlib.suppress(PermissionError):
            os.mknod('tree/zero', 0o020600, os.makedev(1, 5))
        self.assertEqual(self.assert_matches()['executed'], 2)

    def test_folder_keeps_its_spelling(self):
        write('tree/sub/file')
        write(b'caf\xe9/file')
        os.symlink('tree/sub', 'link')
        for folder in ('tree/', 'tree//', './tree', '.', 'link', 'link/', 'link/..', b'caf\xe9',
                       os.path.abspath('tree')):
            with self.subTest(folder=folder):
                self.assert_matches(folder)

    def test_folder_that_looks_like_an_option(self):
        write('-j/file')
        self.assertEqual(run('--', '-j').stdout, sha256sum('-j/file'))

    def test_empty_folder(self):
        result = run('tree')
        self.assertEqual((result.returncode, result.stdout), (0, b''))
        self.assertEqual(self.statistics(result.stderr)['submitted'], 0)


class Failures(TreeTestCase):
    def test_not_a_folder(self):
        write('file')
        for name, reason in ((b'missing', b'No such file or directory'),
                             (b'', b'No such file or directory'), (b'file', b'Not a directory')):
            with self.subTest(name=name):
                result = run(name)
                self.assertEqual((result.returncode, result.stdout), (1, b''))
                self.statistics(result.stderr, [name + b': ' + reason])

    def test_unreadable_paths_do_not_lose_the_rest(self):
        for name in b'a', b'bad\n\xff', b'closed/file', b'listable/file', b'z/z':
            write(b'tree/' + name)
        for name, mode in (b'bad\n\xff', 0), (b'closed', 0), (b'listable', 0o400):
            os.chmod(b'tree/' + name, mode)

        result = run('tree', prefix=UNPRIVILEGED)
        self.assertEqual((result.returncode, result.stdout), (1, sha256sum('tree/a', 'tree/z/z')))
        self.statistics(result.stderr, [b'tree/%s: Permission denied' % name
                                        for name in (b'bad\\n\xff', b'closed', b'listable/file')])

    def test_full_output(self):
        # The short list fails when it is flushed, the long one on the way.
        for count in 1, 500:
            for i in range(count):
                write(f'tree/{i}')
            with self.subTest(count=count), open('/dev/full', 'wb') as full:
                result = run('tree', stdout=full)
                self.assertEqual(result.returncode, 1)
                self.statistics(result.stderr, [b'write error: No space left on device'])

    def test_closed_output(self):
        write('tree/file')
        result = run('tree', prefix=['sh', '-c', 'exec "$@" >&-', 'sh'])
        self.assertEqual(result.returncode, 1)
        self.assertIn(b'write error', result.stderr)

    def test_bad_usage(self):
        for args in [], ['tree', 'tree'], ['--threads=-1', 'tree'], ['--nonsense', 'tree']:
            with self.subTest(args=args):
                result = run(*args)
                self.assertEqual((result.returncode, result.stdout), (2, b''))
                self.assertTrue(result.stderr.startswith(b'checksum-tree: '))


class LongRuns(TreeTestCase):
    def interrupt(self, process):
        process.send_signal(signal.SIGINT)
        stdout, stderr = process.communicate(timeout=PATIENCE)
        self.assertEqual((process.returncode, stdout), (128 + signal.SIGINT, b''))
        return stderr

    def test_huge_file_is_streamed_and_can_be_interrupted(self):
        write_sparse('tree/huge', ENDLESS)
        with running('tree') as process:
            wait_until_read(process, MIB)
            before = peak_memory(process)
            wait_until_read(process, 64 * MIB)
            self.assertLess(peak_memory(process) - before, 16 * MIB)
            self.statistics(self.interrupt(process), [b'interrupted'])

    def test_interrupt_under_backpressure(self):
        for i in range(500):
            write_sparse(f'tree/{i}', ENDLESS)
        with running('--threads=2', 'tree') as process:
            wait_until_read(process, MIB)
            statistics = self.statistics(self.interrupt(process), [b'interrupted'])
        self.assertLess(statistics['submitted'], 500)
        self.assertEqual(statistics['submitted'], statistics['executed'] + statistics['cancelled'])

    def test_bar_on_a_terminal(self):
        write('tree/a')
        write_sparse('tree/huge', ENDLESS)
        for columns, bar in (80, rb'\[ {30}\]   0%  1/2 files'), (20, rb'\[ {18}'):
            screen, terminal = pty.openpty()
            termios.tcsetwinsize(terminal, (24, columns))
            with self.subTest(columns=columns), running('tree', stderr=terminal) as process:
                os.close(terminal)
                shown = b''
                while not re.search(rb'\r' + bar + rb'\x1b\[K', shown):
                    self.assertLess(shown.count(b'\r'), PATIENCE * 10, shown[-200:])
                    shown += os.read(screen, 4096)

                self.interrupt(process)
                # Linux ends a terminal's output with EIO.
                with contextlib.suppress(OSError):
                    while chunk := os.read(screen, 4096):
                        shown += chunk

                # The bar is erased before anything else is written.
                last_words = shown.rpartition(b'\r\x1b[K')[2].replace(b'\r\n', b'\n')
                self.statistics(last_words, [b'interrupted'])
            os.close(screen)


if __name__ == '__main__':
    unittest.main(verbosity=2)
