/* A call that waits is no cancellation point: it finishes, and the request stays pending. */
#include "../support/waits.h"
#include "process.h"

static hantab_status (*waiting_call)(void);
static struct watched_call watched;
static atomic_uint succeeded;
static void *taken;

static void destroy_at_a_cancellation_point(void *value, hantab_handle handle, void *context)
{
	pthread_testcancel();
	count_unless_filler(value, handle, context);
}

static void *caller_main(void *arg)
{
	begin_call(&watched);
	succeeded = waiting_call() == HANTAB_OK;
	end_call(&watched);
	pthread_testcancel();
	return arg;
}

/* Manual, so that the destructors run on the cancelled thread. */
static void open_with_residents(void)
{
	OPEN_TABLE(.destructor = destroy_at_a_cancellation_point, .flags = HANTAB_MANUAL_COLLECT);
	insert_values(RESIDENTS);
}

static void cancel_during(hantab_status (*call)(void))
{
	struct reader reader;

	waiting_call = call;
	watched = (struct watched_call){ 0 };
	succeeded = 0;
	start_reader(&reader);

	pthread_t caller = start_thread(caller_main, NULL);

	ck_assert_msg(wait_until_blocked(&watched), "the call did not wait for the reader");
	/* At a cancellation point this wakes the thread, which then ends and sleeps no more. */
	ck_assert(!pthread_cancel(caller));
	ck_assert_msg(wait_until_blocked(&watched), "the request ended the wait");
	stop_reader(&reader);
	ck_assert_ptr_eq(join_thread(caller), PTHREAD_CANCELED);
	ck_assert_msg(succeeded, "the call did not finish");
}

static void assert_no_lock_was_left_held(void)
{
	grow_and_shrink();
	assert_holds_values(RESIDENTS);
}

static hantab_status collect(void)
{
	return hantab_collect(table);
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
	cancel_during(collect);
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

Suite *cancellation_suite(void)
{
	return SUITE_OF("cancellation", cancelled_collect_runs_its_destructors,
			cancelled_take_hands_the_value_over, cancelled_shrink_gives_memory_back,
			cancelled_destroy_destroys_every_value);
}
