# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Follows a release: the tarball, its installation, and programs in each language that use it."""

import gettext
import shutil
import sys

from support import (CONSUMERS, GREETING, QUICK_BUILD, SOURCE_DIR, VERSION, Prefix,
                     ScratchTestCase, commit_sources, listed_in, run)

COMPILERS = {'C': ('cc', '-std=c99'), 'C++': ('c++', '-std=c++17', '-xc++')}


class TestRelease(ScratchTestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        repository, dist, build, prefix = (
            cls.scratch / name for name in ('repository', 'dist', 'build', 'prefix'))

        commit_sources(repository)
        run('meson', 'setup', *QUICK_BUILD, dist, repository)
        run('meson', 'dist', '--no-tests', '-C', dist)
        shutil.unpack_archive(dist / f'meson-dist/xexec-{VERSION}.tar.xz', cls.scratch)

        sources = cls.scratch / f'xexec-{VERSION}'
        features = [f'-D{name}=enabled' for name in ('introspection', 'vapi', 'python', 'nls')]
        run('meson', 'setup', *QUICK_BUILD, *features, *Prefix.options(prefix),
            '-Ddefault_library=both', build, sources)
        cls.prefix = Prefix(prefix, build)

        # Nothing that was installed may depend on where it came from.
        for folder in (repository, dist, sources, build):
            shutil.rmtree(folder)

    def assert_greets(self, *command, **env):
        self.assertEqual(run(*command, env={**self.prefix.env, **env}), GREETING)

    def test_pkg_config_version(self):
        self.assertEqual(self.prefix.pkg_config('--modversion'), [VERSION])

    def test_command_from_the_manual(self):
        shutil.copy(CONSUMERS / 'greet.c', self.scratch)
        run('sh', CONSUMERS / 'compile.sh', cwd=self.scratch, env=self.prefix.env)
        self.assert_greets(self.scratch / 'greet')

    def test_shared(self):
        for language, compiler in COMPILERS.items():
            with self.subTest(language):
                program = self.prefix.compile('greet.c', self.scratch / 'shared', compiler)
                self.assertIn('[libxexec.so.1]', run('readelf', '--dynamic', program))
                self.assert_greets(program)

    def test_static(self):
        # Only xexec itself: distributions do not ship archives of all that GIO needs.
        libs = self.prefix.pkg_config('--static', '--libs')
        libs[libs.index('-lxexec')] = '-l:libxexec.a'
        for language, compiler in COMPILERS.items():
            with self.subTest(language):
                program = self.prefix.compile('greet.c', self.scratch / 'static', compiler, libs)
                self.assertNotIn('libxexec', run('readelf', '--dynamic', program))
                self.assert_greets(program)

    def test_version_bounds(self):
        def compile_with(*defines):
            self.prefix.compile('greet.c', self.scratch / 'bounded', ('cc', *defines))

        compile_with('-DXEX_VERSION_MIN_REQUIRED=XEX_VERSION_1_0',
                     '-DXEX_VERSION_MAX_ALLOWED=XEX_VERSION_1_0')
        with self.assertRaisesRegex(AssertionError, 'newer than these headers'):
            compile_with('-DXEX_VERSION_MIN_REQUIRED=G_ENCODE_VERSION(99,0)')

    def test_python(self):
        [override] = self.prefix.path.glob('**/gi/overrides/Xex.py')
        self.assert_greets(sys.executable, CONSUMERS / 'greet.py',
                           PYTHONPATH=str(override.parents[2]))

    def test_javascript(self):
        self.assert_greets('gjs', '--module', CONSUMERS / 'greet.js')

    def test_vala(self):
        program = self.scratch / 'vala'
        source = shutil.copy(CONSUMERS / 'greet.vala', self.scratch)
        run('valac', '--fatal-warnings', '--vapidir', self.prefix.path / 'share/vala/vapi',
            '--pkg', 'xexec', '--output', program, source, cwd=self.scratch, env=self.prefix.env)
        self.assert_greets(program)

    def test_translations(self):
        # gettext needs some real locale, which a minimal system lacks. LANGUAGE then overrides it.
        run('localedef', '--inputfile=de_DE', '--charmap=UTF-8', self.scratch / 'de_DE.UTF-8')
        program = self.prefix.compile('message.c', self.scratch / 'message')

        def message(language, *arguments):
            return run(program, *arguments, env={
                **self.prefix.env, 'LANGUAGE': language, 'LC_ALL': 'de_DE.UTF-8',
                'LOCPATH': str(self.scratch)})

        english = 'the queue size must be positive'
        for language in listed_in(SOURCE_DIR / 'po/LINGUAS'):
            with self.subTest(language):
                catalogue = gettext.translation('xexec', self.prefix.path / 'share/locale',
                                                [language])
                translated = catalogue.gettext(english)
                self.assertNotEqual(translated, english)
                self.assertEqual(message(language, '--use-locale'), f'executor: {translated}\n')
                self.assertEqual(message(language), f'executor: {english}\n')
