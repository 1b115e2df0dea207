/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

/* Workers decode textures, and only the render thread may upload them. The
 * executor's two slots bound the decoded pixels that wait in memory: workers
 * that get ahead of the renderer sleep. The GPU here is a plain array. */

#include <xexec/xexec.h>

#define N_TEXTURES 6

typedef struct
{
  XexOwnerExecutor *executor;

  /* The render thread's. */
  gsize texture_bytes[N_TEXTURES];
  guint n_uploaded;
} Renderer;

typedef struct
{
  Renderer *renderer;
  guint id;
  GBytes *pixels;
} Texture;

static void
release_pixels (gpointer data)
{
  Texture *texture = data;

  g_clear_pointer (&texture->pixels, g_bytes_unref);
}

static void
upload (gpointer user_data, GError **error)
{
  Texture *texture = user_data;
  Renderer *renderer = texture->renderer;

  if (!xex_owner_executor_assert_owner_thread (renderer->executor, error))
    return;

  renderer->texture_bytes[texture->id] = g_bytes_get_size (texture->pixels);
  renderer->n_uploaded++;
}

static void
decode (gpointer user_data, GError **error)
{
  Texture *texture = user_data;
  gsize side = (gsize) 16 << texture->id;
  gsize size = side * side * 4;

  texture->pixels = g_bytes_new_take (g_malloc0 (size), size);

  /* The pixels are released after the upload, or at once if it is refused. */
  xex_owner_executor_post_with_context (texture->renderer->executor, NULL, upload, texture,
                                        release_pixels, error);
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (XexOwnerExecutor) executor = xex_owner_executor_new (2, &error);
  Renderer renderer = { .executor = executor };
  Texture textures[N_TEXTURES];
  g_autoptr (XexPoolScope) pool = NULL;

  if (executor == NULL)
    g_error ("%s", error->message);
  xex_owner_executor_attach (executor, NULL);

  pool = xex_pool_new (2, N_TEXTURES, &error);
  if (pool == NULL)
    g_error ("%s", error->message);

  for (guint id = 0; id < N_TEXTURES; id++)
    {
      textures[id] = (Texture){ .renderer = &renderer, .id = id };
      if (!xex_pool_try_post (pool, decode, &textures[id], NULL, &error))
        g_error ("%s", error->message);
    }

  while (renderer.n_uploaded < N_TEXTURES)
    g_main_context_iteration (NULL, TRUE);

  for (guint id = 0; id < N_TEXTURES; id++)
    g_print ("texture %u: %" G_GSIZE_FORMAT " bytes\n", id, renderer.texture_bytes[id]);

  /* The source removes itself, and lets go of the executor, once it has stopped. */
  xex_owner_executor_stop (executor);
  g_main_context_iteration (NULL, FALSE);

  return 0;
}
