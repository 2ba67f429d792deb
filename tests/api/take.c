/* Getting a value back: take and detach. */
#include "../support/background.h"
#include "suites.h"

typedef hantab_status hand_over(hantab *, hantab_handle, void *, size_t);

static hand_over *const ways[] = { hantab_take, hantab_detach };

START_TEST(pointer_returns_with_no_destructor_and_frees_its_slot)
{
	OPEN_TABLE(.destructor = count_destruction, .max_capacity = 1);
	for (size_t i = 0; i < LENGTH(ways); i++) {
		hantab_handle handle = insert_value(i);
		void *out;

		assert_ok(ways[i](table, handle, &out, sizeof out));
		ck_assert_ptr_eq(out, &values[i]);
		assert_status(ways[i](table, handle, &out, sizeof out), HANTAB_ESTALE);
	}
	close_table();
	ck_assert_uint_eq(destructions, 0);
}
END_TEST

START_TEST(taken_copy_frees_its_slot_and_a_detached_one_waits)
{
	uint64_t out;

	OPEN_TABLE(.value_size = sizeof out, .max_capacity = 1, .flags = HANTAB_NO_THREAD,
		   .destructor = count_call);
	assert_ok(hantab_take(table, insert_number(1), &out, sizeof out));
	ck_assert_uint_eq(out, 1);
	assert_ok(hantab_detach(table, insert_number(2), &out, sizeof out));
	ck_assert_uint_eq(out, 2);
	assert_status(hantab_insert_copy(table, &out, sizeof out, &values[0].handle),
		      HANTAB_EAGAIN);
	ck_assert_uint_eq(destructions_after_collect(), 0);
	insert_number(3);
}
END_TEST

START_TEST(refusal_leaves_the_entry_alone)
{
	hantab_ref ref;
	void *out;

	open_table(NULL);
	assert_ok(hantab_acquire(table, insert_value(0), &ref));
	for (size_t i = 0; i < LENGTH(ways); i++) {
		assert_status(ways[i](table, ref.handle, &out, sizeof out), HANTAB_EBUSY);
		assert_status(ways[i](table, HANTAB_NONE, &out, sizeof out), HANTAB_EUNKNOWN);
		assert_status(ways[i](table, ref.handle, &out, 1), HANTAB_EINVAL);
		assert_status(ways[i](NULL, ref.handle, &out, sizeof out), HANTAB_EINVAL);
		assert_status(ways[i](table, ref.handle, NULL, sizeof out), HANTAB_EINVAL);
	}
	hantab_release(&ref);
	assert_holds_values(1);
}
END_TEST

START_TEST(only_detach_works_inside_a_section)
{
	void *out;

	open_table(NULL);
	hantab_read_lock();
	assert_status(hantab_take(table, insert_value(0), &out, sizeof out), HANTAB_EDEADLK);
	assert_ok(hantab_detach(table, values[0].handle, &out, sizeof out));
	hantab_read_unlock();
}
END_TEST

static hantab_status take_first_value(void)
{
	void *out;

	return hantab_take(table, values[0].handle, &out, sizeof out);
}

START_TEST(take_waits_for_readers)
{
	struct background_call take;
	struct reader reader;

	open_table(NULL);
	insert_value(0);
	start_reader(&reader);
	start_blocked_call(&take, take_first_value);
	stop_reader(&reader);
	assert_ok(finish_call(&take));
	assert_holds_values(0);
}
END_TEST

static void claim_every_value(unsigned thread)
{
	for (size_t i = 0; i < VALUE_COUNT; i++) {
		void *out;

		if (thread == 0)
			hantab_remove(table, values[i].handle);
		else if (ways[thread % 2](table, values[i].handle, &out, sizeof out) == HANTAB_OK)
			count_destruction(out, values[i].handle, NULL);
	}
}

START_TEST(racing_claims_give_each_value_one_owner)
{
	OPEN_TABLE(.destructor = count_destruction);
	insert_values(VALUE_COUNT);
	run_threads(4, claim_every_value);
	ck_assert_uint_eq(destructions_after_collect(), VALUE_COUNT);
}
END_TEST

Suite *take_suite(void)
{
	return SUITE_OF("take", pointer_returns_with_no_destructor_and_frees_its_slot,
			taken_copy_frees_its_slot_and_a_detached_one_waits,
			refusal_leaves_the_entry_alone, only_detach_works_inside_a_section,
			take_waits_for_readers, racing_claims_give_each_value_one_owner);
}
