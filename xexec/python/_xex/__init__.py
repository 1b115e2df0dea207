# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""The mechanisms behind gi/overrides/Xex.py, which is the only way in.

Each module uses only those above it:

  signals          Ctrl-C while the main thread is inside the library
  errors           between exceptions and GLib.Error
  waiting          Python's timeouts in the library's waits
  jobs             the table of Python jobs, which the library knows only by their tokens
  pumping          running an executor's jobs
  workers          a pool's threads as Python threads, and the interpreter's exit
  bulk             map, reduce_tree and for_each
  awaiting         futures in coroutines
  standard_future  the futures of Xex.ThreadPoolExecutor
  thread_pool      Xex.ThreadPoolExecutor
"""

from gi.module import get_introspection_module

# The library as introspection gives it, without the override.
native = get_introspection_module('Xex')
