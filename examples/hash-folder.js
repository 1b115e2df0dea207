// SPDX-License-Identifier: LGPL-2.1-or-later
// SPDX-FileCopyrightText: 2027 The xexec authors

// Prints the SHA-256 digest of each file in a folder. JavaScript cannot run on a worker, so the
// hashing is an Xex.Runnable from the C library in hasher/.
//
//   meson devenv -C BUILD -w . gjs -m examples/hash-folder.js [FOLDER]

import GLib from 'gi://GLib';
import Gio from 'gi://Gio';
import Hasher from 'gi://Hasher?version=1.0';
import Xex from 'gi://Xex?version=1.0';
import System from 'system';

Gio._promisify(Xex.Pool.prototype, 'run_async');
Gio._promisify(Xex.Pool.prototype, 'shutdown_async');

// A file's name need not be UTF-8, so it stays inside its Gio.File.
function listFiles(folder) {
    const children = folder.enumerate_children('standard::name,standard::display-name,' +
        'standard::type', Gio.FileQueryInfoFlags.NONE, null);
    const entries = [];

    for (let info; (info = children.next_file(null)) !== null;) {
        if (info.get_file_type() === Gio.FileType.REGULAR)
            entries.push({file: children.get_child(info), name: info.get_display_name()});
    }
    return entries.sort((a, b) => a.name.localeCompare(b.name));
}

async function hash(pool, {file, name}) {
    const hasher = Hasher.File.new(file, GLib.ChecksumType.SHA256);

    try {
        await pool.run_async(hasher, null);
        return {name, digest: hasher.get_digest()};
    } catch (error) {
        return {name, error};
    }
}

async function main(path = '.') {
    const entries = listFiles(Gio.File.new_for_commandline_arg(path));

    // The pool holds four jobs for each processor. The other calls wait for room without blocking.
    const pool = Xex.Pool.new(0, 4);
    pool.connect('notify::completed', () => printerr(`${pool.completed} of ${entries.length}`));

    const results = await Promise.all(entries.map(entry => hash(pool, entry)));
    await pool.shutdown_async(null);

    for (const {name, digest, error} of results) {
        if (error)
            printerr(`${name}: ${error.message}`);
        else
            print(`${digest}  ${name}`);
    }
    return results.some(result => result.error) ? 1 : 0;
}

const loop = new GLib.MainLoop(null, false);
let status = 1;

main(...System.programArgs)
    .then(result => (status = result), error => printerr(error.message))
    .finally(() => loop.quit());
loop.run();
System.exit(status);
