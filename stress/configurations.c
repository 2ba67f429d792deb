/* The kinds of table that rounds take in turn. */
#include "stress.h"

enum {
	ODD_SIZE = sizeof(struct value) + 5
};

/* Pages of a few slots, which often fall empty, so that shrinks have something to give back. */
#define SMALL_PAGES                                                                \
	.value_size = ODD_SIZE, .value_align = 2048, .allocate = allocate_counted, \
	.deallocate = deallocate_counted
#define COLLECTING .destructor = destroy_value, .flags = HANTAB_COLLECT_IN_INSERT
#define AT_ONCE .destructor = destroy_value, .flags = HANTAB_DESTROY_AT_ONCE
#define CHOSEN(capacity, more_flags)                       \
	.first_generation = 1, .max_capacity = (capacity), \
	.flags = HANTAB_CHOSEN_HANDLES | (more_flags)
#define MANY_SHRINKS "shrink=60,remove=3000"
#define MANY_REPLACES "replace=4000,acquire=3000,remove=200,insert=400"

const struct configuration configurations[] = {
	{ .name = "growing", .options = { .destructor = destroy_value } },
	/* With no destructor a slot is reused at once, under its readers. */
	{ .name = "no-destructor" },
	{ .name = "reentrant", .options = { .destructor = destroy_value }, .reentrant = true },
	{
		.name = "bounded",
		.options = { .destructor = destroy_value, .max_capacity = 1000 },
	},
	{ .name = "tiny", .options = { .max_capacity = 7 } },
	{
		.name = "preallocated",
		.options = { .destructor = destroy_value, .initial_capacity = 5000 },
	},
	/* Generations soon pass 2^32 - 1, and must skip zero. */
	{ .name = "last-generation", .options = { .first_generation = UINT32_MAX - 2 } },
	/* The mix leaves out whatever would let a thread occupy a second slot. */
	{ .name = "slot-per-thread", .slot_per_thread = true, .mix = "all=0,cycle=4,get=1" },
	{
		.name = "values",
		.options = { .destructor = destroy_value, .value_size = sizeof(struct value) },
		.reentrant = true,
	},
	{
		.name = "odd-values",
		.options = { .value_size = ODD_SIZE },
	},
	{
		.name = "aligned-values",
		.options = { .destructor = destroy_value,
			     .value_size = ODD_SIZE,
			     .value_align = 256 },
	},
	{
		.name = "narrow",
		.options = { .destructor = destroy_value, .index_bits = 24, .generation_bits = 8 },
	},
	{
		.name = "tagged",
		.options = { .tag_bits = 5, .tag = 19 },
	},
	{
		.name = "narrow-tagged",
		.options = { .destructor = destroy_value,
			     .value_size = ODD_SIZE,
			     .index_bits = 12,
			     .generation_bits = 15,
			     .tag_bits = 4,
			     .tag = 9 },
	},
	/* Most rounds use up every handle that these two have. */
	{
		.name = "running-out",
		.options = { .index_bits = 7, .generation_bits = 3 },
	},
	{
		.name = "running-out-values",
		.options = { .destructor = destroy_value,
			     .value_size = ODD_SIZE,
			     .index_bits = 8,
			     .generation_bits = 2 },
	},
	/* Generations pass zero, but a round is too short for them to come round. */
	{
		.name = "wrap",
		.options = { .reuse = HANTAB_REUSE_WRAP,
			     .index_bits = 13,
			     .generation_bits = 18,
			     .first_generation = (1 << 18) - 2 },
	},
	{
		.name = "wrap-repeating",
		.options = { .destructor = destroy_value,
			     .reuse = HANTAB_REUSE_WRAP,
			     .index_bits = 8,
			     .generation_bits = 2 },
		.repeats = true,
		.mix = "all=0,cycle=400,get=200,forge=50,acquire=50,modify=50,walk=1,collect=1",
	},
	{
		.name = "never-reused",
		.options = { .destructor = destroy_value, .reuse = HANTAB_REUSE_NEVER },
	},
	{
		.name = "heapless",
		.options = { .destructor = destroy_value, .max_capacity = 500 },
		.heapless = true,
		.mix = "collect=10",
	},
	{
		.name = "heapless-values",
		.options = { .destructor = destroy_value,
			     .max_capacity = 500,
			     .value_size = ODD_SIZE,
			     .value_align = 64 },
		.heapless = true,
		.mix = "collect=10",
	},
	{
		.name = "allocator",
		.options = { .destructor = destroy_value,
			     .allocate = allocate_counted,
			     .deallocate = deallocate_counted },
	},
	{
		.name = "shrinking",
		.options = { SMALL_PAGES, .destructor = destroy_value },
		.mix = MANY_SHRINKS,
	},
	{
		.name = "shrinking-running-out",
		.options = { SMALL_PAGES, .index_bits = 9, .generation_bits = 3 },
		.mix = MANY_SHRINKS,
	},
	{
		.name = "shrinking-wrap",
		.options = { SMALL_PAGES, .reuse = HANTAB_REUSE_WRAP, .index_bits = 11,
			     .generation_bits = 18 },
		.mix = MANY_SHRINKS,
	},
	/* The one page comes and goes. */
	{
		.name = "shrinking-slot-per-thread",
		.slot_per_thread = true,
		.mix = "all=0,cycle=40,get=10,shrink=1",
	},
	{
		.name = "no-thread",
		.options = { .destructor = destroy_value, .flags = HANTAB_NO_THREAD },
		.reentrant = true,
		.mix = "collect=5",
	},
	{
		.name = "manual",
		.options = { .destructor = destroy_value, .flags = HANTAB_MANUAL_COLLECT },
		.reentrant = true,
		.mix = "poll=400",
	},
	{
		.name = "own-thread",
		.options = { .destructor = destroy_value, .flags = HANTAB_OWN_THREAD },
		.reentrant = true,
		.mix = "wait=10,wait-all=10",
	},
	{
		.name = "replacing",
		.options = { .destructor = destroy_value },
		.mix = MANY_REPLACES,
	},
	{
		.name = "replacing-own-allocator",
		.options = { .destructor = destroy_value,
			     .allocate = allocate_counted,
			     .deallocate = deallocate_counted },
		.mix = MANY_REPLACES,
	},
	{ .name = "collecting", .options = { COLLECTING }, .mix = "cycle=6000" },
	{
		.name = "collecting-values",
		.options = { COLLECTING, .value_size = ODD_SIZE },
		.reentrant = true,
	},
	/* Inserts often find it full, and threads share its few stripes. */
	{
		.name = "collecting-bounded",
		.options = { COLLECTING, .max_capacity = 300 },
		.mix = "cycle=6000,wait=5",
	},
	{
		.name = "collecting-shrinking",
		.options = { COLLECTING, SMALL_PAGES },
		.mix = MANY_SHRINKS,
	},
	{
		.name = "collecting-wrap",
		.options = { COLLECTING, .reuse = HANTAB_REUSE_WRAP },
	},
	{ .name = "chosen", .options = { CHOSEN(100, 0), .tag_bits = 3, .tag = 5 } },
	{
		.name = "chosen-collecting",
		.options = { CHOSEN(10000, HANTAB_COLLECT_IN_INSERT), .destructor = destroy_value },
		.reentrant = true,
	},
	{
		.name = "chosen-shrinking",
		.options = { CHOSEN(500, 0), SMALL_PAGES, .destructor = destroy_value,
			     .reuse = HANTAB_REUSE_WRAP },
		.mix = MANY_SHRINKS,
	},
	{
		.name = "chosen-heapless",
		.options = { CHOSEN(200, 0), .destructor = destroy_value, .value_size = ODD_SIZE },
		.heapless = true,
		.mix = "collect=10",
	},
	/* Each thread brings its own handle back, under the others' lookups. */
	{
		.name = "chosen-undoing",
		.options = { CHOSEN(8192, 0) },
		.repeats = true,
		.mix = "all=0,cycle=400,get=200,forge=50,acquire=50,release=50,modify=50,shrink=1",
	},
	{ .name = "at-once", .options = { AT_ONCE }, .reentrant = true },
	{ .name = "at-once-values", .options = { AT_ONCE, SMALL_PAGES }, .mix = MANY_SHRINKS },
	{
		.name = "at-once-no-destructor",
		.options = { .flags = HANTAB_DESTROY_AT_ONCE, .value_size = ODD_SIZE },
	},
	{
		.name = "at-once-replacing",
		.options = { AT_ONCE, .allocate = allocate_counted,
			     .deallocate = deallocate_counted },
		.mix = MANY_REPLACES,
	},
	{
		.name = "at-once-heapless",
		.options = { AT_ONCE, .max_capacity = 500 },
		.heapless = true,
		.mix = MANY_REPLACES,
	},
	{
		.name = "at-once-chosen",
		.options = { CHOSEN(200, HANTAB_DESTROY_AT_ONCE), .destructor = destroy_value },
	},
	/* No slot is out of use for longer than the call that ends its value. */
	{
		.name = "at-once-slot-per-thread",
		.options = { AT_ONCE },
		.slot_per_thread = true,
		.mix = "all=0,cycle=4,get=1",
	},
	/* Inserts and replaces often pause. */
	{
		.name = "short-backlog",
		.options = { .destructor = destroy_value, .backlog_limit = 16 },
		.reentrant = true,
	},
	{
		.name = "debug",
		.options = { .destructor = destroy_value, .flags = HANTAB_DEBUG },
	},
	{
		.name = "debug-values",
		.options = { .flags = HANTAB_DEBUG, .value_size = ODD_SIZE },
	},
};
const size_t configuration_count = LENGTH(configurations);
