/* The invariant checker notices damage. Each test repairs its table for the fixture. */
#include "../../src/core/entry.h"
#include "../../src/core/invariants.h"

#include "../support/insides.h"
#include "checkers.h"

#define assert_noticed(field, damaged, words)                        \
	do {                                                         \
		__auto_type intact = (field);                        \
		(field) = (damaged);                                 \
		const char *broken = hantab_broken_invariant(table); \
		(field) = intact;                                    \
		check_verdict(broken, words, #field " = " #damaged); \
	} while (0)

/* The indexes in a table with a slot of each kind. */
enum {
	LIVE,
	HELD_DEAD,
	DEAD,
	PENDING,
	FIRST_FREE,
	SECOND_FREE,
	NOT_YET_IN_USE = 100
};

static hantab_ref held, prepared;

static void check_verdict(const char *broken, const char *words, const char *damage)
{
	ck_assert_msg(broken && strstr(broken, words), "%s: %s", damage,
		      broken ? broken : "unnoticed");
	ck_assert_pstr_eq(hantab_broken_invariant(table), NULL);
}

static struct slot *slot(uint32_t index)
{
	return directory_slot(&table->directory, index);
}

static void open_varied_table(void)
{
	OPEN_TABLE(.destructor = count_destruction, .flags = HANTAB_NO_THREAD, .tag_bits = 4);
	insert_values(PENDING);
	assert_ok(hantab_prepare(table, &prepared));
	assert_ok(hantab_acquire(table, values[HELD_DEAD].handle, &held));
	assert_ok(hantab_remove(table, values[HELD_DEAD].handle));
	assert_ok(hantab_remove(table, values[DEAD].handle));
	assert_ok(hantab_replace(table, values[LIVE].handle, &values[PENDING]));
}

static void release_references(void)
{
	hantab_release(&held);
	hantab_release(&prepared);
}

#define assert_flip_noticed(index, bits, words) \
	assert_noticed(slot(index)->state, slot(index)->state ^ (bits), words)

START_TEST(damaged_states_are_noticed)
{
	open_varied_table();
	assert_flip_noticed(LIVE, STATE_LOCKED, "locked");
	assert_flip_noticed(LIVE, STATE_WAITERS, "waiters");
	assert_flip_noticed(LIVE, STATE_REPLACED, "replaced");
	assert_flip_noticed(LIVE, UINT64_C(1) << 63, "stamp");
	assert_flip_noticed(LIVE, state_make(0, PHASE_LIVE), "each usable free slot");
	assert_flip_noticed(PENDING, 1, "pending");
	assert_flip_noticed(HELD_DEAD, 1, "each unreferenced dead slot");
	assert_flip_noticed(DEAD, 1, "each unreferenced dead slot");
	assert_flip_noticed(FIRST_FREE, (uint64_t)MARK_USABLE << MARK_SHIFT, "mark");
	assert_flip_noticed(NOT_YET_IN_USE, slot(LIVE)->state, "not yet in use");
	release_references();
}
END_TEST

START_TEST(damaged_lists_are_noticed)
{
	open_varied_table();
	struct stripe *stripe = busy_stripe();
	struct old_values *old_values = &table->old_values;

	assert_noticed(slot(FIRST_FREE)->value, SECOND_FREE + 1, "each usable free slot");
	assert_noticed(slot(SECOND_FREE)->value, FIRST_FREE, "cycle");
	assert_noticed(slot(FIRST_FREE)->value, NOT_YET_IN_USE, "does not exist");
	assert_noticed(table->reserve.head, capacity() - 1, "each usable free slot");
	assert_noticed(stripe->free[1].head, FIRST_FREE, "does not rotate");
	assert_noticed(stripe->newest.gathered[0], head_tag(stripe->newest.heads[0]),
		       "the queues do not hold");
	assert_noticed(stripe->dead.ready.first, DEAD + 1, "shares slots");
	assert_noticed(old_values->newest, 0, "fewer replaced values");
	assert_noticed(old_values->displaced, 0, "more replaced values");
	/* The right number of slots, but the wrong one. */
	assert_noticed(stripe->newest.heads[0],
		       head_make(head_tag(stripe->newest.heads[0]), HELD_DEAD),
		       "each unreferenced dead slot");
	release_references();
}
END_TEST

START_TEST(misended_queue_is_noticed)
{
	OPEN_TABLE(.destructor = count_destruction, .flags = HANTAB_NO_THREAD);
	assert_ok(hantab_remove(table, insert_value(0)));
	struct stripe *stripe = busy_stripe();

	/* As a gather would leave it. */
	stripe->dead = (struct dead_queue){ .waiting = { 1, 1 }, .target = 2 };
	stripe->newest.gathered[0] = 1;
	set_dead_link(table, (struct slot_ref){ slot(0), 0 }, 0);
	assert_noticed(stripe->dead.waiting.last, 2, "last value");
	assert_noticed(stripe->dead.target, 0, "no grace period");
}
END_TEST

START_TEST(wrong_counts_are_noticed)
{
	open_varied_table();
	assert_noticed(busy_stripe()->shared_counts[COUNTER_INSERTED], 7, "live entries");
	assert_noticed(busy_stripe()->shared_counts[COUNTER_RECLAIMED], 7, "uncollected");
	assert_noticed(table->growth.capacity, 1, "capacity");
	assert_noticed(busy_stripe()->dead.spent, 1, "destructors");
	assert_noticed(table->old_values.held, 1, "fewer replaced values");
	assert_noticed(table->retired, 1, "retired");
	assert_noticed(table->directory.limit, UINT32_MAX, "limit");
	assert_noticed(table->directory.inline_limit, 1, "inline");
	assert_noticed(table->growth.end_index, NOT_YET_IN_USE, "end of one page");
	assert_noticed(table->growth.finished, true, "finished");
	assert_noticed(table->growth.is_shrinking, true, "shrink");
	release_references();
}
END_TEST

START_TEST(damage_around_an_absent_page_is_noticed)
{
	OPEN_TABLE(.reuse = HANTAB_REUSE_NEVER);
	assert_ok(hantab_remove(table, insert_value(0)));
	assert_ok(hantab_shrink(table));
	ck_assert_uint_eq(capacity(), 0);
	assert_noticed(table->retired, 0, "retired");
	assert_noticed(table->directory.array->summary[1], PAGE_PRESENT, "summary");
	assert_noticed(table->growth.end_index, UINT32_C(1) << table->directory.shift,
		       "open for growth");
	assert_noticed(table->reserve.head, 1, "does not exist");
	assert_noticed(slot(1)->state, 1, "placeholder");
}
END_TEST

START_TEST(lost_spare_record_is_noticed)
{
	static char memory[HANTAB_MEMORY_SIZE(2, 0, 0)];

	OPEN_TABLE(.destructor = count_destruction, .max_capacity = 2, .memory = memory,
		   .memory_size = sizeof memory);
	assert_ok(hantab_replace(table, insert_value(0), &values[1]));
	assert_noticed(table->old_values.borrowed, 0, "borrowed slots");
}
END_TEST

Suite *corruption_suite(void)
{
	return SUITE_OF("corruption", damaged_states_are_noticed, damaged_lists_are_noticed,
			misended_queue_is_noticed, wrong_counts_are_noticed,
			damage_around_an_absent_page_is_noticed, lost_spare_record_is_noticed);
}
