/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Counts the lines of each file on the command line, as `wc -l` does. Workers read the files, and
 * the main loop prints each count when it is ready. */

int64 count_lines (File file) throws Error {
    var stream = file.read ();
    var block = new uint8[65536];
    int64 lines = 0;
    ssize_t length;

    while ((length = stream.read (block)) > 0) {
        foreach (uint8 byte in block[0:length]) {
            if (byte == '\n') {
                lines++;
            }
        }
    }
    return lines;
}

class Counter : Object {
    /* Only the main thread touches these, so they need no lock. */
    public int64 total { get; private set; }
    public bool failed { get; private set; }

    Xex.Pool pool;
    Xex.OwnerExecutor executor;

    public Counter () throws Error {
        pool = new Xex.Pool (0, 4);
        executor = new Xex.OwnerExecutor (1);
        executor.attach ();
    }

    /* Waits while the pool is full. Workers never wait for this thread, so room always comes. */
    public void add (string argument) throws Error {
        var file = File.new_for_commandline_arg (argument);
        var name = Filename.display_name (argument);

        var future = pool.submit (null, (job) => job.return_int (count_lines (file)));
        future.on_done (executor, (done) => report (name, done));
    }

    void report (string name, Xex.Future future) {
        try {
            var lines = future.get_int ();
            total += lines;
            stdout.printf ("%s %s\n", lines.to_string (), name);
        } catch (Error error) {
            failed = true;
            stderr.printf ("%s: %s\n", name, error.message);
        }
    }

    /* An executor that is stopped still runs the callbacks that it has accepted. */
    public async void finish () throws Error {
        executor.stop ();
        yield executor.wait_async ();
        yield pool.shutdown_async ();
    }
}

async int main (string[] args) {
    Intl.setlocale ();

    try {
        var counter = new Counter ();
        foreach (var argument in args[1:args.length]) {
            counter.add (argument);
        }
        yield counter.finish ();

        stdout.printf ("%s total\n", counter.total.to_string ());
        return counter.failed ? 1 : 0;
    } catch (Error error) {
        stderr.printf ("%s\n", error.message);
        return 1;
    }
}
