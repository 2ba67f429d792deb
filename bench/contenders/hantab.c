/* libhantab through its public header, with default options: it is not even told the size. */
#include "library.h"

OPERATION bool insert(void *table, struct object *object, enum lifetime lifetime, uint64_t *handle)
{
	struct object *value = object_for_insert(object, lifetime);

	return value && hantab_insert(table, value, handle) == HANTAB_OK;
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

const struct contender contender_hantab = {
	.name = "hantab",
	.create = create,
	.destroy = destroy,
	.drain = drain,
	.loops = loops,
};
