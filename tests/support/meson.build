# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

# An archive, so that each program takes only the files that it uses.
libsupport = static_library('test-support',
  'actor.c',
  'asleep.c',
  'call.c',
  'deadlock.c',
  'fixture.c',
  'gate.c',
  'ledger.c',
  'race.c',
  'reply.c',
  'runnable.c',
  'pool.c',
  'process.c',
  'sleepers.c',
  'step.c',
  'support.c',
  'wait.c',
  dependencies: xexec_static_dep.partial_dependency(
    compile_args: true,
    includes: true,
    sources: true,
  ),
  build_by_default: false,
)

support_dep = declare_dependency(link_with: libsupport)
