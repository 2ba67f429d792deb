/* A debug report can be followed to a function that the dynamic linker has no name for. */
#include "../support/reports.h"
#include "process.h"

#include <stdio.h>
#include <unistd.h>

__attribute__((noinline)) static void insert_from_a_static_function(void)
{
	expect(hantab_insert(table, NULL, &values[0].handle) == HANTAB_OK);
}

START_TEST(site_without_a_symbol_resolves_with_addr2line)
{
	char command[128];
	char function[128];

	OPEN_TABLE(.flags = HANTAB_DEBUG, .report = keep_report);
	insert_from_a_static_function();
	close_table();
	ck_assert_uint_eq(report_count, 1);
	const char *offset = strrchr(reports[0], '+');

	ck_assert_msg(offset && !strchr(offset, ')'), "%s", reports[0]);
	snprintf(command, sizeof command, "addr2line -f -e /proc/%d/exe %s", getpid(), offset + 1);
	FILE *answer = popen(command, "r"); /* NOLINT(cert-env33-c) */

	ck_assert(answer && fgets(function, sizeof function, answer));
	pclose(answer);
	assert_contains(function, "insert_from_a_static_function");
}
END_TEST

Suite *addr2line_suite(void)
{
	return SUITE_OF("addr2line", site_without_a_symbol_resolves_with_addr2line);
}
