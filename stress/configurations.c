/* The kinds of table that rounds take in turn. */
#include "stress.h"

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
};
const size_t configuration_count = LENGTH(configurations);
