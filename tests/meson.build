# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

# Any warning or critical that a test does not expect ends it.
test_env = {
  'G_DEBUG': 'fatal-warnings,gc-friendly',
  'G_SLICE': 'always-malloc',
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'G_TEST_SRCDIR': meson.current_source_dir(),
}

sanitizers = get_option('b_sanitize')
if sanitizers.contains('address')
  # Allocations that the library treats as fallible must fail, not abort.
  test_env += {
    'ASAN_OPTIONS': 'detect_leaks=1:detect_stack_use_after_return=1:allocator_may_return_null=1',
    'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  }
endif

subdir('support')

# What every C test links.
test_deps = [support_dep, xexec_static_dep]
if sanitizers.contains('thread')
  subdir('tsan')
endif

# One program for each test-NAME.c. An entry can have `sources`, `c_args`, `link_args`,
# `dependencies`, `suite` (besides "c") and `timeout` (seconds). Set `installed` if the program is
# that one file and needs only the public API.
c_tests = {
  'allocations': {'sources': 'support/heap.c'},
  'async-conventions': {'installed': true},
  'async-executor': {'installed': true},
  'async-pool': {'installed': true},
  'bulk': {},
  'bulk-for-each': {'installed': true},
  'bulk-map': {'installed': true},
  'bulk-reduce-tree': {'installed': true},
  'cancellation': {},
  'cpu-count': {},
  'deadlock-look-alikes': {},
  'deadlock-owners': {},
  'deadlock-pools': {},
  'executor-admission': {},
  'executor-calls': {},
  'executor-ending': {},
  'executor-errors': {},
  'executor-model': {'suite': 'soak', 'installed': true},
  'executor-object': {},
  'executor-on-done': {'suite': 'soak', 'installed': true},
  'executor-pumps': {},
  'executor-races': {'installed': true},
  'executor-source': {'installed': true},
  'executor-wake-ups': {'installed': true},
  'faults': {
    'link_args': [
      '-Wl,--wrap=g_try_malloc,--wrap=g_try_malloc0',
      '-Wl,--wrap=g_try_malloc_n,--wrap=g_try_malloc0_n',
      '-Wl,--wrap=pthread_create,--wrap=pthread_join',
    ],
  },
  'future-in-jobs': {},
  'future-results': {},
  'future-states': {},
  'load': {},
  'lock': {},
  'pool-admission': {},
  'pool-batches': {},
  'pool-cancel': {},
  'pool-construction': {},
  'pool-ending': {},
  'pool-fan-out': {},
  'pool-fork': {},
  'pool-model': {'suite': 'soak'},
  'pool-races': {},
  'pool-scheduling': {},
  'pool-stats': {'installed': true},
  'queue': {'suite': 'soak'},
  'wait-list': {'suite': 'soak'},
}

foreach name, options : c_tests
  program = executable('test-' + name, 'test-@0@.c'.format(name), options.get('sources', []),
    c_args: options.get('c_args', []),
    link_args: options.get('link_args', []),
    dependencies: [test_deps, options.get('dependencies', [])],
  )
  test(name, program,
    env: test_env,
    protocol: 'tap',
    suite: ['c', options.get('suite', [])],
    timeout: options.get('timeout', 120),
  )
endforeach

if install_tests
  subdir('installed')
endif
subdir('model')
subdir('packaging')
subdir('stress')
if build_examples
  subdir('examples')
endif
if build_gir
  subdir('js')
endif
if build_python
  subdir('python')
endif
if build_vapi
  subdir('vala')
endif
