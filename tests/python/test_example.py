# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""examples/compress-report.py."""

import os
import signal
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

from support import TestCase

EXAMPLE = Path(__file__).resolve().parents[2] / 'examples/compress-report.py'


class TestExample(TestCase):
    def setUp(self):
        super().setUp()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, folder):
        return subprocess.Popen([sys.executable, '-u', EXAMPLE, folder],
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))

    def test_report(self):
        files = {f'{index % 7}/{index}': b'%d' % index * index for index in range(500)}
        files.update({'empty': b'', 'ré sumé %s': b'abc', os.fsdecode(b'\xff'): bytes(3 << 20)})
        for name, content in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_bytes(content)
        (self.folder / 'link').symlink_to('empty')
        os.mkfifo(self.folder / 'pipe')

        process = self.start(self.folder)
        output, log = process.communicate()
        self.assertEqual((process.returncode, log), (0, b''))

        *rows, total = [(int(size), int(packed), name) for size, packed, name in
                        (line.split(maxsplit=2) for line in output.splitlines())]
        self.assertCountEqual(rows, [
            (len(content), len(zlib.compress(content)), bytes(self.folder / name))
            for name, content in files.items()])
        self.assertEqual(total,
                         (sum(row[0] for row in rows), sum(row[1] for row in rows), b'total'))

    def test_a_missing_folder(self):
        process = self.start(self.folder / 'missing')
        self.assertIn(b'missing', process.communicate()[1])
        self.assertEqual(process.returncode, 1)

    def test_ctrl_c(self):
        (self.folder / 'first').touch()
        (self.folder / 'later').mkdir()
        for index in range(100):
            with open(self.folder / f'later/{index}', 'wb') as sparse:
                sparse.truncate(1 << 36)

        process = self.start(self.folder)
        self.assertIn(b'first', process.stdout.readline())
        process.send_signal(signal.SIGINT)
        self.assertEqual((process.communicate()[1], process.returncode), (b'', 130))
