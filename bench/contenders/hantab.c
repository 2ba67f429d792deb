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

const struct contender contender_hantab = {
	.name = "hantab",
	.create = create,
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
