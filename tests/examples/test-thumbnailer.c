/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Drives the thumbnailer's real window, and reads the results off its widgets. */

#include "../support/wait.h"
#include "album.h"
#include "thumb-application.h"
#include "thumb-folder.h"
#include "thumb-window.h"
#include "widgets.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/resource.h>
#include <unistd.h>
#include <xexec/xexec.h>

#define RED 0xd03030ff
#define GREEN 0x30d030ff
#define BLUE 0x3030d0ff
#define SHADOW 0x10101090

#define MANY 10000
#define LAST_IMAGE "10000.jpg"

/* Keeping pixels would take 72 KiB an image. */
#define MAX_KIB_PER_IMAGE 12

static Album *large_album;

static void
open_path (ThumbWindow *window, const char *path)
{
  g_autoptr (GFile) location = g_file_new_for_path (path);

  thumb_window_open (window, location);
}

static ThumbWindow *
open_window (const char *path)
{
  ThumbWindow *window = thumb_window_new (GTK_APPLICATION (g_application_get_default ()));

  gtk_window_present (GTK_WINDOW (window));
  g_assert_cmpstr (widgets_get_text (window, "message"), ==, "Open a folder of images");
  open_path (window, path);

  return window;
}

/* The window keeps the folder alive. */
static ThumbFolder *
get_folder (ThumbWindow *window)
{
  g_autoptr (ThumbFolder) folder = NULL;

  g_object_get (window, "folder", &folder, NULL);
  return folder;
}

static XexPool *
get_pool (ThumbWindow *window)
{
  g_autoptr (XexPool) pool = NULL;

  g_object_get (get_folder (window), "pool", &pool, NULL);
  return pool;
}

static double
get_progress (ThumbWindow *window)
{
  return gtk_progress_bar_get_fraction (widgets_find (window, "progress"));
}

static gboolean
can_cancel (ThumbWindow *window)
{
  return gtk_widget_is_sensitive (widgets_find (window, "cancel"));
}

static gboolean
shows_number (ThumbWindow *window, const char *id, guint64 number)
{
  g_autofree char *text = g_strdup_printf ("%" G_GUINT64_FORMAT, number);

  return g_str_equal (widgets_get_text (window, id), text);
}

static gboolean
shows_statistics (ThumbWindow *window, XexPoolStats *stats)
{
  xex_pool_get_stats (get_pool (window), stats);

  return shows_number (window, "threads", stats->threads) && shows_number (window, "running", 0) &&
         shows_number (window, "queued", 0) &&
         shows_number (window, "completed", stats->submitted) &&
         shows_number (window, "failed", stats->failed) &&
         shows_number (window, "cancelled", stats->cancelled);
}

/* Waits for the work to end, and for the labels to catch up with the pool. */
static XexPoolStats
wait_for_end (ThumbWindow *window)
{
  XexPoolStats stats;

  test_iterate_until (NULL, !thumb_folder_get_busy (get_folder (window)));
  test_iterate_until (NULL, shows_statistics (window, &stats));
  g_assert_false (can_cancel (window));

  return stats;
}

static ThumbWindow *
open_window_to_mid_run (void)
{
  ThumbWindow *window = open_window (large_album->path);

  test_iterate_until (NULL, get_progress (window) > 0);
  g_assert_true (can_cancel (window));

  return window;
}

static void
scroll_to_end (ThumbWindow *window)
{
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (widgets_find (window, "grid"));

  test_iterate_until (NULL, gtk_adjustment_get_upper (scroll) > MANY);
  gtk_adjustment_set_value (scroll, gtk_adjustment_get_upper (scroll));
  test_iterate_until (NULL, widgets_find_tile (window, LAST_IMAGE) != NULL);
}

/* The pool goes last, so this shows that the folder and every job have gone too. */
static void
close_window (ThumbWindow *window)
{
  XexPool *pool = get_pool (window);

  g_object_add_weak_pointer (G_OBJECT (pool), (gpointer *) &pool);
  g_object_add_weak_pointer (G_OBJECT (window), (gpointer *) &window);
  gtk_window_close (GTK_WINDOW (window));
  test_iterate_until (NULL, pool == NULL && window == NULL);
}

static void
test_pictures (void)
{
  g_autoptr (Album) album = album_new ();
  ThumbWindow *window;

  album_add_image (album, "wide.jpg", "jpeg", 800, 400, RED);
  album_add_image (album, "tall.PNG", "png", 100, 300, GREEN);
  album_add_image (album, "sliver.png", "png", 2000, 1, BLUE);
  album_add_image (album, "clear.png", "png", 192, 192, SHADOW);
  album_add_image (album, "really-a-png.jpg", "png", 192, 192, BLUE);
  album_add_file (album, "notes.txt", "not an image", 12);

  window = open_window (album->path);
  g_assert_cmpuint (wait_for_end (window).failed, ==, 0);

  g_assert_true (gtk_widget_get_mapped (widgets_find (window, "grid")));
  g_assert_cmpstr (widgets_get_text (window, "status"), ==, "5 of 5");
  g_assert_cmpfloat (get_progress (window), ==, 1);
  widgets_assert_picture (widgets_find_tile (window, "wide.jpg"), 192, 96, RED);
  widgets_assert_picture (widgets_find_tile (window, "tall.PNG"), 64, 192, GREEN);
  widgets_assert_picture (widgets_find_tile (window, "sliver.png"), 192, 1, BLUE);
  widgets_assert_picture (widgets_find_tile (window, "clear.png"), 192, 192, SHADOW);
  widgets_assert_picture (widgets_find_tile (window, "really-a-png.jpg"), 192, 192, BLUE);

  close_window (window);
}

static void
test_broken (void)
{
  const char *broken[] = { "empty.png", "garbage.jpg", "cut.png", "dangling.png" };
  g_autoptr (Album) album = album_new ();
  g_autoptr (GBytes) whole = album_draw ("png", 64, 64, RED);
  g_autofree char *dangling = album_build_path (album, "dangling.png");
  g_autofree char *fifo = album_build_path (album, "fifo.png");
  g_autofree char *subfolder = album_build_path (album, "folder.png");
  ThumbWindow *window;

  album_add_file (album, "empty.png", "", 0);
  album_add_file (album, "garbage.jpg", "\xff\xfe<b>%s", 7);
  album_add_file (album, "cut.png", g_bytes_get_data (whole, NULL), 30);
  album_add_image (album, "good.png", "png", 64, 64, GREEN);
  g_assert_no_errno (symlink ("nothing", dangling));
  g_assert_no_errno (mkfifo (fifo, 0600));
  g_assert_no_errno (g_mkdir (subfolder, 0700));

  window = open_window (album->path);
  g_assert_cmpuint (wait_for_end (window).failed, ==, G_N_ELEMENTS (broken));

  g_assert_cmpstr (widgets_get_text (window, "status"), ==, "5 of 5, 4 broken");
  for (gsize i = 0; i < G_N_ELEMENTS (broken); i++)
    widgets_assert_placeholder (widgets_find_tile (window, broken[i]));
  widgets_assert_picture (widgets_find_tile (window, "good.png"), 192, 192, GREEN);

  close_window (window);
}

static void
test_odd_names (void)
{
  const char *names[] = {
    "two words.png", "été 日本.png", "<b>&amp;_x.png", "%s%n%20.png", "new\nline.png", "-#?.png",
  };
  g_autoptr (Album) album = album_new ();
  ThumbWindow *window;

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    album_add_image (album, names[i], "png", 192, 96, RED);
  album_add_image (album, "caf\xe9.png", "png", 192, 96, BLUE);

  window = open_window (album->path);
  wait_for_end (window);

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    widgets_assert_picture (widgets_find_tile (window, names[i]), 192, 96, RED);
  widgets_assert_picture (widgets_find_tile (window, "caf\uFFFD.png (invalid encoding)"), 192, 96,
                          BLUE);

  close_window (window);
}

static void
test_nothing_to_show (void)
{
  g_autoptr (Album) album = album_new ();
  g_autofree char *missing = album_build_path (album, "<missing>\xff");
  ThumbWindow *window = open_window (album->path);

  wait_for_end (window);
  g_assert_true (gtk_widget_get_mapped (widgets_find (window, "message")));
  g_assert_cmpstr (widgets_get_text (window, "message"), ==, "No images in this folder");

  open_path (window, missing);
  wait_for_end (window);
  g_assert_cmpstr (gtk_window_get_title (GTK_WINDOW (window)), ==, "<missing>\uFFFD");
  g_assert_true (g_str_has_suffix (widgets_get_text (window, "message"), g_strerror (ENOENT)));

  close_window (window);
}

static void
test_cancel (void)
{
  ThumbWindow *window = open_window_to_mid_run ();
  XexPoolStats before;

  xex_pool_get_stats (get_pool (window), &before);
  g_signal_emit_by_name (widgets_find (window, "cancel"), "clicked");

  g_assert_cmpuint (wait_for_end (window).submitted, ==, before.submitted);
  g_assert_true (g_str_has_prefix (widgets_get_text (window, "status"), "Cancelled after "));
  g_assert_null (strstr (widgets_get_text (window, "status"), "broken"));
  g_assert_cmpfloat (get_progress (window), <, 0.5);

  close_window (window);
}

static void
block_worker (gpointer gate, GError **error)
{
  g_async_queue_pop (gate);
}

static gboolean
only_blocked_jobs_are_left (XexPool *pool)
{
  XexPoolStats stats;

  xex_pool_get_stats (pool, &stats);
  return stats.completed == 1 && stats.running == stats.threads;
}

/* Nothing in the window may wait for a worker, however slow the disk is. */
static void
test_workers_blocked (void)
{
  g_autoptr (GAsyncQueue) gate = g_async_queue_new ();
  ThumbWindow *window = open_window (large_album->path);
  XexPool *pool = get_pool (window);
  guint n_workers = xex_pool_get_threads (pool);
  guint capacity = xex_pool_get_capacity (pool);

  /* These come after the listing and before the first thumbnail. */
  for (guint i = 0; i < n_workers; i++)
    g_assert_true (xex_pool_post_with_context (pool, NULL, block_worker, gate, NULL, NULL));
  test_wait_until (only_blocked_jobs_are_left (pool));

  test_iterate_until (NULL, shows_number (window, "running", n_workers) &&
                                shows_number (window, "queued", capacity));
  scroll_to_end (window);
  g_assert_cmpstr (widgets_get_text (window, "status"), ==, "0 of 10000");

  g_signal_emit_by_name (widgets_find (window, "cancel"), "clicked");
  test_iterate_until (NULL, shows_number (window, "cancelled", capacity) && !can_cancel (window));
  g_assert_cmpstr (widgets_get_text (window, "status"), ==, "Cancelled after 0 of 10000");

  for (guint i = 0; i < n_workers; i++)
    g_async_queue_push (gate, gate);
  close_window (window);
}

static void
test_close_in_mid_run (void)
{
  close_window (open_window_to_mid_run ());
}

static void
test_close_while_listing (void)
{
  close_window (open_window (large_album->path));
}

static void
test_replace_in_mid_run (void)
{
  g_autoptr (Album) album = album_new ();
  ThumbWindow *window = open_window_to_mid_run ();
  XexPool *old_pool = get_pool (window);

  album_add_image (album, "1.jpg", "jpeg", 192, 96, GREEN);
  g_object_add_weak_pointer (G_OBJECT (old_pool), (gpointer *) &old_pool);
  open_path (window, album->path);
  wait_for_end (window);
  test_iterate_until (NULL, old_pool == NULL);

  g_assert_cmpstr (widgets_get_text (window, "status"), ==, "1 of 1");
  widgets_assert_picture (widgets_find_tile (window, "1.jpg"), 192, 96, GREEN);

  close_window (window);
}

static glong
get_peak_kib (void)
{
  struct rusage usage;

  g_assert_no_errno (getrusage (RUSAGE_SELF, &usage));
  return usage.ru_maxrss;
}

typedef struct
{
  ThumbWindow *window;
  guint n_in_mid_run;
  gint64 last_us;
  gint64 longest_gap_us;
} Frames;

static void
count_frame (GdkFrameClock *clock, Frames *frames)
{
  gint64 now = g_get_monotonic_time ();

  if (get_progress (frames->window) == 1)
    return;

  frames->n_in_mid_run++;
  frames->longest_gap_us = MAX (frames->longest_gap_us, now - frames->last_us);
  frames->last_us = now;
}

static void
test_many (void)
{
  ThumbWindow *window = open_window_to_mid_run ();
  GdkFrameClock *clock = gtk_widget_get_frame_clock (GTK_WIDGET (window));
  Frames frames = { .window = window, .last_us = g_get_monotonic_time () };
  glong before_kib = get_peak_kib ();

  g_signal_connect (clock, "after-paint", G_CALLBACK (count_frame), &frames);
  scroll_to_end (window);

  /* One more job listed the folder. */
  g_assert_cmpuint (wait_for_end (window).executed, ==, MANY + 1);
  g_assert_cmpstr (widgets_get_text (window, "status"), ==, "10000 of 10000");
  widgets_assert_picture (widgets_find_tile (window, LAST_IMAGE), 192, 128, BLUE);

  /* The flood of results did not keep the window from drawing. */
  g_signal_handlers_disconnect_by_data (clock, &frames);
  g_test_message ("%u frames in mid-run, at most %" G_GINT64_FORMAT " ms apart",
                  frames.n_in_mid_run, frames.longest_gap_us / 1000);
  g_assert_cmpuint (frames.n_in_mid_run, >, 1);

  g_test_message ("peak memory grew by %ld KiB, to %ld KiB", get_peak_kib () - before_kib,
                  get_peak_kib ());
  g_assert_cmpint (get_peak_kib () - before_kib, <, MANY * MAX_KIB_PER_IMAGE);

  close_window (window);
}

/* The program itself, closed from the keyboard as soon as its window is up. */
static void
test_program (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSubprocess) program = NULL;
  g_autoptr (GSubprocess) user = NULL;
  g_autofree char *title = g_path_get_basename (large_album->path);
  g_autofree char *output = NULL;

  program = g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE,
                              &error, g_getenv ("THUMBNAILER"), large_album->path, NULL);
  g_assert_no_error (error);

  user = g_subprocess_new (G_SUBPROCESS_FLAGS_NONE, &error, "xdotool", "search", "--sync",
                           "--onlyvisible", "--name", title, "windowfocus", "--sync", "key",
                           "--window", "0", "ctrl+w", NULL);
  g_assert_no_error (error);
  g_subprocess_wait_check (user, NULL, &error);
  g_assert_no_error (error);

  g_subprocess_communicate_utf8 (program, NULL, NULL, &output, NULL, &error);
  g_assert_no_error (error);
  g_assert_cmpstr (output, ==, "");
  g_assert_true (g_subprocess_get_successful (program));
}

int
main (int argc, char **argv)
{
  g_autoptr (ThumbApplication) application = NULL;
  g_autoptr (Album) album = NULL;

  g_test_init (&argc, &argv, NULL);

  application = thumb_application_new ();
  g_assert_true (g_application_register (G_APPLICATION (application), NULL, NULL));

  large_album = album = album_new ();
  album_add_many (album, MANY, BLUE);

  g_test_add_func ("/thumbnailer/pictures", test_pictures);
  g_test_add_func ("/thumbnailer/broken", test_broken);
  g_test_add_func ("/thumbnailer/odd-names", test_odd_names);
  g_test_add_func ("/thumbnailer/nothing-to-show", test_nothing_to_show);
  g_test_add_func ("/thumbnailer/many", test_many);
  g_test_add_func ("/thumbnailer/workers-blocked", test_workers_blocked);
  g_test_add_func ("/thumbnailer/cancel", test_cancel);
  g_test_add_func ("/thumbnailer/close-in-mid-run", test_close_in_mid_run);
  g_test_add_func ("/thumbnailer/close-while-listing", test_close_while_listing);
  g_test_add_func ("/thumbnailer/replace-in-mid-run", test_replace_in_mid_run);
  g_test_add_func ("/thumbnailer/program", test_program);

  return g_test_run ();
}
