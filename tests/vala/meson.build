# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

# LeakSanitizer alone needs no instrumented library, so these look for leaks in the release build.
leak_args = sanitizers == 'none' ? cc.get_supported_link_arguments('-fsanitize=leak') : []

test_bindings = executable('test-bindings', 'test-bindings.vala',
  dependencies: xexec_vala_dep,
  link_args: leak_args,
  vala_args: leak_args.length() > 0 ? '--define=LEAK_SANITIZER' : [],
)
test('vala-bindings', test_bindings, env: test_env, protocol: 'tap', suite: 'vala')

if build_examples
  test_example = executable('test-example', 'test-example.vala', dependencies: xexec_vala_dep)
  test('vala-example', test_example,
    depends: count_lines,
    env: test_env + {'COUNT_LINES': count_lines.full_path(), 'LC_ALL': 'C.UTF-8'},
    protocol: 'tap',
    suite: 'vala',
  )
endif
