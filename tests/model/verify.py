# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Has Spin search every state of one model, and checks what it finds."""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def search(spin: str, compiler: list[str], model: Path, defines: list[str]) -> str:
    """Gives the verifier's report. Spin writes into the folder that it runs in."""
    commands = [
        [spin, f'-P{shlex.join(compiler)} -E -x c', *defines, '-a', model.name],
        [*compiler, '-w', '-DSAFETY', '-o', 'pan', 'pan.c'],
    ]

    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(model.parent, folder, dirs_exist_ok=True)
        for command in commands:
            subprocess.run(command, cwd=folder, check=True)

        return subprocess.run(['./pan', '-m100000', '-w22', '-n'], cwd=folder, check=True,
                              stdout=subprocess.PIPE, text=True).stdout


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--spin', default='spin')
    parser.add_argument('--cc', action='append', help='one word of the C compiler’s command')
    parser.add_argument('--broken', nargs=2, metavar=('VARIANT', 'ERROR'),
                        help='break the model in this way, and expect this error')
    parser.add_argument('model', type=Path)
    args = parser.parse_args()

    defines = [f'-D{args.broken[0]}'] if args.broken else []
    report = search(args.spin, args.cc or ['cc'], args.model, defines)
    print(report)

    if args.broken:
        return 0 if f'pan:1: {args.broken[1]}' in report else 1

    cut_short = re.search('Search not completed|max search depth too small', report)

    return 0 if 'errors: 0' in report and not cut_short else 1


if __name__ == '__main__':
    sys.exit(main())
