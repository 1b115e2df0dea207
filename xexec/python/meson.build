# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

# PyGObject looks for gi/overrides in every folder on sys.path. Meson's own choice is not one of
# those on Debian, so the interpreter is asked.
python_dir = run_command(python, files('install_dir.py'), prefix, check: true).stdout().strip()

install_data('gi/overrides/Xex.py', install_dir: python_dir / 'gi/overrides')
install_subdir('_xex', install_dir: python_dir, exclude_directories: '__pycache__')

meson.add_devenv(uninstalled_env)
