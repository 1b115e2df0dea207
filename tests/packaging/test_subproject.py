# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Builds an application, in C and in Vala, that gets xexec through a wrap."""

import shutil

from support import CONSUMERS, GREETING, QUICK_BUILD, ScratchTestCase, commit_sources, run


class TestSubproject(ScratchTestCase):
    def test_wrap(self):
        repository, application, build = (
            self.scratch / name for name in ('repository', 'application', 'build'))

        commit_sources(repository)
        (application / 'subprojects').mkdir(parents=True)
        (application / 'subprojects/xexec.wrap').write_text(
            (CONSUMERS / 'xexec.wrap').read_text().replace('REPOSITORY', repository.as_uri()))
        for name in ('meson.build', 'greet.c', 'greet.vala'):
            shutil.copy(CONSUMERS / name, application)

        # With the features left on auto, as in most applications.
        run('meson', 'setup', *QUICK_BUILD, '-Dauto_features=auto', '--force-fallback-for=xexec',
            build, application)
        run('meson', 'compile', '-C', build)
        self.assertEqual(run(build / 'greet'), GREETING)
        self.assertEqual(run(build / 'greet-vala'), GREETING)

        # The application's developers did not ask for our tests or examples.
        self.assertEqual(run('meson', 'introspect', '--tests', build).strip(), '[]')
        self.assertFalse((build / 'subprojects/xexec/examples').exists())
