# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

project('application', 'c')
executable('greet', 'greet.c', dependencies: dependency('xexec'))
