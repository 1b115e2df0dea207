# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

# These check what a user of a release gets, so a build for testing the library has no use for them.
if sanitizers != 'none' or get_option('chaos') or meson.is_cross_build()
  subdir_done()
endif

shared = get_option('default_library') != 'static'

# The programs that each test_NAME.py runs, and whether this build is one that it applies to.
packaging_tests = {
  'api': [['nm', 'readelf'], shared],
  'catalogues': [['xgettext', 'msgcmp'], build_translations],
  'installed_tests': [['gnome-desktop-testing-runner', 'readelf'], install_tests and shared],
  'listings': [['gjs', 'valac'], build_python and build_vapi],
  'manual': [[], build_docs],
  'minimal': [[], true],
  'python': [[], build_python],
  'release': [
    ['git', 'xz', 'c++', 'gjs', 'valac', 'localedef', 'readelf'],
    build_python and build_vapi and build_translations,
  ],
  'subproject': [['git', 'valac'], build_vapi],
}

# What a test reads from this build, if that is more than the library.
prerequisites = {
  'listings': build_vapi ? xexec_gir[1] : [],
  'manual': build_docs ? manual : [],
  'python': build_gir ? xexec_gir[1] : [],
}

packaging_env = {
  'PYTHONDONTWRITEBYTECODE': '1',
  'XEX_BUILD_DIR': meson.project_build_root(),
  'XEX_VERSION': meson.project_version(),
}

foreach name, needs : packaging_tests
  runnable = needs[1]
  foreach program : needs[0]
    runnable = runnable and find_program(program, required: get_option('tests')).found()
  endforeach

  if runnable
    test(name, build_python ? python : find_program('python3'),
      args: ['-m', 'unittest', '--verbose', 'test_' + name],
      depends: prerequisites.get(name, libxexec),
      env: packaging_env,
      priority: 10,
      suite: 'packaging',
      timeout: 600,
      workdir: meson.current_source_dir(),
    )
  endif
endforeach
