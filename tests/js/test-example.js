// SPDX-License-Identifier: LGPL-2.1-or-later
// SPDX-FileCopyrightText: 2027 The xexec authors

// Tests examples/hash-folder.js and the library that it uses.

import GLib from 'gi://GLib';
import Gio from 'gi://Gio';
import Hasher from 'gi://Hasher?version=1.0';
import Xex from 'gi://Xex?version=1.0';

import {
    CANCELLED, assert, assertEqual, assertRejects, assertThrows, range, runTests, spawnGjs, test,
} from './harness.js';

const EXAMPLE = `${GLib.getenv('G_TEST_SRCDIR')}/../examples/hash-folder.js`;
const {SHA256} = GLib.ChecksumType;

// Calls func(folder, add). add() takes a name as in a URI, which can spell any byte.
function testInFolder(name, func) {
    test(name, async () => {
        const folder = Gio.File.new_for_path(GLib.dir_make_tmp('xexec-XXXXXX'));
        const files = [];

        try {
            await func(folder, (escapedName, text) => {
                const file = Gio.File.new_for_uri(`${folder.get_uri()}/${escapedName}`);

                files.push(file);
                if (text === undefined) {
                    file.make_directory(null);
                } else {
                    const stream = file.create(Gio.FileCreateFlags.NONE, null);

                    if (text !== '')
                        stream.write_all(text, null);
                    stream.close(null);
                }
                return file;
            });
        } finally {
            [...files, folder].forEach(file => file.delete(null));
        }
    });
}

function line(text, name) {
    return `${GLib.compute_checksum_for_string(SHA256, text, -1)}  ${name}`;
}

testInFolder('it hashes ordinary files, more than the pool holds', (folder, add) => {
    const expected = [
        ['empty', ''],
        ['two words', 'abc'],
        ['größe %s', 'x'.repeat(200000)],
        ...range(1100).map(i => [`file-${i}`, `${i}`]),
    ].map(([name, text]) => {
        add(encodeURIComponent(name), text);
        return line(text, name);
    });

    add('subfolder');
    add('caf%E9', 'latin');
    expected.push(line('latin', 'caf\uFFFD (invalid encoding)'));

    const {stdout, stderr, status} = spawnGjs('-m', EXAMPLE, folder.get_path());
    assertEqual(stdout.trimEnd().split('\n').sort(), expected.sort());
    assert(/^(\d+ of 1104\n)*$/.test(stderr), stderr);
    assertEqual(status, 0);
});

testInFolder('an empty folder is fine, and a missing one is named', folder => {
    const missing = spawnGjs('-m', EXAMPLE, `${folder.get_path()}/missing`);

    assertEqual(spawnGjs('-m', EXAMPLE, folder.get_path()), {stdout: '', stderr: '', status: 0});
    assert(missing.status === 1 && missing.stderr.includes('/missing'), missing.stderr);
});

testInFolder('an unreadable file is named, and the rest are hashed', (folder, add) => {
    // Nobody can read this from its start, not even root.
    const link = add('broken', '');
    link.delete(null);
    link.make_symbolic_link('/proc/self/mem', null);
    add('fine', 'abc');

    const {stdout, stderr, status} = spawnGjs('-m', EXAMPLE, folder.get_path());
    assertEqual([stdout, status], [`${line('abc', 'fine')}\n`, 1]);
    assert(/^broken: /m.test(stderr), stderr);
});

testInFolder('a hasher has a digest only once it has succeeded', async (folder, add) => {
    const pool = Xex.Pool.new(1, 1);
    const hasher = Hasher.File.new(add('file', 'abc'), GLib.ChecksumType.MD5);
    const missing = Hasher.File.new(folder.get_child('missing'), SHA256);
    const cancellable = new Gio.Cancellable();

    cancellable.cancel();
    assertThrows(() => hasher.run(cancellable), ...CANCELLED);
    await assertRejects(pool.run_async(missing, null), Gio.IOErrorEnum, Gio.IOErrorEnum.NOT_FOUND);
    assertEqual([hasher.get_digest(), missing.get_digest()], [null, null]);

    await Promise.all([pool.run_async(hasher, null), pool.run_async(hasher, null)]);
    assertEqual(hasher.get_digest(), '900150983cd24fb0d6963f7d28e17f72');
});

runTests();
