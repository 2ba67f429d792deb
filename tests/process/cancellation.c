/* A call that waits is no cancellation point: it finishes, and the request stays pending. */
#include "../support/background.h"
#include "../support/ready_values.h"
#include "process.h"

static void *taken;

static void destroy_at_a_cancellation_point(void *value, hantab_handle handle, void *context)
{
	pthread_testcancel();
	count_unless_filler(value, handle, context);
}

/* Manual, so that the destructors run on the cancelled thread. */
static void open_with_residents(void)
{
	OPEN_TABLE(.destructor = destroy_at_a_cancellation_point, .flags = HANTAB_MANUAL_COLLECT);
	insert_values(RESIDENTS);
}

static void cancel_during(hantab_status (*call)(void))
{
	struct background_call caller;
	struct reader reader;

	start_reader(&reader);
	start_blocked_call(&caller, call);
	/* At a cancellation point this wakes the thread, which then ends and sleeps no more. */
	ck_assert(!pthread_cancel(caller.thread));
	assert_blocked(&caller);
	stop_reader(&reader);
	assert_ok(finish_call(&caller));
	ck_assert_msg(caller.was_cancelled, "the request did not stay pending");
}

static void assert_no_lock_was_left_held(void)
{
	grow_and_shrink();
	assert_holds_values(RESIDENTS);
}

static hantab_status take(void)
{
	return hantab_take(table, values[RESIDENTS].handle, &taken, sizeof taken);
}

static hantab_status shrink(void)
{
	return hantab_shrink(table);
}

static hantab_status destroy(void)
{
	return hantab_destroy(table);
}

START_TEST(cancelled_collect_runs_its_destructors)
{
	open_with_residents();
	assert_ok(hantab_remove(table, insert_value(RESIDENTS)));
	cancel_during(collect_table);
	ck_assert_uint_eq(destructions, 1);
	assert_no_lock_was_left_held();
}
END_TEST

START_TEST(cancelled_take_hands_the_value_over)
{
	open_with_residents();
	insert_value(RESIDENTS);
	cancel_during(take);
	ck_assert_ptr_eq(taken, &values[RESIDENTS]);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_UNCOLLECTED), 0);
	assert_no_lock_was_left_held();
	ck_assert_uint_eq(destructions, 0);
}
END_TEST

START_TEST(cancelled_shrink_gives_memory_back)
{
	open_with_residents();
	assert_ok(hantab_reserve(table, 65536));

	uint64_t peak = hantab_stat(table, HANTAB_STAT_BYTES);

	cancel_during(shrink);
	ck_assert_uint_lt(hantab_stat(table, HANTAB_STAT_BYTES), peak / 2);
	assert_no_lock_was_left_held();
}
END_TEST

START_TEST(cancelled_destroy_destroys_every_value)
{
	open_with_residents();
	cancel_during(destroy);
	ck_assert_uint_eq(destructions, RESIDENTS);
	OPEN_TABLE(.destructor = count_destruction);
	assert_reclaims_unasked(RESIDENTS);
}
END_TEST

/* ---- An insert that runs destructors ---- */

enum {
	REMOVED = 20
};

static hantab_status insert_with_a_request_pending(void)
{
	hantab_status status = HANTAB_OK;

	remove_values(0, REMOVED);
	make_ready();
	pthread_cancel(pthread_self());
	while (status == HANTAB_OK && !destroyed_here)
		status = insert_null();
	return status;
}

START_TEST(cancelled_insert_finishes_its_destructors)
{
	struct background_call inserter;

	open_with_thread_held((hantab_options){ .destructor = destroy_at_a_cancellation_point });
	start_call(&inserter, insert_with_a_request_pending);
	assert_ok(finish_call(&inserter));
	ck_assert_msg(inserter.was_cancelled, "the request did not stay pending");
	release_library_thread();
	ck_assert_uint_eq(destructions_after_collect(), REMOVED);
}
END_TEST

Suite *cancellation_suite(void)
{
	return SUITE_OF("cancellation", cancelled_collect_runs_its_destructors,
			cancelled_take_hands_the_value_over, cancelled_shrink_gives_memory_back,
			cancelled_destroy_destroys_every_value,
			cancelled_insert_finishes_its_destructors);
}
