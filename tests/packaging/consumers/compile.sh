#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

# shellcheck disable=SC2046 # pkg-config prints several words
cc greet.c -o greet $(pkg-config --cflags --libs xexec)
