/* The slot map behind a pthread mutex. */
#include "slot_map.h"

OPERATION void section_begin(void *table)
{
	pthread_mutex_lock(&((struct slot_map *)table)->mutex);
}

OPERATION void section_end(void *table)
{
	write_end(table);
}

OPERATION void write_begin(struct slot_map *map)
{
	pthread_mutex_lock(&map->mutex);
}

OPERATION void write_end(struct slot_map *map)
{
	pthread_mutex_unlock(&map->mutex);
}

OPERATION void reference_add(struct object *object, int change)
{
	__atomic_fetch_add(&object->references, change, __ATOMIC_ACQ_REL);
}

static void *create(const struct table_spec *spec)
{
	struct slot_map *map = slot_map_create();

	(void)spec;
	map->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	return map;
}

const struct contender contender_mutex = {
	.name = "mutex",
	.create = create,
	.destroy = slot_map_destroy,
	.loops = loops,
};
