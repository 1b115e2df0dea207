# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

# `meson compile xexec-pot` refreshes the template, and `xexec-update-po` the catalogues.
import('i18n').gettext(meson.project_name(),
  preset: 'glib',
  args: ['--add-location=file', '--copyright-holder=The xexec authors'],
)
