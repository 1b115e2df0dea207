/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Tests examples/count-lines.vala, in a folder of its own. */

/* Gives the exit status. */
int count_lines (string[] names, out string[] lines, out string errors) throws Error {
    string[] command = { Environment.get_variable ("COUNT_LINES") };
    string output;
    int status;

    foreach (var name in names) {
        command += name;
    }
    Process.spawn_sync (Environment.get_user_cache_dir (), command, null, 0, null, out output,
                        out errors, out status);
    lines = output.chomp ().split ("\n");

    assert_true (Process.if_exited (status));
    return Process.exit_status (status);
}

string write_file (string name, string text) throws Error {
    var folder = Environment.get_user_cache_dir ();

    DirUtils.create_with_parents (folder, 0700);
    FileUtils.set_contents_full (Path.build_filename (folder, name), text, -1, NONE);
    return name;
}

void test_ordinary_files () throws Error {
    string[] names = {
        write_file ("empty", ""),
        write_file ("two words", "one\ntwo\nunfinished"),
        write_file ("größe %s", string.nfill (200000, '\n')),
        write_file ("caf%c".printf ((char) 0xe9), "\n"),
    };
    string[] expected = { "0 empty", "2 two words", "200000 größe %s", "1 caf�" };
    string[] lines;
    string errors;

    /* More than the pool holds. */
    for (int i = 0; i < 1100; i++) {
        names += write_file (@"file-$i", "\n");
        expected += @"1 file-$i";
    }

    assert_cmpint (count_lines (names, out lines, out errors), EQ, 0);
    assert_cmpstr (errors, EQ, "");
    assert_cmpint (lines.length, EQ, expected.length + 1);
    assert_cmpstr (lines[expected.length], EQ, "201103 total");
    foreach (var line in expected) {
        assert_true (line in lines);
    }
}

void test_unreadable_files () throws Error {
    string[] names = { "missing", write_file ("fine", "\n"), "." };
    string[] lines;
    string errors;

    assert_cmpint (count_lines (names, out lines, out errors), EQ, 1);
    assert_cmpstr (string.joinv ("|", lines), EQ, "1 fine|1 total");
    assert_true ("missing: " in errors && ".: " in errors);
}

delegate void Action () throws Error;

void add (string name, owned Action test) {
    Test.add_data_func ("/vala/example/" + name, () => {
        try {
            test ();
        } catch (Error error) {
            assert_no_error (error);
        }
    });
}

int main (string[] args) {
    Test.init (ref args, "isolate_dirs");
    add ("ordinary-files", test_ordinary_files);
    add ("unreadable-files", test_unreadable_files);
    return Test.run ();
}
