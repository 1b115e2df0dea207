# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Stages the installed tests as a distribution would, and runs them with GNOME's runner."""

import configparser
import shlex

from support import BUILD_DIR, ScratchTestCase, run


class TestInstalledTests(ScratchTestCase):
    def test_runner_passes(self):
        stage = self.scratch / 'stage'
        run('meson', 'install', '-C', BUILD_DIR, '--no-rebuild', '--tags=runtime,tests',
            '--destdir', stage)
        [library] = stage.glob('**/libxexec.so.1')
        descriptions = sorted(stage.glob('**/installed-tests/xexec/*.test'))
        self.assertTrue(descriptions)

        for path in descriptions:
            path.write_text(path.read_text().replace('Exec=', f'Exec={stage}'))
            description = configparser.ConfigParser()
            description.read(path)
            program = shlex.split(description['Test']['Exec'])[0]
            self.assertIn('[libxexec.so.1]', run('readelf', '--dynamic', program))

        # The rest of the suite runs them all, so the quick ones are enough here.
        quick = [f'xexec/{path.name}' for path in descriptions
                 if path.name.startswith(('async-', 'bulk-'))]
        output = run('gnome-desktop-testing-runner', '--dir', descriptions[0].parents[2], *quick,
                     cwd=self.scratch, env={'LD_LIBRARY_PATH': str(library.parent)})
        self.assertIn(f'passed={len(quick)}; skipped=0; failed=0', output)
