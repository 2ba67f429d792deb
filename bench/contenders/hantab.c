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

static void *create_with(hantab_options options, enum lifetime lifetime)
{
	hantab *table = NULL;

	if (lifetime != LIFETIME_BORROWED)
		options.destructor = lifetime == LIFETIME_HEAP ? free_object : count_object;
	return hantab_create(&options, &table) == HANTAB_OK ? table : NULL;
}

static void *create(const struct table_spec *spec)
{
	return create_with((hantab_options){ 0 }, spec->lifetime);
}

static void await_by_wait(void *table, uint64_t handle)
{
	if (hantab_wait(table, handle, HANTAB_FOREVER) != HANTAB_OK)
		abort();
}

const struct contender contender_hantab = {
	.name = "hantab",
	.create = create,
	.await_destructor = await_by_wait,
	LIBRARY_CONTENDER,
};

static void await_by_collect(void *table, uint64_t handle)
{
	(void)handle;
	drain(table);
}

/* Does the library thread's work itself, where hantab sleeps until that thread has done it. */
const struct contender contender_hantab_collect = {
	.name = "hantab-collect",
	.only_closes = true,
	.create = create,
	.await_destructor = await_by_collect,
	LIBRARY_CONTENDER,
};

static void *create_narrow(const struct table_spec *spec)
{
	return create_with((hantab_options){ .index_bits = 24, .generation_bits = 8 },
			   spec->lifetime);
}

/* Handles that fit 32 bits. A slot retires after 255 entries, so churn makes the table grow. */
const struct contender contender_hantab_narrow = {
	.name = "hantab-24+8",
	.most_entries = 1 << 24,
	.minor = true,
	.create = create_narrow,
	LIBRARY_CONTENDER,
};
