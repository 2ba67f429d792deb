/* A handle from one forked worker's new table does not resolve in another's. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cases.h"

enum {
	WORKERS = 8
};

static hantab_handle first_handle_of_a_new_table(void)
{
	hantab_handle handle;
	hantab *table;

	require_ok(hantab_create(&(hantab_options){ 0 }, &table));
	require_ok(hantab_insert(table, &handle, &handle));
	require_ok(hantab_destroy(table));
	return handle;
}

static void forked_workers_issue_different_handles(void)
{
	hantab_handle *handles = mmap(NULL, (WORKERS + 2) * sizeof *handles, PROT_READ | PROT_WRITE,
				      MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	require(handles != MAP_FAILED);
	handles[WORKERS] = first_handle_of_a_new_table();
	for (size_t i = 0; i < WORKERS; i++) {
		pid_t child = fork();

		if (child == 0) {
			handles[i] = first_handle_of_a_new_table();
			_exit(EXIT_SUCCESS);
		}
		require_child_succeeds(child);
	}
	handles[WORKERS + 1] = first_handle_of_a_new_table();
	for (size_t i = 0; i < WORKERS + 2; i++) {
		for (size_t j = 0; j < i; j++)
			require(handles[i] != handles[j]);
	}
}

const struct host_case workers_cases[] = {
	CASE(forked_workers_issue_different_handles),
	{ 0 },
};
