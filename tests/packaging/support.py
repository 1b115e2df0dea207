# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""What the packaging tests share: the project's folders, and running commands."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE_DIR = Path(__file__).resolve().parents[2]
CONSUMERS = Path(__file__).resolve().parent / 'consumers'
BUILD_DIR = Path(os.environ['XEX_BUILD_DIR'])
VERSION = os.environ['XEX_VERSION']

# What every program in consumers/ prints, except message.c.
GREETING = f'xexec {VERSION} says 42\n'

# The packaging is under test, not the generated code, so these builds are the quickest possible.
QUICK_BUILD = ['-Dbuildtype=plain', '-Dwerror=true', '-Dauto_features=disabled']

# What a strict user would turn on.
STRICT_WARNINGS = ['-Wall', '-Wextra', '-Wundef', '-Wno-unused-parameter', '-Werror']

# `meson test` points LD_LIBRARY_PATH at the build under test, which would hide a missing file.
BASE_ENV = {
    name: value for name, value in os.environ.items()
    if name not in ('DESTDIR', 'GI_TYPELIB_PATH', 'LD_LIBRARY_PATH', 'PYTHONPATH')
    and not name.startswith('GIT_')
}


def run(*command, cwd=None, env=None):
    """Returns the command's standard output, or fails the test with all that it printed."""
    words = [str(word) for word in command]
    result = subprocess.run(words, cwd=cwd, env={**BASE_ENV, **(env or {})},
                            stdin=subprocess.DEVNULL, capture_output=True, encoding='utf-8')
    if result.returncode != 0:
        raise AssertionError(f'{shlex.join(words)} exited with {result.returncode}:\n'
                             f'{result.stdout}{result.stderr}')
    return result.stdout


def listed_in(path):
    """Returns the lines of a list file such as LINGUAS, without comments and blanks."""
    return [line for line in path.read_text().splitlines() if line and not line.startswith('#')]


def installed_files(build_dir):
    """Maps each file that the build installs to where it would go."""
    installed = json.loads(run('meson', 'introspect', '--installed', build_dir))
    return {Path(source): Path(target) for source, target in installed.items()}


def commit_sources(repository):
    """Makes a git repository of the source folder as it is now, uncommitted changes included."""
    def unwanted(folder, names):
        return [name for name in names
                if name in ('.git', '.mypy_cache') or Path(folder, name, 'meson-private').is_dir()]

    shutil.copytree(SOURCE_DIR, repository, ignore=unwanted)
    identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid']
    for arguments in (['init'], ['add', '.'], [*identity, 'commit', '--message=Snapshot']):
        run('git', *arguments, cwd=repository, env={'GIT_CONFIG_GLOBAL': os.devnull})


class Prefix:
    """A private installation of a build that was configured with Prefix.options()."""

    @staticmethod
    def options(path):
        return [f'-Dprefix={path}', '-Dlibdir=lib']

    def __init__(self, path, build_dir, env=None):
        strays = [target for target in installed_files(build_dir).values()
                  if not target.is_relative_to(path)]
        if strays:
            raise AssertionError(f'These would be installed outside the prefix: {strays}')

        run('meson', 'install', '-C', build_dir, env=env)
        self.path = path
        self.env = {
            'GI_TYPELIB_PATH': str(path / 'lib/girepository-1.0'),
            'LD_LIBRARY_PATH': str(path / 'lib'),
            'PKG_CONFIG_PATH': os.pathsep.join(
                [str(path / 'lib/pkgconfig'), BASE_ENV.get('PKG_CONFIG_PATH', '')]),
        }

    def pkg_config(self, *options):
        return shlex.split(run('pkg-config', *options, 'xexec', env=self.env))

    def compile(self, source, program, compiler=('cc', '-std=c99'), libs=None):
        """Builds a file of consumers/ against this installation."""
        run(*compiler, *STRICT_WARNINGS, *self.pkg_config('--cflags'), CONSUMERS / source,
            '-o', program, *(libs or self.pkg_config('--libs')))
        return program


class ScratchTestCase(unittest.TestCase):
    """Gives the tests of a class one folder, `scratch`, outside the checkout."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix='xexec-')
        cls.addClassCleanup(folder.cleanup)
        cls.scratch = Path(folder.name).resolve()
