/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#define XEX_INSIDE

#include <xexec/xex-binding.h>
#include <xexec/xex-cancel-guard.h>
#include <xexec/xex-dispatcher.h>
#include <xexec/xex-enum-types.h>
#include <xexec/xex-error.h>
#include <xexec/xex-future.h>
#include <xexec/xex-lock.h>
#include <xexec/xex-owner-executor.h>
#include <xexec/xex-pool-bulk.h>
#include <xexec/xex-pool.h>
#include <xexec/xex-runnable.h>
#include <xexec/xex-types.h>
#include <xexec/xex-version-macros.h>
#include <xexec/xex-version.h>

#undef XEX_INSIDE
