# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Keeps po/ in step with the messages in the sources."""

import re

from support import SOURCE_DIR, ScratchTestCase, listed_in, run

PO_DIR = SOURCE_DIR / 'po'
TEMPLATE = PO_DIR / 'xexec.pot'
KEYWORDS = ['_', 'N_', 'C_:1c,2', 'NC_:1c,2', 'g_dngettext:2,3']


class TestCatalogues(ScratchTestCase):
    def test_potfiles_lists_every_source_with_messages(self):
        marked = [str(path.relative_to(SOURCE_DIR))
                  for path in sorted((SOURCE_DIR / 'xexec').glob('*.[ch]'))
                  if re.search(r'\b(N?C?_ ?\(\s*"|g_dngettext)', path.read_text())]
        self.assertEqual(listed_in(PO_DIR / 'POTFILES'), marked)

    def test_template_is_current(self):
        """The template has exactly today's messages (refresh it with the xexec-pot target)."""
        current = self.scratch / 'current.pot'
        run('xgettext', '--from-code=UTF-8', '--files-from=po/POTFILES', f'--output={current}',
            *(f'--keyword={keyword}' for keyword in KEYWORDS), cwd=SOURCE_DIR)
        run('msgcmp', '--use-untranslated', TEMPLATE, current)
        run('msgcmp', '--use-untranslated', current, TEMPLATE)

    def test_catalogues_are_listed_and_complete(self):
        languages = listed_in(PO_DIR / 'LINGUAS')
        self.assertEqual(languages, sorted(path.stem for path in PO_DIR.glob('*.po')))
        for language in languages:
            with self.subTest(language):
                catalogue = PO_DIR / f'{language}.po'
                run('msgfmt', '--check', '--output-file', self.scratch / 'checked.mo', catalogue)
                run('msgcmp', catalogue, TEMPLATE)
