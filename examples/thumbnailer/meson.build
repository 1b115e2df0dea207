# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

thumbnailer_gtk_dep = declare_dependency(
  compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  ],
  dependencies: gtk_dep,
)

# Everything but main(), so that the tests can look inside the window.
thumbnailer_lib = static_library('thumbnailer',
  'thumb-application.c',
  'thumb-folder.c',
  'thumb-io.c',
  'thumb-item.c',
  'thumb-statistics.c',
  'thumb-window.c',
  gnome.compile_resources('thumbnailer-resources', 'thumbnailer.gresource.xml'),
  dependencies: [xexec_dep, thumbnailer_gtk_dep],
)

# Linked whole, because nothing refers to the resources by a symbol.
thumbnailer_dep = declare_dependency(
  include_directories: '.',
  link_whole: thumbnailer_lib,
  dependencies: [xexec_dep, thumbnailer_gtk_dep],
)

thumbnailer = executable('thumbnailer', 'main.c', dependencies: thumbnailer_dep)
