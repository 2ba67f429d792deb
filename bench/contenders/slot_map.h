/*
 * The textbook slot map: one array, a generation check and a free list. The file that includes
 * it supplies the lock. Allocation and destructors stay outside that lock.
 *
 * As in the rculfhash contender, only read_by_reference pays for reference counting: a complete
 * table would also drop its own reference in erase.
 */
#ifndef BENCH_SLOT_MAP_H
#define BENCH_SLOT_MAP_H

#include <pthread.h>

#include "../system.h"
#include "loops.h"

enum {
	INDEX_BITS = 32,
	FIRST_CAPACITY = 64
};

#define OCCUPIED UINT32_MAX

struct slot {
	uint32_t generation;
	uint32_t next_free; /* index + 1; 0 ends the list; or OCCUPIED */
	struct object *object;
};

struct slot_map {
	/* On one line with the fields that it guards, so that they change cores together. */
	struct slot *slots;
	uint32_t used, capacity, first_free;
	union {
		pthread_mutex_t mutex;
		pthread_rwlock_t rwlock;
	};
};

OPERATION void write_begin(struct slot_map *map);
OPERATION void write_end(struct slot_map *map);
OPERATION void reference_add(struct object *object, int change);

static struct slot_map *slot_map_create(void)
{
	return allocate_lines(1, sizeof(struct slot_map));
}

static void slot_map_destroy(void *table, enum lifetime lifetime)
{
	struct slot_map *map = table;

	(void)lifetime;
	free(map->slots);
	free(map);
}

static bool slot_map_grow(struct slot_map *map)
{
	uint32_t capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY;
	struct slot *slots = reallocarray(map->slots, capacity, sizeof *slots);

	if (!slots)
		return false;
	map->slots = slots;
	map->capacity = capacity;
	return true;
}

OPERATION struct slot *slot_map_find(const struct slot_map *map, uint64_t handle)
{
	uint32_t index = (uint32_t)handle;

	if (index >= map->used || map->slots[index].generation != handle >> INDEX_BITS)
		return NULL;
	return &map->slots[index];
}

/* The new handle, or 0. */
OPERATION uint64_t slot_map_add(struct slot_map *map, struct object *object)
{
	uint32_t index = map->used;

	if (map->first_free) {
		index = map->first_free - 1;
		map->first_free = map->slots[index].next_free;
	} else {
		if (map->used == map->capacity && !slot_map_grow(map))
			return 0;
		map->slots[map->used++].generation = 1;
	}
	map->slots[index].next_free = OCCUPIED;
	map->slots[index].object = object;
	return (uint64_t)map->slots[index].generation << INDEX_BITS | index;
}

OPERATION struct object *slot_map_take(struct slot_map *map, uint64_t handle)
{
	struct slot *slot = slot_map_find(map, handle);

	if (!slot)
		return NULL;
	slot->generation++;
	slot->next_free = map->first_free;
	map->first_free = (uint32_t)handle + 1;
	return slot->object;
}

OPERATION uint32_t read_in_section(void *table, uint64_t handle)
{
	const struct slot *slot = slot_map_find(table, handle);

	return slot ? slot->object->id : 0;
}

OPERATION uint64_t walk(void *table)
{
	const struct slot_map *map = table;
	uint64_t sum = 0;

	section_begin(table);
	for (uint32_t i = 0; i < map->used; i++)
		if (map->slots[i].next_free == OCCUPIED)
			sum += map->slots[i].object->id;
	section_end(table);
	return sum;
}

/* The count is in the object, so that dropping a reference needs no lock. */
OPERATION uint32_t read_by_reference(void *table, uint64_t handle)
{
	section_begin(table);
	const struct slot *slot = slot_map_find(table, handle);
	struct object *object = slot ? slot->object : NULL;

	if (object)
		reference_add(object, 1);
	section_end(table);
	if (!object)
		return 0;
	uint32_t id = object->id;

	reference_add(object, -1);
	return id;
}

OPERATION bool insert(void *table, struct object *object, enum lifetime lifetime, uint64_t *handle)
{
	struct object *value = object_for_insert(object, lifetime);

	if (!value)
		return false;
	write_begin(table);
	uint64_t issued = slot_map_add(table, value);

	write_end(table);
	if (!issued && lifetime == LIFETIME_HEAP)
		free(value);
	*handle = issued;
	return issued != 0;
}

OPERATION bool erase(void *table, uint64_t handle, enum lifetime lifetime)
{
	write_begin(table);
	struct object *object = slot_map_take(table, handle);

	write_end(table);
	if (!object)
		return false;
	if (lifetime != LIFETIME_BORROWED)
		object_count_destroyed(object);
	if (lifetime == LIFETIME_HEAP)
		free(object);
	return true;
}

#endif
