/* Usage: reclaimed_copy heap|heapless timely|late. A late read follows reclamation. */
#include <hantab.h>
#include <stdlib.h>
#include <string.h>

#include "../common/require.h"

static int read_copy(const volatile uint64_t *copy)
{
	return *copy == 42 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	static char memory[HANTAB_MEMORY_SIZE(1, sizeof(uint64_t), 0)];
	hantab_options options = { .value_size = sizeof(uint64_t), .max_capacity = 1 };
	const uint64_t number = 42;
	int result = EXIT_SUCCESS;
	hantab *table;

	if (argc != 3)
		return EXIT_FAILURE;
	if (!strcmp(argv[1], "heapless")) {
		options.memory = memory;
		options.memory_size = sizeof memory;
	}
	require_ok(hantab_create(&options, &table));
	/* Twice, because a reused slot must be readable again. */
	for (int round = 0; round < 2; round++) {
		hantab_handle handle;

		require_ok(hantab_insert_copy(table, &number, sizeof number, &handle));
		hantab_read_lock();
		const uint64_t *copy = hantab_get(table, handle);

		require_ok(hantab_remove(table, handle));
		result |= read_copy(copy);
		hantab_read_unlock();
		require_ok(hantab_collect(table));
		if (!strcmp(argv[2], "late"))
			result |= read_copy(copy);
	}
	require_ok(hantab_destroy(table));
	/* The memory is the caller's again. */
	memset(memory, 0, sizeof memory);
	return result;
}
