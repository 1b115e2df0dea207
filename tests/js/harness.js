// SPDX-License-Identifier: LGPL-2.1-or-later
// SPDX-FileCopyrightText: 2027 The xexec authors

// Runs tests one after the other under the main loop, and reports them in TAP.

import GLib from 'gi://GLib';
import Gio from 'gi://Gio';
import Probe from 'gi://Probe?version=1.0';
import Xex from 'gi://Xex?version=1.0';
import System from 'system';

for (const [type, methods] of [
    [Xex.OwnerExecutor, ['post_async', 'wait_async']],
    [Xex.Pool, ['run_async', 'shutdown_async']],
])
    methods.forEach(method => Gio._promisify(type.prototype, method));

export function assert(condition, message = 'assertion failed') {
    if (!condition)
        throw new Error(message);
}

export function assertEqual(actual, expected) {
    const [got, wanted] = [actual, expected].map(value => JSON.stringify(value));

    assert(got === wanted, `got ${got}, wanted ${wanted}`);
}

export function assertError(error, domain, code, pattern = /./) {
    assert(error instanceof GLib.Error && error.matches(domain, code) &&
        pattern.test(error.message), `got the wrong error: ${error}`);
}

export function catchError(func) {
    try {
        func();
    } catch (error) {
        return error;
    }
    return null;
}

// The rest of the arguments are those of assertError().
export function assertThrows(func, ...expected) {
    assertError(catchError(func), ...expected);
}

export async function assertRejects(promise, ...expected) {
    assertError(await promise.then(() => null, error => error), ...expected);
}

export function assertWarns(pattern, func) {
    GLib.test_expect_message('Xex', GLib.LogLevelFlags.LEVEL_WARNING, pattern);
    func();
    GLib.test_assert_expected_messages_internal('Xex', System.programPath, 0, pattern);
}

export const CANCELLED = [Gio.IOErrorEnum, Gio.IOErrorEnum.CANCELLED];
export const INVALID_DATA = [Gio.IOErrorEnum, Gio.IOErrorEnum.INVALID_DATA];

export function failWith(message) {
    throw new Gio.IOErrorEnum({code: Gio.IOErrorEnum.INVALID_DATA, message});
}

export function range(length) {
    return [...Array(length).keys()];
}

// Resolves once the main loop has nothing else to do.
export function settle() {
    return new Promise(resolve => GLib.idle_add(GLib.PRIORITY_LOW, () => {
        resolve();
        return GLib.SOURCE_REMOVE;
    }));
}

// Gio._promisify() looks for the finishing method on the source object, and a future is none.
export function waitFor(future, cancellable = null) {
    return new Promise(resolve => future.wait_async(cancellable, (_, result) => resolve(result)))
        .then(result => future.wait_finish(result));
}

export function attachedExecutor(size) {
    const executor = Xex.OwnerExecutor.new(size);

    executor.attach(null);
    return executor;
}

export function finish(executor) {
    executor.stop();
    return executor.wait_async(null);
}

// Keeps one worker busy until job.release().
export function occupy(pool, cancellable = null) {
    const job = new Probe.Job();

    job.hold();
    const done = pool.run_async(job, cancellable);
    job.wait_until_held();
    return {job, done};
}

// Runs gjs in the environment of the test, and gives what it printed.
export function spawnGjs(...args) {
    const [, out, err, waitStatus] =
        GLib.spawn_sync(null, ['gjs', ...args], null, GLib.SpawnFlags.SEARCH_PATH, null);
    const [stdout, stderr] = [out, err].map(bytes => new TextDecoder().decode(bytes));

    assert((waitStatus & 0x7f) === 0, `gjs was killed: ${stderr}`);
    return {stdout, stderr, status: waitStatus >> 8};
}

const tests = [];

export function test(name, func) {
    tests.push({name, func});
}

async function runEach() {
    let failures = 0;

    print(`1..${tests.length}`);
    for (const [index, {name, func}] of tests.entries()) {
        try {
            await func();
            print(`ok ${index + 1} ${name}`);
        } catch (error) {
            failures++;
            print(`not ok ${index + 1} ${name}`);
            printerr(`${name}: ${error}\n${error.stack}`);
        }
    }
    return failures;
}

export function runTests() {
    const loop = new GLib.MainLoop(null, false);
    let failures;

    runEach().then(count => {
        failures = count;
        loop.quit();
    });
    loop.run();

    if (failures > 0)
        System.exit(1);
}
