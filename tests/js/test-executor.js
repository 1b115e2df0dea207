// SPDX-License-Identifier: LGPL-2.1-or-later
// SPDX-FileCopyrightText: 2027 The xexec authors

import GLib from 'gi://GLib';
import Gio from 'gi://Gio';
import Probe from 'gi://Probe?version=1.0';
import Xex from 'gi://Xex?version=1.0';

import {
    CANCELLED, INVALID_DATA, assert, assertEqual, assertRejects, assertThrows, assertWarns,
    attachedExecutor, catchError, failWith, finish, range, runTests, settle, test, waitFor,
} from './harness.js';

const never = () => failWith('this job must not run');

test('jobs run in order on the main loop, and never inline', async () => {
    const executor = attachedExecutor(3);
    const order = [];

    executor.try_post(() => order.push(0));
    executor.post_with_context(null, () => order.push(1));
    executor.post_with_timeout(1000000, () => order.push(2));
    assertEqual([order, executor.pending], [[], 3]);

    await finish(executor);
    assertEqual(order, [0, 1, 2]);
});

test('what a job returns means nothing', () => {
    const executor = Xex.OwnerExecutor.new(8);

    for (const value of [undefined, false, null, true, 0])
        executor.try_post(() => value);
    assertEqual([executor.drain_pending(8), executor.closed], [5, false]);
});

test("an async function's job ends at its first await", async () => {
    const executor = Xex.OwnerExecutor.new(1);
    const steps = [];

    executor.try_post(async () => {
        steps.push(executor.is_owner_thread());
        await null;
        steps.push(executor.is_owner_thread());
    });
    assertEqual([executor.run_one(), steps], [true, [true]]);
    await settle();
    assertEqual(steps, [true, false]);
});

test('the constructor works without init()', () => {
    const executor = new Xex.OwnerExecutor({errorPolicy: Xex.ErrorPolicy.CONTINUE});

    assertEqual([executor.queueSize, executor.errorPolicy], [1024, Xex.ErrorPolicy.CONTINUE]);
    executor.try_post(() => {});
    assert(executor.run_one());
});

test('a failed construction is thrown by new(), init() and the first call', () => {
    const invalid = [Xex.Error, Xex.Error.INVALID_ARGUMENT, /queue size/];
    const executor = new Xex.OwnerExecutor({queueSize: 0});

    assertThrows(() => Xex.OwnerExecutor.new(0), ...invalid);
    assertThrows(() => executor.init(null), ...invalid);
    assertThrows(() => executor.try_post(never), ...invalid);
    assertThrows(() => executor.run(), ...invalid);
});

test('each refusal is an exception', () => {
    const executor = Xex.OwnerExecutor.new(1);
    const cancelled = new Gio.Cancellable();

    cancelled.cancel();
    executor.try_post(() => {});
    assertThrows(() => executor.try_post(never), Xex.Error, Xex.Error.FULL);
    assertThrows(() => executor.post_with_timeout(1, never), Xex.Error, Xex.Error.TIMED_OUT);
    assertThrows(() => executor.post_with_context(cancelled, never), ...CANCELLED);

    executor.bind_thread();
    assertThrows(() => executor.post_with_context(null, never),
        Xex.Error, Xex.Error.OWNER_CANNOT_WAIT);

    executor.stop();
    assertThrows(() => executor.try_post(never), Xex.Error, Xex.Error.CLOSED);
    assertEqual(executor.drain_pending(8), 1);
});

test('the four pumps, and the one wait', () => {
    const executor = Xex.OwnerExecutor.new(8);
    let runs = 0;

    range(8).forEach(() => executor.try_post(() => runs++));
    assertEqual([executor.run_one(), runs], [true, 1]);
    assertEqual([executor.drain_pending(2), runs], [2, 3]);
    assertEqual([executor.drain_for(0), runs], [1, 4]);
    assertThrows(() => executor.wait(null), Xex.Error, Xex.Error.NOT_RUNNING);

    executor.stop();
    assertEqual([executor.run(), runs, executor.run_one()], [true, 8, false]);
    assert(executor.wait(null));
    assertThrows(() => executor.wait(null), Xex.Error, Xex.Error.ALREADY_WAITED);
});

test('a job is on the owner thread, and cannot pump', () => {
    const executor = Xex.OwnerExecutor.new(1);

    assertThrows(() => executor.assert_owner_thread(), Xex.Error, Xex.Error.NOT_OWNER);
    executor.try_post(() => {
        assert(executor.is_owner_thread());
        assertThrows(() => executor.run_one(), Xex.Error, Xex.Error.ALREADY_PUMPING);
    });
    assert(executor.run_one());
});

test('a GLib.Error passes through, and stops the executor', async () => {
    const executor = attachedExecutor(2);
    let ranLater = false;

    executor.try_post(() => failWith('bad header'));
    executor.try_post(() => (ranLater = true));

    await assertRejects(executor.wait_async(null), ...INVALID_DATA, /^bad header$/);
    assert(ranLater && executor.closed);
});

test('any exception is a failure', () => {
    const executor = new Xex.OwnerExecutor({errorPolicy: Xex.ErrorPolicy.CONTINUE});
    const heard = [];

    executor.connect('job-failed', (_executor, error) => heard.push(error));
    executor.try_post(() => {
        throw new RangeError('out of range');
    });
    executor.try_post(() => {
        throw 'a string';
    });

    const thrown = catchError(() => executor.drain_pending(2));
    assert(thrown instanceof RangeError && thrown.message === 'out of range', `got ${thrown}`);
    assertEqual([heard.length, executor.closed], [2, false]);
    assert(heard[1].message.includes('a string'), `got ${heard[1]}`);
});

test('a failure that nobody hears is logged', () => {
    const executor = new Xex.OwnerExecutor({errorPolicy: Xex.ErrorPolicy.CONTINUE});

    executor.try_post(() => failWith('first'));
    executor.try_post(() => failWith('second'));
    assertWarns('*second', () => assertThrows(() => executor.drain_pending(2), ...INVALID_DATA));
});

test('run_sync runs inline on the owner, and throws what the job threw', async () => {
    const executor = attachedExecutor(1);
    let runs = 0;

    executor.run_sync(null, () => runs++);
    assertEqual(runs, 1);
    assertThrows(() => executor.run_sync(null, () => failWith('no')), ...INVALID_DATA);
    await assertRejects(executor.wait_async(null), ...INVALID_DATA);
});

test('post_async waits for room, in call order', async () => {
    const executor = attachedExecutor(2);
    const order = [];

    await Promise.all(range(100).map(i => executor.post_async(() => {
        assert(executor.pending <= 2);
        order.push(i);
    }, null)));
    await finish(executor);
    assertEqual(order, range(100));
});

test('a waiting post_async ends with its cancellable, or with the executor', async () => {
    const executor = Xex.OwnerExecutor.new(1);
    const cancellable = new Gio.Cancellable();

    executor.try_post(() => {});
    const [cancelled, closed] = [cancellable, null].map(each => executor.post_async(never, each));

    cancellable.cancel();
    await assertRejects(cancelled, ...CANCELLED);
    executor.stop();
    await assertRejects(closed, Xex.Error, Xex.Error.CLOSED);
    assertEqual(executor.drain_pending(8), 1);
});

test("one function serves many jobs, within the executor's order and bound", async () => {
    const executor = attachedExecutor(3);
    const order = [];
    const dispatcher = Xex.Dispatcher.new_simple(token => void order.push(token));

    dispatcher.try_post(executor, 2 ** 50);
    executor.try_post(() => order.push('plain'));
    dispatcher.try_post(executor, 0);
    assertThrows(() => dispatcher.try_post(executor, 1), Xex.Error, Xex.Error.FULL);

    await finish(executor);
    assertEqual(order, [2 ** 50, 'plain', 0]);
});

test("an exception in a dispatcher's function fails that job", () => {
    const executor = Xex.OwnerExecutor.new(1);
    let runs = 0;

    Xex.Dispatcher.new_simple(token => failWith(`job ${token}, run ${++runs}`))
        .try_post(executor, 7);
    assertThrows(() => executor.run_one(), ...INVALID_DATA, /^job 7, run 1$/);
    assert(executor.closed);
});

test('abort drops the queued jobs', async () => {
    const executor = attachedExecutor(2);

    executor.try_post(never);
    const future = executor.call(null, never);
    executor.abort();

    await executor.wait_async(null);
    assertThrows(() => future.get_value(), ...CANCELLED);
});

test('a source takes its own priority, and destroying it only detaches', async () => {
    const executor = Xex.OwnerExecutor.new(1);
    const source = executor.create_source();
    const order = [];

    source.set_priority(GLib.PRIORITY_HIGH);
    source.attach(null);
    GLib.idle_add(GLib.PRIORITY_DEFAULT, () => void order.push('idle'));
    executor.try_post(() => order.push('job'));
    await settle();

    source.destroy();
    executor.try_post(() => order.push('by hand'));
    await settle();
    assertEqual(order, ['job', 'idle']);
    assert(executor.run_one());
});

test('the properties notify', async () => {
    const executor = attachedExecutor(1);
    const names = new Set();

    executor.connect('notify', (_executor, pspec) => names.add(pspec.name));
    executor.dispatchBudget = 500;
    executor.try_post(() => {});
    await finish(executor);
    await settle();
    assertEqual([...names].sort(), ['closed', 'dispatch-budget', 'pending']);
});

test('native workers share the executor with scripts', async () => {
    const executor = attachedExecutor(1);
    const pool = Xex.Pool.new(4, 8);
    const job = new Probe.Job();
    let runs = 0;

    await Promise.all(range(20).flatMap(() => [
        waitFor(job.relay(pool, executor)),
        executor.post_async(() => runs++, null),
    ]));
    await finish(executor);
    assertEqual([runs, job.count_runs_at_home(), job.count_runs_away()], [20, 20, 0]);
});

test('a blocking shutdown that needs the main loop is refused', async () => {
    const executor = attachedExecutor(1);
    const pool = Xex.Pool.new(1, 1);
    const job = new Probe.Job();

    job.relay(pool, executor);
    assertThrows(() => pool.shutdown(null), Xex.Error, Xex.Error.WOULD_DEADLOCK);

    await pool.shutdown_async(null);
    await finish(executor);
    assertEqual(job.count_runs_at_home(), 1);
});

runTests();
