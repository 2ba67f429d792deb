/* Every typed call reaches its untyped one, with the right arguments and results. */
#include <string.h>

#include "../support/fixture.h"

struct point {
	_Alignas(32) int x;
	int y;
};

HANTAB_TYPED(label, const char);
HANTAB_TYPED_VALUES(point, struct point);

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
	assert_ok(label_replace(labels, handle, green));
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

int main(void)
{
	Suite *suite = SUITE_OF(
		"typed", create_refuses_options_that_contradict_the_type,
		create_keeps_other_options_and_a_stricter_alignment,
		typed_and_untyped_calls_see_the_same_entry, pointers_come_out_as_they_went_in,
		copies_are_modified_in_place, long_batches_and_walks_reach_every_entry,
		references_keep_the_value, publish_uses_the_reference_up_only_on_success,
		keys_are_zeroed_only_on_success, poll_runs_destructors, null_arguments_are_refused);

	return run_suites((Suite *const[]){ suite, NULL });
}
