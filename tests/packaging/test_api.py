# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Holds the built library, its symbol map, its headers and its doc comments to each other."""

import re
import unittest

from support import BUILD_DIR, SOURCE_DIR, installed_files, run

LIBRARY = BUILD_DIR / 'xexec/libxexec.so'


def mapped_symbols():
    """Maps each symbol of xexec.map to its release, such as '1.0'."""
    text = (SOURCE_DIR / 'xexec/xexec.map').read_text()
    return {symbol: release
            for release, body in re.findall(r'XEXEC_([\d.]+) \{(.*?)\}', text, re.DOTALL)
            for symbol in re.findall(r'(\w+);', body)}


def doc_comments():
    """Yields the name and the text of each doc comment."""
    for pattern in ('*.[ch]', '*.h.in'):
        for path in (SOURCE_DIR / 'xexec').glob(pattern):
            yield from re.findall(r'/\*\*\n\s*\* ([\w:-]*\w)(.*?)\*/', path.read_text(), re.DOTALL)


class TestApi(unittest.TestCase):
    maxDiff = None

    def test_library_exports_the_map(self):
        exported = {}
        for line in run('nm', '--dynamic', '--defined-only', LIBRARY).splitlines():
            _, kind, name = line.split()
            symbol, _, release = name.partition('@@XEXEC_')
            # The absolute symbols are the names of the versions.
            if kind != 'A':
                exported[symbol] = release
        self.assertEqual(exported, mapped_symbols())

    def test_headers_give_each_symbol_its_availability(self):
        declared = {}
        for path in installed_files(BUILD_DIR):
            if path.suffix == '.h':
                code = re.sub(r'/\*.*?\*/|^#[^\n]*', '', path.read_text(),
                              flags=re.DOTALL | re.MULTILINE)
                for release, declaration in re.findall(r'XEX_AVAILABLE_IN_(\w+)([^;(]*\([^,)]*,?'
                                                       r'\s*\w*)', code):
                    name = re.search(r'xex_\w+', declaration)[0]
                    name += '_get_type' if 'G_DECLARE_' in declaration else ''
                    declared[name] = release.replace('_', '.')
        self.assertEqual(declared, mapped_symbols())

    def test_doc_comments_say_since_when(self):
        releases = mapped_symbols()
        comments = [(name, text) for name, text in doc_comments()
                    if not name.startswith('SECTION:')]
        self.assertGreater(len(comments), len(releases) / 2)

        for name, text in comments:
            with self.subTest(name):
                self.assertIn(f'* Since: {releases.get(name, "")}', text)

    def test_library_needs_only_glib_and_libc(self):
        needed = re.findall(r'\(NEEDED\).*\[(.*?)\.so', run('readelf', '--dynamic', LIBRARY))
        self.assertIn('libglib-2.0', needed)
        for name in needed:
            self.assertRegex(name, r'^(lib(glib|gobject|gio)-2\.0|lib(c|dl|pthread)|ld-.*)$')
