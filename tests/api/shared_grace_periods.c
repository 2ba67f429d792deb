/* Calls that wait for readers at the same time share their grace periods. */
#include "../support/waits.h"
#include "suites.h"

enum {
	CALLERS = 64
};

static void (*waiting_call)(struct value *value);
static atomic_uint started;

static void *caller_main(void *value)
{
	started++;
	waiting_call(value);
	successes++;
	return NULL;
}

/* The first caller's grace period is under way when the others come, and is of no use to them. */
static unsigned count_grace_periods_of(void (*call)(struct value *value))
{
	pthread_t callers[CALLERS];
	unsigned before = count_grace_periods_ended();

	waiting_call = call;
	insert_values(CALLERS);
	hantab_read_lock();
	for (size_t i = 0; i < CALLERS; i++)
		callers[i] = start_small_thread(caller_main, &values[i]);
	wait_for(&started, CALLERS);
	wait_until(successes > 0 || grace_period_is_stalled());
	ck_assert_uint_eq(successes, 0);
	hantab_read_unlock();
	for (size_t i = 0; i < CALLERS; i++)
		join_thread(callers[i]);
	return count_grace_periods_ended() - before;
}

static void take(struct value *value)
{
	void *out = NULL;

	expect(hantab_take(table, value->handle, &out, sizeof out) == HANTAB_OK);
	expect(out == value);
}

static void remove_and_collect(struct value *value)
{
	expect(hantab_remove(table, value->handle) == HANTAB_OK);
	expect(hantab_collect(table) == HANTAB_OK);
	expect(value->destructions == 1);
}

static void remove_and_wait(struct value *value)
{
	expect(hantab_remove(table, value->handle) == HANTAB_OK);
	expect(hantab_wait(table, value->handle, HANTAB_FOREVER) == HANTAB_OK);
	expect(value->destructions == 1);
}

START_TEST(takes_share_two_grace_periods)
{
	open_table(NULL);
	ck_assert_uint_le(count_grace_periods_of(take), 2);
}
END_TEST

/*
 * A collect may need a second wait of its own, for removes that were under way at its first. That
 * too may come just after a grace period has begun.
 */
START_TEST(collects_share_four_grace_periods)
{
	OPEN_TABLE(.destructor = count_destruction);
	ck_assert_uint_le(count_grace_periods_of(remove_and_collect), 4);
}
END_TEST

START_TEST(waits_with_no_library_thread_share_four_grace_periods)
{
	OPEN_TABLE(.destructor = count_destruction, .flags = HANTAB_NO_THREAD);
	ck_assert_uint_le(count_grace_periods_of(remove_and_wait), 4);
}
END_TEST

Suite *shared_grace_periods_suite(void)
{
	return SUITE_OF("shared_grace_periods", takes_share_two_grace_periods,
			collects_share_four_grace_periods,
			waits_with_no_library_thread_share_four_grace_periods);
}
