/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Yielding needs GIO, which only the vapi's .deps file brings in. */
async void main () {
    try {
        var pool = new Xex.Pool (1, 1);
        var answer = pool.submit (null, (job) => job.return_int (42));

        yield pool.shutdown_async ();
        print ("xexec %s says %d\n", Xex.VERSION_STRING, (int) answer.get_int ());
    } catch (Error e) {
        error ("%s", e.message);
    }
}
