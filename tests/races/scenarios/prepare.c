/* Inserting in two steps, while others look or cancel. */
#include "steps.h"

static void publish_or_cancel_held(void)
{
	if (publish(&held, 70) != HANTAB_OK)
		cancel(&held);
}

static void prepare_and_publish(void)
{
	prepare_first();
	publish_or_cancel_held();
}

static void clear_and_collect(void)
{
	clear();
	collect_once();
}

static void ask_then_get(void)
{
	EXPECT(status_of(FIRST) != HANTAB_OK || get(FIRST) == 70);
}

const struct scenario prepare_races[] = {
	{ "publish-get",
	  { COPIES(1) },
	  0,
	  prepare_first,
	  .racers = { publish_or_cancel_held, get_first } },
	{ "publish-status", { PLAIN(1) }, .racers = { prepare_and_publish, ask_then_get } },
	{ "publish-cancel-reuse",
	  { PLAIN(1) },
	  0,
	  prepare_first,
	  .racers = { remove_and_reuse, publish_or_cancel_held } },
	{ "cancel-cancel-reuse",
	  { COPIES(1) },
	  0,
	  prepare_first,
	  .racers = { remove_and_reuse, cancel_held } },
	{ "clear-publish",
	  { COLLECTED(2) },
	  0,
	  prepare_first,
	  .racers = { clear_and_collect, publish_or_cancel_held } },
	{ 0 }
};
