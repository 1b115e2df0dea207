// SPDX-License-Identifier: LGPL-2.1-or-later
// SPDX-FileCopyrightText: 2027 The xexec authors

// A million jobs leave the process no larger than the first hundred thousand did.

import GLib from 'gi://GLib';
import Probe from 'gi://Probe?version=1.0';
import Xex from 'gi://Xex?version=1.0';
import System from 'system';

import {assert, assertEqual, attachedExecutor, finish, range, runTests, test} from './harness.js';

const MILLION = 1000000;
const BATCH = 100;

// GJS does not see the memory behind an error or a future, so it would seldom collect by itself.
const JOBS_PER_COLLECTION = 5000;

// The heap moves by a megabyte or two. One allocation lost for each of a million jobs is 32 MB.
const ALLOWED_BYTES = 6 << 20;

function residentBytes() {
    const [, status] = GLib.file_get_contents('/proc/self/status');

    return 1024 * /VmRSS:\s*(\d+) kB/.exec(new TextDecoder().decode(status))[1];
}

async function measureGrowth(count, runBatch) {
    let start;

    for (let done = -count / 10; done < count; done += BATCH) {
        if (done % JOBS_PER_COLLECTION === 0)
            System.gc();
        if (done === 0)
            start = residentBytes();
        await runBatch();
    }
    System.gc();
    return residentBytes() - start;
}

async function assertFlat(count, runBatch) {
    const growth = await measureGrowth(count, runBatch);

    assert(growth < ALLOWED_BYTES, `grew by ${growth} bytes`);
}

function refuseBatch(code, post) {
    let refusals = 0;

    for (let i = 0; i < BATCH; i++) {
        try {
            post(() => i);
        } catch (error) {
            refusals += error.code === code;
        }
    }
    assertEqual(refusals, BATCH);
}

test('completed jobs', async () => {
    const executor = Xex.OwnerExecutor.new(BATCH);

    await assertFlat(MILLION, () => {
        for (let i = 0; i < BATCH; i++)
            executor.try_post(() => i);
        assertEqual(executor.drain_pending(BATCH), BATCH);
    });
});

test('completed jobs of one function', async () => {
    const executor = Xex.OwnerExecutor.new(BATCH);
    const dispatcher = Xex.Dispatcher.new_simple(() => {});

    await assertFlat(MILLION, () => {
        for (let i = 0; i < BATCH; i++)
            dispatcher.try_post(executor, i);
        assertEqual(executor.drain_pending(BATCH), BATCH);
    });
});

test('jobs refused by a full executor and by a pool', async () => {
    const executor = Xex.OwnerExecutor.new(1);
    const pool = Xex.Pool.new(1, 1);
    let batches = 0;

    executor.try_post(() => {});
    await assertFlat(MILLION, () => ++batches % 2
        ? refuseBatch(Xex.Error.FULL, job => executor.try_post(job))
        : refuseBatch(Xex.Error.NOT_SUPPORTED, job => pool.try_post(job)));
});

test('futures and promises', async () => {
    const executor = attachedExecutor(BATCH);
    const pool = Xex.Pool.new(2, 8);

    await assertFlat(MILLION / 5, () => Promise.all(range(BATCH / 2).flatMap(i => [
        new Promise(resolve =>
            executor.call(null, future => future.return_value(`${i}`)).on_done(executor, resolve)),
        pool.run_async(new Probe.Job(), null),
    ])));
    await finish(executor);
});

test('the measurement sees jobs that are kept', async () => {
    const executor = Xex.OwnerExecutor.new(MILLION / 10);
    const growth = await measureGrowth(MILLION / 20, () =>
        range(BATCH).forEach(i => executor.try_post(() => i)));

    assert(growth > ALLOWED_BYTES, `grew by only ${growth} bytes`);
});

runTests();
