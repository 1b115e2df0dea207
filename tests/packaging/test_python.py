# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Checks that PyGObject finds the override. test_release.py runs the installed one."""

import sys
import unittest
from pathlib import Path

import gi

from support import BUILD_DIR, CONSUMERS, GREETING, SOURCE_DIR, run


def install_dir(prefix):
    return Path(prefix, run(sys.executable, SOURCE_DIR / 'xexec/python/install_dir.py',
                            prefix).strip())


class TestPython(unittest.TestCase):
    def test_devenv(self):
        self.assertEqual(
            run('meson', 'devenv', '-C', BUILD_DIR, sys.executable, CONSUMERS / 'greet.py'),
            GREETING)

    def test_the_interpreters_own_prefix_is_searched(self):
        self.assertIn(str(install_dir(sys.prefix)), sys.path)

    @unittest.skipUnless(gi.__file__.startswith('/usr/lib/python3/'), "needs Debian's PyGObject")
    def test_debians_prefixes(self):
        self.assertEqual(install_dir('/usr') / 'gi/overrides', Path(gi._overridesdir))
        self.assertRegex(str(install_dir('/usr/local')), r'^/usr/local/lib/python3\.\d+/dist-')

    def test_a_users_prefix_is_searched(self):
        searched = run(sys.executable, '-c', 'import site; print(site.getusersitepackages())',
                       env={'PYTHONUSERBASE': '/a b/.local'})
        self.assertEqual(install_dir('/a b/.local'), Path(searched.strip()))
