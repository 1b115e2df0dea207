/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include <xexec/xexec.h>

G_BEGIN_DECLS

#define HASHER_TYPE_FILE (hasher_file_get_type ())
G_DECLARE_FINAL_TYPE (HasherFile, hasher_file, HASHER, FILE, GObject)

HasherFile *hasher_file_new (GFile *file, GChecksumType checksum_type);
const char *hasher_file_get_digest (HasherFile *self);

G_END_DECLS
