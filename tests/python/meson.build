# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

# A sanitizer's runtime cannot be loaded into an interpreter that was built without it.
if sanitizers != 'none'
  subdir_done()
endif

python_env = environment(test_env + {
  'LANGUAGE': 'C',
  'LC_ALL': 'C.UTF-8',
  'PYTHONDONTWRITEBYTECODE': '1',
})
python_env.prepend('GI_TYPELIB_PATH', meson.project_build_root() / 'xexec')
python_env.prepend('LD_LIBRARY_PATH', meson.project_build_root() / 'xexec')
python_env.prepend('PYTHONPATH', meson.project_source_root() / 'xexec/python')

foreach name : [
  'await',
  'bulk',
  'example',
  'executor',
  'jobs',
  'lifetimes',
  'memory',
  'pool',
  'signals',
  'thread_pool',
]
  test('python-' + name, python,
    args: ['-m', 'unittest', '--verbose', 'test_' + name],
    depends: xexec_gir,
    env: python_env,
    suite: 'python',
    timeout: 300,
    workdir: meson.current_source_dir(),
  )
endforeach
