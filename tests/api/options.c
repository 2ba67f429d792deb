/* Options that contradict each other, overflow, or are unknown. */
#include "../support/reports.h"
#include "suites.h"

#include <stdlib.h>
#include <string.h>

static char memory[8192];

static void *never_allocate(size_t size, size_t align, void *context)
{
	(void)size;
	(void)align;
	(void)context;
	abort();
}

static void never_deallocate(void *block, size_t size, void *context)
{
	(void)block;
	(void)size;
	(void)context;
	abort();
}

static const struct {
	const char *field;
	hantab_options options;
} faults[] = {
	{ "value_size", { .value_size = SIZE_MAX } },
	{ "value_align", { .value_align = 8 } },
	{ "value_align", { .value_size = 8, .value_align = 24 } },
	{ "value_align", { .value_size = 8, .value_align = SIZE_MAX / 2 + 1 } },
	{ "flags", { .flags = 1U << 30 } },
	{ "reuse", { .reuse = (hantab_reuse)3 } },
	{ "index_bits", { .index_bits = 8 } },
	{ "generation_bits", { .generation_bits = 8 } },
	{ "index_bits", { .index_bits = 33, .generation_bits = 8 } },
	{ "generation_bits", { .index_bits = 8, .generation_bits = 33 } },
	{ "tag_bits", { .index_bits = 8, .generation_bits = 30, .tag_bits = 3 } },
	{ "tag_bits", { .index_bits = 8, .generation_bits = 2, .tag_bits = UINT32_MAX } },
	{ "tag_bits", { .tag_bits = 32 } },
	{ "tag", { .tag = 1 } },
	{ "tag", { .tag_bits = 2, .tag = 4 } },
	{ "first_generation", { .index_bits = 8, .generation_bits = 8, .first_generation = 256 } },
	{ "max_capacity", { .index_bits = 8, .generation_bits = 8, .max_capacity = 257 } },
	{ "max_capacity", { .max_capacity = UINT64_C(1) << 32 } },
	{ "initial_capacity", { .initial_capacity = 3, .max_capacity = 2 } },
	{ "initial_capacity", { .index_bits = 8, .generation_bits = 8, .initial_capacity = 257 } },
	{ "max_capacity", { .memory = memory, .memory_size = sizeof memory } },
	{ "max_capacity",
	  { .memory = memory,
	    .memory_size = SIZE_MAX,
	    .max_capacity = 1 << 20,
	    .value_size = SIZE_MAX >> 19 } },
	{ "memory_size", { .memory_size = 1 } },
	{ "memory_size",
	  { .memory = memory, .memory_size = HANTAB_MEMORY_SIZE(4, 0, 0) - 1, .max_capacity = 4 } },
	{ "memory",
	  { .memory = memory,
	    .memory_size = sizeof memory,
	    .max_capacity = 4,
	    .allocate = never_allocate,
	    .deallocate = never_deallocate } },
	{ "allocate", { .allocate = never_allocate } },
	{ "deallocate", { .deallocate = never_deallocate } },
};

START_TEST(bad_option_is_refused_and_named_only_in_debug_mode)
{
	for (size_t i = 0; i < LENGTH(faults); i++) {
		hantab_options options = faults[i].options;
		hantab *created = (hantab *)values;

		report_count = 0;
		options.report = keep_report;
		ck_assert_msg(hantab_create(&options, &created) == HANTAB_EINVAL, "fault %zu", i);
		ck_assert_ptr_null(created);
		options.flags |= HANTAB_DEBUG;
		assert_status(hantab_create(&options, &created), HANTAB_EINVAL);
		ck_assert_uint_eq(report_count, 1);
		assert_contains(reports[0], faults[i].field);
	}
}
END_TEST

START_TEST(newer_callers_field_is_reported_in_debug_mode)
{
	struct {
		hantab_options known;
		uint64_t newer;
	} options = { { .flags = HANTAB_DEBUG, .report = keep_report }, 1 };

	report_count = 0;
	assert_status(hantab_create_sized(&options.known, sizeof options, &table), HANTAB_EINVAL);
	ck_assert_uint_eq(report_count, 1);
}
END_TEST

START_TEST(newer_callers_field_may_be_zero)
{
	struct {
		hantab_options known;
		uint64_t newer;
	} options = { { .max_capacity = 1 }, 0 };

	assert_ok(hantab_create_sized(&options.known, sizeof options, &table));
	insert_value(0);
	assert_status(hantab_insert(table, NULL, &values[1].handle), HANTAB_EFULL);
}
END_TEST

START_TEST(size_that_ends_inside_a_field_is_refused)
{
	hantab_options options = { 0 };

	assert_status(hantab_create_sized(&options, sizeof options - 1, &table), HANTAB_EINVAL);
}
END_TEST

Suite *options_suite(void)
{
	return SUITE_OF("options", bad_option_is_refused_and_named_only_in_debug_mode,
			newer_callers_field_is_reported_in_debug_mode,
			newer_callers_field_may_be_zero, size_that_ends_inside_a_field_is_refused);
}
