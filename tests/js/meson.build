# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

gjs = find_program('gjs', required: get_option('tests'))

# A sanitizer's runtime cannot be loaded into an interpreter that was built without it.
if not gjs.found() or sanitizers != 'none'
  subdir_done()
endif

probe_sources = files('probe-job.c', 'probe-job.h')
libprobe = shared_library('probe', probe_sources, '../support/gate.c', dependencies: xexec_dep)
probe_gir = gnome.generate_gir(libprobe,
  sources: probe_sources,
  namespace: 'Probe',
  nsversion: '1.0',
  includes: xexec_gir[0],
  dependencies: xexec_dep,
  extra_args: '--quiet',
  fatal_warnings: get_option('werror'),
)

js_dirs = [meson.project_build_root() / 'xexec', meson.current_build_dir()]
js_depends = [xexec_gir, probe_gir]
js_tests = ['executor', 'futures', 'lifetimes', 'memory', 'pool']
if build_examples
  js_dirs += hasher_dir
  js_depends += hasher_gir
  js_tests += 'example'
endif

js_env = environment(test_env + {'LC_ALL': 'C.UTF-8', 'LANGUAGE': 'C'})
js_env.prepend('GI_TYPELIB_PATH', js_dirs)
js_env.prepend('LD_LIBRARY_PATH', js_dirs)

foreach name : js_tests
  test('js-' + name, gjs,
    args: ['-m', files('test-@0@.js'.format(name))],
    depends: js_depends,
    env: js_env,
    protocol: 'tap',
    suite: 'js',
    timeout: 300,
  )
endforeach
