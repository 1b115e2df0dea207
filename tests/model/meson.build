# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

# The models do not use the library, so one kind of build is enough to run them in.
if sanitizers != 'none' or get_option('chaos') or meson.is_cross_build()
  subdir_done()
endif

spin = find_program('spin', required: get_option('tests'))
if not spin.found() or not python.found()
  subdir_done()
endif

hangs = 'invalid end state'
misbehaves = 'assertion violated'

# Each NAME.pml must pass. Defining one of these macros breaks it, and it must then fail as given.
models = {
  'close': {
    'CLOSED_IN_ANOTHER_WORD': misbehaves,
    'CLOSE_WITHOUT_REVIEW': hangs,
    'EMPTY_MEANS_IDLE': misbehaves,
  },
  'deque': {
    'CLEAR_STAMP_LATE': misbehaves,
    'RETRACT_OLDEST': misbehaves,
    'TAKE_WITHOUT_FREEZING': misbehaves,
  },
  'future': {
    'FREE_WHILE_NOTIFYING': misbehaves,
    'SETTLE_ON_STALE_WATCHED': hangs,
    'START_WITHOUT_CAS': misbehaves,
  },
  'idle': {
    'SLEEP_WITHOUT_PASSING_ON': misbehaves,
    'WAKE_BEFORE_PUSHING': misbehaves,
    'WORK_WITHOUT_PASSING_ON': misbehaves,
  },
  'sleep': {
    'CANCEL_BEATS_READY': misbehaves,
    'POLL_BEFORE_LINKING': hangs,
    'TICKET_AFTER_CHECK': hangs,
  },
  'watch': {
    'LATER_OVERTAKES': misbehaves,
    'READ_WORD_AFTER_NOTICE': misbehaves,
    'UNWATCH_WITHOUT_WAITING': misbehaves,
    'VACATE_FOR_ANOTHER': misbehaves,
    'WAKE_UNCOUNTED': misbehaves,
  },
}

verify = [files('verify.py'), '--spin=' + spin.full_path()]
foreach word : meson.get_compiler('c').cmd_array()
  verify += '--cc=' + word
endforeach

foreach name, variants : models
  model = files(name + '.pml')
  test(name, python, args: [verify, model], suite: 'model', timeout: 120)

  foreach variant, error : variants
    test('@0@-@1@'.format(name, variant.to_lower()), python,
      args: [verify, model, '--broken', variant, error],
      suite: 'model',
      timeout: 120,
    )
  endforeach
endforeach
