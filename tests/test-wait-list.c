/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "support/scale.h"
#include "support/support.h"
#include "xexec/xex-wait-list-private.h"

/* Against a list */

#define N_WAITERS 6

typedef struct
{
  XexWaiter waiter; /* its data is a GQueue of those notified */
  XexStatus answer;
} Scripted;

static XexStatus
poll_script (XexWaiter *waiter)
{
  return ((Scripted *) waiter)->answer;
}

static void
log_notification (XexWaiter *waiter, XexStatus status)
{
  g_assert_cmpint (status, ==, poll_script (waiter));
  g_assert_false (xex_waiter_is_listed (waiter));
  g_queue_push_tail (waiter->data, waiter);
}

/* A poll goes past NOT_ME, stops at NOT_YET, and ends every other wait, in order. */
static void
expect_poll (GQueue *model, GQueue *notified)
{
  Scripted *next;

  for (guint i = 0; (next = g_queue_peek_nth (model, i)) && next->answer != XEX_STATUS_NOT_YET;)
    if (next->answer == XEX_STATUS_NOT_ME)
      i++;
    else
      g_assert_true (g_queue_pop_head (notified) == g_queue_pop_nth (model, i));
}

static void
make_random_call (XexWaitList *list, GQueue *model, Scripted *script)
{
  static const XexStatus answers[] = {
    XEX_STATUS_NOT_YET, XEX_STATUS_NOT_YET, XEX_STATUS_NOT_ME,
    XEX_STATUS_NOT_ME,  XEX_STATUS_OK,      XEX_STATUS_CLOSED,
  };

  script->answer = answers[test_draw (G_N_ELEMENTS (answers))];

  if (test_draw (4) == 0)
    {
      g_assert_cmpint (xex_wait_list_remove (list, &script->waiter), ==,
                       g_queue_remove (model, script));
      return;
    }

  if (g_queue_find (model, script) != NULL)
    xex_wait_list_update (list);
  else if (test_draw (2) == 0)
    {
      xex_wait_list_append (list, &script->waiter);
      g_queue_push_tail (model, script);
    }
  else
    {
      xex_wait_list_prepend (list, &script->waiter);
      g_queue_push_head (model, script);
    }

  expect_poll (model, script->waiter.data);
}

static void
test_sequential (void)
{
  GQueue model = G_QUEUE_INIT, notified = G_QUEUE_INIT;
  Scripted scripts[N_WAITERS];
  XexWaitList list = { 0 };

  for (guint i = 0; i < N_WAITERS; i++)
    scripts[i].waiter = (XexWaiter){ poll_script, log_notification, &notified };

  for (guint call = 0; call < 20000; call++)
    {
      make_random_call (&list, &model, &scripts[test_draw (N_WAITERS)]);

      g_assert_cmpuint (notified.length, ==, 0);
      g_assert_cmpint (xex_wait_list_is_empty (&list), ==, model.length == 0);
      for (guint i = 0; i < N_WAITERS; i++)
        g_assert_cmpint (xex_waiter_is_listed (&scripts[i].waiter), ==,
                         g_queue_find (&model, &scripts[i]) != NULL);
    }

  g_queue_clear (&model);
  xex_wait_list_clear (&list);
}

/* Two threads hit a ball back and forth. Only one update ever comes for each stroke, so if that
 * misses the waiter, the game stops. */

#define N_STROKES TEST_SCALE (20000, 2000)

typedef struct
{
  XexWaitList list;
  atomic_uint n_strokes;
} Game;

typedef struct
{
  XexWaiter waiter; /* its data is the game */
  guint32 seed;
  guint next_stroke;
  guint n_notified; /* not atomic: a removal must be ordered after the notification */
  atomic_bool has_ball;
} Player;

static XexStatus
poll_ball (XexWaiter *waiter)
{
  Game *game = waiter->data;

  return xex_atomic_load (&game->n_strokes, seq_cst) == ((Player *) waiter)->next_stroke
             ? XEX_STATUS_OK
             : XEX_STATUS_NOT_ME;
}

static void
hand_over (XexWaiter *waiter, XexStatus status)
{
  Player *player = (Player *) waiter;

  player->n_notified++;
  xex_atomic_store (&player->has_ball, TRUE, release);
}

/* Gives whether the ball came. Unless it is @patient, it leaves the list again at once. */
static gboolean
await_ball (Player *player, gboolean patient)
{
  Game *game = player->waiter.data;
  gboolean notified = TRUE;

  player->n_notified = 0;
  xex_atomic_store (&player->has_ball, FALSE, relaxed);
  xex_wait_list_append (&game->list, &player->waiter);

  if (patient)
    test_wait_until (xex_atomic_load (&player->has_ball, acquire));
  else
    notified = !xex_wait_list_remove (&game->list, &player->waiter);

  g_assert_cmpuint (player->n_notified, ==, notified);

  return notified;
}

static gboolean
play (gpointer data, GError **error)
{
  Player *player = data;
  Game *game = player->waiter.data;
  g_autoptr (GRand) rand = g_rand_new_with_seed (player->seed);

  for (; player->next_stroke < N_STROKES; player->next_stroke += 2)
    {
      while (!await_ball (player, g_rand_boolean (rand)))
        ;

      g_assert_cmpuint (xex_atomic_add (&game->n_strokes, 1), ==, player->next_stroke);
      xex_wait_list_update (&game->list);
    }

  return TRUE;
}

static void
test_concurrent (void)
{
  Game game = { 0 };
  Player first = { { poll_ball, hand_over, &game }, g_test_rand_int (), 0 };
  Player second = { { poll_ball, hand_over, &game }, g_test_rand_int (), 1 };
  TestCall *call = test_call_start (play, &second);

  play (&first, NULL);
  test_call_finish (call, NULL);

  g_assert_cmpuint (game.n_strokes, ==, N_STROKES);
  g_assert_true (xex_wait_list_is_empty (&game.list));
  xex_wait_list_clear (&game.list);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/wait-list/sequential", test_sequential);
  g_test_add_func ("/wait-list/concurrent", test_concurrent);

  return g_test_run ();
}
