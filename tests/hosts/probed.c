/* Passes every static probe. probes.sh watches it. */
#include <hantab.h>

#include "../common/callbacks.h"
#include "../common/require.h"

enum {
	SKIPPED = 77
};

int main(void)
{
	hantab_options options = { .destructor = ignore_value, .backlog_limit = 1 };
	hantab_handle handle;
	hantab *table;

#if !__has_include(<sys/sdt.h>)
	return SKIPPED;
#endif
	require_ok(hantab_create(&options, &table));
	while (hantab_stat(table, HANTAB_STAT_PAUSED_NS) == 0) {
		require_ok(hantab_insert(table, NULL, &handle));
		require_ok(hantab_remove(table, handle));
	}
	require_ok(hantab_collect(table));
	require_ok(hantab_shrink(table));
	require_ok(hantab_destroy(table));
	return 0;
}
