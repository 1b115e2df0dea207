// SPDX-License-Identifier: LGPL-2.1-or-later
// SPDX-FileCopyrightText: 2027 The xexec authors

import GLib from 'gi://GLib';
import Gio from 'gi://Gio';
import Probe from 'gi://Probe?version=1.0';
import Xex from 'gi://Xex?version=1.0';
import System from 'system';

import {
    CANCELLED, INVALID_DATA, assert, assertEqual, assertError, assertRejects, assertThrows,
    attachedExecutor, failWith, finish, range, runTests, test, waitFor,
} from './harness.js';

function settled(job) {
    const executor = Xex.OwnerExecutor.new(1);
    const future = executor.call(null, job);

    assertEqual(future.get_state(), Xex.FutureState.PENDING);
    assert(executor.run_one() && !executor.closed);
    return future;
}

test('a plain value is the result', () => {
    for (const value of ['größe', 7, 0.5, true])
        assertEqual(settled(future => future.return_value(value)).get_value(), value);

    const variant = new GLib.Variant('as', ['one', 'two']);
    assert(settled(future => future.return_value(variant)).get_value().equal(variant));
});

test('a GObject keeps its identity', () => {
    const object = new Gio.Cancellable();

    assert(settled(future => future.return_value(object)).get_value() === object);
});

test('a plain object is refused, as nothing would keep it from the collector', () => {
    const future = settled(job => job.return_value({list: [1, 2, 3]}));

    System.gc();
    assertThrows(() => future.get_value(), Xex.Error, Xex.Error.NOT_SUPPORTED, /variable/);
});

test('return_int keeps more than 32 bits', () => {
    assertEqual(settled(future => future.return_int(2 ** 50)).get_int(), 2 ** 50);
});

test('no result is null, and the wrong getter throws', () => {
    assertEqual(settled(() => 'ignored').get_value(), null);
    assertThrows(() => settled(future => future.return_int(1)).get_value(),
        Xex.Error, Xex.Error.INVALID_ARGUMENT);
});

test('an exception belongs to the future', () => {
    const future = settled(() => failWith('bad header'));

    assertEqual(future.get_state(), Xex.FutureState.FAILED);
    assertThrows(() => future.get_value(), ...INVALID_DATA, /^bad header$/);
});

test('a cancelled job never runs', () => {
    const executor = Xex.OwnerExecutor.new(1);
    const future = executor.call(null, () => failWith('this job must not run'));

    assert(future.cancel());
    assertEqual(executor.drain_pending(1), 0);
    assertThrows(() => future.get_value(), ...CANCELLED);
});

test('a future can be awaited, and only awaited, by the owner', async () => {
    const executor = attachedExecutor(1);
    const future = executor.call(null, job => job.return_int(7));
    const cancellable = new Gio.Cancellable();

    assertThrows(() => future.wait(0, null), Xex.Error, Xex.Error.TIMED_OUT);
    assertThrows(() => future.get_int(), Xex.Error, Xex.Error.WOULD_DEADLOCK);

    const abandoned = waitFor(future, cancellable);
    cancellable.cancel();
    await assertRejects(abandoned, ...CANCELLED);

    await waitFor(future);
    assertEqual(future.get_int(), 7);
    await finish(executor);
});

test('on_done brings the results of workers to the script', async () => {
    const executor = attachedExecutor(1);
    const pool = Xex.Pool.new(2, 4);
    const job = new Probe.Job();
    const results = [];

    // The script keeps no future, so a worker or the executor has the last reference to each.
    range(200).forEach(() =>
        job.submit(pool).on_done(executor, future => results.push(future.get_int())));

    await finish(executor);
    assertEqual(results, Array(200).fill(42));
    assertEqual([job.count_runs_at_home(), job.count_runs_away()], [0, 200]);
});

test('an exception in on_done is signalled, and closes nothing', () => {
    const executor = Xex.OwnerExecutor.new(1);
    let heard = null;

    executor.connect('job-failed', (_executor, error) => (heard = error));
    settled(() => {}).on_done(executor, () => failWith('late'));

    assert(executor.run_one() && !executor.closed);
    assertError(heard, ...INVALID_DATA, /^late$/);
});

runTests();
