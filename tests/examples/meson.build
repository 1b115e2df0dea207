# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

# The examples link the shared library, whose GMutex calls ThreadSanitizer cannot see.
if sanitizers.contains('thread')
  subdir_done()
endif

examples_python = find_program('python3')
examples_env = test_env + {'LANGUAGE': 'C', 'LC_ALL': 'C.UTF-8'}

foreach name, example : small_examples
  test('example-' + name, examples_python,
    args: [files('check_output.py'), example, files('expected' / name + '.txt')],
    env: examples_env,
    suite: ['examples', 'c'],
  )
endforeach

test('example-checksum-tree', examples_python,
  args: [files('test_checksum_tree.py'), checksum_tree],
  env: examples_env,
  suite: ['examples', 'c'],
  timeout: 180,
)

if not gtk_dep.found()
  subdir_done()
endif

test_thumbnailer = executable('test-thumbnailer', 'test-thumbnailer.c', 'album.c', 'widgets.c',
  dependencies: thumbnailer_dep,
)

xvfb_run = find_program('xvfb-run', required: get_option('tests'))
xdotool = find_program('xdotool', required: get_option('tests'))
if xvfb_run.found() and xdotool.found()
  # The test keeps away from the desktop session of whoever runs it. Under ASan, GTK's caches
  # would pass for leaks, and a full quarantine for memory that the program keeps.
  test('example-thumbnailer', xvfb_run,
    args: ['--auto-servernum', test_thumbnailer],
    depends: thumbnailer,
    env: examples_env + {
      'ASAN_OPTIONS': 'detect_leaks=0:quarantine_size_mb=16',
      'DBUS_SESSION_BUS_ADDRESS': 'disabled:',
      'GDK_BACKEND': 'x11',
      'GIO_USE_VFS': 'local',
      'GSETTINGS_BACKEND': 'memory',
      'GSK_RENDERER': 'cairo',
      'GTK_A11Y': 'none',
      'THUMBNAILER': thumbnailer.full_path(),
    },
    protocol: 'tap',
    suite: 'examples',
    timeout: 300,
  )
endif
