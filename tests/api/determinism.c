/* One thread, a set first_generation and HANTAB_NO_THREAD give the same handles every time. */
#include "suites.h"

static hantab_options options;
static uint64_t digest;

static void digest_a_run(unsigned thread)
{
	hantab_handle held[300] = { 0 };
	uint32_t seed = 1;
	hantab *own;

	(void)thread;
	digest = 0;
	expect(hantab_create(&options, &own) == HANTAB_OK);
	for (int i = 0; i < 20000; i++) {
		seed = seed * 1664525 + 1013904223;
		hantab_handle *handle = &held[(seed >> 8) % LENGTH(held)];

		hantab_remove(own, *handle);
		expect(hantab_insert(own, NULL, handle) == HANTAB_OK);
		digest = digest * 31 + *handle;
		if (i % 700 == 0)
			expect(hantab_collect(own) == HANTAB_OK);
	}
	expect(destroy_checked(own) == HANTAB_OK);
}

static void assert_repeats_on_any_thread(hantab_options chosen)
{
	options = chosen;
	options.first_generation = 7;
	options.flags = HANTAB_NO_THREAD;
	digest_a_run(0);
	uint64_t first = digest;

	for (int i = 0; i < 5; i++) {
		run_threads(1, digest_a_run);
		ck_assert_uint_eq(digest, first);
	}
	options.first_generation++;
	digest_a_run(0);
	ck_assert_uint_ne(digest, first);
}

START_TEST(same_calls_get_the_same_handles)
{
	assert_repeats_on_any_thread((hantab_options){ 0 });
	assert_repeats_on_any_thread((hantab_options){ .destructor = count_call });
	assert_repeats_on_any_thread((hantab_options){ .reuse = HANTAB_REUSE_WRAP });
}
END_TEST

Suite *determinism_suite(void)
{
	return SUITE_OF("determinism", same_calls_get_the_same_handles);
}
