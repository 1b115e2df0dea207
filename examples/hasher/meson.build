# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

hasher_sources = files('hasher-file.c', 'hasher-file.h')
libhasher = shared_library('hasher', hasher_sources, dependencies: xexec_dep)

hasher_gir = gnome.generate_gir(libhasher,
  sources: hasher_sources,
  namespace: 'Hasher',
  nsversion: '1.0',
  includes: xexec_gir[0],
  dependencies: xexec_dep,
  extra_args: '--quiet',
  fatal_warnings: get_option('werror'),
  build_by_default: true,
)

# A script finds the library and its typelib here.
hasher_dir = meson.current_build_dir()
uninstalled_env.prepend('GI_TYPELIB_PATH', hasher_dir)
uninstalled_env.prepend('LD_LIBRARY_PATH', hasher_dir)
meson.add_devenv(uninstalled_env)
