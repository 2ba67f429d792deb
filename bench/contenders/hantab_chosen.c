/* A table that is given its handles, as a mirror or a loader would give them. */
#include "library.h"

/* The generation after the object's last handle, which is zero at first. */
OPERATION bool insert(void *table, struct object *object, enum lifetime lifetime, uint64_t *handle)
{
	void *value = object;

	(void)lifetime;
	*handle = (*handle / ONE_GENERATION + 1) * ONE_GENERATION + (object->id - 1);
	return hantab_insert_at(table, *handle, &value, sizeof value, HANTAB_FOREVER) == HANTAB_OK;
}

static void *create(const struct table_spec *spec)
{
	hantab_options options = {
		CHOSEN_OPTIONS,
		.destructor = spec->lifetime == LIFETIME_BORROWED ? NULL : count_object,
	};
	hantab *table = NULL;

	return hantab_create(&options, &table) == HANTAB_OK ? table : NULL;
}

static void finish_loading(void *table)
{
	if (hantab_start_issuing(table) != HANTAB_OK)
		abort();
	shrink(table);
}

const struct contender contender_hantab_chosen = {
	.name = "hantab-chosen",
	.only_in = "churn,fill-large",
	.create = create,
	.finish_filling = finish_loading,
	LIBRARY_CONTENDER,
};
