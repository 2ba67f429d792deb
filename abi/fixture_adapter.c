/* Adapts the tests' fixture to a library that is the shipped one, and newer than its header. */
#include <assert.h>
#include <string.h>

#include "../src/core/invariants.h"
#include "../tests/support/fixture.h"

enum {
	MOST_TESTS_IN_A_SUITE = 256
};

/* These hold only if the library is of the same release as the header. */
static const char *const same_release_tests[] = {
	"version_matches_the_header",
	/* It expects the field after the header's last to be unknown to the library. */
	"newer_callers_field_is_reported_in_debug_mode",
};

/* The real checker reads private structs, of which an old program knows nothing. */
const char *hantab_broken_invariant(hantab *table)
{
	(void)table;
	return NULL;
}

static bool needs_same_release(const TTest *test)
{
	for (size_t i = 0; i < LENGTH(same_release_tests); i++) {
		if (strcmp(test->name, same_release_tests[i]) == 0)
			return true;
	}
	return false;
}

Suite *__real_suite_of(const char *name, const TTest *const *tests);

Suite *__wrap_suite_of(const char *name, const TTest *const *tests)
{
	const TTest *kept[MOST_TESTS_IN_A_SUITE + 1] = { NULL };
	size_t count = 0;

	for (; *tests; tests++) {
		assert(count < MOST_TESTS_IN_A_SUITE);
		if (!needs_same_release(*tests))
			kept[count++] = *tests;
	}
	return __real_suite_of(name, kept);
}
