/* Every typed call reaches its untyped one, with the right arguments and results. */
#include <string.h>

#include "../support/chosen.h"

struct point {
	_Alignas(32) int x;
	int y;
};

HANTAB_TYPED(label, const char);
HANTAB_TYPED(counted, struct value);
HANTAB_TYPED_VALUES(point, struct point);
HANTAB_TYPED_VALUES(score, int);

/* Member by member, because a reference or a key has padding on some targets. */
#define assert_empty(hold) ck_assert(!(hold).value && !(hold).handle.raw && !(hold).table.raw)

static const char red[] = "red", green[] = "green";
static label_table labels;
static point_table points;

/* The fixture destroys the table. */
static label_handle open_labels(void)
{
	label_handle handle;

	assert_ok(label_create(NULL, &labels));
	table = labels.raw;
	assert_ok(label_insert(labels, red, &handle));
	return handle;
}

static point_handle open_points(void)
{
	point_handle handle;

	assert_ok(point_create(NULL, &points));
	table = points.raw;
	assert_ok(point_insert(points, &(struct point){ 1, 2 }, &handle));
	return handle;
}

static void move_right(struct point *point, void *distance)
{
	point->x += *(int *)distance;
}

START_TEST(create_refuses_options_that_contradict_the_type)
{
	open_labels();
	assert_status(label_create(&(hantab_options){ .value_size = 8 }, &labels), HANTAB_EINVAL);
	ck_assert_ptr_null(labels.raw);
	assert_status(point_create(&(hantab_options){ .value_size = 8 }, &points), HANTAB_EINVAL);
	assert_status(point_create(&(hantab_options){ .value_align = 8 }, &points), HANTAB_EINVAL);
	assert_status(point_create(NULL, NULL), HANTAB_EINVAL);
}
END_TEST

START_TEST(create_keeps_other_options_and_a_stricter_alignment)
{
	hantab_options options = { .name = "corners", .value_align = 256, .max_capacity = 3 };
	char text[256];
	point_ref ref;

	assert_ok(point_create(&options, &points));
	assert_ok(point_reserve(points, 3));
	assert_status(point_reserve(points, 4), HANTAB_EFULL);
	ck_assert_uint_eq(point_stat(points, HANTAB_STAT_CAPACITY), 3);
	ck_assert_int_gt(point_describe(points, text, sizeof text), 0);
	ck_assert_ptr_nonnull(strstr(text, "corners"));
	assert_ok(point_prepare(points, &ref));
	ck_assert_uint_eq((uintptr_t)ref.value % 256, 0);
	assert_status(point_destroy(points), HANTAB_EBUSY);
	point_release(&ref);
	assert_ok(point_destroy(points));
}
END_TEST

START_TEST(typed_and_untyped_calls_see_the_same_entry)
{
	label_handle handle = open_labels();
	char typed[256], untyped[256];

	ck_assert_ptr_eq(look_up(handle.raw), red);
	ck_assert(label_contains(labels, handle));
	ck_assert_uint_eq(label_count(labels), 1);
	ck_assert_uint_eq(label_at(labels, label_index(labels, handle)).raw, handle.raw);
	assert_status(label_replace_if(labels, handle, green, NULL), HANTAB_ECHANGED);
	assert_ok(label_replace(labels, handle, green));
	assert_ok(label_replace_if(labels, handle, green, green));
	hantab_read_lock();
	ck_assert_ptr_eq(label_get(labels, handle), green);
	hantab_read_unlock();
	assert_ok(label_remove(labels, handle));
	assert_status(label_status_of(labels, handle), HANTAB_ESTALE);
	ck_assert_int_eq(label_explain(labels, handle, typed, sizeof typed),
			 hantab_explain(table, handle.raw, untyped, sizeof untyped));
	ck_assert_str_eq(typed, untyped);
}
END_TEST

START_TEST(pointers_come_out_as_they_went_in)
{
	label_handle first = open_labels(), more[2];
	const char *out;

	assert_ok(label_insert_many(labels, (const char *[]){ green, red }, 2, more));
	assert_ok(label_copy_out(labels, first, &out));
	ck_assert_ptr_eq(out, red);
	assert_ok(label_take(labels, more[0], &out));
	ck_assert_ptr_eq(out, green);
	assert_ok(label_detach(labels, more[1], &out));
	ck_assert_ptr_eq(out, red);
	ck_assert_uint_eq(label_clear(labels), 1);
}
END_TEST

START_TEST(copies_are_modified_in_place)
{
	point_handle handle = open_points();
	struct point out;

	assert_ok(point_modify(points, handle, move_right, &(int){ 10 }));
	assert_ok(point_copy_out(points, handle, &out));
	ck_assert_int_eq(out.x, 11);
	assert_ok(point_take(points, handle, &out));
	assert_ok(point_insert_copy(points, &out, &handle));
	out.y = 0;
	assert_ok(point_detach(points, handle, &out));
	ck_assert_int_eq(out.y, 2);
}
END_TEST

START_TEST(long_batches_and_walks_reach_every_entry)
{
	enum {
		COUNT = 150
	};
	struct point given[COUNT], *found[COUNT];
	point_handle handles[COUNT];
	point_cursor cursor = { 0 };
	int walked = 0;

	open_points();
	ck_assert_uint_eq(point_clear(points), 1);
	for (int i = 0; i < COUNT; i++)
		given[i] = (struct point){ i, -i };
	assert_ok(point_insert_many(points, given, COUNT, handles));
	assert_ok(point_remove(points, handles[100]));
	hantab_read_lock();
	ck_assert_uint_eq(point_get_many(points, handles, COUNT, found), COUNT - 1);
	ck_assert_ptr_null(found[100]);
	for (; point_next(points, &cursor); walked++) {
		ck_assert_uint_eq((uintptr_t)cursor.value % _Alignof(struct point), 0);
		ck_assert_ptr_eq(found[cursor.value->x], cursor.value);
		ck_assert_uint_eq(handles[cursor.value->x].raw, cursor.handle.raw);
	}
	hantab_read_unlock();
	ck_assert_int_eq(walked, COUNT - 1);
}
END_TEST

START_TEST(references_keep_the_value)
{
	point_handle handle = open_points();
	point_ref ref, copy;

	assert_ok(point_acquire(points, handle, &ref));
	assert_ok(point_remove(points, handle));
	assert_status(point_ref_copy(&ref, &ref), HANTAB_EINVAL);
	assert_ok(point_ref_copy(&ref, &copy));
	point_release(&ref);
	assert_empty(ref);
	assert_ok(point_collect(points));
	assert_ok(point_shrink(points));
	ck_assert_int_eq(copy.value->y, 2);
	ck_assert_ptr_eq(copy.table.raw, points.raw);
	ref = copy;
	point_release(&copy);
	assert_status(point_acquire(points, handle, &ref), HANTAB_ESTALE);
	assert_empty(ref);
}
END_TEST

START_TEST(publish_uses_the_reference_up_only_on_success)
{
	label_handle handle;
	label_ref ref;

	open_labels();
	assert_ok(label_prepare(labels, &ref));
	assert_ok(label_remove(labels, ref.handle));
	assert_status(label_publish(&ref, green), HANTAB_ESTALE);
	ck_assert_ptr_eq(ref.table.raw, table);
	label_release(&ref);
	assert_ok(label_prepare(labels, &ref));
	handle = ref.handle;
	assert_ok(label_publish(&ref, green));
	assert_empty(ref);
	ck_assert_ptr_eq(look_up(handle.raw), green);
}
END_TEST

START_TEST(keys_are_zeroed_only_on_success)
{
	point_handle handle = open_points();
	struct point out;
	point_key key;
	point_ref ref;

	assert_ok(point_own(points, handle, &key));
	assert_ok(point_key_modify(&key, move_right, &(int){ 4 }));
	assert_ok(point_acquire(points, handle, &ref));
	assert_status(point_key_take(&key, &out), HANTAB_EBUSY);
	point_release(&ref);
	assert_ok(point_key_take(&key, &out));
	ck_assert_int_eq(out.x, 5);
	assert_status(point_key_remove(&key), HANTAB_EINVAL);

	assert_ok(point_prepare(points, &ref));
	ref.value->y = 7;
	handle = ref.handle;
	assert_ok(point_publish(&ref));
	assert_ok(point_own(points, handle, &key));
	ck_assert_int_eq(key.value->y, 7);
	assert_ok(point_key_remove(&key));
	assert_empty(key);
	ck_assert_uint_eq(point_count(points), 0);
}
END_TEST

START_TEST(poll_runs_destructors)
{
	OPEN_TABLE(.destructor = count_destruction, .flags = HANTAB_MANUAL_COLLECT);
	labels.raw = table;
	assert_ok(hantab_remove(table, insert_value(0)));
	wait_until(label_poll(labels, 1) > 0);
	ck_assert_uint_eq(destructions, 1);
}
END_TEST

START_TEST(null_arguments_are_refused)
{
	point_handle handle = open_points();

	assert_status(point_insert(points, &(struct point){ 0 }, NULL), HANTAB_EINVAL);
	assert_status(point_acquire(points, handle, NULL), HANTAB_EINVAL);
	assert_status(point_prepare(points, NULL), HANTAB_EINVAL);
	assert_status(point_publish(NULL), HANTAB_EINVAL);
	assert_status(point_own(points, handle, NULL), HANTAB_EINVAL);
	assert_status(point_modify(points, handle, NULL, NULL), HANTAB_EINVAL);
	assert_status(point_key_modify(NULL, move_right, NULL), HANTAB_EINVAL);
	assert_status(point_key_remove(NULL), HANTAB_EINVAL);
	point_release(NULL);
	ck_assert(!point_next(points, NULL));
	assert_ok(point_remove(points, handle));
}
END_TEST

START_TEST(waits_get_their_handle_and_timeout)
{
	counted_handle live, removed;
	counted_table typed;

	assert_ok(counted_create(
		&(hantab_options){ .destructor = count_destruction, .flags = HANTAB_NO_THREAD },
		&typed));
	table = typed.raw;
	assert_ok(counted_insert(typed, &values[0], &live));
	assert_ok(counted_insert(typed, &values[1], &removed));
	assert_ok(counted_remove(typed, removed));
	assert_status(counted_wait(typed, live, 0), HANTAB_EBUSY);
	assert_status(counted_wait(typed, removed, 0), HANTAB_ETIMEDOUT);
	assert_ok(counted_wait(typed, removed, HANTAB_FOREVER));
	ck_assert_uint_eq(destructions, 1);

	assert_ok(counted_remove(typed, live));
	assert_status(counted_wait_all(typed, 0), HANTAB_ETIMEDOUT);
	assert_ok(counted_wait_all(typed, HANTAB_FOREVER));
	ck_assert_uint_eq(destructions, 2);
}
END_TEST

START_TEST(typed_and_untyped_calls_describe_the_same_references)
{
	char typed[128], untyped[128];
	score_table scores;
	score_ref ref;

	assert_ok(score_create(NULL, &scores));
	table = scores.raw;
	assert_ok(score_prepare(scores, &ref));
	ck_assert_int_gt(hantab_describe_references(table, untyped, sizeof untyped), 0);
	ck_assert_int_eq(score_describe_references(scores, typed, sizeof typed), strlen(untyped));
	ck_assert_str_eq(typed, untyped);
	score_release(&ref);
}
END_TEST

START_TEST(typed_scan_gives_typed_handles_and_values)
{
	score_scan scan = { 0 };
	score_handle handles[3];
	score_table scores;

	assert_ok(score_create(NULL, &scores));
	table = scores.raw;
	for (int i = 0; i < (int)LENGTH(handles); i++)
		assert_ok(score_insert(scores, &i, &handles[i]));
	hantab_read_lock();
	for (int i = 0; i < (int)LENGTH(handles); i++) {
		ck_assert(score_scan_next(scores, &scan));
		ck_assert_uint_eq(scan.handle.raw, handles[i].raw);
		ck_assert_int_eq(*scan.value, i);
	}
	ck_assert(!score_scan_next(scores, &scan));
	ck_assert(!scan.handle.raw && !scan.value);
	ck_assert(!score_scan_next(scores, NULL));
	hantab_read_unlock();
}
END_TEST

START_TEST(typed_ranges_keep_their_bounds)
{
	score_cursor cursor = score_cursor_range(1, 3);
	score_scan scan = score_scan_range(1, 3);
	score_handle handle;
	score_table scores;

	assert_ok(score_create(NULL, &scores));
	table = scores.raw;
	for (int i = 0; i < 4; i++)
		assert_ok(score_insert(scores, &i, &handle));
	hantab_read_lock();
	for (int i = 1; i < 3; i++) {
		ck_assert(score_next(scores, &cursor) && score_scan_next(scores, &scan));
		ck_assert(*cursor.value == i && *scan.value == i);
	}
	ck_assert(!score_next(scores, &cursor) && !score_scan_next(scores, &scan));
	cursor = score_cursor_range(0, 0);
	scan = score_scan_range(0, 0);
	ck_assert(!score_next(scores, &cursor) && !score_scan_next(scores, &scan));
	hantab_read_unlock();
}
END_TEST

START_TEST(chosen_handles_take_what_insert_takes)
{
	const hantab_options options = { CHOSEN(8, 0), .tag_bits = 1 };
	const counted_handle far = { HANDLE(7, 3) };
	const score_handle first = { HANDLE(0, 2) }, second = { HANDLE(1, 5) };
	counted_table pointers;
	score_table scores;
	struct value *pointer;
	counted_ref last;
	score_ref ref;
	int score;

	assert_ok(counted_create(&options, &pointers));
	assert_ok(counted_insert_at(pointers, far, &values[3], 0));
	assert_ok(counted_copy_out(pointers, far, &pointer));
	ck_assert_ptr_eq(pointer, &values[3]);
	ck_assert_uint_eq(counted_tag(pointers, (counted_handle){ UINT64_MAX }), 1);
	assert_ok(counted_acquire(pointers, far, &last));
	assert_status(counted_share(NULL), HANTAB_EINVAL);
	assert_ok(counted_share(&last));
	assert_ok(counted_close(pointers));
	assert_status(counted_share(&last), HANTAB_ESTALE);
	counted_release(&last);

	assert_ok(score_create(&options, &scores));
	table = scores.raw;
	assert_ok(score_insert_at(scores, first, &(int){ 42 }, 0));
	assert_ok(score_copy_out(scores, first, &score));
	ck_assert_int_eq(score, 42);
	assert_status(score_prepare_at(scores, second, NULL, 0), HANTAB_EINVAL);
	assert_ok(score_prepare_at(scores, second, &ref, 0));
	ck_assert_uint_eq(ref.handle.raw, second.raw);
	score_release(&ref);
	assert_ok(score_set_latest(scores, (score_handle){ HANDLE(1, 9) }, 0));
	ck_assert_uint_eq(score_latest(scores, 1).raw, HANDLE(1, 9));
	assert_ok(score_start_issuing(scores));
	assert_status(score_set_latest(scores, second, 0), HANTAB_EINVAL);
}
END_TEST

static void subtract(int *const *pair, void *difference)
{
	*(int *)difference = *pair[0] - *pair[1];
}

START_TEST(modify_many_gives_typed_values)
{
	score_handle handles[2];
	score_table scores;
	int difference = 0;

	assert_ok(score_create(NULL, &scores));
	table = scores.raw;
	assert_ok(score_insert(scores, &(int){ 3 }, &handles[1]));
	assert_ok(score_insert(scores, &(int){ 10 }, &handles[0]));
	assert_status(score_modify_many(scores, handles, 2, NULL, NULL), HANTAB_EINVAL);
	assert_ok(score_modify_many(scores, handles, 2, subtract, &difference));
	ck_assert_int_eq(difference, 7);
}
END_TEST

int main(void)
{
	Suite *suite = SUITE_OF(
		"typed", create_refuses_options_that_contradict_the_type,
		create_keeps_other_options_and_a_stricter_alignment,
		typed_and_untyped_calls_see_the_same_entry, pointers_come_out_as_they_went_in,
		copies_are_modified_in_place, long_batches_and_walks_reach_every_entry,
		references_keep_the_value, publish_uses_the_reference_up_only_on_success,
		keys_are_zeroed_only_on_success, poll_runs_destructors, null_arguments_are_refused,
		waits_get_their_handle_and_timeout,
		typed_and_untyped_calls_describe_the_same_references,
		typed_scan_gives_typed_handles_and_values, typed_ranges_keep_their_bounds,
		chosen_handles_take_what_insert_takes, modify_many_gives_typed_values);

	return run_suites((Suite *const[]){ suite, NULL });
}
