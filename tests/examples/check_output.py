# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""check_output.py PROGRAM EXPECTED: it succeeds, and prints exactly that and nothing else.

A * in EXPECTED stands for text that varies, such as an address, within one line.
"""

import difflib
import pathlib
import re
import subprocess
import sys

program, expected_path = sys.argv[1:]
expected = pathlib.Path(expected_path).read_text(encoding='utf-8')
pattern = '.+'.join(map(re.escape, expected.split('*')))
run = subprocess.run([program], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding='utf-8')

if not re.fullmatch(pattern, run.stdout):
    lines = expected.splitlines(keepends=True), run.stdout.splitlines(keepends=True)
    sys.exit(''.join(difflib.unified_diff(*lines, 'expected', 'printed')))
if run.returncode != 0:
    sys.exit(f'exit status {run.returncode}')
