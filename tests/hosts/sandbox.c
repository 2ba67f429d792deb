/* A process that has had no membarrier from its start, as on an old kernel or in a sandbox. */
#include "../common/reader.h"
#include "../common/seccomp.h"
#include "cases.h"

static void start_again_without_membarrier(const char *name)
{
	if (!has_membarrier())
		return;
	if (!deny_membarrier())
		skip_case("there are no seccomp filters here");
	execl("/proc/self/exe", "hosts", name, (char *)NULL);
	fail("cannot execute itself");
}

static void readers_hold_off_destructors_without_membarrier(void)
{
	struct reader reader;
	hantab_handle handle;
	hantab *table;

	start_again_without_membarrier(__func__);
	require_ok(hantab_create(&(hantab_options){ .destructor = count_call }, &table));
	require_ok(hantab_insert(table, &handle, &handle));
	start_inline_reader(&reader);
	require_ok(hantab_remove(table, handle));
	require(hantab_wait(table, handle, 20 * NS_PER_MS) == HANTAB_ETIMEDOUT);
	require(destructions == 0);
	stop_reader(&reader);
	require_ok(hantab_wait(table, handle, HANTAB_FOREVER));
	require(destructions == 1);
	require_ok(hantab_destroy(table));
}

static void *insert_and_remove(void *table)
{
	hantab_handle handle;

	require_ok(hantab_insert(table, &handle, &handle));
	require_ok(hantab_remove(table, handle));
	return NULL;
}

static void threads_share_the_only_slot_without_membarrier(void)
{
	hantab *table;

	start_again_without_membarrier(__func__);
	require_ok(hantab_create(&(hantab_options){ .max_capacity = 1 }, &table));
	insert_and_remove(table);
	join_thread(start_thread(insert_and_remove, table));
	insert_and_remove(table);
	require_ok(hantab_destroy(table));
}

const struct host_case sandbox_cases[] = {
	CASE(readers_hold_off_destructors_without_membarrier),
	CASE(threads_share_the_only_slot_without_membarrier),
	{ 0 },
};
