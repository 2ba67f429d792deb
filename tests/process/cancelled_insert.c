/* An insert that runs destructors is no cancellation point, even if they have one. */
#include "../support/background.h"
#include "../support/ready_values.h"
#include "process.h"

enum {
	REMOVED = 20
};

static void destroy_at_a_cancellation_point(void *value, hantab_handle handle, void *context)
{
	pthread_testcancel();
	count_destruction(value, handle, context);
}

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

Suite *cancelled_insert_suite(void)
{
	return SUITE_OF("cancelled_insert", cancelled_insert_finishes_its_destructors);
}
