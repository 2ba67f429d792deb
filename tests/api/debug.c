/* What HANTAB_DEBUG reports. */
#include "../support/reports.h"
#include "suites.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Exported and never inlined, so that reports can name them. No call here is a tail call. */
#define SITE(name, call)                                           \
	void name(hantab_handle *handle);                          \
	__attribute__((noinline)) void name(hantab_handle *handle) \
	{                                                          \
		note_expectation(call, #name);                     \
	}

SITE(load_texture, hantab_insert(table, NULL, handle) == HANTAB_OK)
SITE(load_sound, hantab_insert_many(table, &(void *){ 0 }, sizeof(void *), 1, handle) == HANTAB_OK)
SITE(unload, hantab_remove(table, *handle) == HANTAB_OK)
SITE(unload_again, hantab_remove(table, *handle) == HANTAB_ESTALE)
SITE(peek, hantab_get(table, *handle) == NULL)

static void open_reporting(hantab_options options)
{
	report_count = 0;
	options.name = "assets%s";
	options.report = keep_report;
	open_table(&options);
}

static void remove_twice(void)
{
	hantab_handle handle;

	load_texture(&handle);
	unload(&handle);
	unload_again(&handle);
	unload_again(&handle);
}

static void assert_one_double_remove_with_sites(void)
{
	ck_assert_uint_eq(report_count, 1);
	assert_contains(reports[0], "assets%s");
	assert_contains(reports[0], "at unload_again (");
	assert_contains(reports[0], "inserted at load_texture (");
	assert_contains(reports[0], "first removed at unload (");
}

START_TEST(double_remove_is_reported_once_with_its_sites)
{
	open_reporting((hantab_options){ .flags = HANTAB_DEBUG });
	remove_twice();
	assert_one_double_remove_with_sites();
}
END_TEST

START_TEST(sites_survive_the_slots_reuse)
{
	hantab_handle first;
	hantab_handle second;

	open_reporting((hantab_options){ .flags = HANTAB_DEBUG, .max_capacity = 1 });
	load_texture(&first);
	unload(&first);
	load_sound(&second);
	unload_again(&first);
	assert_one_double_remove_with_sites();
}
END_TEST

START_TEST(offset_in_a_report_lies_in_the_calling_function)
{
	Dl_info info;

	open_reporting((hantab_options){ .flags = HANTAB_DEBUG });
	remove_twice();
	const char *offset = strrchr(reports[0], '+');

	ck_assert(offset && dladdr((void *)unload, &info));
	uintptr_t address = (uintptr_t)strtoull(offset + 1, NULL, 16);

	if (((const ElfW(Ehdr) *)info.dli_fbase)->e_type == ET_DYN)
		address += (uintptr_t)info.dli_fbase;
	assert_contains(reports[0], info.dli_fname);
	ck_assert(dladdr((void *)address, &info));
	ck_assert_pstr_eq(info.dli_sname, "unload");
}
END_TEST

START_TEST(get_outside_a_section_is_reported_once_in_a_loop)
{
	hantab_handle handle;

	open_reporting((hantab_options){ .flags = HANTAB_DEBUG });
	load_texture(&handle);
	hantab_read_lock();
	peek(&handle);
	hantab_read_unlock();
	ck_assert_uint_eq(report_count, 0);
	for (int i = 0; i < 3; i++)
		peek(&handle);
	ck_assert_uint_eq(report_count, 1);
	assert_contains(reports[0], "outside a read section at peek (");
}
END_TEST

START_TEST(destroy_reports_live_entries_by_site)
{
	hantab_handle handle;

	open_reporting((hantab_options){ .flags = HANTAB_DEBUG });
	for (int i = 0; i < 3; i++) {
		load_texture(&handle);
		load_sound(&handle);
	}
	unload(&handle);
	close_table();
	ck_assert_uint_eq(report_count, 2);
	size_t sounds = strstr(reports[1], "load_sound") != NULL;

	assert_contains(reports[sounds],
			" 2 entries still live at destroy, inserted at load_sound");
	assert_contains(reports[!sounds],
			" 3 entries still live at destroy, inserted at load_texture");
}
END_TEST

START_TEST(nothing_is_reported_when_debug_is_off)
{
	hantab_handle handle;

	open_reporting((hantab_options){ 0 });
	remove_twice();
	load_texture(&handle);
	peek(&handle);
	close_table();
	ck_assert_uint_eq(report_count, 0);
}
END_TEST

static char memory[HANTAB_MEMORY_SIZE(4, 0, 0) + 4 * 32];
static const hantab_options heapless = { .memory = memory,
					 .memory_size = sizeof memory,
					 .max_capacity = 4 };

START_TEST(heapless_table_with_room_knows_the_sites)
{
	hantab_options options = heapless;

	options.flags = HANTAB_DEBUG;
	open_reporting(options);
	remove_twice();
	assert_one_double_remove_with_sites();
}
END_TEST

static size_t reports_with_variable(const char *setting, hantab_options options)
{
	setenv("HANTAB_DEBUG", setting, 1);
	open_reporting(options);
	unsetenv("HANTAB_DEBUG");
	remove_twice();
	close_table();
	return report_count;
}

START_TEST(environment_switches_debug_on_for_heap_tables)
{
	ck_assert_uint_eq(reports_with_variable("0", (hantab_options){ 0 }), 0);
	ck_assert_uint_eq(reports_with_variable("1", heapless), 0);
	reports_with_variable("1", (hantab_options){ 0 });
	assert_one_double_remove_with_sites();
}
END_TEST

START_TEST(reports_go_to_stderr_by_default)
{
	FILE *capture = tmpfile();
	int original = dup(STDERR_FILENO);
	hantab *refused;

	ck_assert(capture && original >= 0);
	OPEN_TABLE(.flags = HANTAB_DEBUG);
	dup2(fileno(capture), STDERR_FILENO);
	remove_twice();
	hantab_create(&(hantab_options){ .flags = HANTAB_DEBUG, .tag = 1 }, &refused);
	dup2(original, STDERR_FILENO);
	close(original);
	rewind(capture);
	ck_assert_ptr_nonnull(fgets(reports[0], sizeof reports[0], capture));
	ck_assert_ptr_nonnull(fgets(reports[1], sizeof reports[1], capture));
	fclose(capture);
	assert_contains(reports[0], "double remove");
	assert_contains(reports[1], "invalid option tag");
}
END_TEST

Suite *debug_suite(void)
{
	return SUITE_OF(
		"debug", double_remove_is_reported_once_with_its_sites,
		sites_survive_the_slots_reuse, offset_in_a_report_lies_in_the_calling_function,
		get_outside_a_section_is_reported_once_in_a_loop,
		destroy_reports_live_entries_by_site, nothing_is_reported_when_debug_is_off,
		heapless_table_with_room_knows_the_sites,
		environment_switches_debug_on_for_heap_tables, reports_go_to_stderr_by_default);
}
