// SPDX-License-Identifier: LGPL-2.1-or-later
// SPDX-FileCopyrightText: 2027 The xexec authors

// What the garbage collector and the end of the script do to jobs. GJS reports a callback on
// another thread or during a collection as a critical, which ends the test.

import Gio from 'gi://Gio';
import Probe from 'gi://Probe?version=1.0';
import Xex from 'gi://Xex?version=1.0';
import System from 'system';

import {
    CANCELLED, assert, assertEqual, assertRejects, assertThrows, assertWarns, attachedExecutor,
    failWith, finish, occupy, range, runTests, settle, spawnGjs, test, waitFor,
} from './harness.js';

// Each collection frees one link of a chain that goes back and forth between C and JavaScript.
async function countSurvivors() {
    for (let i = 0; i < 10 && Probe.Job.count_alive() > 0; i++) {
        await settle();
        System.gc();
    }
    return Probe.Job.count_alive();
}

function testFrees(name, func) {
    test(name, async () => {
        await func();
        assertEqual(await countSurvivors(), 0);
    });
}

// A function that captures an object which can be counted.
function countedJob() {
    const captured = new Probe.Job();

    return () => captured.run(null);
}

test('a queued job outlives a collection, and not its run', async () => {
    const executor = Xex.OwnerExecutor.new(2);

    executor.try_post(countedJob());
    executor.call(null, countedJob()).on_done(executor, countedJob());
    assertEqual(await countSurvivors(), 3);

    assertEqual(executor.drain_pending(8), 3);
    assertEqual(await countSurvivors(), 0);
    assert(!executor.closed);
});

test('a refused job is freed while its executor or pool lives', async () => {
    const executor = Xex.OwnerExecutor.new(1);
    const pool = Xex.Pool.new(1, 1);
    const future = executor.call(null, () => {});
    const closed = [Xex.Error, Xex.Error.CLOSED];

    assertThrows(() => executor.try_post(countedJob()), Xex.Error, Xex.Error.FULL);
    const waiting = executor.post_async(countedJob(), null);
    executor.stop();
    await assertRejects(waiting, ...closed);
    await assertRejects(executor.post_async(countedJob(), null), ...closed);
    assertThrows(() => executor.call(null, countedJob()), ...closed);
    assertThrows(() => future.on_done(executor, countedJob()), ...closed);
    assertThrows(() => pool.try_post(countedJob()), Xex.Error, Xex.Error.NOT_SUPPORTED);
    assertThrows(() => pool.submit(null, countedJob()), Xex.Error, Xex.Error.NOT_SUPPORTED);

    assertEqual(await countSurvivors(), 0);
    assertEqual([executor.pending, pool.submitted], [1, 0]);
});

testFrees('an attached executor needs no other reference', async () => {
    const ran = new Promise(resolve => {
        const executor = attachedExecutor(1);

        executor.try_post(() => {
            executor.stop();
            resolve();
        });
    });

    System.gc();
    await ran;
});

testFrees('a collected executor drops its jobs without calling them', async () => {
    let runs = 0;
    const future = (() => {
        const executor = Xex.OwnerExecutor.new(4);

        executor.connect('notify', () => runs++);
        executor.try_post(countedJob());
        Xex.Dispatcher.new_simple(countedJob()).try_post(executor, 0);
        executor.try_post(() => executor.try_post(() => runs++));
        return executor.call(null, () => runs++);
    })();

    System.gc();
    await waitFor(future);
    assertThrows(() => future.get_value(), ...CANCELLED);
    assertEqual(runs, 0);
});

test('on_done is freed here, though its executor went first and a worker settles it', async () => {
    const pool = Xex.Pool.new(1, 2);
    const job = new Probe.Job();
    const aborted = Xex.OwnerExecutor.new(1);

    job.hold();
    job.submit(pool).on_done(Xex.OwnerExecutor.new(1), countedJob());
    job.submit(pool).on_done(aborted, countedJob());
    aborted.bind_thread();
    aborted.abort();
    job.wait_until_held();
    assertEqual(await countSurvivors(), 1);

    job.release();
    await pool.shutdown_async(null);
    assertEqual(job.count_runs_away(), 2);
});

testFrees('a result is freed with its future', async () => {
    const executor = attachedExecutor(1);

    executor.call(null, future => future.return_value(new Probe.Job()));
    await finish(executor);
});

test('an unread failure is logged when its future is collected', () => {
    const executor = Xex.OwnerExecutor.new(1);

    assertWarns('*unread', () => {
        executor.call(null, () => failWith('unread'));
        executor.run_one();
        System.gc();
    });
});

testFrees('run_async keeps its pool and its runnables alive', async () => {
    const {job, promises} = (() => {
        const pool = Xex.Pool.new_fifo(1, 2);
        const running = occupy(pool);
        const others = range(50).map(() => {
            // A property makes GJS follow the object's reference count, from any thread.
            const runnable = Object.assign(new Probe.Job(), {marked: true});

            return pool.run_async(runnable, new Gio.Cancellable());
        });

        pool.connect('notify', () => {});
        return {job: running.job, promises: [running.done, ...others]};
    })();

    assertEqual(await countSurvivors(), 51);
    job.release();
    assertEqual(await Promise.all(promises), Array(51).fill(true));
});

testFrees('a collected pool runs its jobs, and calls nothing of the script', async () => {
    const executor = attachedExecutor(1);
    const job = new Probe.Job();
    let results = 0;

    range(20).forEach(() => {
        const pool = Xex.Pool.new(2, 16);

        pool.connect('notify', () => pool.completed);
        range(20).forEach(() => job.submit(pool).on_done(executor, () => results++));
        System.gc();
    });

    await finish(executor);
    assertEqual([results, job.count_runs_away()], [400, 400]);
});

const LEFTOVERS = `
    const {Probe, Xex} = imports.gi;
    const ignore = () => {};
    const executor = Xex.OwnerExecutor.new(2);
    const pool = Xex.Pool.new(1, 1);
    const job = new Probe.Job();

    executor.attach(null);
    executor.try_post(ignore);
    executor.call(null, ignore).on_done(executor, ignore);
    executor.post_async(ignore, null, ignore);
    Xex.OwnerExecutor.new(1).try_post(ignore);

    pool.connect('notify', ignore);
    job.hold();
    for (let i = 0; i < 3; i++)
        pool.run_async(job, null, ignore);
    job.wait_until_held();
`;

test('a script can end with work queued and running', () => {
    assertEqual(spawnGjs('-c', LEFTOVERS), {stdout: '', stderr: '', status: 0});
});

test('a job can exit', () => {
    const script = `${LEFTOVERS}
        const last = Xex.OwnerExecutor.new(1);
        last.try_post(() => imports.system.exit(3));
        last.run();`;

    assertEqual(spawnGjs('-c', script), {stdout: '', stderr: '', status: 3});
});

runTests();
