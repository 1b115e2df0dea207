# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

stress = executable('test-stress',
  'admit.c', 'bulk.c', 'runnable.c', 'step.c', 'test-stress.c', 'ticket.c',
  dependencies: test_deps,
)

foreach name, args : {'stress': [], 'stress-one-cpu': ['--one-cpu']}
  test(name, stress,
    args: args,
    env: test_env,
    protocol: 'tap',
    suite: ['c', 'soak'],
    timeout: 300,
  )
endforeach
