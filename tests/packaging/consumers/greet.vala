/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

void main () {
    try {
        var executor = new Xex.OwnerExecutor (1);
        executor.try_post (() => print ("xexec %s says 42\n", Xex.VERSION_STRING));
        executor.stop ();
        executor.run ();
    } catch (Error e) {
        error ("%s", e.message);
    }
}
