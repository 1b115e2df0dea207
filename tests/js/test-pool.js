// SPDX-License-Identifier: LGPL-2.1-or-later
// SPDX-FileCopyrightText: 2027 The xexec authors

import Gio from 'gi://Gio';
import GObject from 'gi://GObject';
import Probe from 'gi://Probe?version=1.0';
import Xex from 'gi://Xex?version=1.0';

import {
    CANCELLED, INVALID_DATA, assert, assertEqual, assertRejects, assertThrows, occupy, range,
    runTests, test,
} from './harness.js';

const NOT_SUPPORTED = [Xex.Error, Xex.Error.NOT_SUPPORTED, /^pool: JavaScript .*run_async/];

test('Promise.all over more jobs than the pool holds', async () => {
    for (const pool of [Xex.Pool.new(2, 2), Xex.Pool.new_fifo(2, 3)]) {
        const jobs = range(300).map(() => new Probe.Job());

        await Promise.all(jobs.map(job => pool.run_async(job, null)));
        assert(jobs.every(job => job.count_runs_away() === 1 && job.count_runs_at_home() === 0));

        await pool.shutdown_async(null);
        assertEqual([pool.executed, pool.rejected], [300, 0]);
    }
});

test('the constructor starts the workers without init()', async () => {
    const pool = new Xex.Pool({});

    assert(pool.threads >= 1 && pool.capacity === 1024 * pool.threads);
    assert(await pool.run_async(new Probe.Job(), null));
});

test('a failed construction is thrown by new(), init() and the first call', async () => {
    const invalid = [Xex.Error, Xex.Error.INVALID_ARGUMENT, /number of threads/];
    const pool = new Xex.Pool({threads: 257});

    assertThrows(() => Xex.Pool.new(257, 0), ...invalid);
    assertThrows(() => pool.init(null), ...invalid);
    await assertRejects(pool.run_async(new Probe.Job(), null), ...invalid);
});

test("a runnable's error rejects its promise", async () => {
    const pool = Xex.Pool.new(1, 1);
    const job = new Probe.Job();

    job.set_failure('bad header');
    await assertRejects(pool.run_async(job, null), ...INVALID_DATA, /^bad header$/);

    pool.close();
    await assertRejects(pool.run_async(job, null), Xex.Error, Xex.Error.CLOSED);
    assertEqual(job.count_runs_away(), 1);
});

test('a cancellable reaches running, queued and waiting jobs', async () => {
    const pool = Xex.Pool.new_fifo(1, 1);
    const cancellable = new Gio.Cancellable();
    const running = occupy(pool, cancellable);
    const later = new Probe.Job();
    const promises = range(2).map(() => pool.run_async(later, cancellable));

    cancellable.cancel();
    await Promise.all(promises.map(promise => assertRejects(promise, ...CANCELLED)));
    running.job.release();
    await assertRejects(running.done, ...CANCELLED);

    await pool.shutdown_async(null);
    assertEqual(later.count_runs_away(), 0);
});

test('cancel_pending rejects the promises of queued jobs', async () => {
    const pool = Xex.Pool.new_fifo(1, 3);
    const running = occupy(pool);
    const promises = range(3).map(() => pool.run_async(new Probe.Job(), null));

    assertEqual(pool.cancel_pending(), 3);
    await Promise.all(promises.map(promise => assertRejects(promise, ...CANCELLED)));
    running.job.release();
    await running.done;
});

test('every call refuses a function', () => {
    const pool = Xex.Pool.new(2, 2);
    let runs = 0;
    const job = () => runs++;

    assertThrows(() => pool.try_post(job), ...NOT_SUPPORTED);
    assertThrows(() => pool.post_with_context(null, job), ...NOT_SUPPORTED);
    assertThrows(() => pool.post_with_timeout(1000000, job), ...NOT_SUPPORTED);
    assertThrows(() => pool.try_submit(job), ...NOT_SUPPORTED);
    assertThrows(() => pool.submit(null, job), ...NOT_SUPPORTED);
    // This callback has no destroy notification to recognise it by.
    assertThrows(() => pool.for_each(100, 0, null, job), ...NOT_SUPPORTED);

    pool.shutdown(null);
    assertEqual([runs, pool.submitted], [0, 0]);
});

test("a dispatcher's function is refused, and so is one that would wrap the workers", async () => {
    const pool = Xex.Pool.new(1, 1);
    let runs = 0;

    for (const dispatcher of [Xex.Dispatcher.new, Xex.Dispatcher.new_simple].map(make =>
        make(() => ++runs > 0))) {
        assertThrows(() => dispatcher.try_post(pool, 0), ...NOT_SUPPORTED);
        assertThrows(() => dispatcher.post_with_context(pool, 0, null), ...NOT_SUPPORTED);
        assertThrows(() => dispatcher.post_with_timeout(pool, 0, 1000000), ...NOT_SUPPORTED);
        assertThrows(() => dispatcher.submit(pool, 0, -1, null), ...NOT_SUPPORTED);
    }
    Xex.binding_wrap_workers(pool, 0, () => runs++);

    await pool.run_async(new Probe.Job(), null);
    await pool.shutdown_async(null);
    assertEqual([runs, pool.submitted], [0, 1]);
});

test('a runnable written in JavaScript is refused', async () => {
    const pool = Xex.Pool.new(1, 1);
    let runs = 0;

    for (const Base of [GObject.Object, Probe.Job]) {
        const Scripted = GObject.registerClass({
            GTypeName: `Scripted${Base.$gtype.name}`,
            Implements: [Xex.Runnable],
        }, class extends Base {
            vfunc_run() {
                runs++;
                return true;
            }
        });
        const runnable = new Scripted();

        await assertRejects(pool.run_async(runnable, null), ...NOT_SUPPORTED);
        assert(runnable.run(null));
    }
    assertEqual([runs, pool.submitted], [2, 0]);
});

test('so is one whose method is not a virtual function', async () => {
    const Plain = GObject.registerClass({
        GTypeName: 'Plain',
        Implements: [Xex.Runnable],
    }, class extends GObject.Object {
        run() {}
    });

    await assertRejects(Xex.Pool.new(1, 1).run_async(new Plain(), null), ...NOT_SUPPORTED);
});

test('a subclass that inherits a native run() is accepted', async () => {
    const Derived = GObject.registerClass(class Derived extends Probe.Job {});
    const job = new Derived();

    await Xex.Pool.new(1, 1).run_async(job, null);
    assertEqual(job.count_runs_away(), 1);
});

test('a snapshot is a record', async () => {
    const pool = Xex.Pool.new_fifo(1, 5);
    const running = occupy(pool);
    const queued = pool.run_async(new Probe.Job(), null);
    const stats = pool.get_stats();

    running.job.release();
    await Promise.all([running.done, queued]);
    assertEqual([stats.queue_limit, stats.running, stats.queued, stats.submitted, stats.closed],
        [5, 1, 1, 2, false]);
});

test('statistics bind to properties', async () => {
    const Progress = GObject.registerClass({
        Properties: {
            done: GObject.ParamSpec.double('done', '', '', GObject.ParamFlags.READWRITE, 0, 1e9, 0),
        },
    }, class Progress extends GObject.Object {});
    const pool = Xex.Pool.new(2, 2);
    const progress = new Progress();
    const complete = new Promise(resolve =>
        progress.connect('notify::done', () => progress.done === 500 && resolve()));

    pool.bind_property('completed', progress, 'done', GObject.BindingFlags.SYNC_CREATE);
    await Promise.all(range(500).map(() => pool.run_async(new Probe.Job(), null)));
    await complete;
    assertEqual([progress.done, pool.completed], [500, 500]);
});

test('what is for C alone is hidden', () => {
    const names = [
        [Xex, ['Job', 'Lock', 'CancelGuard', 'pool_scope_exit']],
        [Xex.OwnerExecutor.new(1), ['offer']],
        [Xex.Pool.new(1, 1), ['offer', 'offer_task', 'map', 'reduce_tree', 'scope_exit']],
        [Xex.Future.prototype, ['return_pointer', 'take_pointer']],
    ];

    assertEqual(names.flatMap(([owner, list]) => list.filter(name => name in owner)), []);
});

runTests();
