/* Promises that a caller would see broken only in a narrow race, or after billions of calls. */
#include "../../src/core/invariants.h"
#include "../../src/core/table.h"

#include <signal.h>
#include <unistd.h>

#include "../support/background.h"
#include "../support/chosen.h"
#include "suites.h"

enum {
	ENTRIES = 100
};

static struct slot *slot_of(hantab_handle handle)
{
	return directory_slot(&table->directory, hantab_index(table, handle));
}

static void assert_slots_keep_their_pointers(void)
{
	size_t intact = 0;

	for (size_t i = 0; i < ENTRIES; i++)
		intact += slot_value(slot_of(values[i].handle)) == &values[i];
	ck_assert_uint_eq(intact, ENTRIES);
}

static void assert_freeing_writes_no_link(hantab_options options)
{
	static void *const too_many[4];
	hantab_handle handles[LENGTH(too_many)];
	void *out;

	options.reuse = HANTAB_REUSE_WRAP;
	options.max_capacity = ENTRIES;
	open_table(&options);
	insert_values(ENTRIES);
	assert_ok(hantab_remove(table, values[0].handle));
	assert_ok(hantab_detach(table, values[1].handle, &out, sizeof out));
	assert_ok(hantab_take(table, values[2].handle, &out, sizeof out));
	assert_ok(hantab_collect(table));
	/* This one takes the three free slots, and puts them back. */
	assert_status(hantab_insert_many(table, too_many, sizeof out, LENGTH(too_many), handles),
		      HANTAB_EFULL);
	hantab_clear(table);
	assert_ok(hantab_collect(table));
	assert_slots_keep_their_pointers();
	close_table();
}

/* A lookup that slept through a whole wrap would return the link as a pointer. */
START_TEST(free_slot_of_a_wrapping_table_never_holds_a_link)
{
	assert_freeing_writes_no_link((hantab_options){ 0 });
	assert_freeing_writes_no_link((hantab_options){ .destructor = count_destruction });
}
END_TEST

START_TEST(collect_skips_no_queue_when_the_next_number_is_high)
{
	OPEN_TABLE(.destructor = count_call, .flags = HANTAB_NO_THREAD);
	hantab_handle kept = insert_value(0);

	for (uint32_t i = 0; i < 2 * stripes_count(&table->stripes); i++) {
		assert_ok(hantab_replace(table, kept, &values[i + 1]));
		assert_ok(hantab_remove(table, insert_value(0)));
		table->reclaim.next_queue = UINT32_MAX - i;
		ck_assert_uint_eq(destructions_after_collect(), 2 * (i + 1));
	}
}
END_TEST

static hantab_status wait_for_first_value(void)
{
	return hantab_wait(table, values[0].handle, HANTAB_FOREVER);
}

/* A slot is FREE a moment before its batch is on the stack, where the next insert looks. */
START_TEST(wait_outlasts_a_batch_that_is_on_its_way_to_the_free_stack)
{
	struct background_call waiter;

	OPEN_TABLE(.destructor = count_destruction, .flags = HANTAB_NO_THREAD);
	assert_ok(hantab_remove(table, insert_value(0)));
	assert_ok(hantab_collect(table));
	struct stripe *stripe = &table->stripes.array[stripes_count(&table->stripes) - 1];

	stripe->freeing_steps++;
	start_blocked_call(&waiter, wait_for_first_value);
	stripe->freeing_steps++;
	/* This wakes the waiter, as the end of a real batch would. */
	assert_ok(hantab_remove(table, insert_value(1)));
	assert_ok(finish_call(&waiter));
}
END_TEST

START_TEST(shrink_takes_the_slots_of_a_cache)
{
	open_table(NULL);
	assert_ok(hantab_remove(table, insert_value(0)));
	assert_ok(hantab_shrink(table));
	ck_assert_uint_eq(capacity(), 0);
}
END_TEST

/* A fork between a push and its spill leaves the child a ring with no free cell. */
START_TEST(ring_that_a_fork_left_full_gives_no_slot_twice)
{
	struct slot_cache *cache;

	OPEN_TABLE(.max_capacity = CACHE_CELLS + 1);
	insert_values(CACHE_CELLS + 1);
	for (size_t i = 0; i < CACHE_CELLS; i++)
		assert_ok(hantab_remove(table, values[i].handle));
	if (!table->caches_slots)
		return;
	/* Undoes the spill, whose slot is the only one on the stack. */
	cache = &table->stripes.array[0].cache;
	stack_init(&table->stripes.array[0].free[0]);
	cache->ring++;

	assert_ok(hantab_remove(table, values[CACHE_CELLS].handle));
	insert_values(CACHE_CELLS + 1);
	assert_holds_values(CACHE_CELLS + 1);
}
END_TEST

/* As in a child that was forked while another thread was inside hantab_insert_at. */
START_TEST(abandoned_claim_blocks_its_slot_only_until_the_table_issues)
{
	OPEN_TABLE(CHOSEN(1, 0), .initial_capacity = 1);
	struct slot *slot = table->directory.array->pages[0].slots;

	while (!slot_try_claim(slot, 0, 5))
		continue;
	assert_status(insert_at(HANDLE(0, 6), 0, NS_PER_MS), HANTAB_ETIMEDOUT);
	assert_ok(hantab_shrink(table));
	assert_ok(hantab_start_issuing(table));
	ck_assert_uint_eq(insert_value(0), HANDLE(0, 6));
}
END_TEST

START_TEST(run_that_a_fork_cut_off_before_its_first_destructor_strands_nothing)
{
	OPEN_TABLE(.destructor = count_destruction, .flags = HANTAB_MANUAL_COLLECT);
	assert_ok(hantab_remove(table, insert_value(0)));
	wait_for_library_to_catch_up();
	struct dead_queue *queue = &table->stripes.array->dead;

	ck_assert(queue->ready.first);
	queue->spent = queue->ready.first;
	ck_assert_uint_eq(destructions_after_collect(), 1);
}
END_TEST

/* An insert's fast path fills the reusable stack, and a batch then drains only part of it. */
START_TEST(drain_may_stop_partway_through_the_reusable_slots)
{
	static uint64_t numbers[2];
	hantab_handle handles[LENGTH(numbers)];

	OPEN_TABLE(.value_size = sizeof *numbers, .initial_capacity = 1);
	const struct stripe *stripe = table->stripes.array;

	/* This keeps the library's thread away. */
	pthread_mutex_lock(&table->reclaim.lock.native);
	for (int round = 0; round < ENTRIES && !stripe->dead.spent; round++) {
		for (int i = 0; i < ENTRIES; i++)
			assert_ok(hantab_remove(table, insert_number(0)));
		assert_ok(hantab_insert_many(table, numbers, sizeof *numbers, LENGTH(numbers),
					     handles));
	}
	pthread_mutex_unlock(&table->reclaim.lock.native);
	ck_assert_pstr_eq(hantab_broken_invariant(table), NULL);
	wait_until(hantab_stat(table, HANTAB_STAT_UNCOLLECTED) == 0);
}
END_TEST

static void destroy_in_time(void)
{
	signal(SIGALRM, SIG_DFL);
	alarm(2);
	_exit(hantab_destroy(table));
}

/* The child finds a last release that has changed the state word, and perhaps one count. */
static void fork_in_last_release(hantab_options options, bool is_off_the_held_count)
{
	options.flags = HANTAB_DESTROY_AT_ONCE;
	open_table(&options);
	hantab_handle handle = insert_value(0);
	_Atomic uint32_t *held = &table->stripes.array->held[false];
	hantab_ref ref;

	assert_ok(hantab_acquire(table, handle, &ref));
	assert_ok(hantab_remove(table, handle));
	slot_of(handle)->state--;
	*held -= is_off_the_held_count;
	assert_child_exits_with(HANTAB_OK, destroy_in_time);
	*held += is_off_the_held_count;
	slot_of(handle)->state++;
	hantab_release(&ref);
	close_table();
}

START_TEST(release_that_a_fork_cut_short_holds_up_no_destroy)
{
	fork_in_last_release((hantab_options){ .destructor = count_call }, false);
	fork_in_last_release((hantab_options){ .destructor = count_call }, true);
}
END_TEST

START_TEST(release_that_a_fork_cut_short_holds_up_no_plain_destroy)
{
	fork_in_last_release((hantab_options){ 0 }, false);
	fork_in_last_release((hantab_options){ 0 }, true);
}
END_TEST

Suite *rare_states_suite(void)
{
	return SUITE_OF("rare_states", abandoned_claim_blocks_its_slot_only_until_the_table_issues,
			shrink_takes_the_slots_of_a_cache,
			release_that_a_fork_cut_short_holds_up_no_destroy,
			release_that_a_fork_cut_short_holds_up_no_plain_destroy,
			run_that_a_fork_cut_off_before_its_first_destructor_strands_nothing,
			drain_may_stop_partway_through_the_reusable_slots,
			ring_that_a_fork_left_full_gives_no_slot_twice,
			free_slot_of_a_wrapping_table_never_holds_a_link,
			collect_skips_no_queue_when_the_next_number_is_high,
			wait_outlasts_a_batch_that_is_on_its_way_to_the_free_stack);
}
