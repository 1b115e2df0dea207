// SPDX-License-Identifier: LGPL-2.1-or-later
// SPDX-FileCopyrightText: 2027 The xexec authors

// The rows named js/…; harness/scripts.h has the protocol.

const {GLib, Gio, Xex} = imports.gi;
const System = imports.system;

const context = GLib.MainContext.default();

// Each contender sets itself up and gives a function that starts one job. The job calls done().
let finished = 0;

function done() {
    finished++;
    return GLib.SOURCE_REMOVE;
}

function fail(error) {
    logError(error);
    System.exit(1);
}

// A function made for one job.
const fresh = () => () => done();

function attached() {
    const executor = Xex.OwnerExecutor.new(1024);

    executor.attach(null);
    return executor;
}

// Gives a contender that calls start(executor), with an executor on the main loop.
function onExecutor(start) {
    return () => {
        const executor = attached();

        return () => start(executor);
    };
}

const idleAdd = () => () => GLib.idle_add(GLib.PRIORITY_DEFAULT_IDLE, fresh());
const idlePromise = () => () => new Promise(resolve =>
    GLib.idle_add(GLib.PRIORITY_DEFAULT_IDLE, () => resolve())).then(done);

const ROWS = {
    'js/post': {
        title: 'JavaScript: post to the main loop',
        contenders: {
            'xexec': onExecutor(executor => executor.try_post(fresh())),
            'GLib.idle_add=1': idleAdd,
        },
    },
    'js/post/deep': {
        inFlight: 1000,
        contenders: {
            'xexec': onExecutor(executor => executor.try_post(fresh())),
            'GLib.idle_add=1': idleAdd,
        },
    },
    'js/post/reused': {
        title: 'JavaScript: post one callback many times',
        contenders: {
            'xexec': () => {
                const [executor, dispatcher] = [attached(), Xex.Dispatcher.new_simple(done)];

                return () => dispatcher.try_post(executor, 0);
            },
            'GLib.idle_add=2': () => () => GLib.idle_add(GLib.PRIORITY_DEFAULT_IDLE, done),
        },
    },
    'js/post/context': {
        contenders: {
            'xexec': onExecutor(executor => executor.post_with_context(null, fresh())),
            'GLib.idle_add': idleAdd,
        },
    },
    'js/post/timeout': {
        contenders: {
            'xexec': onExecutor(executor => executor.post_with_timeout(1000000, fresh())),
            'GLib.idle_add': idleAdd,
        },
    },
    'js/post/promise': {
        contenders: {
            'xexec': onExecutor(executor =>
                executor.post_async(() => {}, null).then(done, fail)),
            'GLib.idle_add': idlePromise,
            // The least that a promisified GIO call can do.
            'skip_async': () => {
                const stream = new Gio.MemoryInputStream();

                return () => stream.skip_async(0, GLib.PRIORITY_DEFAULT, null).then(done, fail);
            },
        },
    },
    'js/refusal': {
        contenders: {
            'xexec': () => {
                const executor = Xex.OwnerExecutor.new(1);

                executor.try_post(done);
                return () => {
                    try {
                        executor.try_post(fresh());
                    } catch (error) {
                        (error.code === Xex.Error.FULL ? done : fail)(error);
                    }
                };
            },
        },
    },
    'js/run-one': {
        contenders: {
            'xexec': () => {
                const executor = Xex.OwnerExecutor.new(1);

                return () => executor.try_post(fresh()) && executor.run_one();
            },
            'GLib.idle_add': () => {
                const add = idleAdd();

                return () => add() && context.iteration(false);
            },
        },
    },
    'js/run-sync': {
        contenders: {
            'xexec': () => {
                const executor = Xex.OwnerExecutor.new(1);

                executor.bind_thread();
                return () => executor.run_sync(null, fresh());
            },
            'invoke_full': () => () => context.invoke_full(GLib.PRIORITY_DEFAULT, fresh()),
        },
    },
    'js/call': {
        contenders: {
            'xexec': onExecutor(executor => executor.call(null, future => future.return_int(1))
                .on_done(executor, future => future.get_int() && done())),
        },
    },
    'js/pool/stats': {
        contenders: {
            'xexec': () => {
                const pool = Xex.Pool.new(2, 0);

                return () => pool.get_stats().threads === 2 && done();
            },
        },
    },
};

// The pool needs a native job, and there is one where the examples are built.
if (imports.gi.GIRepository.Repository.get_default().enumerate_versions('Hasher').length > 0) {
    const {Hasher} = imports.gi;
    const {SHA256} = GLib.ChecksumType;
    const file = Gio.File.new_for_path(System.programPath);

    ROWS['js/pool/hash-file'] = {
        contenders: {
            'xexec': () => {
                const pool = Xex.Pool.new(2, 0);

                return () => {
                    const hasher = Hasher.File.new(file, SHA256);

                    pool.run_async(hasher, null).then(() => hasher.get_digest()).then(done, fail);
                };
            },
            'load_bytes_async': () => () => file.load_bytes_async(null)
                .then(([bytes]) => GLib.compute_checksum_for_bytes(SHA256, bytes)).then(done, fail),
        },
    };
}

// Gives the microseconds that `batches` times `inFlight` jobs took.
function time(start, batches, inFlight) {
    const begin = GLib.get_monotonic_time();

    for (let batch = 0; batch < batches; batch++) {
        finished = 0;
        for (let i = 0; i < inFlight; i++)
            start();
        while (finished < inFlight)
            context.iteration(true);
        if (finished !== inFlight)
            throw new Error(`${finished} jobs finished of ${inFlight}`);
    }
    return GLib.get_monotonic_time() - begin;
}

function measure(name, contender, quick) {
    const {contenders, inFlight = 64} = ROWS[name];
    const [, setUp] = Object.entries(contenders).find(([key]) => key.split('=')[0] === contender);
    const start = setUp();
    let [batches, elapsed] = [1, time(start, 1, inFlight)];

    // The shorter rounds are the warm-up.
    while (!quick && elapsed < 70000) {
        batches *= 2;
        elapsed = time(start, batches, inFlight);
    }
    return 1000 * elapsed / (batches * inFlight);
}

function main(name, contender, option) {
    if (name !== '--list') {
        print(measure(name, contender, option === '--quick'));
        return;
    }

    for (const [row, {title, contenders}] of Object.entries(ROWS))
        print([row, 'ns/job', Object.keys(contenders).join(' '), title].join('\t').trimEnd());
}

Gio._promisify(Gio.File.prototype, 'load_bytes_async');
Gio._promisify(Gio.InputStream.prototype, 'skip_async');
Gio._promisify(Xex.OwnerExecutor.prototype, 'post_async');
Gio._promisify(Xex.Pool.prototype, 'run_async');
main(...System.programArgs);
