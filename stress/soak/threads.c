/* A thread costs the library little while it lives, nothing afterwards, and keeps no slot. */
#include "soak.h"

#include <stdlib.h>

enum {
	WAVE = 8,
	WARM_STACK_BYTES = 16 * 1024
};

static hantab *table;
static pthread_barrier_t barrier;

static hantab *create_bounded_table(const struct variant *variant, unsigned slots)
{
	hantab_options options = variant->options;

	options.max_capacity = slots;
	return create_table(&options);
}

static void show_stranded_slots(const char *label, unsigned slots)
{
	hantab_handle handle;

	require_ok(hantab_collect(table));
	while (hantab_insert(table, NULL, &handle) == HANTAB_OK)
		continue;
	show_at_most(label, slots - (double)hantab_clear(table), 0);
}

/* So that the stack which the library's calls touch is not counted as the library's memory. */
static __attribute__((noinline)) void warm_stack(void)
{
	volatile char bytes[WARM_STACK_BYTES];

	for (size_t i = 0; i < sizeof bytes; i += 256)
		bytes[i] = 0;
}

static void hold_still(void)
{
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
}

static void *live_long(void *unused)
{
	warm_stack();
	hold_still();
	use_briefly(table);
	hold_still();
	return unused;
}

void soak_live_threads(const struct sizes *sizes, const struct variant *variant)
{
	unsigned count = sizes->live_threads;
	pthread_t *threads = allocate_lines(count, sizeof *threads);

	table = create_bounded_table(variant, count);
	pthread_barrier_init(&barrier, NULL, count + 1);
	for (unsigned i = 0; i < count; i++)
		threads[i] = start_small_thread(live_long, NULL);
	pthread_barrier_wait(&barrier);
	uint64_t before = resident_bytes();

	hold_still();
	show("threads", count);
	show_at_most("resident bytes per thread, its slot included", resident_since(before) / count,
		     1024);
	show_stranded_slots("slots stranded while they live", count);
	pthread_barrier_wait(&barrier);
	for (unsigned i = 0; i < count; i++)
		join_thread(threads[i]);
	show_stranded_slots("slots stranded after they end", count);
	require_ok(hantab_destroy(table));
	free(threads);
}

static void *live_briefly(void *unused)
{
	use_briefly(table);
	return unused;
}

static void run_waves(unsigned threads)
{
	pthread_t wave[WAVE];

	for (unsigned started = 0; started < threads; started += WAVE) {
		for (unsigned i = 0; i < WAVE; i++)
			wave[i] = start_small_thread(live_briefly, NULL);
		for (unsigned i = 0; i < WAVE; i++)
			join_thread(wave[i]);
	}
}

/* One slot for each thread of a wave, so that a single stranded slot can fail an insert. */
void soak_brief_threads(const struct sizes *sizes, const struct variant *variant)
{
	unsigned count = sizes->brief_threads;

	table = create_bounded_table(variant, WAVE);
	run_waves(count / 10);
	uint64_t before = resident_bytes();

	run_waves(count - count / 10);
	show("threads", count);
	show_at_most("resident KiB gained after the first tenth", resident_since(before) / 1024,
		     64);
	show_stranded_slots("slots stranded", WAVE);
	require_ok(hantab_destroy(table));
}
