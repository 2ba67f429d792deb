/* A reference keeps the value that it was given, and no other. */
#include "../support/waits.h"
#include "suites.h"

enum {
	REPLACES = 100,
	RACERS = 4
};

static hantab_handle entry;

static void open_with_one_entry(void)
{
	OPEN_TABLE(.destructor = count_destruction);
	entry = insert_value(0);
}

static void replace_with(size_t index)
{
	assert_ok(hantab_replace(table, entry, &values[index]));
}

static hantab_ref acquire_value(size_t index)
{
	hantab_ref ref;

	assert_ok(hantab_acquire(table, entry, &ref));
	ck_assert_ptr_eq(ref.value, &values[index]);
	return ref;
}

START_TEST(overlapping_references_keep_only_their_own_values)
{
	open_with_one_entry();
	hantab_ref ref = acquire_value(0);

	for (unsigned i = 1; i <= REPLACES; i++) {
		replace_with(i);
		hantab_ref next = acquire_value(i);

		ck_assert_uint_eq(destructions_after_collect(), i - 1);
		hantab_release(&ref);
		ref = next;
	}
	wait_for(&destructions, REPLACES);
	hantab_release(&ref);
}
END_TEST

START_TEST(old_value_still_waits_for_readers)
{
	open_with_one_entry();
	hantab_read_lock();
	replace_with(1);
	assert_reader_holds_off_destructors();
	hantab_read_unlock();
	wait_for(&values[0].destructions, 1);
}
END_TEST

START_TEST(copy_keeps_the_value_of_its_original)
{
	open_with_one_entry();
	hantab_ref ref = acquire_value(0), copy;

	replace_with(1);
	assert_ok(hantab_ref_copy(&ref, &copy));
	ck_assert_ptr_eq(copy.value, &values[0]);
	hantab_release(&ref);
	replace_with(2);
	ck_assert_uint_eq(destructions_after_collect(), 1);
	ck_assert_uint_eq(values[0].destructions, 0);
	hantab_release(&copy);
	ck_assert_uint_eq(destructions_after_collect(), 2);
}
END_TEST

static void replace_twice_and_collect(unsigned thread)
{
	(void)thread;
	replace_with(1);
	replace_with(2);
	ck_assert_uint_eq(destructions_after_collect(), 1);
}

static void be_replaced_meanwhile(void *value, void *arg)
{
	(void)arg;
	ck_assert_ptr_eq(value, &values[0]);
	run_threads(1, replace_twice_and_collect);
	ck_assert_uint_eq(values[0].destructions, 0);
}

START_TEST(modify_keeps_only_the_value_that_it_was_given)
{
	open_with_one_entry();
	assert_ok(hantab_modify(table, entry, be_replaced_meanwhile, NULL));
	ck_assert_uint_eq(destructions_after_collect(), 2);
}
END_TEST

START_TEST(old_values_of_a_removed_entry_go_with_their_own_references)
{
	hantab_ref refs[3];

	open_with_one_entry();
	for (size_t i = 0; i < LENGTH(refs); i++) {
		replace_with(i);
		refs[i] = acquire_value(i);
	}
	assert_ok(hantab_remove(table, entry));
	ck_assert_uint_eq(destructions_after_collect(), 0);
	for (size_t i = 0; i < LENGTH(refs); i++) {
		hantab_release(&refs[i]);
		ck_assert_uint_eq(destructions_after_collect(), i + 1);
		ck_assert_uint_eq(values[i].destructions, 1);
	}
}
END_TEST

static void assert_hands_over_the_latest_value(hantab_status (*end)(hantab *, hantab_handle, void *,
								    size_t))
{
	void *out;

	open_with_one_entry();
	hantab_ref ref = acquire_value(0);

	replace_with(1);
	assert_status(end(table, entry, &out, sizeof out), HANTAB_EBUSY);
	hantab_release(&ref);
	assert_ok(end(table, entry, &out, sizeof out));
	ck_assert_ptr_eq(out, &values[1]);
	ck_assert_uint_eq(destructions_after_collect(), 1);
	close_table();
	ck_assert_uint_eq(values[1].destructions, 0);
}

START_TEST(detach_hands_over_the_latest_value)
{
	assert_hands_over_the_latest_value(hantab_detach);
}
END_TEST

START_TEST(take_hands_over_the_latest_value)
{
	assert_hands_over_the_latest_value(hantab_take);
}
END_TEST

START_TEST(destroy_waits_for_a_reference_to_an_old_value)
{
	open_with_one_entry();
	hantab_ref ref = acquire_value(0);

	replace_with(1);
	assert_status(hantab_destroy(table), HANTAB_EBUSY);
	ck_assert_uint_eq(destructions, 0);
	hantab_release(&ref);
	close_table();
	ck_assert_uint_eq(destructions, 2);
}
END_TEST

/* Publishes values[first] in the first slot, and leaves that slot free again. */
static void use_the_slot_for_two_values(unsigned first)
{
	hantab_ref ref;

	assert_ok(hantab_prepare(table, &ref));
	entry = ref.handle;
	ck_assert_uint_eq(index_of(entry), 0);
	assert_ok(hantab_publish(&ref, &values[first]));
	ref = acquire_value(first);
	replace_with(first + 1);
	assert_ok(hantab_remove(table, entry));
	ck_assert_uint_eq(destructions_after_collect(), first);
	hantab_release(&ref);
	ck_assert_uint_eq(destructions_after_collect(), first + 2);
}

START_TEST(slot_serves_later_entries_also_after_a_shrink)
{
	OPEN_TABLE(.destructor = count_destruction, .max_capacity = 1, .initial_capacity = 1);
	assert_ok(hantab_shrink(table));
	uint64_t empty_bytes = hantab_stat(table, HANTAB_STAT_BYTES);

	for (unsigned first = 0; first < 8; first += 4) {
		use_the_slot_for_two_values(first);
		use_the_slot_for_two_values(first + 2);
		assert_ok(hantab_shrink(table));
		ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_BYTES), empty_bytes);
	}
}
END_TEST

/* As for a value with a count of its own, which the destructor lowers. */
static void count_each_destruction(void *value, hantab_handle handle, void *context)
{
	((struct value *)value)->destructions++;
	count_call(value, handle, context);
}

START_TEST(pointer_that_comes_back_is_a_new_value)
{
	OPEN_TABLE(.destructor = count_each_destruction);
	entry = insert_value(0);
	hantab_ref first = acquire_value(0);

	replace_with(1);
	replace_with(0);
	hantab_ref second = acquire_value(0);

	replace_with(2);
	ck_assert_uint_eq(destructions_after_collect(), 1);
	hantab_release(&second);
	ck_assert_uint_eq(destructions_after_collect(), 2);
	hantab_release(&first);
	ck_assert_uint_eq(destructions_after_collect(), 3);
	ck_assert_uint_eq(values[0].destructions, 2);
}
END_TEST

START_TEST(own_is_refused_until_the_entry_has_had_no_reference)
{
	hantab_key key;

	open_with_one_entry();
	hantab_ref old = acquire_value(0);

	replace_with(1);
	hantab_ref current = acquire_value(1);

	assert_status(hantab_own(table, entry, &key), HANTAB_EBUSY);
	hantab_release(&old);
	assert_status(hantab_own(table, entry, &key), HANTAB_EBUSY);
	hantab_release(&current);
	assert_ok(hantab_own(table, entry, &key));
	ck_assert_ptr_eq(key.value, &values[1]);
}
END_TEST

static void replace_hand_over_hand(unsigned thread)
{
	hantab_ref ref = { 0 }, next;

	for (size_t i = 1 + thread; i < VALUE_COUNT; i += RACERS) {
		expect(hantab_acquire(table, entry, &next) == HANTAB_OK);
		hantab_release(&ref);
		ref = next;
		expect(hantab_replace(table, entry, &values[i]) == HANTAB_OK);
		if (i / RACERS % REPLACES == 0)
			expect(hantab_collect(table) == HANTAB_OK);
		expect(!((struct value *)ref.value)->destructions);
	}
	hantab_release(&ref);
}

START_TEST(racing_replaces_destroy_all_but_the_referenced_values)
{
	open_with_one_entry();
	hantab_ref ref = acquire_value(0);

	run_threads(RACERS, replace_hand_over_hand);
	ck_assert_uint_eq(destructions_after_collect(), VALUE_COUNT - 2);
	ck_assert_uint_eq(values[0].destructions, 0);
	hantab_release(&ref);
}
END_TEST

static char memory[HANTAB_MEMORY_SIZE(3, 0, 0)];

static void open_heapless(uint64_t slots)
{
	OPEN_TABLE(.destructor = count_destruction, .max_capacity = slots, .memory = memory,
		   .memory_size = sizeof memory);
	entry = insert_value(0);
}

START_TEST(heapless_entry_that_is_always_referenced_needs_two_spare_slots)
{
	open_heapless(3);
	hantab_ref ref = acquire_value(0);

	for (unsigned i = 1; i <= REPLACES; i++) {
		replace_with(i);
		hantab_ref next = acquire_value(i);

		hantab_release(&ref);
		ref = next;
		ck_assert_uint_eq(destructions_after_collect(), i);
	}
	hantab_release(&ref);
	insert_value(REPLACES + 1);
	insert_value(REPLACES + 2);
}
END_TEST

START_TEST(heapless_entry_that_is_not_referenced_needs_one)
{
	open_heapless(2);
	for (unsigned i = 1; i <= REPLACES; i++) {
		replace_with(i);
		assert_status(hantab_replace(table, entry, NULL), HANTAB_EAGAIN);
		ck_assert_uint_eq(destructions_after_collect(), i);
	}
}
END_TEST

START_TEST(replaced_entry_costs_no_more_once_its_holders_and_old_values_are_gone)
{
	open_with_one_entry();
	replace_with(1);
	assert_ok(hantab_collect(table));
	uint64_t bytes = hantab_stat(table, HANTAB_STAT_BYTES);
	hantab_ref old = acquire_value(1);

	replace_with(2);
	hantab_ref current = acquire_value(2);

	hantab_release(&old);
	ck_assert_uint_eq(destructions_after_collect(), 2);
	hantab_release(&current);
	wait_until(hantab_stat(table, HANTAB_STAT_BYTES) == bytes);
	ck_assert_uint_eq(destructions, 2);
}
END_TEST

Suite *kept_values_suite(void)
{
	return SUITE_OF("kept_values", overlapping_references_keep_only_their_own_values,
			old_value_still_waits_for_readers, copy_keeps_the_value_of_its_original,
			modify_keeps_only_the_value_that_it_was_given,
			old_values_of_a_removed_entry_go_with_their_own_references,
			detach_hands_over_the_latest_value, take_hands_over_the_latest_value,
			destroy_waits_for_a_reference_to_an_old_value,
			slot_serves_later_entries_also_after_a_shrink,
			pointer_that_comes_back_is_a_new_value,
			own_is_refused_until_the_entry_has_had_no_reference,
			racing_replaces_destroy_all_but_the_referenced_values,
			heapless_entry_that_is_always_referenced_needs_two_spare_slots,
			heapless_entry_that_is_not_referenced_needs_one,
			replaced_entry_costs_no_more_once_its_holders_and_old_values_are_gone);
}
