# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Prints the folder, relative to the given prefix, in which this Python looks for packages."""

import site
import sys
import sysconfig
from pathlib import Path

prefix = Path(sys.argv[1])

# Under lib*, so that /usr does not take the folder of /usr/local.
searched = [folder for folder in map(Path, site.getsitepackages())
            if folder.is_relative_to(prefix) and folder.relative_to(prefix).parts[0][:3] == 'lib']

# This one suits ~/.local, and needs PYTHONPATH anywhere else.
usual = sysconfig.get_path('purelib', 'posix_user', {'userbase': '.'})

print(searched[0].relative_to(prefix) if searched else usual)
