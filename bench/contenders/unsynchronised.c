/* The slot map with no lock at all: the limit for any concurrent table. */
#define GET_MANY_LOOP loop_get
#include "slot_map.h"

OPERATION void section_begin(void *table)
{
	(void)table;
}

OPERATION void section_end(void *table)
{
	(void)table;
}

OPERATION void write_begin(struct slot_map *map)
{
	(void)map;
}

OPERATION void write_end(struct slot_map *map)
{
	(void)map;
}

OPERATION void reference_add(struct object *object, int change)
{
	/* Volatile, or the compiler cancels each acquire against its release. */
	*(volatile uint32_t *)&object->references += change;
}

static void *create(const struct table_spec *spec)
{
	(void)spec;
	return slot_map_create();
}

const struct contender contender_unsynchronised = {
	.name = "unsynchronised",
	.single_writer = true,
	.create = create,
	.destroy = slot_map_destroy,
	.loops = loops,
};
