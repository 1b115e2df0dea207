# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

# Installed tests check the library that is on the system, so they are linked again, with that.
program_dir = prefix / get_option('libexecdir') / 'installed-tests' / meson.project_name()
description_dir = get_option('datadir') / 'installed-tests' / meson.project_name()

foreach name, options : c_tests
  if not options.get('installed', false)
    continue
  endif

  executable('test-' + name, '../test-@0@.c'.format(name),
    dependencies: [support_dep, xexec_dep, threads_dep],
    install: true,
    install_dir: program_dir,
    install_tag: 'tests',
  )
  configure_file(
    input: 'template.test.in',
    output: name + '.test',
    configuration: {'program': program_dir / 'test-' + name},
    install_dir: description_dir,
    install_tag: 'tests',
  )
endforeach
