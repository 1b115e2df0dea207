# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Follows the links of the built manual, which gtkdoc-check does not."""

import re
import unittest
from urllib.parse import unquote, urlsplit

from support import BUILD_DIR

REFERENCE = BUILD_DIR / 'docs/reference'


def attribute_values(names, path):
    return re.findall(rf'<[^<>]*?\s(?:{names})="([^"]*)"', path.read_text())


class TestManual(unittest.TestCase):
    def setUp(self):
        self.pages = {path.name: path for path in (REFERENCE / 'html').glob('*.html')}
        self.anchors = {name: set(attribute_values('id|name', path))
                        for name, path in self.pages.items()}
        self.assertIn('XexPool.html', self.pages)

    def test_links_and_images_have_targets(self):
        broken = []
        for name, path in self.pages.items():
            for link in attribute_values('href|src', path):
                url = urlsplit(link)
                target = unquote(url.path) or name
                # A path with a folder leads to another library's manual.
                if url.scheme or '/' in target:
                    continue
                if not (path.parent / target).exists() or (
                        url.fragment and url.fragment not in self.anchors[target]):
                    broken.append(f'{name}: {link}')
        self.assertEqual(broken, [])

    def test_no_markup_is_left_over(self):
        """gtk-doc knows no *emphasis*, and does not link a function that starts a paragraph."""
        left = [f'{name}: {text}'
                for name, path in self.pages.items()
                for text in re.findall(r'<p>xex_\w+\(\)|(?<=\s)\*\w+\*', path.read_text())]
        self.assertEqual(left, [])

    def test_mentioned_symbols_exist(self):
        """gtk-doc turns a reference that it cannot resolve into plain text, so read its input."""
        known = {anchor for anchors in self.anchors.values() for anchor in anchors}
        known |= {name.removesuffix('.html') for name in self.pages}
        unknown = [f'{path.name}: {target}'
                   for path in (REFERENCE / 'xml').glob('*.xml')
                   for target in attribute_values('linkend', path)
                   if target.lower().startswith('xex') and target not in known]
        self.assertEqual(unknown, [])
