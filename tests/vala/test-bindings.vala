/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Each job captures a Witness. A test fails if one outlives it, and LeakSanitizer sees the rest. */

errordomain TestError {
    BROKEN
}

class Witness : Object, Xex.Runnable {
    public static int alive;
    public int runs;
    public bool fails;

    construct {
        AtomicInt.inc (ref alive);
    }

    ~Witness () {
        AtomicInt.add (ref alive, -1);
    }

    public bool run (Cancellable? cancellable = null) throws Error {
        AtomicInt.inc (ref runs);
        if (fails) {
            throw new TestError.BROKEN ("broken");
        }
        return true;
    }
}

/* The job owns its closure, which outlives this call. */
Xex.JobFunc job_for (Witness witness) {
    return () => { witness.run (); };
}

Xex.TaskFunc task_for (Witness witness, int64 result) {
    return (future) => {
        witness.run ();
        future.return_int (result);
    };
}

delegate void Action () throws Error;

Error? error_of (Action action) {
    try {
        action ();
        return null;
    } catch (Error error) {
        return error;
    }
}

async void test_post () throws Error {
    var executor = new Xex.OwnerExecutor (3);
    var pool = new Xex.Pool.fifo (2, 3);
    var witness = new Witness ();

    executor.try_post (job_for (witness));
    executor.post_with_context (null, job_for (witness));
    executor.post_with_timeout (TimeSpan.MINUTE, job_for (witness));
    assert_true (executor.pending == 3 && executor.drain_pending (8) == 3);

    pool.try_post (job_for (witness));
    pool.post_with_context (null, job_for (witness));
    pool.post_with_timeout (TimeSpan.MINUTE, job_for (witness));
    pool.shutdown ();

    assert_true (witness.runs == 6 && witness.ref_count == 1);
}

async void test_refusal () throws Error {
    var executor = new Xex.OwnerExecutor (1);
    var pool = new Xex.Pool (1, 1);
    var witness = new Witness ();

    assert_true (error_of (() => { new Xex.Pool (257, 0); }) is Xex.Error.INVALID_ARGUMENT);

    executor.try_post (job_for (witness));
    assert_true (error_of (() => executor.try_post (job_for (witness))) is Xex.Error.FULL);
    executor.abort ();
    pool.close ();
    assert_true (error_of (() => executor.call (null, task_for (witness, 0))) is Xex.Error.CLOSED);
    assert_true (error_of (() => pool.try_post (job_for (witness))) is Xex.Error.CLOSED);
    assert_true (error_of (() => pool.try_submit (task_for (witness, 0))) is Xex.Error.CLOSED);

    try {
        yield executor.post_async (job_for (witness));
        assert_not_reached ();
    } catch (Xex.Error.CLOSED error) {
        assert_true (witness.runs == 0);
    }
}

async void test_submit () throws Error {
    var pool = new Xex.Pool (2, 2);
    var witness = new Witness ();
    Xex.Future[] futures = {};

    for (int i = 0; i < 100; i++) {
        futures += pool.submit (null, task_for (witness, (int64) i << 40));
    }
    for (int i = 0; i < 100; i++) {
        assert_true (futures[i].get_int () == (int64) i << 40);
    }

    var text = pool.submit (null, (future) => future.return_value ("größe"));
    var object = pool.submit (null, (future) => future.return_value (witness));
    var nothing = pool.submit (null, (future) => {});
    assert_true ((string) text.get_value () == "größe");
    assert_true (object.get_value ().get_object () == witness);
    assert_true (nothing.get_value () == null);

    pool.wait_idle (-1);
    var stats = pool.get_stats ();
    assert_true (stats.executed == 103 && stats.threads == 2 && pool.completed == 103);
}

async void test_throw () throws Error {
    var executor = new Xex.OwnerExecutor (1) { error_policy = CONTINUE };
    var pool = new Xex.Pool (2, 1);
    var witness = new Witness () { fails = true };
    var future = pool.submit (null, task_for (witness, 0));
    Error? heard = null;

    assert_true (error_of (() => future.get_int ()) is TestError.BROKEN);
    assert_true (future.get_state () == FAILED);

    var handler = executor.job_failed.connect ((error) => { heard = error; });
    executor.try_post (job_for (witness));
    assert_true (error_of (() => executor.run_one ()) is TestError.BROKEN);
    assert_true (heard is TestError.BROKEN && heard.message == "broken");
    executor.disconnect (handler);

    executor.bind_thread ();
    assert_true (error_of (() => executor.run_sync (null, job_for (witness))) is TestError.BROKEN);

    try {
        yield pool.run_async (witness);
        assert_not_reached ();
    } catch (TestError.BROKEN error) {
        assert_true (witness.runs == 4);
    }
}

async void test_yield () throws Error {
    var executor = new Xex.OwnerExecutor (1);
    var pool = new Xex.Pool (2, 1);
    var witness = new Witness ();
    int64 delivered = 0;

    executor.attach ();
    for (int i = 0; i < 20; i++) {
        yield executor.post_async (job_for (witness));
        yield pool.run_async (witness);
    }

    var future = pool.submit (null, (job) => {
        executor.run_sync (null, job_for (witness));
        job.return_int (42);
    });
    future.on_done (executor, (done) => { delivered = done.get_int (); });
    yield future.wait_async ();
    assert_true (future.get_int () == 42);

    yield pool.shutdown_async ();
    executor.stop ();
    yield executor.wait_async ();
    assert_true (delivered == 42 && witness.runs == 41);
}

async void test_cancel () throws Error {
    var executor = new Xex.OwnerExecutor (1);
    var witness = new Witness ();
    var future = executor.call (null, task_for (witness, 0));
    var cancellable = new Cancellable ();

    Idle.add (() => {
        cancellable.cancel ();
        return Source.REMOVE;
    });
    try {
        yield executor.post_async (job_for (witness), cancellable);
        assert_not_reached ();
    } catch (IOError.CANCELLED error) {
        assert_true (future.cancel ());
    }

    assert_true (error_of (() => future.get_int ()) is IOError.CANCELLED);
    assert_true (executor.drain_pending (1) == 0 && witness.runs == 0 && witness.ref_count == 1);
}

async void test_for_each () throws Error {
    var pool = new Xex.Pool (2, 1);
    var squares = new size_t[1000];

    pool.for_each (squares.length, 0, null, (begin, end) => {
        for (var i = begin; i < end; i++) {
            squares[i] += i * i;
        }
    });
    for (var i = 0; i < squares.length; i++) {
        assert_true (squares[i] == i * i);
    }

    var error = error_of (() => pool.for_each (9, 3, null, (begin, end) => {
        throw new TestError.BROKEN ("%d", (int) end);
    }));
    assert_true (error is TestError.BROKEN && error.message == "3");
}

AsyncResult? outcome;

void keep_outcome (Object? source, AsyncResult result) {
    outcome = result;
}

/* Vala cannot pass an async function around, so @begin starts one and @end finishes it. */
void add (string name, owned Action begin, owned Action end) {
    Test.add_data_func ("/vala/" + name, () => {
        assert_no_error (error_of (begin));
        while (outcome == null) {
            MainContext.default ().iteration (true);
        }
        assert_no_error (error_of (end));

        outcome = null;
        while (MainContext.default ().iteration (false)) {
        }
        assert_cmpint (AtomicInt.get (ref Witness.alive), EQ, 0);
    });
}

#if LEAK_SANITIZER
void test_leak_is_seen () {
    if (!Test.subprocess ()) {
        Test.trap_subprocess (null, 0, 0);
        Test.trap_assert_failed ();
        Test.trap_assert_stderr ("*LeakSanitizer: detected memory leaks*");
        return;
    }

    assert_no_error (error_of (() => {
        var pool = new Xex.Pool (1, 1);
        for (int i = 0; i < 100; i++) {
            Xex.Future* lost = pool.submit (null, (future) => {});
            lost->cancel ();
        }
    }));
}
#endif

int main (string[] args) {
    Test.init (ref args);
    add ("post", () => test_post.begin (keep_outcome), () => test_post.end (outcome));
    add ("refusal", () => test_refusal.begin (keep_outcome), () => test_refusal.end (outcome));
    add ("submit", () => test_submit.begin (keep_outcome), () => test_submit.end (outcome));
    add ("throw", () => test_throw.begin (keep_outcome), () => test_throw.end (outcome));
    add ("yield", () => test_yield.begin (keep_outcome), () => test_yield.end (outcome));
    add ("cancel", () => test_cancel.begin (keep_outcome), () => test_cancel.end (outcome));
    add ("for-each", () => test_for_each.begin (keep_outcome), () => test_for_each.end (outcome));
#if LEAK_SANITIZER
    Test.add_func ("/vala/leak-is-seen", test_leak_is_seen);
#endif
    return Test.run ();
}
