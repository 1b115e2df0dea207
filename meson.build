# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

project('xexec', 'c',
  version: '1.0.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['buildtype=release', 'c_std=gnu11', 'warning_level=2'],
)

gnome = import('gnome')

# The API version names the header folder and the GIR. The soversion changes with the ABI.
api_version = '1.0'
soversion = 1
version_parts = meson.project_version().split('.')
glib_version = '2.74'

prefix = get_option('prefix')
cc = meson.get_compiler('c')

glib_dep = dependency('glib-2.0', version: '>=' + glib_version)
gobject_dep = dependency('gobject-2.0', version: '>=' + glib_version)
gio_dep = dependency('gio-2.0', version: '>=' + glib_version)
threads_dep = dependency('threads')
needs_libdl = not cc.has_function('dladdr')
dl_dep = needs_libdl ? cc.find_library('dl') : []

glib_api = 'GLIB_VERSION_' + glib_version.underscorify()
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=' + glib_api,
  '-DGLIB_VERSION_MAX_ALLOWED=' + glib_api,
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wimplicit-fallthrough',
    '-Wmissing-prototypes',
    '-Wold-style-definition',
    '-Wpointer-arith',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    # GLib's callbacks have fixed signatures, and its tables leave their padding implicit.
    '-Wno-cast-function-type',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
  ),
  language: 'c',
)

config = configuration_data()
config.set_quoted('GETTEXT_PACKAGE', meson.project_name())
config.set_quoted('LOCALEDIR', prefix / get_option('localedir'))
config.set('XEX_CHAOS', get_option('chaos') ? 1 : false)

# What the platform layer uses where it exists: each defines HAVE_<NAME> in config.h.
foreach function, header : {
  'eventfd': 'sys/eventfd.h',
  'pthread_setname_np': 'pthread.h',
  'sched_getaffinity': 'sched.h',
}
  found = cc.has_header_symbol(header, function, args: '-D_GNU_SOURCE')
  config.set('HAVE_' + function.to_upper(), found ? 1 : false)
endforeach

configure_file(output: 'config.h', configuration: config)
root_inc = include_directories('.')

configure_file(
  input: 'xexec.pc.in',
  output: 'xexec.pc',
  configuration: {
    'prefix': prefix.replace(' ', '\\ '),
    'libdir': '${prefix}' / get_option('libdir'),
    'includedir': '${prefix}' / get_option('includedir'),
    'version': meson.project_version(),
    'api_version': api_version,
    'glib_version': glib_version,
    'private_libs': needs_libdl ? '-pthread -ldl' : '-pthread',
  },
  install_dir: get_option('libdir') / 'pkgconfig',
)

gir_scanner = find_program('g-ir-scanner', required: get_option('introspection'))
build_gir = gir_scanner.found() and dependency('gobject-introspection-1.0',
  required: get_option('introspection'),
).found()

vapi_option = get_option('vapi').require(build_gir, error_message: 'it needs introspection')
build_vapi = find_program('vapigen', required: vapi_option).found()

# The python3 that is first on PATH is often a private one without PyGObject, so the system's is
# tried after it. A native file's `python3` entry overrides both.
python_option = get_option('python').require(build_gir, error_message: 'it needs introspection')
foreach candidate : ['python3', '/usr/bin/python3']
  python = find_program(candidate, required: false)
  build_python = (python_option.allowed() and python.found()
    and run_command(python, '-c', 'import gi.module', check: false).returncode() == 0)
  if build_python
    break
  endif
endforeach
python_option.require(build_python, error_message: 'no python3 has PyGObject')

build_translations = find_program('msgfmt', required: get_option('nls')).found()
build_docs = find_program('gtkdoc-scan', required: get_option('docs')).found()
build_tests = get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
install_tests = get_option('installed_tests').require(build_tests).enabled()
build_examples = get_option('examples').disable_auto_if(meson.is_subproject()).allowed()

subdir('xexec')
if build_translations
  subdir('po')
endif
if build_docs
  subdir('docs/reference')
endif
if build_examples
  subdir('examples')
endif
if build_tests
  subdir('tests')
endif
if get_option('benchmarks').disable_auto_if(meson.is_subproject()).allowed()
  subdir('tests/bench')
endif

summary({
  'Introspection': build_gir,
  'Vala bindings': build_vapi,
  'Python override': build_python,
  'Translations': build_translations,
  'Manual': build_docs,
  'Examples': build_examples,
  'Tests': build_tests,
  'Installed tests': install_tests,
}, bool_yn: true)
