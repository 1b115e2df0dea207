/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Prints what sha256sum prints for every regular file under a folder, sorted
 * bytewise by path.
 *
 *   feeder thread --> pool --> executor --> main loop
 *   lists the files   hashes                counts, reports, draws the bar
 *
 * Both queues are bounded: a busy main loop holds back the workers, and busy
 * workers hold back the feeder. The tally belongs to the main thread alone, so
 * the program has no lock. It ends in the order of the arrows: the feeder
 * shuts the pool down and stops the executor, which drains and quits the loop.
 */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <locale.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xexec/xexec.h>

#define JOBS_PER_WORKER 64
#define RESULT_QUEUE_SIZE 256
#define READ_SIZE (64 * 1024)
#define BAR_WIDTH 30
#define BAR_INTERVAL_MS 100
#define EXIT_USAGE 2
#define EXIT_INTERRUPTED (128 + SIGINT)

typedef struct
{
  /* Set before the feeder starts. */
  const char *root;
  XexPool *pool;
  XexOwnerExecutor *executor;
  GCancellable *cancellable;

  /* The feeder's until it has been joined. Jobs borrow the entries. */
  GPtrArray *entries;

  /* Only for the bar, which has to move while one huge file is read. */
  _Atomic guint64 files_found;
  _Atomic guint64 bytes_found;
  _Atomic guint64 bytes_read;

  /* The main thread's. */
  GMainLoop *loop;
  guint64 files_hashed;
  gboolean failed;
  gboolean bar_visible;
} Tree;

/* A regular file, or a path that could not be examined. One thread has it at
 * a time: the feeder, then a worker, then the main thread. */
typedef struct
{
  Tree *tree;
  char *path;
  char *digest;
  int error_number;
} Entry;

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  g_free (entry->path);
  g_free (entry->digest);
  g_free (entry);
}

static int
entry_compare (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(Entry *const *) a)->path, (*(Entry *const *) b)->path);
}

/* Names are bytes, so they go out through stdio: g_print() would recode them. */
static void
write_escaped (const char *path, FILE *stream)
{
  for (const char *p = path; *p != '\0'; p++)
    {
      if (*p == '\\')
        fputs ("\\\\", stream);
      else if (*p == '\n')
        fputs ("\\n", stream);
      else if (*p == '\r')
        fputs ("\\r", stream);
      else
        fputc (*p, stream);
    }
}

/* The main thread */

static void
hide_bar (Tree *tree)
{
  if (tree->bar_visible)
    fputs ("\r\033[K", stderr);
  tree->bar_visible = FALSE;
}

static gboolean
draw_bar (gpointer user_data)
{
  Tree *tree = user_data;
  guint64 bytes_read = tree->bytes_read;
  double fraction = MIN ((double) bytes_read / (double) MAX (tree->bytes_found, 1), 1.0);
  g_autofree char *filled = g_strnfill ((gsize) (fraction * BAR_WIDTH), '#');
  g_autoptr (GString) line = g_string_new (NULL);
  struct winsize terminal;

  g_string_printf (line, "[%-*s] %3d%%  %" G_GUINT64_FORMAT "/%" G_GUINT64_FORMAT " files",
                   BAR_WIDTH, filled, (int) (fraction * 100), tree->files_hashed,
                   (guint64) tree->files_found);

  /* A line that wraps cannot be drawn over. */
  if (ioctl (STDERR_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col > 0)
    g_string_truncate (line, terminal.ws_col - 1U);

  fprintf (stderr, "\r%s\033[K", line->str);
  tree->bar_visible = TRUE;

  return G_SOURCE_CONTINUE;
}

static void
report_failure (Tree *tree, const char *what, int error_number)
{
  hide_bar (tree);
  fputs ("checksum-tree: ", stderr);
  write_escaped (what, stderr);
  fprintf (stderr, ": %s\n", g_strerror (error_number));
  tree->failed = TRUE;
}

static void
record_entry (gpointer user_data, GError **error)
{
  Entry *entry = user_data;

  if (entry->error_number != 0)
    report_failure (entry->tree, entry->path, entry->error_number);
  else
    entry->tree->files_hashed++;
}

static gboolean
on_interrupt (gpointer user_data)
{
  Tree *tree = user_data;

  /* The first call wakes the feeder and stops the running jobs; the second
   * discards the queued ones. The program then ends in the usual way. */
  g_cancellable_cancel (tree->cancellable);
  xex_pool_cancel (tree->pool);

  return G_SOURCE_CONTINUE;
}

static void
on_executor_drained (GObject *executor, GAsyncResult *result, gpointer user_data)
{
  Tree *tree = user_data;

  /* record_entry() never fails, so the executor has no error to give. */
  xex_owner_executor_wait_finish (XEX_OWNER_EXECUTOR (executor), result, NULL);
  g_main_loop_quit (tree->loop);
}

/* The workers */

/* Returns 0 or an errno value. */
static int
hash_contents (Entry *entry, int fd)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  guchar buffer[READ_SIZE];
  gssize length;

  while ((length = read (fd, buffer, sizeof buffer)) != 0)
    {
      if (length < 0 && errno == EINTR)
        continue;
      if (length < 0)
        return errno;
      if (g_cancellable_is_cancelled (entry->tree->cancellable))
        return ECANCELED;

      g_checksum_update (checksum, buffer, length);
      entry->tree->bytes_read += (guint64) length;
    }

  entry->digest = g_strdup (g_checksum_get_string (checksum));
  return 0;
}

static gboolean
deliver_entry (Entry *entry, GError **error)
{
  Tree *tree = entry->tree;

  return xex_owner_executor_post_with_context (tree->executor, tree->cancellable, record_entry,
                                               entry, NULL, error);
}

static void
hash_entry (gpointer user_data, GError **error)
{
  Entry *entry = user_data;

  /* The file may have been replaced by a link or a FIFO since it was listed. */
  int fd = open (entry->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

  if (fd < 0)
    {
      entry->error_number = errno;
    }
  else
    {
      entry->error_number = hash_contents (entry, fd);
      close (fd);
    }

  /* After Ctrl-C this sets G_IO_ERROR_CANCELLED, which is no failure. */
  deliver_entry (entry, error);
}

/* The feeder */

static void
add_entry (Tree *tree, const char *path, int error_number)
{
  Entry *entry = g_new0 (Entry, 1);

  entry->tree = tree;
  entry->path = g_strdup (path);
  entry->error_number = error_number;
  g_ptr_array_add (tree->entries, entry);
}

/* This is not GFile, which tidies paths: they must keep the user's spelling. */
static void
list_folder (Tree *tree, const char *folder, GQueue *subfolders)
{
  const char *separator = g_str_has_suffix (folder, "/") ? "" : "/";
  DIR *dir = opendir (folder);

  if (dir == NULL)
    {
      add_entry (tree, folder, errno);
      return;
    }

  while (!g_cancellable_is_cancelled (tree->cancellable))
    {
      g_autofree char *path = NULL;
      const struct dirent *child;
      struct stat info;

      errno = 0;
      child = readdir (dir);
      if (child == NULL)
        {
          if (errno != 0)
            add_entry (tree, folder, errno);
          break;
        }

      if (g_str_equal (child->d_name, ".") || g_str_equal (child->d_name, ".."))
        continue;

      path = g_strconcat (folder, separator, child->d_name, NULL);
      if (lstat (path, &info) != 0)
        {
          add_entry (tree, path, errno);
        }
      else if (S_ISDIR (info.st_mode))
        {
          g_queue_push_tail (subfolders, g_steal_pointer (&path));
        }
      else if (S_ISREG (info.st_mode))
        {
          add_entry (tree, path, 0);
          tree->files_found++;
          tree->bytes_found += (guint64) info.st_size;
        }
    }

  closedir (dir);
}

static void
list_tree (Tree *tree)
{
  GQueue folders = G_QUEUE_INIT;

  g_queue_push_tail (&folders, g_strdup (tree->root));
  while (!g_queue_is_empty (&folders) && !g_cancellable_is_cancelled (tree->cancellable))
    {
      g_autofree char *folder = g_queue_pop_head (&folders);

      list_folder (tree, folder, &folders);
    }

  g_queue_clear_full (&folders, g_free);
  g_ptr_array_sort (tree->entries, entry_compare);
}

/* Waiting for room is this thread's purpose: the main loop must never do it.
 * Returns a GError, or NULL. */
static gpointer
feed_pool (gpointer user_data)
{
  Tree *tree = user_data;
  GError *error = NULL;

  list_tree (tree);

  for (guint i = 0; i < tree->entries->len && error == NULL; i++)
    {
      Entry *entry = g_ptr_array_index (tree->entries, i);

      if (entry->error_number != 0)
        deliver_entry (entry, &error);
      else
        xex_pool_post_with_context (tree->pool, tree->cancellable, hash_entry, entry, NULL, &error);
    }

  xex_pool_shutdown (tree->pool, NULL, error == NULL ? &error : NULL);
  xex_owner_executor_stop (tree->executor);

  return error;
}

/* The program */

static gboolean
hash_tree (Tree *tree, GError **error)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  guint interrupt_id = g_unix_signal_add (SIGINT, on_interrupt, tree);
  guint bar_id = isatty (STDERR_FILENO) ? g_timeout_add (BAR_INTERVAL_MS, draw_bar, tree) : 0;
  g_autoptr (GError) feeder_error = NULL;
  GThread *feeder;

  tree->loop = loop;
  xex_owner_executor_attach (tree->executor, NULL);
  xex_owner_executor_wait_async (tree->executor, NULL, on_executor_drained, tree);

  feeder = g_thread_new ("feeder", feed_pool, tree);
  g_main_loop_run (loop);
  feeder_error = g_thread_join (feeder);

  /* From here Ctrl-C acts as usual, in case the output blocks. */
  g_source_remove (interrupt_id);
  g_clear_handle_id (&bar_id, g_source_remove);
  hide_bar (tree);
  tree->loop = NULL;

  if (g_cancellable_set_error_if_cancelled (tree->cancellable, error))
    return FALSE;

  if (feeder_error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&feeder_error));
      return FALSE;
    }

  return TRUE;
}

static void
print_digests (Tree *tree)
{
  for (guint i = 0; i < tree->entries->len && !ferror (stdout); i++)
    {
      const Entry *entry = g_ptr_array_index (tree->entries, i);

      if (entry->digest == NULL)
        continue;

      /* sha256sum starts a line with a backslash if its name is escaped. */
      printf ("%s%s  ", strpbrk (entry->path, "\\\n\r") != NULL ? "\\" : "", entry->digest);
      write_escaped (entry->path, stdout);
      putchar ('\n');
    }

  if (fflush (stdout) != 0 || ferror (stdout))
    report_failure (tree, "write error", errno);
}

static void
print_statistics (XexPool *pool)
{
  XexPoolStats stats;

  xex_pool_get_stats (pool, &stats);
  g_printerr ("pool: %u threads, %" G_GUINT64_FORMAT " submitted, %" G_GUINT64_FORMAT
              " executed, %" G_GUINT64_FORMAT " stolen, %" G_GUINT64_FORMAT " cancelled\n",
              stats.threads, stats.submitted, stats.executed, stats.stolen, stats.cancelled);
}

static int
fail (int status, const char *message)
{
  g_printerr ("checksum-tree: %s\n", message);
  return status;
}

static int
checksum_tree (const char *root, guint threads)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (entry_free);
  g_autoptr (XexOwnerExecutor) executor = NULL;
  g_autoptr (XexPool) pool = NULL;
  Tree tree = { .root = root, .cancellable = cancellable, .entries = entries };
  int status;

  tree.executor = executor = xex_owner_executor_new (RESULT_QUEUE_SIZE, &error);
  if (executor == NULL)
    return fail (EXIT_FAILURE, error->message);

  tree.pool = pool = xex_pool_new (threads, JOBS_PER_WORKER, &error);
  if (pool == NULL)
    return fail (EXIT_FAILURE, error->message);

  /* An interrupted run prints no digests: half a list looks like a whole one. */
  if (hash_tree (&tree, &error))
    {
      print_digests (&tree);
      status = tree.failed ? EXIT_FAILURE : EXIT_SUCCESS;
    }
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      status = fail (EXIT_INTERRUPTED, "interrupted");
    }
  else
    {
      status = fail (EXIT_FAILURE, error->message);
    }

  print_statistics (pool);
  return status;
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) folders = NULL;
  int threads = 0;
  const GOptionEntry options[] = {
    { "threads", 'j', 0, G_OPTION_ARG_INT, &threads, "Workers (default: one per CPU)", "N" },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &folders, NULL, "DIR" },
    G_OPTION_ENTRY_NULL,
  };

  setlocale (LC_ALL, "");

  g_option_context_set_summary (context, "Print the SHA-256 of every regular file under DIR.");
  g_option_context_add_main_entries (context, options, NULL);
  if (!g_option_context_parse (context, &argc, &argv, &error))
    return fail (EXIT_USAGE, error->message);
  if (folders == NULL || folders[1] != NULL || threads < 0)
    return fail (EXIT_USAGE, "usage: checksum-tree [--threads=N] DIR");

  /* Otherwise the main loop's own descriptor would take its number. */
  if (fcntl (STDOUT_FILENO, F_GETFD) < 0)
    return fail (EXIT_FAILURE, "write error: standard output is closed");

  return checksum_tree (folders[0], (guint) threads);
}
