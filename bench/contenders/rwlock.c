/* The slot map behind a pthread rwlock. */
#include "slot_map.h"

OPERATION void section_begin(void *table)
{
	pthread_rwlock_rdlock(&((struct slot_map *)table)->rwlock);
}

OPERATION void section_end(void *table)
{
	write_end(table);
}

OPERATION void write_begin(struct slot_map *map)
{
	pthread_rwlock_wrlock(&map->rwlock);
}

OPERATION void write_end(struct slot_map *map)
{
	pthread_rwlock_unlock(&map->rwlock);
}

OPERATION void reference_add(struct object *object, int change)
{
	__atomic_fetch_add(&object->references, change, __ATOMIC_ACQ_REL);
}

static void *create(const struct table_spec *spec)
{
	struct slot_map *map = slot_map_create();

	(void)spec;
	map->rwlock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
	return map;
}

const struct contender contender_rwlock = {
	.name = "rwlock",
	.minor = true,
	.create = create,
	.destroy = slot_map_destroy,
	.loops = loops,
};
