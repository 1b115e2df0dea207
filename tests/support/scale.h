/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "config.h"

#include <glib.h>

#ifdef __has_feature
#define TEST_HAS_FEATURE(name) __has_feature (name)
#else
#define TEST_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_THREAD__) || TEST_HAS_FEATURE(thread_sanitizer)
#define TEST_THREAD_SANITIZED 1
#endif

#if defined(TEST_THREAD_SANITIZED) || defined(__SANITIZE_ADDRESS__) ||                             \
    TEST_HAS_FEATURE(address_sanitizer)
#define TEST_SANITIZED 1
#endif

/* A number of rounds or jobs: @usual, or @reduced in the builds that are many times slower. */
#if defined(TEST_SANITIZED) || defined(XEX_CHAOS)
#define TEST_SCALE(usual, reduced) (reduced)
#else
#define TEST_SCALE(usual, reduced) (usual)
#endif
