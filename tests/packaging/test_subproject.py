# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Builds an application that gets xexec through a wrap."""

import shutil

from support import CONSUMERS, GREETING, QUICK_BUILD, ScratchTestCase, commit_sources, run

WRAP = """\
[wrap-git]
url = {url}
revision = HEAD

[provide]
dependency_names = xexec
"""

APPLICATION = """\
project('application', 'c')
executable('greet', 'greet.c', dependencies: dependency('xexec'))
"""


class TestSubproject(ScratchTestCase):
    def test_wrap(self):
        repository, application, build = (
            self.scratch / name for name in ('repository', 'application', 'build'))

        commit_sources(repository)
        (application / 'subprojects').mkdir(parents=True)
        (application / 'subprojects/xexec.wrap').write_text(WRAP.format(url=repository.as_uri()))
        (application / 'meson.build').write_text(APPLICATION)
        shutil.copy(CONSUMERS / 'greet.c', application)

        # With the features left on auto, as in most applications.
        run('meson', 'setup', *QUICK_BUILD, '-Dauto_features=auto', '--force-fallback-for=xexec',
            build, application)
        run('meson', 'compile', '-C', build, 'greet')
        self.assertEqual(run(build / 'greet'), GREETING)

        # The application's developers did not ask for our tests or examples.
        self.assertEqual(run('meson', 'introspect', '--tests', build).strip(), '[]')
        self.assertFalse((build / 'subprojects/xexec/examples').exists())
