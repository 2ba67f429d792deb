/* The linearizability checker, on written histories: each allowance holds, and goes no further. */
#include <stdlib.h>
#include <string.h>

#include "checkers.h"
#include "linearize.h"

/* The nth handle of a slot. */
#define HANDLE(index, use) ((hantab_handle)(use) << 32 | (index))
#define A HANDLE(0, 1)
#define B HANDLE(1, 1)

#define START_FULL(...) start_full((hantab_options){ __VA_ARGS__ })
#define assert_legal() ck_assert(is_legal())
#define assert_illegal() ck_assert(!is_legal())

static struct model model;
static struct history history;

/* Two slots: A holds 1, and B holds 2. */
static void start_full(hantab_options options)
{
	struct model_call fill = { .operation = MODEL_INSERT_MANY,
				   .number = 2,
				   .values = { 1, 2 } };

	options.max_capacity = 2;
	options.first_generation = 1;
	model_init(&model, &options);
	ck_assert(!model_step(&model, &fill, &(struct model_result){ .handles = { A, B } }));
	history.count = 0;
}

static struct history_event *during(uint64_t start, uint64_t end, struct history_event *event)
{
	event->start = start;
	event->end = end;
	return event;
}

static struct history_event *call(uint64_t start, uint64_t end, enum model_operation operation,
				  hantab_handle handle, hantab_status status)
{
	return during(
		start, end,
		history_add_call(&history, 0,
				 &(struct model_call){ .operation = operation, .handle = handle },
				 &(struct model_result){ .status = status }));
}

static void get(uint64_t time, hantab_handle handle, model_value value)
{
	call(time, time, MODEL_GET, handle, HANTAB_OK)->result =
		(struct model_result){ .number = value != 0, .values = { value } };
}

static struct history_event *insert(uint64_t start, uint64_t end, hantab_handle issued)
{
	struct history_event *event = call(start, end, MODEL_INSERT, 0, HANTAB_OK);

	event->call.values[0] = 3;
	event->result.handles[0] = issued;
	return event;
}

static bool is_legal(void)
{
	history_order_by_time(&history);
	return history_is_linearizable(&model, &history);
}

START_TEST(only_one_racing_remove_succeeds)
{
	START_FULL(0);
	struct history_event *loser = call(1, 9, MODEL_REMOVE, A, HANTAB_ESTALE);

	assert_illegal();
	call(2, 8, MODEL_REMOVE, A, HANTAB_OK);
	assert_legal();
	loser->result.status = HANTAB_OK;
	assert_illegal();
}
END_TEST

START_TEST(dead_entry_does_not_come_back)
{
	START_FULL(0);
	call(1, 9, MODEL_REMOVE, A, HANTAB_OK);
	get(2, A, 1);
	get(3, A, 0);
	assert_legal();
	get(4, A, 1);
	assert_illegal();
}
END_TEST

START_TEST(slot_is_not_issued_twice)
{
	START_FULL(0);
	call(1, 9, MODEL_REMOVE, A, HANTAB_OK);
	insert(1, 9, HANDLE(0, 2));
	assert_legal();
	insert(1, 9, HANDLE(0, 2));
	assert_illegal();
}
END_TEST

START_TEST(table_seems_full_only_while_its_slots_are_in_hand)
{
	START_FULL(0);
	struct history_event *remove = call(1, 9, MODEL_REMOVE, A, HANTAB_OK);

	get(2, A, 0);
	call(4, 5, MODEL_INSERT, 0, HANTAB_EFULL);
	assert_legal();
	remove->end = 3;
	assert_illegal();
	remove->end = 9;
	call(1, 3, MODEL_REMOVE, B, HANTAB_OK);
	assert_illegal();
	insert(1, 9, HANDLE(1, 2));
	get(6, HANDLE(1, 2), 0);
	assert_legal();
}
END_TEST

START_TEST(entry_is_busy_only_while_a_call_holds_it)
{
	static const enum model_operation refused[] = { MODEL_TAKE, MODEL_DETACH, MODEL_OWN };

	for (size_t i = 0; i < LENGTH(refused); i++) {
		START_FULL(0);
		struct history_event *holder = call(1, 9, MODEL_COPY_OUT, A, HANTAB_OK);

		holder->result.values[0] = 1;
		call(4, 5, refused[i], A, HANTAB_EBUSY);
		assert_legal();
		holder->end = 3;
		assert_illegal();
		holder->end = 9;
		call(4, 5, refused[i], B, HANTAB_EBUSY);
		assert_illegal();
	}
}
END_TEST

START_TEST(update_is_not_lost)
{
	START_FULL(.value_size = 4);
	for (model_value i = 0; i < 2; i++) {
		struct history_event *modify = call(1, 9, MODEL_MODIFY, A, HANTAB_OK);

		modify->call.values[0] = 5 + i;
		modify->result.values[0] = 1;
	}
	assert_illegal();
	history.events[0].result.values[0] = 6;
	assert_legal();
}
END_TEST

START_TEST(clear_goes_slot_by_slot_and_misses_nothing)
{
	START_FULL(0);
	struct history_event *clear = call(1, 9, MODEL_CLEAR, 0, HANTAB_OK);

	get(2, A, 0);
	get(3, B, 2);
	clear->result.number = 1;
	assert_illegal();
	clear->result.number = 2;
	assert_legal();
	get(10, B, 2);
	assert_illegal();
}
END_TEST

START_TEST(walk_skips_only_what_was_dead_at_some_time)
{
	START_FULL(0);
	call(1, 9, MODEL_NEXT, 0, HANTAB_OK);
	call(2, 3, MODEL_REMOVE, A, HANTAB_OK);
	insert(4, 5, HANDLE(0, 2));
	assert_illegal();
	call(6, 7, MODEL_REMOVE, B, HANTAB_OK);
	assert_legal();
}
END_TEST

START_TEST(batches_go_entry_by_entry)
{
	START_FULL(0);
	struct history_event *batch = call(1, 9, MODEL_GET_MANY, 0, HANTAB_OK);

	batch->call = (struct model_call){ .operation = MODEL_GET_MANY,
					   .number = 2,
					   .handles = { A, B } };
	batch->result = (struct model_result){ .number = 1, .values = { 1, 0 } };
	call(2, 3, MODEL_REMOVE, A, HANTAB_OK);
	assert_illegal();
	call(4, 5, MODEL_REMOVE, B, HANTAB_OK);
	assert_legal();

	batch = call(11, 19, MODEL_INSERT_MANY, 0, HANTAB_OK);
	batch->call = (struct model_call){ .operation = MODEL_INSERT_MANY,
					   .number = 2,
					   .values = { 3, 4 } };
	batch->result = (struct model_result){ .handles = { HANDLE(0, 2), HANDLE(1, 2) } };
	get(12, HANDLE(0, 2), 3);
	get(14, HANDLE(1, 2), 0);
	assert_legal();
	batch->end = 13;
	assert_illegal();
}
END_TEST

START_TEST(count_errs_only_by_overlapping_changes)
{
	START_FULL(0);
	struct history_event *remove = call(1, 9, MODEL_REMOVE, A, HANTAB_OK);

	get(2, A, 0);
	call(4, 5, MODEL_COUNT, 0, HANTAB_OK)->result.number = 2;
	assert_legal();
	remove->end = 3;
	assert_illegal();
}
END_TEST

START_TEST(destructor_runs_once_and_after_the_last_release)
{
	START_FULL(.destructor = count_destruction);
	call(1, 1, MODEL_ACQUIRE, A, HANTAB_OK)->result =
		(struct model_result){ .handles = { A }, .values = { 1 } };
	call(2, 2, MODEL_REMOVE, A, HANTAB_OK);
	during(4, 5, history_add_destructor(&history, ON_LIBRARY_THREAD, A, 1));
	struct history_event *release = call(6, 9, MODEL_RELEASE, A, HANTAB_OK);

	assert_illegal();
	release->start = 3;
	assert_legal();
	during(10, 11, history_add_destructor(&history, ON_LIBRARY_THREAD, A, 1));
	assert_illegal();
}
END_TEST

START_TEST(collect_may_miss_only_an_overlapping_remove)
{
	START_FULL(.destructor = count_destruction, .flags = HANTAB_NO_THREAD);
	call(4, 8, MODEL_COLLECT, 0, HANTAB_OK);
	call(1, 2, MODEL_REMOVE, A, HANTAB_OK);
	call(5, 6, MODEL_REMOVE, B, HANTAB_OK);
	assert_illegal();
	during(7, 7, history_add_destructor(&history, 0, A, 1));
	assert_legal();
	history.events[2].start = history.events[2].end = 3;
	assert_illegal();
}
END_TEST

static void acquire_a(uint64_t time)
{
	call(time, time, MODEL_ACQUIRE, A, HANTAB_OK)->result =
		(struct model_result){ .handles = { A }, .values = { 1 } };
}

START_TEST(value_that_ends_at_once_does_not_outlive_its_call)
{
	START_FULL(.destructor = ignore_value, .flags = HANTAB_DESTROY_AT_ONCE);
	call(1, 3, MODEL_REMOVE, A, HANTAB_OK);
	call(4, 4, MODEL_STATUS_OF, A, HANTAB_ESTALE);
	assert_illegal();
	struct history_event *end = during(2, 2, history_add_destructor(&history, 0, A, 1));

	assert_legal();
	end->inside = ON_LIBRARY_THREAD;
	assert_illegal();
}
END_TEST

START_TEST(shared_entry_ends_with_its_last_reference)
{
	START_FULL(0);
	acquire_a(1);
	call(2, 2, MODEL_SHARE, A, HANTAB_OK);
	call(4, 4, MODEL_RELEASE, A, HANTAB_OK);
	struct history_event *look = call(5, 5, MODEL_STATUS_OF, A, HANTAB_ESTALE);

	assert_legal();
	look->result.status = HANTAB_OK;
	assert_illegal();
	during(3, 3, look);
	assert_legal();
}
END_TEST

START_TEST(close_spares_only_what_is_referenced)
{
	START_FULL(.destructor = ignore_value);
	acquire_a(1);
	call(2, 4, MODEL_CLOSE, 0, HANTAB_OK);
	call(5, 7, MODEL_RELEASE, A, HANTAB_OK);
	struct history_event *end = during(6, 6, history_add_destructor(&history, 2, A, 1));

	assert_illegal();
	during(3, 3, history_add_destructor(&history, 1, B, 2));
	assert_legal();
	during(3, 3, end)->inside = 1;
	assert_illegal();
}
END_TEST

START_TEST(printed_history_shows_where_it_stuck)
{
	char text[1024] = { 0 };
	FILE *stream = fmemopen(text, sizeof text, "w");

	START_FULL(0);
	call(1, 2, MODEL_REMOVE, A, HANTAB_OK);
	get(3, A, 1);
	assert_illegal();
	history_print(stream, &model, &history);
	fclose(stream);
	ck_assert_str_eq(
		text, "#0  thread 0: REMOVE 0x100000000 -> OK\n"
		      "#1  thread 0: GET 0x100000000 -> OK number 1 value 1; after #0\n"
		      "No legal order. The longest attempt stuck at #1 (wrong number) after #0\n");
}
END_TEST

Suite *histories_suite(void)
{
	return SUITE_OF("histories", only_one_racing_remove_succeeds, dead_entry_does_not_come_back,
			slot_is_not_issued_twice, table_seems_full_only_while_its_slots_are_in_hand,
			entry_is_busy_only_while_a_call_holds_it, update_is_not_lost,
			clear_goes_slot_by_slot_and_misses_nothing,
			walk_skips_only_what_was_dead_at_some_time, batches_go_entry_by_entry,
			count_errs_only_by_overlapping_changes,
			destructor_runs_once_and_after_the_last_release,
			collect_may_miss_only_an_overlapping_remove,
			value_that_ends_at_once_does_not_outlive_its_call,
			shared_entry_ends_with_its_last_reference,
			close_spares_only_what_is_referenced, printed_history_shows_where_it_stuck);
}
