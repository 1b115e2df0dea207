# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Builds and runs the code in the README and the guides, with the uninstalled library.

A listing is a fenced block, or a <programlisting language="…">, and is one of these:

- A whole program in c, python, js or vala. It must succeed and log no warning. If a `text` block
  or a <screen role="output"> comes next, it must print that, where * matches part of a line.
- C without main(). It must compile after <xexec/xexec.h>.
- A piece of the tested file that its `role` names, such as role="examples/run-sync.c".
- Commands in sh, whose syntax is checked.
"""

import re
import shlex
import sys
from dataclasses import dataclass
from html import unescape

from support import BUILD_DIR, SOURCE_DIR, STRICT_WARNINGS, ScratchTestCase, run

LIBRARY_DIR = BUILD_DIR / 'xexec'
LIBRARY_FLAGS = [f'-I{SOURCE_DIR}', f'-I{BUILD_DIR}', f'-L{LIBRARY_DIR}', '-lxexec']
ENV = {
    'G_DEBUG': 'fatal-warnings',
    'GI_TYPELIB_PATH': str(LIBRARY_DIR),
    'LANGUAGE': 'C',
    'LC_ALL': 'C.UTF-8',
    'LD_LIBRARY_PATH': str(LIBRARY_DIR),
    'PYTHONPATH': str(SOURCE_DIR / 'xexec/python'),
}


@dataclass
class Listing:
    place: str
    language: str
    code: str
    excerpt_of: str = ''
    output: str | None = None


def markdown_blocks(text):
    """Yields the offset, the language, the role and the text of each block."""
    for block in re.finditer(r'^```(\w*)\n(.*?)^```$', text, re.DOTALL | re.MULTILINE):
        yield block.start(), block[1], 'output' if block[1] == 'text' else '', block[2]


def docbook_blocks(text):
    """Like markdown_blocks(). A plain <screen> is a picture or a transcript, not code."""
    for block in re.finditer(r'<(programlisting|screen)([^>]*)>(.*?)</\1>', text, re.DOTALL):
        attributes = dict(re.findall(r'(\w+)="(.*?)"', block[2]))
        if block[1] == 'programlisting' or attributes.get('role') == 'output':
            data = re.fullmatch(r'\s*<!\[CDATA\[(.*)\]\]>\s*', block[3], re.DOTALL)
            yield (block.start(), attributes.get('language', ''), attributes.get('role', ''),
                   data[1] if data else unescape(block[3]))


def listings_in(path):
    text = path.read_text()
    blocks = markdown_blocks if path.suffix == '.md' else docbook_blocks
    listings = []
    for offset, language, role, content in blocks(text):
        content = content.strip('\n') + '\n'
        if role == 'output':
            listings[-1].output = content
        else:
            line = text.count('\n', 0, offset) + 1
            listings.append(Listing(f'{path.name}:{line}', language, content, role))
    return listings


def without_layout(code):
    return ' '.join(code.split())


class TestListings(ScratchTestCase):
    def build_c(self, source):
        gio = shlex.split(run('pkg-config', '--cflags', '--libs', 'gio-2.0'))
        compiler = ['cc', *STRICT_WARNINGS, source, *LIBRARY_FLAGS, *gio]
        if re.search(r'^main \(', source.read_text(), re.MULTILINE):
            run(*compiler, '-o', source.with_suffix(''))
            return [source.with_suffix('')]
        run(*compiler, '-include', 'xexec/xexec.h', '-Wno-unused-function', '-shared', '-fPIC',
            '-o', source.with_suffix('.so'))
        return None

    def build_vala(self, source):
        run('valac', '--fatal-warnings', f'--vapidir={LIBRARY_DIR}', '--pkg=gio-2.0', '--pkg=xexec',
            *(f'--Xcc={flag}' for flag in ['-w', *LIBRARY_FLAGS]),
            '--output', source.with_suffix(''), source, cwd=self.scratch)
        return [source.with_suffix('')]

    def check(self, listing):
        if listing.excerpt_of:
            whole = (SOURCE_DIR / listing.excerpt_of).read_text()
            self.assertTrue(without_layout(listing.code) in without_layout(whole),
                            f'{listing.excerpt_of} does not contain this listing')
            return

        builders = {
            'c': self.build_c,
            'js': lambda source: ['gjs', '--module', source],
            'python': lambda source: [sys.executable, '-Werror::RuntimeWarning', source],
            'sh': lambda source: ['sh', '-n', source],
            'vala': self.build_vala,
        }
        self.assertIn(listing.language, list(builders))
        source = self.scratch / f'listing.{listing.language}'
        source.write_text(listing.code)
        command = builders[listing.language](source)

        printed = run('timeout', '60', *command, cwd=self.scratch, env=ENV) if command else ''
        if listing.output is not None:
            self.assertRegex(printed,
                             r'\A' + '.+'.join(map(re.escape, listing.output.split('*'))) + r'\Z')

    def test_listings(self):
        documents = [SOURCE_DIR / 'README.md', *sorted(SOURCE_DIR.glob('docs/reference/*.xml'))]
        listings = [listing for path in documents for listing in listings_in(path)]
        self.assertTrue(listings)
        for listing in listings:
            with self.subTest(listing.place):
                self.check(listing)
