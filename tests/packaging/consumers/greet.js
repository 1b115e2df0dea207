// SPDX-License-Identifier: LGPL-2.1-or-later
// SPDX-FileCopyrightText: 2027 The xexec authors

import GLib from 'gi://GLib';
import Gio from 'gi://Gio';
import Xex from 'gi://Xex?version=1.0';

Gio._promisify(Xex.Pool.prototype, 'shutdown_async');

const loop = new GLib.MainLoop(null, false);
const executor = Xex.OwnerExecutor.new(1);
const answer = executor.call(null, job => job.return_int(42));

executor.run_one();
Xex.Pool.new(1, 1).shutdown_async(null)
    .then(() => print(`xexec ${Xex.VERSION_STRING} says ${answer.get_int()}`), logError)
    .finally(() => loop.quit());
loop.run();
