# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

checksum_tree = executable('checksum-tree', 'checksum-tree.c', dependencies: xexec_dep)

# Each prints the text in tests/examples/expected/NAME.txt.
small_examples = {}
foreach name : [
  'basic-post',
  'bounded-admission',
  'frame-loop',
  'futures',
  'pool-basic',
  'pool-tour',
  'refused-deadlock',
  'render-upload',
  'run-sync',
  'stop-from-job',
  'thread-bound-handle',
]
  small_examples += {name: executable(name, name + '.c', dependencies: xexec_dep)}
endforeach

gtk_dep = dependency('gtk4', version: '>= 4.8', required: get_option('gtk'))
if gtk_dep.found()
  subdir('thumbnailer')
endif

if build_gir
  subdir('hasher')
endif
if build_vapi
  count_lines = executable('count-lines', 'count-lines.vala', dependencies: xexec_vala_dep)
endif
