# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

public_headers = files(
  'xex-binding.h',
  'xex-cancel-guard.h',
  'xex-dispatcher.h',
  'xex-error.h',
  'xex-future.h',
  'xex-lock.h',
  'xex-owner-executor.h',
  'xex-pool-bulk.h',
  'xex-pool.h',
  'xex-runnable.h',
  'xex-types.h',
  'xex-version-macros.h',
  'xexec.h',
)

# These define the public API, and their doc comments are scanned.
public_sources = files(
  'xex-binding.c',
  'xex-cancel-guard.c',
  'xex-dispatcher.c',
  'xex-error.c',
  'xex-future.c',
  'xex-lock.c',
  'xex-owner-executor-ending.c',
  'xex-owner-executor-owner.c',
  'xex-owner-executor-post.c',
  'xex-owner-executor-run.c',
  'xex-owner-executor-source.c',
  'xex-owner-executor-sync.c',
  'xex-owner-executor.c',
  'xex-pool-bulk.c',
  'xex-pool-ending.c',
  'xex-pool-post.c',
  'xex-pool-run.c',
  'xex-pool-stats.c',
  'xex-pool.c',
  'xex-runnable.c',
)

private_sources = files(
  'xex-async.c',
  'xex-board.c',
  'xex-budget.c',
  'xex-cost.c',
  'xex-courier.c',
  'xex-cpu.c',
  'xex-idle.c',
  'xex-intake.c',
  'xex-job.c',
  'xex-loop.c',
  'xex-mailbox.c',
  'xex-pace.c',
  'xex-parker.c',
  'xex-platform.c',
  'xex-pool-notifier.c',
  'xex-precedence.c',
  'xex-pump.c',
  'xex-queue.c',
  'xex-scheduler-census.c',
  'xex-scheduler-discard.c',
  'xex-scheduler.c',
  'xex-sleep.c',
  'xex-spin.c',
  'xex-status.c',
  'xex-task-watch.c',
  'xex-task.c',
  'xex-thread.c',
  'xex-turn.c',
  'xex-wait-graph.c',
  'xex-wait-list.c',
  'xex-worker-pick.c',
  'xex-worker.c',
)
if get_option('chaos')
  private_sources += files('xex-chaos.c')
endif

header_subdir = 'xexec-' + api_version / 'xexec'
header_dir = get_option('includedir') / header_subdir
install_headers(public_headers, subdir: header_subdir)

version_h = configure_file(
  input: 'xex-version.h.in',
  output: 'xex-version.h',
  configuration: {
    'MAJOR': version_parts[0],
    'MINOR': version_parts[1],
    'MICRO': version_parts[2],
    'VERSION': meson.project_version(),
  },
  install_dir: header_dir,
)

enum_types = gnome.mkenums('xex-enum-types',
  sources: public_headers,
  c_template: 'xex-enum-types.c.in',
  h_template: 'xex-enum-types.h.in',
  install_header: true,
  install_dir: header_dir,
)
enum_types_h = enum_types[1]

public_deps = [glib_dep, gobject_dep, gio_dep]
library_deps = [public_deps, threads_dep, dl_dep]

# A post costs a few nanoseconds, so a PLT stub or a call to __tls_get_addr() shows. Initial-exec
# variables come from the small reserve that the loader keeps for dlopen(): keep them few.
library_c_args = ['-DXEX_COMPILATION', '-DG_LOG_DOMAIN="Xex"'] + cc.get_supported_arguments(
  '-fno-plt',
  '-fno-semantic-interposition',
  '-ftls-model=initial-exec',
)
if get_option('optimization') not in ['0', 'g']
  library_c_args += '-DG_DISABLE_CAST_CHECKS'
endif

# The sources are compiled once. Tests link this archive to reach the internals and to wrap calls;
# the installed library is made of the same objects.
libxexec_internal = static_library('xexec-internal',
  public_sources, private_sources, enum_types,
  c_args: library_c_args,
  dependencies: library_deps,
  include_directories: root_inc,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

symbol_map = meson.current_source_dir() / 'xexec.map'

# Types and fork handlers cannot be unregistered, so the library is never unloaded.
libxexec = library('xexec',
  objects: libxexec_internal.extract_all_objects(recursive: false),
  dependencies: library_deps,
  link_args: cc.get_supported_link_arguments(
    '-Wl,-Bsymbolic-functions',
    '-Wl,-z,nodelete',
  ) + ['-Wl,--version-script=' + symbol_map],
  link_depends: symbol_map,
  version: '@0@.@1@.@2@'.format(soversion, version_parts[1], version_parts[2]),
  install: true,
)

xexec_dep = declare_dependency(
  link_with: libxexec,
  sources: enum_types_h,
  dependencies: public_deps,
  include_directories: root_inc,
)
meson.override_dependency('xexec', xexec_dep)

xexec_static_dep = declare_dependency(
  link_with: libxexec_internal,
  sources: enum_types_h,
  dependencies: library_deps,
  include_directories: root_inc,
)

if build_gir
  xexec_gir = gnome.generate_gir(libxexec,
    sources: [public_headers, public_sources, version_h, enum_types],
    namespace: 'Xex',
    nsversion: api_version,
    identifier_prefix: 'Xex',
    symbol_prefix: 'xex',
    header: 'xexec/xexec.h',
    export_packages: 'xexec',
    includes: 'Gio-2.0',
    include_directories: root_inc,
    extra_args: ['-DXEX_COMPILATION', '--quiet'],
    fatal_warnings: get_option('werror'),
    install: true,
  )
endif

if build_vapi
  # Parent projects ask for this variable by name.
  xexec_vapi = gnome.generate_vapi('xexec',
    sources: xexec_gir[0],
    packages: 'gio-2.0',
    metadata_dirs: meson.current_source_dir(),
    install: true,
  )
endif

# For this project's own Vala programs. The C that valac writes is not free of warnings.
if build_vapi and (build_examples or build_tests)
  add_languages('vala', native: false)
  xexec_vala_dep = declare_dependency(compile_args: '-w', dependencies: [xexec_dep, xexec_vapi])
endif

# What a script needs to import the uninstalled library.
uninstalled_env = environment()
uninstalled_env.prepend('GI_TYPELIB_PATH', meson.current_build_dir())
uninstalled_env.prepend('LD_LIBRARY_PATH', meson.current_build_dir())
uninstalled_env.prepend('PYTHONPATH', meson.current_source_dir() / 'python')

if build_python
  subdir('python')
endif
