/* Finding the references that hold values up: the statistic, the list and the debug report. */
#include "../support/reports.h"
#include "../support/text.h"
#include "suites.h"

#include <inttypes.h>
#include <stdio.h>

static char text[512];

static uint64_t referenced(void)
{
	return hantab_stat(table, HANTAB_STAT_REFERENCED);
}

static hantab_ref acquire(hantab_handle handle)
{
	hantab_ref ref;

	assert_ok(hantab_acquire(table, handle, &ref));
	return ref;
}

START_TEST(statistic_counts_removed_entries_until_their_last_release)
{
	static const hantab_options kinds[] = {
		{ 0 }, { .destructor = count_call, .flags = HANTAB_NO_THREAD }
	};

	for (size_t i = 0; i < LENGTH(kinds); i++) {
		open_table(&kinds[i]);
		insert_values(3);
		hantab_ref refs[] = { acquire(values[0].handle), acquire(values[0].handle),
				      acquire(values[1].handle) };

		ck_assert_uint_eq(referenced(), 0);
		hantab_clear(table);
		for (size_t j = 0; j < LENGTH(refs); j++) {
			ck_assert_uint_eq(referenced(), j < 2 ? 2 : 1);
			hantab_release(&refs[j]);
		}
		ck_assert_uint_eq(referenced(), 0);
		ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_UNCOLLECTED), 3 * i);
		close_table();
	}
}
END_TEST

START_TEST(statistic_counts_the_replaced_values_that_references_keep)
{
	OPEN_TABLE(.destructor = count_call, .flags = HANTAB_NO_THREAD);
	hantab_ref ref = acquire(insert_value(0));

	assert_ok(hantab_replace(table, ref.handle, &values[1]));
	assert_ok(hantab_replace(table, ref.handle, &values[2]));
	ck_assert_uint_eq(referenced(), 1);
	hantab_release(&ref);
	ck_assert_uint_eq(referenced(), 0);
	ck_assert_uint_eq(hantab_stat(table, HANTAB_STAT_UNCOLLECTED), 2);
}
END_TEST

static const char *described(void)
{
	int length = hantab_describe_references(table, text, sizeof text);

	ck_assert_uint_eq(length, strlen(text));
	return text;
}

static void assert_names(const char *description, hantab_handle handle, const char *ending)
{
	char expected[128];

	snprintf(expected, sizeof expected, "handle 0x%" PRIx64 ": %s", handle, ending);
	assert_contains(description, expected);
}

START_TEST(list_has_a_line_for_each_referenced_entry)
{
	hantab_key key;

	OPEN_TABLE(.destructor = count_destruction, .tag_bits = 4, .tag = 9);
	insert_values(4);
	assert_ok(hantab_own(table, values[3].handle, &key));
	ck_assert_str_eq(described(), "");
	hantab_ref refs[4] = { acquire(values[0].handle), acquire(values[2].handle),
			       acquire(values[2].handle) };

	assert_ok(hantab_prepare(table, &refs[3]));
	assert_ok(hantab_remove(table, values[2].handle));
	assert_names(described(), values[0].handle, "1 reference\n");
	assert_names(text, values[2].handle, "2 references, removed\n");
	assert_names(text, refs[3].handle, "1 reference, prepared\n");
	ck_assert_uint_eq(count_lines(text), 3);
	for (size_t i = 0; i < LENGTH(refs); i++)
		hantab_release(&refs[i]);
	ck_assert_str_eq(described(), "");
}
END_TEST

static void assert_no_references(void *value, void *arg)
{
	(void)value;
	(void)arg;
	ck_assert_str_eq(described(), "");
}

START_TEST(modify_is_not_listed_as_a_reference)
{
	open_table(NULL);
	assert_ok(hantab_modify(table, insert_value(0), assert_no_references, NULL));
}
END_TEST

START_TEST(list_reaches_past_pages_that_were_given_back)
{
	hantab_handle last = HANTAB_NONE;

	open_table(NULL);
	for (int i = 0; i < 3 * VALUE_COUNT; i++)
		expect(hantab_insert(table, NULL, &last) == HANTAB_OK);
	hantab_ref ref = acquire(last);

	hantab_clear(table);
	assert_ok(hantab_shrink(table));
	ck_assert_uint_le(capacity(), 2 * VALUE_COUNT);
	assert_names(described(), last, "1 reference, removed\n");
	hantab_release(&ref);
}
END_TEST

START_TEST(list_for_no_table_is_empty)
{
	text[0] = '#';
	ck_assert_int_eq(hantab_describe_references(NULL, text, sizeof text), 0);
	ck_assert_str_eq(text, "");
}
END_TEST

static int describe(char *buffer, size_t size)
{
	return hantab_describe_references(table, buffer, size);
}

START_TEST(list_is_cut_as_by_snprintf)
{
	open_table(NULL);
	hantab_ref refs[] = { acquire(insert_value(0)), acquire(insert_value(1)) };

	assert_cuts_as_snprintf(describe);
	hantab_release(&refs[0]);
	hantab_release(&refs[1]);
}
END_TEST

START_TEST(busy_destroy_reports_once_what_it_waits_for)
{
	OPEN_TABLE(.name = "sessions", .flags = HANTAB_DEBUG, .report = keep_report);
	insert_values(2);
	hantab_ref ref = acquire(values[1].handle);

	hantab_clear(table);
	assert_status(hantab_destroy(table), HANTAB_EBUSY);
	assert_status(hantab_destroy(table), HANTAB_EBUSY);
	assert_names(reports[0], ref.handle, "1 reference, removed, inserted at insert_value");
	assert_contains(reports[0], "\"sessions\": destroy is waiting for 1 held entry;");
	hantab_release(&ref);
	close_table();
	ck_assert_uint_eq(report_count, 1);
}
END_TEST

START_TEST(busy_destroy_counts_all_held_entries_and_names_a_few)
{
	hantab_ref refs[100];

	OPEN_TABLE(.flags = HANTAB_DEBUG, .report = keep_report);
	for (size_t i = 0; i < LENGTH(refs); i++)
		refs[i] = acquire(insert_value(i));
	assert_status(hantab_destroy(table), HANTAB_EBUSY);
	ck_assert_uint_eq(report_count, 1);
	assert_contains(reports[0], "100 held entries");
	assert_names(reports[0], values[0].handle, "1 reference, inserted at");
	for (size_t i = 0; i < LENGTH(refs); i++)
		hantab_release(&refs[i]);
}
END_TEST

Suite *holders_suite(void)
{
	return SUITE_OF("holders", statistic_counts_removed_entries_until_their_last_release,
			statistic_counts_the_replaced_values_that_references_keep,
			list_has_a_line_for_each_referenced_entry,
			modify_is_not_listed_as_a_reference,
			list_reaches_past_pages_that_were_given_back, list_for_no_table_is_empty,
			list_is_cut_as_by_snprintf, busy_destroy_reports_once_what_it_waits_for,
			busy_destroy_counts_all_held_entries_and_names_a_few);
}
