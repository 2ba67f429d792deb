/* libhantab through its public header, with default options: it is not even told the size. */
#include <hantab.h>

#include "loops.h"

OPERATION void section_begin(void *table)
{
	(void)table;
	hantab_read_lock();
}

OPERATION void section_end(void *table)
{
	(void)table;
	hantab_read_unlock();
}

OPERATION const struct object *get(void *table, uint64_t handle)
{
	return hantab_get(table, handle);
}

OPERATION uint32_t read_by_reference(void *table, uint64_t handle)
{
	hantab_ref ref;

	if (hantab_acquire(table, handle, &ref) != HANTAB_OK)
		return 0;
	uint32_t id = ((const struct object *)ref.value)->id;

	hantab_release(&ref);
	return id;
}

OPERATION bool insert(void *table, struct object *object, enum lifetime lifetime, uint64_t *handle)
{
	struct object *value = object_for_insert(object, lifetime);

	return value && hantab_insert(table, value, handle) == HANTAB_OK;
}

OPERATION bool erase(void *table, uint64_t handle, enum lifetime lifetime)
{
	(void)lifetime;
	return hantab_remove(table, handle) == HANTAB_OK;
}

static void count_object(void *value, hantab_handle handle, void *context)
{
	(void)handle;
	(void)context;
	object_count_destroyed(value);
}

static void free_object(void *value, hantab_handle handle, void *context)
{
	count_object(value, handle, context);
	free(value);
}

static void *create(const struct table_spec *spec)
{
	hantab_options options = { 0 };
	hantab *table = NULL;

	if (spec->lifetime != LIFETIME_BORROWED)
		options.destructor = spec->lifetime == LIFETIME_HEAP ? free_object : count_object;
	return hantab_create(&options, &table) == HANTAB_OK ? table : NULL;
}

static void destroy(void *table)
{
	if (hantab_destroy(table) != HANTAB_OK)
		abort();
}

static void drain(void *table)
{
	if (hantab_collect(table) != HANTAB_OK)
		abort();
}

const struct contender contender_hantab = {
	.name = "hantab",
	.create = create,
	.destroy = destroy,
	.drain = drain,
	.loops = loops,
};
