/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#pragma once

#include "actor.h"

/* Steps that must fall asleep. What sleepers.h says holds here too. */

TestCall *test_step_start_asleep (TestStep step);
void test_actor_begin_asleep (TestActor *actor, TestStep step);
