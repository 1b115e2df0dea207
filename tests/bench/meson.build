# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

benchmarks = get_option('benchmarks')
if not add_languages('cpp', native: false, required: benchmarks)
  subdir_done()
endif
cxx = meson.get_compiler('cpp')

uv_dep = dependency('libuv', required: benchmarks)
tbb_dep = dependency('tbb', required: benchmarks)
openmp_dep = dependency('openmp', language: 'c', required: benchmarks)
if not (uv_dep.found() and tbb_dep.found() and openmp_dep.found()
  and cxx.has_header('asio/version.hpp', required: benchmarks)
  and cxx.has_header('concurrentqueue/blockingconcurrentqueue.h', required: benchmarks))
  subdir_done()
endif

bench_sources = files(
  'contenders/asio.cc',
  'contenders/glib.c',
  'contenders/libuv.cc',
  'contenders/main-loop.c',
  'contenders/openmp.c',
  'contenders/queues.cc',
  'contenders/ring.c',
  'contenders/serial.c',
  'contenders/tbb.cc',
  'contenders/xexec-delivery.c',
  'contenders/xexec-loop.c',
  'contenders/xexec-pool.c',
  'contenders/xexec.c',
  'harness/distance.c',
  'harness/drive.c',
  'harness/json.c',
  'harness/meter.c',
  'harness/result.c',
  'harness/runner.c',
  'harness/scripts.c',
  'harness/table.c',
  'harness/work.c',
  'main.c',
  'rows.c',
  'scenarios/bulk.c',
  'scenarios/control.c',
  'scenarios/latency.c',
  'scenarios/lock.c',
  'scenarios/queue.c',
  'scenarios/results.c',
  'scenarios/throughput.c',
)

asio_version = cxx.get_define('ASIO_VERSION', prefix: '#include <asio/version.hpp>').to_int()
peers = [
  'GLib ' + glib_dep.version(),
  'libuv ' + uv_dep.version(),
  'oneTBB ' + tbb_dep.version(),
  'OpenMP ' + openmp_dep.version(),
  'Asio @0@.@1@'.format(asio_version / 100000, asio_version / 100 % 1000),
  'moodycamel',
]

# Debian has neither of these. CPPFLAGS and LDFLAGS can point at a copy.
have_taskflow = cxx.has_header('taskflow/taskflow.hpp')
if have_taskflow
  bench_sources += files('contenders/taskflow.cc')
  peers += 'Taskflow'
endif

dispatch_dep = cxx.find_library('dispatch', has_headers: 'dispatch/dispatch.h', required: false)
if dispatch_dep.found()
  bench_sources += files('contenders/libdispatch.cc')
  peers += 'libdispatch'
endif

gjs = find_program('gjs', required: false)

bench_config = configuration_data()
bench_config.set10('HAVE_TASKFLOW', have_taskflow)
bench_config.set10('HAVE_LIBDISPATCH', dispatch_dep.found())
bench_config.set_quoted('BENCH_PEERS', ', '.join(peers))
bench_config.set_quoted('BENCH_COMPILER', cc.get_id() + ' ' + cc.version())
bench_config.set_quoted('BENCH_SOURCE_DIR', meson.current_source_dir())
bench_config.set_quoted('BENCH_PYTHON', build_python ? python.full_path() : '')
bench_config.set_quoted('BENCH_GJS', build_gir and gjs.found() ? gjs.full_path() : '')
configure_file(output: 'bench-config.h', configuration: bench_config)

bench = executable('xexec-bench', bench_sources,
  # Without errno, square roots can be vectorised.
  c_args: '-fno-math-errno',
  # The peers that are only headers get their release settings.
  cpp_args: ['-DNDEBUG', '-Wno-missing-field-initializers', '-Wno-unused-parameter'],
  dependencies: [
    xexec_dep,
    threads_dep,
    cc.find_library('m', required: false),
    uv_dep,
    tbb_dep,
    openmp_dep,
    dispatch_dep,
  ],
  override_options: ['cpp_std=gnu++20'],
)

if build_tests
  test('bench', find_program('test_bench.py'),
    args: bench,
    depends: build_gir ? xexec_gir : [],
    env: uninstalled_env,
    suite: 'bench',
    timeout: 300,
  )
endif
