/* The free list: no slot is handed out twice, lost, or overlooked. */
#include "../threads.h"
#include "steps.h"

/* Leaves the same slot on top of its stack, with another below it. */
static void pop_two_and_push_one(void)
{
	hantab_handle top = insert(11);

	insert(12);
	EXPECT(remove_entry(top) == HANTAB_OK);
}

static void use_a_slot(void)
{
	EXPECT(remove_entry(insert(13)) == HANTAB_OK);
}

static void use_a_slot_twice(void)
{
	use_a_slot();
	use_a_slot();
}

static void insert_or_be_told_to_wait(void)
{
	hantab_handle handle;

	EXPECT(try_insert(14, &handle) != HANTAB_EFULL);
}

static void *free_a_slot_on_this_stripe(void *unused)
{
	hantab_ref ref;

	EXPECT(prepare(&ref) == HANTAB_OK);
	cancel(&ref);
	return unused;
}

static void one_dead_here_and_one_free_there(void)
{
	remove_first();
	thread_join(thread_start(free_a_slot_on_this_stripe, NULL));
}

/* A slot appears on stripe 0, and only then does the one on stripe 1 go. */
static void collect_and_insert(void)
{
	collect_once();
	insert_another();
}

static void insert_a_pair(void)
{
	insert_two(15);
}

static void insert_pair_then_one(void)
{
	if (insert_two(17) != HANTAB_OK)
		insert_if_room();
}

static void reuse_first(void)
{
	remove_first();
	insert_one();
}

static void reuse_second(void)
{
	remove_entry(SECOND);
	insert_another();
}

static void use_up_a_slot(void)
{
	EXPECT(remove_entry(insert(19)) == HANTAB_OK);
	insert_if_room();
}

/* One thread takes over another's counts, which it adds to without a locked instruction. */
static void counts_are_exact(void)
{
	EXPECT(count_entries() == 0);
}

static void *keep_stripe_one(void *unused)
{
	hantab_handle handle;

	EXPECT(try_insert(21, &handle) != HANTAB_OK);
	wait_until(is_signalled, NULL);
	return unused;
}

/* In a full table. The second racer then shares the first one's stripe. */
static void crowd_the_stripes(void)
{
	thread_start(keep_stripe_one, NULL);
}

static void crowd_and_remove_first(void)
{
	crowd_the_stripes();
	remove_first();
}

static void end_the_crowding(void)
{
	run.signal = true;
}

static void end_the_crowding_with_all_destroyed(void)
{
	all_are_destroyed();
	end_the_crowding();
}

#define WRAP .reuse = HANTAB_REUSE_WRAP

/* At every moment, one slot is free or uncollected. */
static void turn_slots_over(void)
{
	collect_once();
	remove_second();
	insert_if_room();
}

DEFINE_FAST_WRITER(insert_one)
DEFINE_FAST_WRITER(insert_if_room)
DEFINE_GENERAL(pop_two_and_push_one)
DEFINE_GENERAL(remove_first)

const struct scenario allocation_races[] = {
	{ "pop-aba", { PLAIN(3) }, 3, clear_all, .racers = { pop_two_and_push_one, insert_one } },
	{ "pop-pop",
	  { COPIES(2), .initial_capacity = 2 },
	  .racers = { insert_one, insert_another } },
	{ "push-pop", { PLAIN(1) }, 1, .racers = { remove_first, insert_if_room } },
	{ "push-pop-copies", { COPIES(1) }, 1, .racers = { take_first, insert_if_room } },
	{ "full-moving-slot",
	  { COLLECTED(2) },
	  1,
	  one_dead_here_and_one_free_there,
	  .racers = { insert_one, collect_and_insert },
	  .extent = STALE },
	{ "full-slot-each",
	  { PLAIN(2), .initial_capacity = 2 },
	  .racers = { use_a_slot_twice, use_a_slot },
	  .extent = LARGE },
	{ "full-during-collect",
	  { COLLECTED(1) },
	  1,
	  remove_first,
	  .racers = { collect_once, insert_or_be_told_to_wait } },
	{ "full-during-sharer-collect",
	  { COLLECTED(1) },
	  1,
	  crowd_and_remove_first,
	  .racers = { insert_or_be_told_to_wait, collect_once },
	  end_the_crowding },
	{ "sharer-push-pop",
	  { PLAIN(2) },
	  2,
	  crowd_the_stripes,
	  .racers = { reuse_first, reuse_second },
	  end_the_crowding,
	  .extent = LARGE },
	{ "sharer-remove-collect",
	  { COLLECTED(2) },
	  2,
	  crowd_the_stripes,
	  .racers = { remove_and_collect, remove_second },
	  end_the_crowding },
	{ "sharer-remove-turn",
	  { THREADED(1), .flags = HANTAB_COLLECT_IN_INSERT },
	  1,
	  crowd_the_stripes,
	  .racers = { insert_if_room, remove_first },
	  end_the_crowding_with_all_destroyed,
	  .extent = VAST },
	{ "sharer-removes-collect",
	  { COLLECTED(2) },
	  2,
	  crowd_the_stripes,
	  .racers = { collect_once, remove_both },
	  end_the_crowding },
	{ "insert-many-rollback",
	  { PLAIN(3), .initial_capacity = 3 },
	  .racers = { insert_pair_then_one, insert_a_pair },
	  .extent = LARGE },
	{ "wrap-rounds",
	  { PLAIN(2), WRAP },
	  2,
	  .racers = { reuse_first, reuse_second },
	  .extent = LARGE },
	{ "wrap-rounds-grow",
	  { PLAIN(3), WRAP },
	  1,
	  .racers = { reuse_first, insert_another },
	  .extent = LARGE },
	{ "retire-last-slot",
	  { PLAIN(2), .reuse = HANTAB_REUSE_NEVER },
	  1,
	  .racers = { use_up_a_slot, remove_first } },
	{ "thread-number-handover",
	  { PLAIN(2) },
	  2,
	  .racers = { NULL, remove_first, remove_second },
	  counts_are_exact },
	{ "full-during-turnover",
	  { COLLECTED(2) },
	  2,
	  remove_first,
	  .racers = { turn_slots_over, insert_or_be_told_to_wait } },
	{ "pop-aba-fast",
	  { PLAIN(3) },
	  3,
	  clear_all,
	  .racers = { pop_two_and_push_one, fast_insert_one } },
	{ "pop-aba-general",
	  { PLAIN(3) },
	  3,
	  clear_all,
	  .racers = { general_pop_two_and_push_one, insert_one } },
	{ "push-pop-fast", { PLAIN(1) }, 1, .racers = { remove_first, fast_insert_if_room } },
	{ "push-pop-general", { PLAIN(1) }, 1, .racers = { general_remove_first, insert_if_room } },
	{ 0 }
};
