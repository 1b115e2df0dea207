// SPDX-License-Identifier: LGPL-2.1-or-later
// SPDX-FileCopyrightText: 2027 The xexec authors

import Xex from 'gi://Xex?version=1.0';

const executor = Xex.OwnerExecutor.new(1);
executor.try_post(() => print(`xexec ${Xex.VERSION_STRING} says 42`));
executor.stop();
executor.run();
