# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

project('application', 'c', 'vala')
executable('greet', 'greet.c', dependencies: dependency('xexec'))

xexec_deps = [dependency('xexec')]
if xexec_deps[0].type_name() == 'internal'
  xexec_deps += subproject('xexec').get_variable('xexec_vapi')
endif
executable('greet-vala', 'greet.vala', c_args: '-w', dependencies: xexec_deps)
