# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

fs = import('fs')

library_dir = meson.project_source_root() / 'xexec'

# Naming the public headers keeps the private ones out without a second list.
scanned_headers = []
foreach header : public_headers
  scanned_headers += library_dir / fs.name(header)
endforeach

# The DocBook chapters that xexec-docs.xml includes besides the reference. gtk-doc turns the
# symbol names in them into links.
guides = [
  'choosing.xml',
  'getting-started.xml',
  'internals.xml',
  'javascript.xml',
  'limits.xml',
  'migrating.xml',
  'ownership.xml',
  'performance.xml',
  'python.xml',
  'shutdown.xml',
  'vala.xml',
]

manual = gnome.gtkdoc('xexec',
  main_xml: 'xexec-docs.xml',
  namespace: 'xex',
  src_dir: meson.project_build_root() / 'xexec',
  scan_args: ['--rebuild-types', '--ignore-decorators=XEX_AVAILABLE_IN_\w+', scanned_headers],
  mkdb_args: ['--source-dir=' + library_dir, '--default-includes=xexec/xexec.h'],
  content_files: guides,
  expand_content_files: guides,
  html_assets: '../images/performance.svg',
  dependencies: xexec_dep,
  check: true,
  install: true,
)
