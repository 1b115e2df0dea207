/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* A folder whose thumbnails are being made.
 *
 * Each piece of work is a future on a pool, and xex_future_on_done() brings
 * its outcome to the main thread through an attached executor. That runs at
 * idle priority and within a time budget, so input and drawing come first.
 *
 * The main thread must never wait for room, so it keeps no more jobs in flight
 * than the pool can queue, and submits the next when a result comes back.
 * Ten thousand images need no more queued work than a hundred.
 */

#include "thumb-folder.h"

#include "thumb-io.h"
#include "thumb-item.h"

#include <xexec/xexec.h>

#define MAX_IN_FLIGHT 256

struct _ThumbFolder
{
  GObject parent_instance;

  /* Fixed at construction. Workers use the first two. */
  GFile *location;
  GCancellable *cancellable;
  XexPool *pool;
  XexOwnerExecutor *executor;

  /* The main thread's. */
  GListStore *items;
  GError *error; /* why the work stopped early */
  guint n_in_flight;
  guint n_started;
  guint n_done;
  guint n_broken;
};

G_DEFINE_FINAL_TYPE (ThumbFolder, thumb_folder, G_TYPE_OBJECT)

enum
{
  PROP_ITEMS = 1,
  PROP_POOL,
  PROP_BUSY,
  PROP_FRACTION,
  PROP_STATUS,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

/* Shared by a job and the callback that receives its outcome. */
typedef struct
{
  ThumbFolder *folder;
  ThumbItem *item; /* NULL for the listing */
} Request;

static void
request_clear (gpointer data)
{
  Request *request = data;

  g_clear_object (&request->item);
  g_clear_object (&request->folder);
}

static void
request_unref (gpointer data)
{
  g_atomic_rc_box_release_full (data, request_clear);
}

/* On a worker */

static void
list_images (XexFuture *future, gpointer user_data, GError **error)
{
  ThumbFolder *self = ((Request *) user_data)->folder;
  GPtrArray *items = thumb_io_list_images (self->location, self->cancellable, error);

  if (items != NULL)
    xex_future_return_pointer (future, items, (GDestroyNotify) g_ptr_array_unref);
}

static void
make_thumbnail (XexFuture *future, gpointer user_data, GError **error)
{
  Request *request = user_data;
  GFile *image = thumb_item_get_file (request->item);
  GBytes *thumbnail = thumb_io_make_thumbnail (image, request->folder->cancellable, error);

  if (thumbnail != NULL)
    xex_future_return_pointer (future, thumbnail, (GDestroyNotify) g_bytes_unref);
}

/* On the main thread */

static guint
get_n_items (ThumbFolder *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->items));
}

static void
start_job (ThumbFolder *self, ThumbItem *item, XexTaskFunc job, XexTaskFunc on_done)
{
  Request *request = g_atomic_rc_box_new0 (Request);
  g_autoptr (XexFuture) future = NULL;

  request->folder = g_object_ref (self);
  g_set_object (&request->item, item);

  future = xex_pool_try_submit (self->pool, job, g_atomic_rc_box_acquire (request), request_unref,
                                &self->error);
  if (future == NULL)
    request_unref (request);
  else if (xex_future_on_done (future, self->executor, on_done, request, request_unref,
                               &self->error))
    self->n_in_flight++;
}

static void on_thumbnail_made (XexFuture *future, gpointer user_data, GError **error);

static void
finish_job (ThumbFolder *self)
{
  self->n_in_flight--;

  while (self->n_in_flight < MAX_IN_FLIGHT && self->n_started < get_n_items (self) &&
         self->error == NULL && !g_cancellable_is_cancelled (self->cancellable))
    {
      g_autoptr (ThumbItem) item =
          g_list_model_get_item (G_LIST_MODEL (self->items), self->n_started++);

      start_job (self, item, make_thumbnail, on_thumbnail_made);
    }

  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_FRACTION]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_STATUS]);
  if (self->n_in_flight == 0)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_BUSY]);
}

static void
on_thumbnail_made (XexFuture *future, gpointer user_data, GError **error)
{
  Request *request = user_data;
  ThumbFolder *self = request->folder;

  if (xex_future_get_state (future) != XEX_FUTURE_STATE_CANCELLED)
    {
      g_autoptr (GError) problem = NULL;
      g_autoptr (GBytes) thumbnail = xex_future_take_pointer (future, &problem);

      if (thumbnail != NULL)
        {
          thumb_item_set_thumbnail (request->item, thumbnail);
        }
      else
        {
          thumb_item_set_broken (request->item, problem);
          self->n_broken++;
        }

      self->n_done++;
    }

  finish_job (self);
}

static void
on_images_listed (XexFuture *future, gpointer user_data, GError **error)
{
  ThumbFolder *self = ((Request *) user_data)->folder;
  g_autoptr (GPtrArray) items = xex_future_take_pointer (future, &self->error);

  if (items != NULL)
    g_list_store_splice (self->items, 0, 0, items->pdata, items->len);

  finish_job (self);
}

static char *
describe_progress (ThumbFolder *self)
{
  guint n_items = get_n_items (self);
  gboolean busy = thumb_folder_get_busy (self);
  GString *text;

  if (g_error_matches (self->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return g_strdup ("Cancelled");
  if (self->error != NULL)
    return g_strdup (self->error->message);
  if (n_items == 0)
    return g_strdup (busy ? "Looking for images…" : "No images in this folder");

  text = g_string_new (!busy && self->n_done < n_items ? "Cancelled after " : NULL);
  g_string_append_printf (text, "%u of %u", self->n_done, n_items);
  if (self->n_broken > 0)
    g_string_append_printf (text, ", %u broken", self->n_broken);

  return g_string_free (text, FALSE);
}

static void
thumb_folder_get_property (GObject *object, guint prop_id, GValue *value, GParamSpec *pspec)
{
  ThumbFolder *self = THUMB_FOLDER (object);

  switch (prop_id)
    {
    case PROP_ITEMS:
      g_value_set_object (value, self->items);
      break;
    case PROP_POOL:
      g_value_set_object (value, self->pool);
      break;
    case PROP_BUSY:
      g_value_set_boolean (value, thumb_folder_get_busy (self));
      break;
    case PROP_FRACTION:
      g_value_set_double (value, (double) self->n_done / MAX (get_n_items (self), 1));
      break;
    case PROP_STATUS:
      g_value_take_string (value, describe_progress (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, prop_id, pspec);
    }
}

static void
thumb_folder_finalize (GObject *object)
{
  ThumbFolder *self = THUMB_FOLDER (object);

  /* This joins the workers. They are idle: each job held a reference to us. */
  g_clear_object (&self->pool);
  g_clear_object (&self->executor);
  g_clear_object (&self->location);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->items);
  g_clear_error (&self->error);

  G_OBJECT_CLASS (thumb_folder_parent_class)->finalize (object);
}

static void
thumb_folder_class_init (ThumbFolderClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = thumb_folder_get_property;
  object_class->finalize = thumb_folder_finalize;

  properties[PROP_ITEMS] = g_param_spec_object ("items", NULL, NULL, G_TYPE_LIST_STORE, flags);
  properties[PROP_POOL] = g_param_spec_object ("pool", NULL, NULL, XEX_TYPE_POOL, flags);
  properties[PROP_BUSY] = g_param_spec_boolean ("busy", NULL, NULL, FALSE, flags);
  properties[PROP_FRACTION] = g_param_spec_double ("fraction", NULL, NULL, 0, 1, 0, flags);
  properties[PROP_STATUS] = g_param_spec_string ("status", NULL, NULL, NULL, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
thumb_folder_init (ThumbFolder *self)
{
  self->cancellable = g_cancellable_new ();
  self->items = g_list_store_new (THUMB_TYPE_ITEM);
}

ThumbFolder *
thumb_folder_new (GFile *location)
{
  ThumbFolder *self = g_object_new (THUMB_TYPE_FOLDER, NULL);

  self->location = g_object_ref (location);

  /* FIFO, so that the grid fills from the top. If the workers cannot be
   * started, the first submission says so. */
  self->pool = g_object_new (XEX_TYPE_POOL, "name", "thumbnails", "scheduling", XEX_SCHEDULING_FIFO,
                             "queue-limit", MAX_IN_FLIGHT, NULL);

  /* Callbacks of futures take no slots, so the smallest queue will do. */
  self->executor = g_object_new (XEX_TYPE_OWNER_EXECUTOR, "queue-size", 1, NULL);
  xex_owner_executor_attach (self->executor, NULL);

  start_job (self, NULL, list_images, on_images_listed);

  return self;
}

gboolean
thumb_folder_get_busy (ThumbFolder *self)
{
  return self->n_in_flight > 0;
}

/* Every future in flight settles soon after this, and is counted as usual. */
void
thumb_folder_cancel (ThumbFolder *self)
{
  xex_pool_cancel (self->pool);
  g_cancellable_cancel (self->cancellable);
}

static void
on_executor_drained (GObject *executor, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (xex_owner_executor_wait_finish (XEX_OWNER_EXECUTOR (executor), result, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

void
thumb_folder_close_async (ThumbFolder *self, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, NULL, callback, user_data);

  g_task_set_source_tag (task, thumb_folder_close_async);

  /* A stopped executor still runs the callbacks of the futures in flight, so
   * once it has drained, no job is left. */
  thumb_folder_cancel (self);
  xex_owner_executor_stop (self->executor);
  xex_owner_executor_wait_async (self->executor, NULL, on_executor_drained, task);
}

gboolean
thumb_folder_close_finish (ThumbFolder *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}
