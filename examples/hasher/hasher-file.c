/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A job that any language can start with xex_pool_run_async(). The object holds the input and the
 * result. It emits no signal from run(), because a JavaScript handler cannot run on a worker. */

#include "hasher-file.h"

#define BLOCK_SIZE 65536

struct _HasherFile
{
  GObject parent_instance;
  GFile *file;
  GChecksumType checksum_type;
  char *digest; /* set once, atomically: the caller may look while a worker runs */
};

static void runnable_iface_init (XexRunnableInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (HasherFile,
                               hasher_file,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (XEX_TYPE_RUNNABLE, runnable_iface_init))

static gboolean
hasher_file_run (XexRunnable *runnable, GCancellable *cancellable, GError **error)
{
  HasherFile *self = HASHER_FILE (runnable);
  g_autoptr (GChecksum) checksum = g_checksum_new (self->checksum_type);
  g_autoptr (GFileInputStream) stream = g_file_read (self->file, cancellable, error);
  g_autofree guchar *block = g_malloc (BLOCK_SIZE);
  char *digest;
  gssize length;

  if (stream == NULL)
    return FALSE;

  while ((length = g_input_stream_read (G_INPUT_STREAM (stream), block, BLOCK_SIZE, cancellable,
                                        error)) > 0)
    g_checksum_update (checksum, block, length);

  if (length < 0)
    return FALSE;

  digest = g_strdup (g_checksum_get_string (checksum));
  if (!g_atomic_pointer_compare_and_exchange (&self->digest, NULL, digest))
    g_free (digest);

  return TRUE;
}

static void
runnable_iface_init (XexRunnableInterface *iface)
{
  iface->run = hasher_file_run;
}

static void
hasher_file_finalize (GObject *object)
{
  HasherFile *self = HASHER_FILE (object);

  g_clear_object (&self->file);
  g_free (self->digest);

  G_OBJECT_CLASS (hasher_file_parent_class)->finalize (object);
}

static void
hasher_file_class_init (HasherFileClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hasher_file_finalize;
}

static void
hasher_file_init (HasherFile *self)
{
}

/**
 * hasher_file_new:
 * @file: the file to read
 * @checksum_type: the algorithm
 *
 * Returns: (transfer full): a runnable that hashes @file
 */
HasherFile *
hasher_file_new (GFile *file, GChecksumType checksum_type)
{
  HasherFile *self;

  g_return_val_if_fail (G_IS_FILE (file), NULL);

  self = g_object_new (HASHER_TYPE_FILE, NULL);
  self->file = g_object_ref (file);
  self->checksum_type = checksum_type;

  return self;
}

/**
 * hasher_file_get_digest:
 * @self: a runnable
 *
 * Returns: (nullable): the digest in hexadecimal from the first run that succeeded, if any has
 */
const char *
hasher_file_get_digest (HasherFile *self)
{
  g_return_val_if_fail (HASHER_IS_FILE (self), NULL);

  return g_atomic_pointer_get (&self->digest);
}
