/* A value table. It holds the objects themselves, so it needs no malloc where others do. */
#include "library.h"

OPERATION bool insert(void *table, struct object *object, enum lifetime lifetime, uint64_t *handle)
{
	struct object_copy copy = copy_of_object(object);

	(void)lifetime;
	return hantab_insert_copy(table, &copy, sizeof copy, handle) == HANTAB_OK;
}

static void *create(const struct table_spec *spec)
{
	hantab_options options = {
		.value_size = sizeof(struct object_copy),
		.value_align = _Alignof(struct object_copy),
		.destructor = spec->lifetime == LIFETIME_BORROWED ? NULL : count_object,
	};
	hantab *table = NULL;

	return hantab_create(&options, &table) == HANTAB_OK ? table : NULL;
}

const struct contender contender_hantab_values = {
	.name = "hantab-values",
	.embedded_bytes = sizeof(struct object_copy),
	.create = create,
	.minor = true,
	LIBRARY_CONTENDER,
};

static void *create_destroying_at_once(const struct table_spec *spec)
{
	hantab_options options = { .value_size = sizeof(struct object_copy),
				   .value_align = _Alignof(struct object_copy),
				   .flags = HANTAB_DESTROY_AT_ONCE };
	hantab *table = NULL;

	(void)spec;
	return hantab_create(&options, &table) == HANTAB_OK ? table : NULL;
}

const struct contender contender_hantab_values_at_once = {
	.name = "hantab-values-at-once",
	.only_in = "churn,crowded-churn",
	.embedded_bytes = sizeof(struct object_copy),
	.create = create_destroying_at_once,
	.destroy = destroy,
	AT_ONCE_CONTENDER,
};

const struct contender contender_hantab_values_scan = {
	.name = "hantab-values-scan",
	.create = create,
	SCANNING_CONTENDER,
};
