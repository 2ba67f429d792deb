/*
 * A child that is forked while threads churn through their caches gets no slot twice, and destroys
 * no value twice. Without Check, so that it can also be built with ThreadSanitizer.
 */
#include <hantab.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "../common/children.h"
#include "../common/clock.h"
#include "../common/random.h"
#include "../common/require.h"
#include "../common/threads.h"

enum {
	SLOTS = 4096,
	WRITERS = 2,
	BURST = 10, /* more than a cache holds, so that it spills */
	FORKS = 40,
	LONGEST_PAUSE_US = 2000,
	TIMEOUT_SECONDS = 120
};

static hantab *table;
static atomic_uint writers_started;
static atomic_bool must_stop;
/* By index. Plain, so that ThreadSanitizer checks that a slot's destructors are ordered. */
static hantab_handle last_destroyed[SLOTS];

static void destroy_once(void *value, hantab_handle handle, void *context)
{
	hantab_handle *last = &last_destroyed[hantab_index(table, handle)];

	(void)value;
	(void)context;
	require(*last != handle);
	*last = handle;
}

static bool try_insert(hantab_handle *handle)
{
	hantab_status status = hantab_insert(table, handle, handle);

	require(status == HANTAB_OK || status == HANTAB_EAGAIN || status == HANTAB_EFULL);
	return status == HANTAB_OK;
}

static void write_a_burst(void)
{
	hantab_handle handles[BURST];
	size_t count = 0;

	while (count < BURST && try_insert(&handles[count]))
		count++;
	for (size_t i = 0; i < count; i++)
		require_ok(hantab_remove(table, handles[i]));
}

static void *writer_main(void *arg)
{
	write_a_burst();
	writers_started++;
	while (!must_stop)
		write_a_burst();
	return arg;
}

/* Fills the table and empties it again. Returns how many entries it held, old ones included. */
static size_t count_usable_slots(void)
{
	static hantab_handle handles[SLOTS + 1];
	static bool is_taken[SLOTS];
	size_t inherited = 0;
	size_t added = 0;

	require_ok(hantab_collect(table));
	for (size_t index = 0; index < SLOTS; index++) {
		is_taken[index] = hantab_at(table, index) != HANTAB_NONE;
		inherited += is_taken[index];
	}
	for (; try_insert(&handles[added]); added++) {
		require(!is_taken[hantab_index(table, handles[added])]);
		is_taken[hantab_index(table, handles[added])] = true;
	}
	for (size_t i = 0; i < added; i++)
		require_ok(hantab_remove(table, handles[i]));
	return inherited + added;
}

/* Each writer may have had one slot in transit, which the child loses. */
static void check_childs_slots(void)
{
	alarm(TIMEOUT_SECONDS);
	require(count_usable_slots() >= SLOTS - WRITERS);
	require(count_usable_slots() >= SLOTS - WRITERS);
}

static void fork_under_churn(hantab_options options)
{
	pthread_t writers[WRITERS];
	uint64_t random = 1;

	options.initial_capacity = options.max_capacity = SLOTS;
	require_ok(hantab_create(&options, &table));
	writers_started = 0;
	must_stop = false;
	for (size_t i = 0; i < WRITERS; i++)
		writers[i] = start_thread(writer_main, NULL);
	wait_until(writers_started == WRITERS);
	for (int i = 0; i < FORKS; i++) {
		sleep_nanoseconds(random_below(&random, LONGEST_PAUSE_US) * NS_PER_US);
		run_in_child(check_childs_slots);
	}
	must_stop = true;
	for (size_t i = 0; i < WRITERS; i++)
		join_thread(writers[i]);
	require(count_usable_slots() == SLOTS);
	require_ok(hantab_destroy(table));
}

int main(void)
{
	alarm(TIMEOUT_SECONDS);
	fork_under_churn((hantab_options){ 0 });
	fork_under_churn(
		(hantab_options){ .destructor = destroy_once, .flags = HANTAB_COLLECT_IN_INSERT });
	return EXIT_SUCCESS;
}
