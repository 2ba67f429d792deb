#include "../support/waits.h"
#include "meter.h"
#include "numbers.h"
#include "suites.h"

enum {
	ENTRIES = 5 * RUN_SLOTS,
	REGROWTHS = 3,
	WRITERS = 3,
	SHARE = ENTRIES / WRITERS,
	WAVES = 10
};

static const hantab_options kinds[] = {
	{ .name = "default" },
	{ .name = "destructor", .destructor = count_call },
	{ .name = "narrow", NARROW },
	{ .name = "narrow, passing zero", NARROW, .first_generation = 254 },
	{ .name = "tagged", .tag_bits = 5, .tag = 19 },
	{ .name = "wrap", NARROW, .reuse = HANTAB_REUSE_WRAP, .first_generation = 254 },
	{ .name = "never", .reuse = HANTAB_REUSE_NEVER, .max_capacity = 1 << 24 },
	{ .name = "values", COPIES },
	{ .name = "allocator", METERED },
	{ .name = "allocator, narrow values", METERED, NARROW, COPIES, .destructor = count_call },
};

static hantab_handle handles[REGROWTHS + 1][ENTRIES];

START_TEST(shrink_keeps_only_pages_in_use)
{
	for (const hantab_options *kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
		open_table(kind);
		fill(handles[0], ENTRIES);
		uint64_t peak = hantab_stat(table, HANTAB_STAT_BYTES);
		void *newest = look_up(handles[0][ENTRIES - 1]);

		empty(handles[0], ENTRIES - 1);
		collect_and_shrink();
		assert_for(kind, capacity() <= PAGE_SLOTS);
		assert_for(kind, hantab_stat(table, HANTAB_STAT_BYTES) < peak / 3);
		assert_for(kind, look_up(handles[0][ENTRIES - 1]) == newest);
		assert_for(kind, count_intact(handles[0], ENTRIES) == 1);
		if (kind->allocate)
			assert_for(kind, metered_bytes == hantab_stat(table, HANTAB_STAT_BYTES));
		close_table();
		assert_for(kind, metered_bytes == 0);
	}
}
END_TEST

/* Leaves every third slot older than its neighbours, so that no one age describes a page. */
static void age_unevenly(hantab_handle *live)
{
	for (size_t i = 0; i < ENTRIES; i += 3)
		empty(&live[i], 1);
	assert_ok(hantab_collect(table));
	for (size_t i = 0; i < ENTRIES; i += 3)
		expect(put_number(i, &live[i]) == HANTAB_OK);
}

START_TEST(removed_handle_stays_dead_after_shrink)
{
	for (const hantab_options *kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
		open_table(kind);
		fill(handles[0], ENTRIES);
		for (size_t round = 0; round < REGROWTHS; round++) {
			age_unevenly(handles[round]);
			empty(handles[round], ENTRIES);
			collect_and_shrink();
			assert_for(kind, capacity() <= PAGE_SLOTS);
			assert_for(kind, count_stale(handles[round], ENTRIES) == ENTRIES);

			fill(handles[round + 1], ENTRIES);
			assert_for(kind, count_intact(handles[round + 1], ENTRIES) == ENTRIES);
			for (size_t past = 0; past <= round; past++)
				assert_for(kind, count_stale(handles[past], ENTRIES) == ENTRIES);
		}
		close_table();
	}
}
END_TEST

START_TEST(shrink_spares_held_prepared_and_uncollected_entries)
{
	hantab_ref held;
	hantab_ref prepared;

	OPEN_TABLE(COPIES, .destructor = count_call, .flags = HANTAB_NO_THREAD);
	fill(handles[0], ENTRIES);
	assert_ok(hantab_prepare(table, &prepared));
	assert_ok(hantab_acquire(table, handles[0][7], &held));
	empty(handles[0], ENTRIES);
	assert_ok(hantab_shrink(table));
	ck_assert_uint_eq(destructions, 0);
	ck_assert_uint_gt(capacity(), ENTRIES);

	collect_and_shrink();
	ck_assert_uint_eq(destructions, ENTRIES - 1);
	ck_assert_uint_le(capacity(), 2 * PAGE_SLOTS);
	ck_assert_uint_eq(*(uintptr_t *)held.value, 7);
	hantab_release(&held);

	hantab_handle published = prepared.handle;

	assert_ok(hantab_publish(&prepared, NULL));
	assert_ok(hantab_remove(table, published));
	collect_and_shrink();
	ck_assert_uint_eq(capacity(), 0);
}
END_TEST

/* The second round finds the run's other pages as the first one left them. */
START_TEST(pages_come_back_in_a_run_that_one_entry_kept)
{
	for (const hantab_options *kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
		open_table(kind);
		fill(handles[0], ENTRIES);
		empty(handles[0], ENTRIES - 1);
		for (size_t round = 1; round <= REGROWTHS; round++) {
			collect_and_shrink();
			/* With WRAP, a page that has just come back stays for a while. */
			assert_for(kind,
				   capacity() <= PAGE_SLOTS || kind->reuse == HANTAB_REUSE_WRAP);
			fill(handles[round], ENTRIES);
			assert_for(kind, count_intact(handles[round], ENTRIES) == ENTRIES);
			assert_for(kind,
				   count_stale(handles[round - 1], ENTRIES - 1) == ENTRIES - 1);
			empty(handles[round], ENTRIES);
		}
		assert_for(kind, count_intact(handles[0], ENTRIES) == 1);
		close_table();
	}
}
END_TEST

enum {
	CROWD = 64 * RUN_SLOTS,
	SPACING = 100,
	RENEWALS = 10
};

static hantab_handle crowd[CROWD];

static void renew_survivors(void)
{
	for (size_t i = 0; i < CROWD; i += SPACING) {
		empty(&crowd[i], 1);
		expect(put_number(i, &crowd[i]) == HANTAB_OK);
	}
}

START_TEST(renewed_entries_let_a_sparse_table_shrink)
{
	for (const hantab_options *kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
		if (kind->reuse == HANTAB_REUSE_WRAP)
			continue;
		open_table(kind);
		fill(crowd, CROWD);
		uint64_t peak = hantab_stat(table, HANTAB_STAT_BYTES);

		for (size_t i = 0; i < CROWD; i++)
			empty(&crowd[i], i % SPACING != 0);
		for (unsigned round = 0; round < RENEWALS; round++) {
			collect_and_shrink();
			renew_survivors();
		}
		collect_and_shrink();
		assert_for(kind, hantab_stat(table, HANTAB_STAT_BYTES) < peak / 4);
		assert_for(kind, count_intact(crowd, CROWD) == CROWD / SPACING + 1);
		close_table();
	}
}
END_TEST

START_TEST(sparse_table_refills_without_growing_after_a_shrink)
{
	open_table(NULL);
	fill(crowd, CROWD);
	for (size_t i = 0; i < CROWD; i++)
		empty(&crowd[i], i % SPACING != 0);
	collect_and_shrink();
	uint64_t slots = capacity();

	renew_survivors();
	fill(crowd, slots - (CROWD / SPACING + 1));
	ck_assert_uint_eq(capacity(), slots);
}
END_TEST

START_TEST(shrink_gives_up_reserved_slots)
{
	OPEN_TABLE(.initial_capacity = ENTRIES);
	assert_ok(hantab_shrink(table));
	ck_assert_uint_eq(capacity(), 0);
	assert_ok(hantab_reserve(table, ENTRIES));
	ck_assert_uint_eq(capacity(), ENTRIES);
}
END_TEST

START_TEST(shrink_leaves_a_heapless_table_whole)
{
	static char memory[HANTAB_MEMORY_SIZE(ENTRIES, 0, 0)];

	OPEN_TABLE(.max_capacity = ENTRIES, .memory = memory, .memory_size = sizeof memory);
	assert_ok(hantab_shrink(table));
	ck_assert_uint_eq(capacity(), ENTRIES);
	fill(handles[0], ENTRIES);
}
END_TEST

static void shrink_in_destructor(void *value, hantab_handle handle, void *context)
{
	expect(hantab_shrink(table) == HANTAB_EDEADLK);
	count_call(value, handle, context);
}

START_TEST(shrink_refuses_to_wait_for_its_caller)
{
	assert_status(hantab_shrink(NULL), HANTAB_EINVAL);
	OPEN_TABLE(.destructor = shrink_in_destructor);
	hantab_read_lock();
	assert_status(hantab_shrink(table), HANTAB_EDEADLK);
	hantab_read_unlock();
	put_and_remove();
	wait_for(&destructions, 1);
}
END_TEST

static atomic_uint reader_inside;
static struct watched_call shrink;

static void shrink_or_read(unsigned thread)
{
	if (thread == 0) {
		wait_for(&reader_inside, 1);
		begin_call(&shrink);
		expect(hantab_shrink(table) == HANTAB_OK);
		end_call(&shrink);
		return;
	}
	size_t before = metered_bytes;

	hantab_read_lock();
	reader_inside = 1;
	wait_until(capacity() == 0);
	expect(wait_until_blocked(&shrink));
	expect(metered_bytes >= before);
	hantab_read_unlock();
}

START_TEST(shrink_frees_nothing_under_a_reader)
{
	OPEN_TABLE(METERED, .initial_capacity = ENTRIES);
	size_t peak = metered_bytes;

	run_threads(2, shrink_or_read);
	ck_assert_uint_lt(metered_bytes, peak / 3);
}
END_TEST

static atomic_uint writers_done;

static void shrink_or_write(unsigned thread)
{
	if (thread >= WRITERS) {
		while (writers_done < WRITERS)
			expect(hantab_shrink(table) == HANTAB_OK);
		return;
	}
	for (unsigned wave = 0; wave < WAVES; wave++) {
		hantab_handle *live = &handles[wave % 2][thread * SHARE];
		const hantab_handle *dead = &handles[!(wave % 2)][thread * SHARE];

		fill(live, SHARE);
		expect(count_intact(live, SHARE) == SHARE);
		expect(wave == 0 || count_stale(dead, SHARE) == SHARE);
		empty(live, SHARE);
	}
	writers_done++;
}

/* With no slot to spare, so a shrink that hid one from an insert would show as EFULL. */
START_TEST(shrink_takes_no_slot_from_writers)
{
	OPEN_TABLE(NARROW, .max_capacity = WRITERS * SHARE);
	run_threads(WRITERS + 2, shrink_or_write);
	fill(handles[0], WRITERS * SHARE);
	assert_status(put_number(0, handles[1]), HANTAB_EFULL);
}
END_TEST

static atomic_uint may_stall, shrink_stalled;
static struct watched_call inserts;

static void *allocate_after_a_stall(size_t size, size_t align, void *context)
{
	if (atomic_exchange(&may_stall, 0)) {
		shrink_stalled = 1;
		wait_until_blocked(&inserts);
	}
	return meter_allocate(size, align, context);
}

static void shrink_or_insert(unsigned thread)
{
	if (thread == 0) {
		expect(hantab_shrink(table) == HANTAB_OK);
		return;
	}
	wait_for(&shrink_stalled, 1);
	begin_call(&inserts);
	fill(handles[0], PAGE_SLOTS);
	end_call(&inserts);
}

START_TEST(insert_outwaits_a_shrink_that_has_every_free_slot)
{
	OPEN_TABLE(NARROW, .max_capacity = PAGE_SLOTS, .initial_capacity = PAGE_SLOTS,
		   .allocate = allocate_after_a_stall, .deallocate = meter_deallocate);
	put_and_remove(); /* the first page's ages now differ, so the shrink allocates for it */
	may_stall = 1;
	run_threads(2, shrink_or_insert);
	ck_assert_uint_eq(count_intact(handles[0], PAGE_SLOTS), PAGE_SLOTS);
}
END_TEST

Suite *shrink_suite(void)
{
	return SUITE_OF(
		"shrink", shrink_keeps_only_pages_in_use, removed_handle_stays_dead_after_shrink,
		shrink_spares_held_prepared_and_uncollected_entries, shrink_gives_up_reserved_slots,
		pages_come_back_in_a_run_that_one_entry_kept,
		renewed_entries_let_a_sparse_table_shrink,
		sparse_table_refills_without_growing_after_a_shrink,
		shrink_leaves_a_heapless_table_whole, shrink_refuses_to_wait_for_its_caller,
		shrink_frees_nothing_under_a_reader, shrink_takes_no_slot_from_writers,
		insert_outwaits_a_shrink_that_has_every_free_slot);
}
