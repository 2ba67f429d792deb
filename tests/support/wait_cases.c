#include "wait_cases.h"

#include <stdio.h>

#define GATED .destructor = destroy_at_gate
#define COPIES .value_size = sizeof(void *)
#define HEAPLESS .memory = memory, .memory_size = sizeof memory

static char memory[HANTAB_MEMORY_SIZE(CASE_CAPACITY, sizeof(void *), 0) +
		   HANTAB_MEMORY_SIZE(CASE_CAPACITY, 0, 0)];

static const hantab_options kinds[] = {
	{ .name = "default", GATED },
	{ .name = "own-thread", GATED, .flags = HANTAB_OWN_THREAD },
	{ .name = "manual", GATED, .flags = HANTAB_MANUAL_COLLECT },
	{ .name = "no-thread", GATED, .flags = HANTAB_NO_THREAD },
	{ .name = "heapless", GATED, HEAPLESS },
	{ .name = "copies", GATED, COPIES },
	{ .name = "plain-copies", COPIES },
	{ .name = "heapless-plain-copies", COPIES, HEAPLESS },
	{ .name = "plain-pointers" },
};

/* Even cases use hantab_wait, and odd ones hantab_wait_all. */
#define CASES (2 * (int)LENGTH(kinds))

hantab_handle awaited;
static int current_case;

static unsigned traits_of(int number)
{
	const hantab_options *kind = &kinds[number / 2];
	bool has_no_thread = kind->memory || kind->flags & HANTAB_NO_THREAD;
	bool is_by_hand = has_no_thread || kind->flags & HANTAB_MANUAL_COLLECT;
	unsigned traits = number % 2 ? WAITS_FOR_ALL : WAITS_FOR_ONE;

	if (kind->destructor || kind->value_size)
		traits |= FOLLOWS_READERS | (has_no_thread ? HAS_NO_THREAD : HAS_THREAD);
	if (kind->destructor)
		traits |= HAS_DESTRUCTOR | (is_by_hand ? CALLER_DESTROYS : THREAD_DESTROYS);
	if (kind->destructor && !kind->value_size)
		traits |= HAS_OLD_VALUES;
	return traits;
}

void add_wait_cases(Suite *suite, unsigned traits, const TTest *const *tests)
{
	static char names[CASES][64];

	for (int number = 0; number < CASES; number++) {
		unsigned present = traits_of(number);

		/* hantab_wait refuses a table that does not follow its readers. */
		if ((present & traits) != traits || !(present & (WAITS_FOR_ALL | FOLLOWS_READERS)))
			continue;
		snprintf(names[number], sizeof *names, "%s/%s", kinds[number / 2].name,
			 present & WAITS_FOR_ALL ? "wait_all" : "wait");

		TCase *group = add_group(suite, names[number]);

		for (const TTest *const *test = tests; *test; test++)
			tcase_add_loop_test(group, *test, number, number + 1);
	}
}

void open_case(int number)
{
	hantab_options options = kinds[number / 2];

	current_case = number;
	options.max_capacity = CASE_CAPACITY;
	open_table(&options);
}

bool case_has(unsigned traits)
{
	return (traits_of(current_case) & traits) == traits;
}

hantab_handle insert_any(void)
{
	hantab_handle handle;

	assert_ok(hantab_insert_many(table, &(void *){ NULL }, sizeof(void *), 1, &handle));
	return handle;
}

void remove_new_entry(void)
{
	awaited = insert_any();
	assert_ok(hantab_remove(table, awaited));
}

hantab_ref remove_referenced_entry(void)
{
	hantab_ref ref;

	awaited = insert_any();
	assert_ok(hantab_acquire(table, awaited, &ref));
	assert_ok(hantab_remove(table, awaited));
	return ref;
}

hantab_status wait_at_most(uint64_t timeout_ns)
{
	return case_has(WAITS_FOR_ALL) ? hantab_wait_all(table, timeout_ns)
				       : hantab_wait(table, awaited, timeout_ns);
}

hantab_status wait_for_ever(void)
{
	return wait_at_most(HANTAB_FOREVER);
}
