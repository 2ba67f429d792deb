/* libhantab through its public header, with default options: it is not even told the size. */
#define REPLACES
#include "../system.h"
#include "library.h"
#include "tally.h"

OPERATION bool insert(void *table, struct object *object, enum lifetime lifetime, uint64_t *handle)
{
	struct object *value = object_for_insert(object, lifetime);

	return value && hantab_insert(table, value, handle) == HANTAB_OK;
}

OPERATION bool replace(void *table, uint64_t handle, struct object *object)
{
	return hantab_replace(table, handle, object) == HANTAB_OK;
}

OPERATION struct object *renew_reference(void *table, uint64_t handle, void *references, size_t at)
{
	hantab_ref *held = (hantab_ref *)references + at;
	hantab_ref earlier = *held;

	if (hantab_acquire(table, handle, held) != HANTAB_OK)
		return NULL;
	hantab_release(&earlier);
	return held->value;
}

static void *hold_all(const struct batch *entries)
{
	hantab_ref *held = allocate_lines(entries->count, sizeof *held);

	for (size_t i = 0; i < entries->count; i++)
		if (hantab_acquire(entries->table, entries->handles[i], &held[i]) != HANTAB_OK)
			abort();
	return held;
}

static void release_all(void *references, size_t count)
{
	hantab_ref *held = references;

	for (size_t i = 0; i < count; i++)
		hantab_release(&held[i]);
	free(held);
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

static void await_by_collect(void *table, uint64_t handle)
{
	(void)handle;
	drain(table);
}

/* Does the library thread's work itself, where hantab sleeps until that thread has done it. */
const struct contender contender_hantab_collect = {
	.name = "hantab-collect",
	.only_in = "remove-wait",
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

static void await_by_wait(void *table, uint64_t handle)
{
	if (hantab_wait(table, handle, HANTAB_FOREVER) != HANTAB_OK)
		abort();
}

static void tally_object(void *value, hantab_handle handle, void *context)
{
	(void)handle;
	(void)context;
	tally_destroyed(value);
}

static void tally_and_free_object(void *value, hantab_handle handle, void *context)
{
	tally_object(value, handle, context);
	free(value);
}

static void *create_tallying(const struct table_spec *spec, uint32_t flags)
{
	hantab_options options = {
		.flags = flags,
		.destructor =
			spec->lifetime == LIFETIME_HEAP ? tally_and_free_object : tally_object,
	};
	hantab *table = NULL;

	return hantab_create(&options, &table) == HANTAB_OK ? table : NULL;
}

static void *create_collecting_in_insert(const struct table_spec *spec)
{
	return create_tallying(spec, HANTAB_COLLECT_IN_INSERT);
}

static void *create_destroying_at_once(const struct table_spec *spec)
{
	return create_tallying(spec, HANTAB_DESTROY_AT_ONCE);
}

static void destroy_and_add_up(void *table, enum lifetime lifetime)
{
	destroy(table, lifetime);
	tally_add_up();
}

/* Its destructors may run on several threads at once, so each thread counts its own. */
const struct contender contender_hantab_in_insert = {
	.name = "hantab-in-insert",
	.is_library = true,
	.only_in = "churn-destructor,churn-heap",
	.create = create_collecting_in_insert,
	.destroy = destroy_and_add_up,
	.drain = drain,
	.loops = loops,
};

const struct contender contender_hantab_at_once = {
	.name = "hantab-at-once",
	.only_in = "churn-destructor,churn-heap",
	.create = create_destroying_at_once,
	.destroy = destroy_and_add_up,
	AT_ONCE_CONTENDER,
};

const struct contender contender_hantab_scan = {
	.name = "hantab-scan",
	.create = create,
	SCANNING_CONTENDER,
};

/* Its slots have been through a load, with generations that differ. */
static void *create_loaded(const struct table_spec *spec)
{
	hantab *table = create_with((hantab_options){ CHOSEN_OPTIONS }, spec->lifetime);

	for (uint64_t index = 0; table && index < spec->entries; index++) {
		if (hantab_set_latest(table, (1 + index % 7) * ONE_GENERATION + index, 0) !=
		    HANTAB_OK)
			return NULL;
	}
	return hantab_start_issuing(table) == HANTAB_OK ? table : NULL;
}

const struct contender contender_hantab_loaded = {
	.name = "hantab-loaded",
	.only_in = "locked-get,churn,churn-destructor,walk",
	.create = create_loaded,
	LIBRARY_CONTENDER,
};

const struct contender contender_hantab = {
	.name = "hantab",
	.create = create,
	.await_destructor = await_by_wait,
	.hold_all = hold_all,
	.release_all = release_all,
	LIBRARY_CONTENDER,
};
