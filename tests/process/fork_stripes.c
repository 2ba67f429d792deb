/* A forked child takes over other threads' cached slots, and those that their inserts were freeing.
 */
#include "../support/background.h"
#include "../support/gate.h"
#include "../support/ready_values.h"
#include "process.h"

enum {
	SLOTS = 16
};

static void assert_has_room_for(unsigned room)
{
	for (unsigned i = 0; i < room; i++)
		assert_ok(insert_null());
	assert_status(insert_null(), HANTAB_EFULL);
}

static void use_every_slot(void)
{
	remove_values(0, SLOTS);
}

static void assert_every_slot_is_free(void)
{
	assert_has_room_for(SLOTS);
	close_table();
}

START_TEST(child_gets_the_slots_that_another_thread_had_cached)
{
	struct reader idler;

	OPEN_TABLE(.max_capacity = SLOTS);
	/* Else the child could inherit the other thread's stripe, cache and all. */
	cycle_entry();
	start_reader_with(&idler, use_every_slot, pass_gate);
	assert_child_exits_with(0, assert_every_slot_is_free);
	stop_reader(&idler);
}
END_TEST

static atomic_uint destructors_begun;
static unsigned stop_at;

static void stop_in_one(void *value, hantab_handle handle, void *context)
{
	if (++destructors_begun == stop_at)
		pass_gate();
	count_call(value, handle, context);
}

static void open_to_stop_at(unsigned destructor)
{
	stop_at = destructor;
	destructors_begun = 0;
	destructions = 0;
	gate_arrivals = 0;
	gate_is_closed = true;
	open_with_thread_held(
		(hantab_options){ .destructor = stop_in_one, .max_capacity = SLOTS + 1 });
}

/* The child runs none of the destructors, but their slots come back. */
static void use_the_slots_again(void)
{
	assert_ok(hantab_wait_all(table, HANTAB_FOREVER));
	ck_assert_uint_eq(destructors_begun, stop_at);
	assert_has_room_for(SLOTS + 1 - (unsigned)hantab_count(table));
	close_table();
}

static void fork_at_the_gate(void)
{
	wait_for(&gate_arrivals, 1);
	release_library_thread();
	assert_child_exits_with(0, use_the_slots_again);
	gate_is_closed = false;
	ck_assert_uint_eq(destructions_after_collect(), SLOTS);
}

static hantab_status insert_up_to_the_gate(void)
{
	hantab_status status = HANTAB_OK;

	remove_values(0, SLOTS);
	make_ready();
	while (status == HANTAB_OK && !gate_arrivals)
		status = insert_null();
	return status;
}

static void fork_in_an_inserts_destructor(unsigned destructor)
{
	struct background_call inserter;

	open_to_stop_at(destructor);
	start_call(&inserter, insert_up_to_the_gate);
	fork_at_the_gate();
	assert_ok(finish_call(&inserter));
	close_table();
}

START_TEST(child_goes_on_from_a_destructor_in_an_insert)
{
	fork_in_an_inserts_destructor(SLOTS / 2);
	fork_in_an_inserts_destructor(SLOTS);
}
END_TEST

static void fork_in_the_library_threads_destructor(unsigned destructor)
{
	open_to_stop_at(destructor);
	remove_values(0, SLOTS);
	release_library_thread();
	fork_at_the_gate();
	close_table();
}

START_TEST(child_goes_on_from_a_destructor_that_inserts_left)
{
	fork_in_the_library_threads_destructor(SLOTS / 2);
	fork_in_the_library_threads_destructor(SLOTS);
}
END_TEST

Suite *fork_stripes_suite(void)
{
	return SUITE_OF("fork_stripes", child_gets_the_slots_that_another_thread_had_cached,
			child_goes_on_from_a_destructor_in_an_insert,
			child_goes_on_from_a_destructor_that_inserts_left);
}
