# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

import gi

gi.require_version('Xex', '1.0')
from gi.repository import Xex

# Only the override has this class.
with Xex.ThreadPoolExecutor(max_workers=1) as executor:
    print(f'xexec {Xex.VERSION_STRING} says {executor.submit(sum, [40, 2]).result()}')
