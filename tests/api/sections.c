/* Read sections and get, inline and exported. Parentheses around a name select the export. */
#include "../common/callbacks.h"
#include "../support/waits.h"
#include "suites.h"

static void inline_lock(void)
{
	hantab_read_lock();
}

static void inline_unlock(void)
{
	hantab_read_unlock();
}

static void exported_lock(void)
{
	(hantab_read_lock)();
}

static void exported_unlock(void)
{
	(hantab_read_unlock)();
}

/* A thread's first section always calls the library, so only a later one is truly inline. */
static void warm_inline_lock(void)
{
	inline_lock();
	inline_unlock();
	inline_lock();
}

static void lock_and_leave_inner_sections(void)
{
	warm_inline_lock();
	exported_lock();
	inline_lock();
	exported_unlock();
	inline_unlock();
}

static void assert_section_delays_destructor(void (*enter)(void), void (*leave)(void))
{
	struct reader reader;

	OPEN_TABLE(.destructor = count_destruction);
	insert_values(1);
	start_reader_with(&reader, enter, leave);
	assert_ok(hantab_remove(table, values[0].handle));
	assert_reader_holds_off_destructors();
	stop_reader(&reader);
	wait_for(&destructions, 1);
}

START_TEST(first_section_of_a_thread_delays_destructor)
{
	assert_section_delays_destructor(inline_lock, inline_unlock);
}
END_TEST

START_TEST(inline_section_delays_destructor)
{
	assert_section_delays_destructor(warm_inline_lock, inline_unlock);
}
END_TEST

START_TEST(exported_section_delays_destructor)
{
	assert_section_delays_destructor(exported_lock, exported_unlock);
}
END_TEST

START_TEST(inline_lock_pairs_with_exported_unlock)
{
	assert_section_delays_destructor(warm_inline_lock, exported_unlock);
}
END_TEST

START_TEST(section_lasts_until_the_outermost_unlock)
{
	assert_section_delays_destructor(lock_and_leave_inner_sections, inline_unlock);
}
END_TEST

START_TEST(inline_and_exported_get_agree)
{
	open_table(NULL);
	insert_values(VALUE_COUNT);
	for (size_t i = 1; i < VALUE_COUNT; i += 2)
		assert_ok(hantab_remove(table, values[i].handle));

	hantab_read_lock();
	for (size_t i = 0; i < VALUE_COUNT; i++) {
		void *expected = i % 2 ? NULL : &values[i];

		expect(hantab_get(table, values[i].handle) == expected);
		expect((hantab_get)(table, values[i].handle) == expected);
	}
	hantab_read_unlock();
}
END_TEST

static void expect_only_the_handle_resolves(hantab_handle handle, unsigned index_bits)
{
	expect(look_up(handle) != NULL);
	for (unsigned bit = index_bits; bit < 64; bit++) {
		expect(look_up(handle ^ UINT64_C(1) << bit) == NULL);
		expect(look_up(handle ^ UINT64_MAX << bit) == NULL);
	}
	expect(hantab_remove(table, handle) == HANTAB_OK);
	expect(look_up(handle) == NULL);
}

START_TEST(inline_get_misses_a_handle_with_forged_high_bits)
{
	enum {
		ENTRIES = 4 * 4096 + 100 /* several pages */
	};
	static const hantab_options kinds[] = {
		{ 0 },
		{ .index_bits = 24, .generation_bits = 8 },
		{ .tag_bits = 5, .tag = 19 },
		{ .index_bits = 15, .generation_bits = 3, .tag_bits = 4, .tag = 9 },
		{ .max_capacity = ENTRIES },
		{ .value_size = sizeof(void *) },
		{ .flags = HANTAB_DEBUG, .report = ignore_report },
	};
	static hantab_handle handles[ENTRIES];
	void *pointer = values;

	for (const hantab_options *kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
		open_table(kind);
		for (size_t i = 0; i < ENTRIES; i++)
			expect(hantab_insert_many(table, &pointer, sizeof pointer, 1,
						  &handles[i]) == HANTAB_OK);
		for (size_t i = 0; i < ENTRIES; i += 97)
			expect_only_the_handle_resolves(handles[i],
							kind->index_bits ? kind->index_bits : 32);
		close_table();
	}
}
END_TEST

START_TEST(writes_work_inside_a_section)
{
	OPEN_TABLE(.destructor = count_destruction);
	hantab_read_lock();
	insert_values(VALUE_COUNT);
	assert_ok(hantab_reserve(table, 4 * VALUE_COUNT));
	assert_ok(hantab_remove(table, values[VALUE_COUNT - 1].handle));
	assert_holds_values(VALUE_COUNT - 1);
	ck_assert_uint_eq(destructions, 0);
	hantab_read_unlock();
}
END_TEST

enum {
	CROWD = 300
};
static atomic_uint inside;

static void read_with_the_crowd(unsigned thread)
{
	hantab_read_lock();
	inside++;
	wait_for(&inside, CROWD);
	expect(hantab_get(table, values[thread].handle) == &values[thread]);
	expect(hantab_remove(table, values[thread].handle) == HANTAB_OK);
	expect(!values[thread].destructions);
	hantab_read_unlock();
}

START_TEST(hundreds_of_threads_read_at_once_without_registering)
{
	OPEN_TABLE(.destructor = count_destruction);
	insert_values(CROWD);
	run_threads(CROWD, read_with_the_crowd);
	assert_ok(hantab_collect(table));
	ck_assert_uint_eq(destructions, CROWD);
}
END_TEST

static _Atomic hantab_handle latest;
static atomic_uint churn_over;

/* Each entry's value is its own generation, so a reader can tell whose value it got. */
static void churn_one_slot(void)
{
	for (uintptr_t generation = 1; generation <= 200000; generation++) {
		hantab_handle handle;

		expect(hantab_insert(table, (void *)generation, &handle) == HANTAB_OK);
		atomic_store_explicit(&latest, handle, memory_order_relaxed);
		expect(hantab_remove(table, handle) == HANTAB_OK);
	}
	churn_over = 1;
}

static void churn_or_read(unsigned thread)
{
	if (thread == 0)
		churn_one_slot();
	while (!churn_over) {
		hantab_handle seen = atomic_load_explicit(&latest, memory_order_relaxed);

		for (hantab_handle ahead = 0; ahead < 3; ahead++) {
			hantab_handle handle = seen + ahead * ONE_GENERATION;
			uintptr_t value = (uintptr_t)look_up(handle);

			expect(!value || value == generation_of(handle));
		}
	}
}

START_TEST(get_never_returns_the_value_of_the_next_occupant)
{
	OPEN_TABLE(.max_capacity = 1, .first_generation = 1);
	run_threads(3, churn_or_read);
}
END_TEST

Suite *sections_suite(void)
{
	return SUITE_OF(
		"sections", first_section_of_a_thread_delays_destructor,
		inline_section_delays_destructor, exported_section_delays_destructor,
		inline_lock_pairs_with_exported_unlock, section_lasts_until_the_outermost_unlock,
		inline_and_exported_get_agree, inline_get_misses_a_handle_with_forged_high_bits,
		writes_work_inside_a_section, hundreds_of_threads_read_at_once_without_registering,
		get_never_returns_the_value_of_the_next_occupant);
}
