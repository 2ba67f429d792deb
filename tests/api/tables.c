/* Creating, inspecting and destroying a table. */
#include "suites.h"

#include <stdio.h>
#include <string.h>

START_TEST(version_matches_the_header)
{
	char version[32];

	snprintf(version, sizeof version, "%d.%d.%d", HANTAB_VERSION_MAJOR, HANTAB_VERSION_MINOR,
		 HANTAB_VERSION_PATCH);
	ck_assert_str_eq(hantab_version(), version);
}
END_TEST

START_TEST(every_status_has_its_own_message)
{
	/* The last number stands for a status from a later release. */
	for (int status = HANTAB_OK; status <= HANTAB_ENOSYS + 1; status++) {
		ck_assert_str_ne(hantab_strerror(status), "");
		for (int earlier = HANTAB_OK; earlier < status; earlier++)
			ck_assert_str_ne(hantab_strerror(status), hantab_strerror(earlier));
	}
}
END_TEST

START_TEST(table_needs_no_options)
{
	open_table(NULL);
	assert_holds_values(0);
	insert_values(3);
	assert_holds_values(3);
}
END_TEST

START_TEST(options_need_not_outlive_create)
{
	char name[] = "textures";
	hantab_options options = { .name = name, .max_capacity = 2 };

	open_table(&options);
	memset(name, '?', sizeof name);
	memset(&options, 0xff, sizeof options);
	insert_values(2);
	assert_status(hantab_insert(table, NULL, &values[2].handle), HANTAB_EFULL);
}
END_TEST

START_TEST(options_beyond_the_given_size_are_default)
{
	hantab_options options = { .max_capacity = 1 };

	assert_ok(hantab_create_sized(&options, offsetof(hantab_options, max_capacity), &table));
	insert_values(2);
	assert_holds_values(2);
}
END_TEST

START_TEST(count_follows_inserts_and_removes)
{
	open_table(NULL);
	insert_values(100);
	for (size_t left = 100; left > 0; left--) {
		ck_assert_uint_eq(hantab_count(table), left);
		assert_ok(hantab_remove(table, values[left - 1].handle));
	}
	ck_assert_uint_eq(hantab_count(table), 0);
}
END_TEST

START_TEST(bytes_follow_capacity)
{
	open_table(NULL);
	ck_assert_uint_gt(hantab_stat(table, HANTAB_STAT_BYTES), 0);
	assert_ok(hantab_reserve(table, 100000));
	ck_assert_uint_ge(hantab_stat(table, HANTAB_STAT_BYTES), capacity() * sizeof(void *));
}
END_TEST

START_TEST(removed_entry_is_uncollected_until_its_readers_leave)
{
	struct reader reader;

	OPEN_TABLE(.destructor = count_destruction);
	insert_values(3);
	start_reader(&reader);
	assert_ok(hantab_remove(table, values[2].handle));
	ck_assert_uint_eq(hantab_count(table), 2);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_UNCOLLECTED), 1);
	stop_reader(&reader);
	assert_ok(hantab_collect(table));
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_UNCOLLECTED), 0);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_RETIRED), 0);
}
END_TEST

START_TEST(destroy_accepts_null)
{
	assert_ok(hantab_destroy(NULL));
}
END_TEST

Suite *tables_suite(void)
{
	return SUITE_OF("tables", version_matches_the_header, every_status_has_its_own_message,
			table_needs_no_options, options_need_not_outlive_create,
			options_beyond_the_given_size_are_default,
			count_follows_inserts_and_removes, bytes_follow_capacity,
			removed_entry_is_uncollected_until_its_readers_leave, destroy_accepts_null);
}
