/* Chosen handles: claims against each other, lookups, reclaiming, growth and shrinks. */
#include "../threads.h"
#include "steps.h"

#define CHOSEN(capacity) \
	.max_capacity = (capacity), .flags = HANTAB_NO_THREAD | HANTAB_CHOSEN_HANDLES
#define CHOSEN_COPIES(capacity) \
	CHOSEN(capacity), .destructor = destroy_payload, .value_size = sizeof(struct payload)
#define CHOSEN_THREADED(capacity) THREADED(capacity), .flags = HANTAB_CHOSEN_HANDLES

#define LATER HANDLE(0, 2)
#define LATEST HANDLE(0, 3)
#define ON_THIRD_PAGE HANDLE(4, 1)

static void put_first(void)
{
	insert_at(FIRST, 10, HANTAB_FOREVER);
}

static void put_first_again(void)
{
	insert_at(FIRST, 11, HANTAB_FOREVER);
}

static void put_later(void)
{
	insert_at(LATER, 20, HANTAB_FOREVER);
}

static void put_later_if_free(void)
{
	insert_at(LATER, 21, 0);
}

static void put_latest(void)
{
	EXPECT(insert_at(LATEST, 30, HANTAB_FOREVER) == HANTAB_OK);
}

static void put_far_ahead(void)
{
	EXPECT(insert_at(ON_THIRD_PAGE, 40, 0) == HANTAB_OK);
}

static void skip_to_later(void)
{
	set_latest(LATER);
}

static void prepare_and_publish_first(void)
{
	hantab_ref ref;

	if (prepare_at(FIRST, &ref) == HANTAB_OK && publish(&ref, 12) != HANTAB_OK)
		cancel(&ref);
}

static void remove_and_undo(void)
{
	remove_first();
	put_first();
}

/* A publish that fails frees its pointer, which a lookup of the first entry must never return. */
static void undo_twice(void)
{
	hantab_ref ref;

	remove_first();
	EXPECT(prepare_at(FIRST, &ref) == HANTAB_OK);
	run.signal = true;
	if (publish(&ref, 12) != HANTAB_OK)
		cancel(&ref);
	insert_at(FIRST, 15, 0);
}

static void cancel_when_prepared(void)
{
	wait_until(is_signalled, NULL);
	remove_first();
}

static void undo_twice_and_cancel(void)
{
	hantab_ref ref;

	remove_first();
	EXPECT(prepare_at(FIRST, &ref) == HANTAB_OK);
	remove_first();
	EXPECT(publish(&ref, 16) == HANTAB_ESTALE);
	cancel(&ref);
	put_first();
}

static void get_first_and_later(void)
{
	get(FIRST);
	get(LATER);
}

static void get_on_each_page(void)
{
	get(ON_THIRD_PAGE);
	get_exported(ON_THIRD_PAGE);
	EXPECT(get(HANDLE(2, 1)) == 0);
}

static void put_and_remove_first(void)
{
	EXPECT(insert_at(FIRST, 13, 0) == HANTAB_OK);
	remove_first();
}

/* The second slot has had no handle, and a shrink must not make it look as if it had. */
static void put_second(void)
{
	EXPECT(insert_at(SECOND, 50, 0) == HANTAB_OK);
}

static void ask_for_latest(void)
{
	EXPECT(latest(0) == FIRST);
	EXPECT(latest(1) == HANTAB_NONE);
}

static void shrink_and_reserve(void)
{
	shrink_once();
	EXPECT(reserve(2) == HANTAB_OK);
}

static void remove_and_start_issuing(void)
{
	remove_first();
	EXPECT(start_issuing() == HANTAB_OK);
}

static void count_retired(void)
{
	EXPECT(hantab_stat(run.table, HANTAB_STAT_RETIRED) <= 1);
}

static void undo_if_free_and_count(void)
{
	insert_at(FIRST, 14, 0);
	count_retired();
}

static void skip_to_first_and_count(void)
{
	set_latest(FIRST);
	count_retired();
}

const struct scenario chosen_races[] = {
	{ "chosen-same-handle",
	  { CHOSEN_COPIES(1), .initial_capacity = 1 },
	  0,
	  .racers = { put_first, put_first_again } },
	{ "chosen-out-of-order", { CHOSEN(1) }, 1, .racers = { put_later, put_latest } },
	{ "chosen-out-of-order-copies",
	  { CHOSEN_COPIES(1) },
	  1,
	  .racers = { put_later, put_latest },
	  .extent = VAST },
	{ "chosen-set-latest",
	  { CHOSEN(1), .initial_capacity = 1 },
	  0,
	  .racers = { put_first, skip_to_later } },
	{ "chosen-publish",
	  { CHOSEN_COPIES(1), .initial_capacity = 1 },
	  0,
	  .racers = { prepare_and_publish_first, put_later },
	  .extent = LARGE },
	{ "chosen-get", { CHOSEN(1) }, 1, .racers = { put_later, get_first_and_later } },
	{ "chosen-undo-get", { CHOSEN(1) }, 1, .racers = { remove_and_undo, get_first } },
	{ "chosen-undo-get-copy",
	  { CHOSEN_COPIES(1) },
	  1,
	  .racers = { remove_and_undo, get_first } },
	{ "chosen-cancel-get", { CHOSEN(1) }, 1, .racers = { undo_twice_and_cancel, get_first } },
	{ "chosen-cancel-publish-get",
	  { CHOSEN(1) },
	  1,
	  .racers = { undo_twice, get_first, cancel_when_prepared },
	  .extent = LARGE },
	{ "chosen-publish-remove",
	  { CHOSEN(1), .destructor = destroy_payload, .initial_capacity = 1 },
	  0,
	  .racers = { prepare_and_publish_first, remove_and_collect } },
	{ "chosen-remove", { CHOSEN(1) }, 1, .racers = { remove_first, put_later } },
	{ "chosen-collect",
	  { CHOSEN_COPIES(1) },
	  1,
	  remove_first,
	  .racers = { collect_once, put_later_if_free } },
	{ "chosen-release", { CHOSEN(1) }, 1, hold_first, .racers = { release_held, put_later } },
	{ "chosen-release-copy",
	  { CHOSEN_COPIES(1) },
	  1,
	  hold_first,
	  .racers = { release_held, put_later } },
	{ "chosen-own", { CHOSEN(1) }, 1, .racers = { own_and_remove, put_later } },
	{ "chosen-thread",
	  { CHOSEN_THREADED(1) },
	  1,
	  .racers = { put_later, get_first },
	  .extent = VAST },
	{ "chosen-retired",
	  { CHOSEN(1), .reuse = HANTAB_REUSE_NEVER },
	  1,
	  .racers = { remove_first, undo_if_free_and_count } },
	{ "chosen-retired-set-latest",
	  { CHOSEN(1), .reuse = HANTAB_REUSE_NEVER, .initial_capacity = 1 },
	  0,
	  .racers = { skip_to_first_and_count, undo_if_free_and_count } },
	{ "chosen-first-page",
	  { CHOSEN(2) },
	  0,
	  .racers = { put_first, put_second },
	  .extent = LARGE },
	{ "chosen-gap", { CHOSEN(6) }, 1, .racers = { put_far_ahead, get_on_each_page } },
	{ "chosen-shrink",
	  { CHOSEN(2) },
	  0,
	  put_and_remove_first,
	  .racers = { shrink_once, put_second },
	  .extent = LARGE },
	{ "chosen-shrink-collect",
	  { CHOSEN_COPIES(2) },
	  1,
	  remove_first,
	  .racers = { collect_once, shrink_once },
	  .extent = LARGE },
	{ "chosen-shrink-latest",
	  { CHOSEN(2) },
	  0,
	  put_and_remove_first,
	  .racers = { shrink_and_reserve, ask_for_latest },
	  .extent = LARGE },
	{ "chosen-start-get", { CHOSEN(1) }, 1, .racers = { remove_and_start_issuing, get_first } },
	{ "chosen-start-thread",
	  { CHOSEN_THREADED(1) },
	  1,
	  .racers = { remove_and_start_issuing },
	  .extent = LARGE },
	{ 0 }
};
