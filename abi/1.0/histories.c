/*
 * Never change this file: handles.txt is what release 1.0.0 answered to exactly these calls.
 *
 * A step is a burst of one kind of call. The digest takes in statuses and handles, and leaves out
 * what a release is free to change, such as statistics and the order of destructors.
 *
 * The calls must be the same on every machine. So the arithmetic has fixed widths, and no
 * expression draws two random numbers, since C leaves their order open.
 */
#include "histories.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "include/hantab.h"

#define COUNT_OF(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

enum {
	LARGEST_VALUE = 1000,
	LARGEST_BATCH = 300,
	LARGEST_POPULATION = 40000,
	HELD_REFERENCES = 8,
	/* The population alternately rises and falls for this many steps. */
	STEPS_PER_TREND = 125
};

/* ---- The tables: every kind, in every layout, with every reuse policy ---- */

struct kind {
	const char *name;
	uint32_t value_size;
	uint32_t max_capacity;
	uint32_t initial_capacity;
	uint32_t peak; /* the most live entries that the history asks for */
	bool has_destructor;
	bool has_allocator;
	bool is_heapless;
};

/* A page has 4,096 slots, or fewer with large values or an allocator. */
static const struct kind kinds[] = {
	{ "pointers", .peak = LARGEST_POPULATION },
	{ "pointers-max", .max_capacity = 10000, .peak = 11000 },
	{ "destructor", .peak = 12000, .has_destructor = true },
	{ "destructor-max", .max_capacity = 9001, .initial_capacity = 1500, .peak = 10000,
	  .has_destructor = true },
	{ "values", .value_size = 12, .initial_capacity = 100, .peak = 12000 },
	{ "values-max", .value_size = 12, .max_capacity = 8192, .peak = 9000 },
	{ "large-values", .value_size = LARGEST_VALUE, .peak = 2500, .has_destructor = true },
	{ "allocator", .peak = 5000, .has_allocator = true },
	{ "small-max", .max_capacity = 200, .peak = 250 },
	{ "heapless", .max_capacity = 5000, .peak = 5500, .is_heapless = true },
	{ "heapless-destructor", .max_capacity = 3000, .peak = 3300, .has_destructor = true,
	  .is_heapless = true },
	{ "heapless-values", .value_size = 24, .max_capacity = 700, .peak = 800,
	  .is_heapless = true },
};

/* Each starts near its highest generation, so that slots soon step over generation 0. */
static const struct layout {
	const char *name;
	uint32_t index_bits, generation_bits, tag_bits, tag, first_generation;
} layouts[] = {
	{ "32+32", .first_generation = UINT32_MAX - 2 },
	/* A 32-bit index has paths of its own, and only a short generation runs out on them. */
	{ "32+3", 32, 3, .first_generation = 6 },
	{ "14+3+2", 14, 3, .tag_bits = 2, .tag = 2, .first_generation = 5 },
};

static const struct policy {
	const char *name;
	hantab_reuse reuse;
} policies[] = {
	{ "retire", HANTAB_REUSE_RETIRE },
	{ "wrap", HANTAB_REUSE_WRAP },
	{ "never", HANTAB_REUSE_NEVER },
};

const unsigned history_count = COUNT_OF(kinds) * COUNT_OF(layouts) * COUNT_OF(policies);

static const struct kind *kind_of(unsigned number)
{
	return &kinds[number / COUNT_OF(policies) / COUNT_OF(layouts)];
}

static const struct layout *layout_of(unsigned number)
{
	return &layouts[number / COUNT_OF(policies) % COUNT_OF(layouts)];
}

static const struct policy *policy_of(unsigned number)
{
	return &policies[number % COUNT_OF(policies)];
}

void history_name(unsigned number, char name[HISTORY_NAME_SIZE])
{
	snprintf(name, HISTORY_NAME_SIZE, "%s/%s/%s", kind_of(number)->name,
		 layout_of(number)->name, policy_of(number)->name);
}

static void destroy_nothing(void *value, hantab_handle handle, void *context)
{
	(void)value;
	(void)handle;
	(void)context;
}

static void *allocate(size_t size, size_t align, void *context)
{
	(void)context;
	return aligned_alloc(align, (size + align - 1) / align * align);
}

static void deallocate(void *block, size_t size, void *context)
{
	(void)size;
	(void)context;
	free(block);
}

static hantab_options options_of(unsigned number)
{
	static char memory[HANTAB_MEMORY_SIZE(5000, 0, 0)];
	const struct kind *kind = kind_of(number);
	const struct layout *layout = layout_of(number);

	return (hantab_options){
		.value_size = kind->value_size,
		.initial_capacity = kind->initial_capacity,
		.max_capacity = kind->max_capacity,
		.destructor = kind->has_destructor ? destroy_nothing : NULL,
		/* The other tables use no thread in any case. */
		.flags = kind->has_destructor || kind->value_size ? HANTAB_NO_THREAD : 0,
		.reuse = policy_of(number)->reuse,
		.index_bits = layout->index_bits,
		.generation_bits = layout->generation_bits,
		.tag_bits = layout->tag_bits,
		.tag = layout->tag,
		.first_generation = layout->first_generation,
		.memory = kind->is_heapless ? memory : NULL,
		.memory_size = kind->is_heapless ? sizeof memory : 0,
		.allocate = kind->has_allocator ? allocate : NULL,
		.deallocate = kind->has_allocator ? deallocate : NULL,
	};
}

/* ---- A history in progress ---- */

struct history {
	const struct kind *kind;
	hantab *table;
	size_t value_size; /* of a pointer, in a pointer table */
	uint32_t longest_burst;
	uint64_t random;
	uint64_t digest;
	FILE *trace;
	unsigned step;
	uintptr_t last_pointer;
	hantab_ref references[HELD_REFERENCES];
	hantab_ref prepared[HELD_REFERENCES];
	uint32_t live_count;
	hantab_handle live[LARGEST_POPULATION]; /* roughly the oldest first */
};

/* What is stored has no effect on the handles. */
static char zeros[LARGEST_BATCH * LARGEST_VALUE];

/* Every bit of the result depends on every bit of the number, and no two numbers share one. */
static uint64_t scramble(uint64_t number)
{
	number = (number ^ number >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	number = (number ^ number >> 29) * UINT64_C(0x9e3779b97f4a7c15);
	return number ^ number >> 32;
}

static uint32_t random_below(struct history *history, uint32_t limit)
{
	return (uint32_t)((scramble(++history->random) >> 32) * limit >> 32);
}

static uint32_t smaller(uint32_t left, uint32_t right)
{
	return left < right ? left : right;
}

/* From 1 to longest, spread over the orders of magnitude. */
static uint32_t random_length(struct history *history, uint32_t longest)
{
	uint32_t halvings = random_below(history, 10);

	return 1 + random_below(history, longest >> halvings);
}

/* Returns whether the call succeeded. */
static bool note(struct history *history, const char *call, hantab_status status,
		 hantab_handle handle)
{
	history->digest = scramble(scramble(history->digest + (uint64_t)status + 1) + handle);
	if (history->trace)
		fprintf(history->trace, "step %u: %s %#" PRIx64 ", status %d\n", history->step,
			call, handle, (int)status);
	return status == HANTAB_OK;
}

static uint32_t room(const struct history *history)
{
	return history->kind->peak - history->live_count;
}

static hantab_handle random_live(struct history *history)
{
	return history->live_count ? history->live[random_below(history, history->live_count)]
				   : HANTAB_NONE;
}

/* ---- Steps that add entries ---- */

static bool insert_one(struct history *history)
{
	hantab_handle handle;
	hantab_status status =
		history->kind->value_size
			? hantab_insert_copy(history->table, zeros, history->value_size, &handle)
			: hantab_insert(history->table, NULL, &handle);

	if (!note(history, "insert", status, handle))
		return false;
	history->live[history->live_count++] = handle;
	return true;
}

static void insert_burst(struct history *history)
{
	uint32_t length = random_length(history, history->longest_burst);

	while (length-- > 0 && room(history) > 0 && insert_one(history))
		;
}

static void insert_many(struct history *history)
{
	uint32_t count = smaller(random_length(history, LARGEST_BATCH), room(history));
	hantab_handle *handles = &history->live[history->live_count];
	hantab_status status =
		hantab_insert_many(history->table, zeros, history->value_size, count, handles);

	for (uint32_t i = 0; i < count; i++)
		note(history, "insert_many", status, handles[i]);
	if (status == HANTAB_OK)
		history->live_count += count;
}

/* Publishes a prepared entry, or cancels it in one of the two ways. */
static void settle_prepared(struct history *history, hantab_ref *ref)
{
	hantab_handle handle = ref->handle;
	uint32_t choice = random_below(history, 3);

	if (choice == 0)
		note(history, "remove prepared", hantab_remove(history->table, handle), handle);
	else if (choice == 1 && room(history) > 0 &&
		 note(history, "publish", hantab_publish(ref, NULL), handle))
		history->live[history->live_count++] = handle;
	hantab_release(ref);
}

static void prepare_burst(struct history *history)
{
	for (uint32_t left = random_length(history, 40); left > 0; left--) {
		hantab_ref *ref = &history->prepared[random_below(history, HELD_REFERENCES)];
		hantab_status status;

		if (ref->handle)
			settle_prepared(history, ref);
		status = hantab_prepare(history->table, ref);
		note(history, "prepare", status, ref->handle);
	}
}

/* ---- Steps that remove entries ---- */

/* Each of these returns whether the entry has gone. A reference makes take and detach fail. */
typedef bool remover(struct history *history, hantab_handle handle);

static bool by_remove(struct history *history, hantab_handle handle)
{
	return note(history, "remove", hantab_remove(history->table, handle), handle);
}

static bool by_take(struct history *history, hantab_handle handle)
{
	char value[LARGEST_VALUE];

	return note(history, "take",
		    hantab_take(history->table, handle, value, history->value_size), handle);
}

static bool by_detach(struct history *history, hantab_handle handle)
{
	char value[LARGEST_VALUE];

	return note(history, "detach",
		    hantab_detach(history->table, handle, value, history->value_size), handle);
}

static bool by_key(struct history *history, hantab_handle handle)
{
	hantab_key key;

	return note(history, "own", hantab_own(history->table, handle, &key), handle) &&
	       note(history, "key_remove", hantab_key_remove(&key), handle);
}

static void close_gaps(struct history *history)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < history->live_count; i++) {
		if (history->live[i] != HANTAB_NONE)
			history->live[kept++] = history->live[i];
	}
	history->live_count = kept;
}

/* A run of entries of similar age: oldest first, newest first, or scattered over all ages. */
static void remove_some(struct history *history, uint32_t longest, remover *remove_one)
{
	uint32_t length = smaller(random_length(history, longest), history->live_count);
	uint32_t first = random_below(history, history->live_count - length + 1);
	uint32_t order = random_below(history, 3);

	for (uint32_t i = 0; i < length; i++) {
		uint32_t at = order == 0   ? first + i
			      : order == 1 ? first + length - 1 - i
					   : random_below(history, history->live_count);

		if (history->live[at] != HANTAB_NONE && remove_one(history, history->live[at]))
			history->live[at] = HANTAB_NONE;
	}
	close_gaps(history);
}

static void remove_burst(struct history *history)
{
	remove_some(history, history->longest_burst, by_remove);
}

static void take_burst(struct history *history)
{
	remove_some(history, 8, by_take);
}

static void detach_burst(struct history *history)
{
	remove_some(history, 200, by_detach);
}

static void key_burst(struct history *history)
{
	remove_some(history, 20, by_key);
}

/* Everything below an index or everything above it, which leaves whole pages for a shrink. */
static void remove_one_end(struct history *history)
{
	uint32_t boundary = hantab_index(history->table, random_live(history));
	bool below = random_below(history, 2);

	for (uint32_t i = 0; i < history->live_count; i++) {
		if ((hantab_index(history->table, history->live[i]) < boundary) == below &&
		    by_remove(history, history->live[i]))
			history->live[i] = HANTAB_NONE;
	}
	close_gaps(history);
}

static void clear(struct history *history)
{
	hantab_clear(history->table);
	note(history, "clear", HANTAB_OK, HANTAB_NONE);
	history->live_count = 0;
}

/* ---- Other steps ---- */

/* Removes the newest entry and inserts another, which runs a few slots through generations. */
static void churn(struct history *history)
{
	for (uint32_t left = random_length(history, 400); left > 0 && history->live_count; left--) {
		by_remove(history, history->live[--history->live_count]);
		insert_one(history);
	}
}

static void acquire_burst(struct history *history)
{
	for (uint32_t left = random_length(history, HELD_REFERENCES); left > 0; left--) {
		hantab_ref *ref = &history->references[random_below(history, HELD_REFERENCES)];
		hantab_handle handle = random_live(history);

		hantab_release(ref);
		note(history, "acquire", hantab_acquire(history->table, handle, ref), handle);
	}
}

static void release_all(struct history *history)
{
	for (uint32_t i = 0; i < HELD_REFERENCES; i++) {
		hantab_release(&history->references[i]);
		hantab_release(&history->prepared[i]);
	}
	note(history, "release all", HANTAB_OK, HANTAB_NONE);
}

/* Half are of referenced entries, whose old values must wait for the release. */
static void replace_burst(struct history *history)
{
	if (history->kind->value_size)
		return;
	for (uint32_t left = random_length(history, 60); left > 0; left--) {
		uint32_t which = random_below(history, 2 * HELD_REFERENCES);
		hantab_handle handle = which < HELD_REFERENCES ? history->references[which].handle
							       : random_live(history);
		void *pointer = (void *)++history->last_pointer;

		note(history, "replace", hantab_replace(history->table, handle, pointer), handle);
	}
}

static void collect(struct history *history)
{
	note(history, "collect", hantab_collect(history->table), HANTAB_NONE);
}

static void reserve(struct history *history)
{
	uint32_t capacity = history->live_count + random_length(history, history->kind->peak);

	note(history, "reserve", hantab_reserve(history->table, capacity), HANTAB_NONE);
}

static void shrink(struct history *history)
{
	note(history, "shrink", hantab_shrink(history->table), HANTAB_NONE);
}

/* ---- Choosing the steps ---- */

static const struct {
	void (*perform)(struct history *history);
	uint32_t percent[2]; /* while the population rises, and while it falls */
} steps[] = {
	{ .perform = insert_burst, .percent = { 34, 12 } },
	{ .perform = insert_many, .percent = { 8, 5 } },
	{ .perform = prepare_burst, .percent = { 5, 4 } },
	{ .perform = remove_burst, .percent = { 10, 22 } },
	{ .perform = take_burst, .percent = { 3, 3 } },
	{ .perform = detach_burst, .percent = { 3, 3 } },
	{ .perform = key_burst, .percent = { 2, 2 } },
	{ .perform = remove_one_end, .percent = { 0, 4 } },
	{ .perform = clear, .percent = { 0, 2 } },
	{ .perform = churn, .percent = { 8, 7 } },
	{ .perform = acquire_burst, .percent = { 5, 4 } },
	{ .perform = release_all, .percent = { 2, 6 } },
	{ .perform = replace_burst, .percent = { 4, 3 } },
	{ .perform = collect, .percent = { 10, 11 } },
	{ .perform = reserve, .percent = { 3, 2 } },
	{ .perform = shrink, .percent = { 3, 10 } },
};

static void take_step(struct history *history)
{
	uint32_t trend = history->step++ / STEPS_PER_TREND % 2;
	uint32_t roll = random_below(history, 100);
	uint32_t chosen = 0;

	while (roll >= steps[chosen].percent[trend])
		roll -= steps[chosen++].percent[trend];
	steps[chosen].perform(history);
}

void history_run(unsigned number, uint32_t digests[CHECKPOINTS], FILE *trace)
{
	static struct history history;
	hantab_options options = options_of(number);

	memset(&history, 0, sizeof history);
	history.kind = kind_of(number);
	history.value_size = options.value_size ? options.value_size : sizeof(void *);
	history.longest_burst = history.kind->peak / 3;
	/* Or a bounded table would use up its slots in the first few steps. */
	if (options.reuse == HANTAB_REUSE_NEVER && options.max_capacity)
		history.longest_burst /= 16;
	history.random = (uint64_t)number << 32;
	history.trace = trace;
	note(&history, "create", hantab_create(&options, &history.table), HANTAB_NONE);
	for (unsigned checkpoint = 0; checkpoint < CHECKPOINTS; checkpoint++) {
		for (unsigned i = 0; i < STEPS_PER_CHECKPOINT; i++)
			take_step(&history);
		digests[checkpoint] = (uint32_t)history.digest;
	}
	release_all(&history);
	hantab_destroy(history.table);
}
