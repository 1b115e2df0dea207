# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""With every feature off, a compiler, meson and GLib are enough."""

import shutil
from pathlib import Path

from support import GREETING, QUICK_BUILD, SOURCE_DIR, Prefix, ScratchTestCase, run

# Meson's own needs, the C toolchain, and GLib's code generator.
TOOLS = ['meson', 'ninja', 'pkg-config', 'rm', 'cc', 'as', 'ld', 'ar', 'nm', 'readelf',
         'glib-mkenums']


class TestMinimal(ScratchTestCase):
    def restricted_env(self):
        """Returns an environment with nothing but TOOLS and GLib's pkg-config modules in view."""
        tools, modules = self.scratch / 'tools', self.scratch / 'modules'
        tools.mkdir()
        modules.mkdir()

        for name in TOOLS:
            (tools / name).symlink_to(shutil.which(name))

        wanted = ['gio-2.0']
        while wanted:
            name = wanted.pop()
            link = modules / f'{name}.pc'
            if not link.exists():
                folder = run('pkg-config', '--variable=pcfiledir', name).strip()
                link.symlink_to(Path(folder, link.name))
                for option in ('--print-requires', '--print-requires-private'):
                    lines = run('pkg-config', option, name).splitlines()
                    wanted += [line.split()[0] for line in lines]

        return {'CC': 'cc', 'PATH': str(tools), 'PKG_CONFIG_LIBDIR': str(modules),
                'PKG_CONFIG_PATH': ''}

    def test_all_features_off(self):
        build, path = self.scratch / 'build', self.scratch / 'a prefix'
        env = self.restricted_env()

        run('meson', 'setup', *QUICK_BUILD, *Prefix.options(path), build, SOURCE_DIR, env=env)
        prefix = Prefix(path, build, env)

        self.assertEqual({entry.name for entry in path.iterdir()}, {'include', 'lib'})
        program = prefix.compile('greet.c', self.scratch / 'greet')
        self.assertEqual(run(program, env=prefix.env), GREETING)
