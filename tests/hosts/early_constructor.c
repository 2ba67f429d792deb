/* Linked statically, so that its constructor runs before the library's. */
#include "../../src/sys/thread.h"
#include "../common/require.h"

static hantab *table;

__attribute__((constructor(101))) static void insert_early(void)
{
	hantab_handle handle;

	require_ok(hantab_create(&(hantab_options){ 0 }, &table));
	require_ok(hantab_insert(table, &table, &handle));
}

int main(void)
{
	/* Only a thread with a number of its own takes the fast path. */
	require(this_thread()->number < UNIQUE_THREAD_NUMBERS);
	require(hantab_count(table) == 1);
	require_ok(hantab_destroy(table));
	return 0;
}
