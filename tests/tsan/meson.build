# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

shim_link_args = []
foreach name : [
  'g_atomic_rc_box_release_full',
  'g_cancellable_cancel',
  'g_cancellable_is_cancelled',
  'g_cond_wait',
  'g_cond_wait_until',
  'g_free',
  'g_mutex_clear',
  'g_mutex_lock',
  'g_mutex_unlock',
  'g_once_init_enter',
  'g_once_init_leave',
  'g_signal_connect_data',
  'g_source_attach',
  'g_source_set_ready_time',
  'g_source_unref',
]
  shim_link_args += '-Wl,--wrap=' + name
endforeach

libshims = static_library('tsan-shims', 'locks.c', 'objects.c', 'runtime.c', 'sources.c',
  dependencies: gio_dep,
)
test_deps += declare_dependency(link_whole: libshims, link_args: shim_link_args)

test('tsan-canary', executable('test-canary', 'test-canary.c', dependencies: test_deps),
  env: test_env,
  protocol: 'tap',
  suite: 'c',
)
