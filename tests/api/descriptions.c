/* Text on a table and on a handle: describe and explain. */
#include "../support/reports.h"
#include "suites.h"

#include <string.h>

static char text[512];

static const char *described(void)
{
	int length = hantab_describe(table, text, sizeof text);

	ck_assert_uint_eq(length, strlen(text));
	return text;
}

static const char *explained(hantab_handle handle)
{
	int length = hantab_explain(table, handle, text, sizeof text);

	ck_assert_uint_eq(length, strlen(text));
	return text;
}

START_TEST(description_has_the_name_and_count_but_no_value)
{
	hantab_handle handle;

	OPEN_TABLE(.name = "passwords", .value_size = sizeof "secret");
	assert_ok(hantab_insert_copy(table, "secret", sizeof "secret", &handle));
	assert_contains(described(), "passwords");
	assert_contains(described(), " 1 live");
	ck_assert(!strstr(described(), "secret") && !strstr(explained(handle), "secret"));
}
END_TEST

START_TEST(name_stays_one_line_of_plain_text)
{
	OPEN_TABLE(.name = "100%s%n\n\033\177");
	assert_contains(described(), "100%s%n\?\?\?");
	assert_contains(explained(HANTAB_NONE), "100%s%n\?\?\?");
}
END_TEST

START_TEST(long_name_is_cut)
{
	char name[200] = { 0 };

	memset(name, '#', sizeof name - 1);
	OPEN_TABLE(.name = name);
	assert_contains(described(), "#");
	ck_assert_uint_eq(strspn(strchr(text, '#'), "#"), 63);
}
END_TEST

START_TEST(short_buffer_is_treated_as_snprintf_does)
{
	open_table(NULL);
	size_t described_length = strlen(described());
	size_t explained_length = strlen(explained(1));

	ck_assert_uint_eq(hantab_describe(table, NULL, 0), described_length);
	ck_assert_uint_eq(hantab_explain(table, 1, NULL, 0), explained_length);
	memset(text, '#', sizeof text);
	ck_assert_uint_eq(hantab_describe(table, text, 5), described_length);
	ck_assert(strlen(text) == 4 && text[5] == '#');
	ck_assert_uint_eq(hantab_explain(table, 1, text, 3), explained_length);
	ck_assert(strlen(text) == 2 && text[5] == '#');
}
END_TEST

START_TEST(explanation_follows_an_entry_through_its_life)
{
	hantab_ref ref;
	hantab_key key;

	OPEN_TABLE(.max_capacity = 1, .destructor = count_call, .flags = HANTAB_NO_THREAD);
	assert_ok(hantab_prepare(table, &ref));
	hantab_handle handle = ref.handle;

	assert_contains(explained(handle), "prepared");
	assert_ok(hantab_publish(&ref, NULL));
	assert_contains(explained(handle), "live");
	assert_ok(hantab_own(table, handle, &key));
	assert_contains(explained(handle), "owned");
	assert_ok(hantab_acquire(table, handle, &ref));
	assert_ok(hantab_key_remove(&key));
	assert_contains(explained(handle), "still referenced");
	hantab_release(&ref);
	assert_contains(explained(handle), "to be collected");
	assert_ok(hantab_collect(table));
	assert_contains(explained(handle), "unused");
	insert_value(0);
	assert_contains(explained(handle), "reused");
}
END_TEST

START_TEST(explanation_says_why_a_number_is_no_handle)
{
	OPEN_TABLE(.tag_bits = 4, .tag = 1);
	assert_contains(explained(HANTAB_NONE), "HANTAB_NONE");
	insert_value(0);
	assert_contains(explained(values[0].handle | UINT64_C(1) << 63), "another tag");
	assert_contains(explained(values[0].handle + 1000000), "index has never been used");
}
END_TEST

START_TEST(explanation_knows_a_handle_from_the_future)
{
	OPEN_TABLE(.first_generation = 1, .initial_capacity = 2);
	hantab_handle handle = insert_value(0);

	assert_contains(explained(handle + ONE_GENERATION), "has not reached that generation");
	assert_contains(explained(handle ^ 1), "never issued: its slot is unused");
}
END_TEST

START_TEST(null_table_has_a_text_too)
{
	assert_contains(described(), "no table");
	assert_contains(explained(1), "no table");
}
END_TEST

Suite *descriptions_suite(void)
{
	return SUITE_OF("descriptions", description_has_the_name_and_count_but_no_value,
			name_stays_one_line_of_plain_text, long_name_is_cut,
			short_buffer_is_treated_as_snprintf_does,
			explanation_follows_an_entry_through_its_life,
			explanation_says_why_a_number_is_no_handle,
			explanation_knows_a_handle_from_the_future, null_table_has_a_text_too);
}
