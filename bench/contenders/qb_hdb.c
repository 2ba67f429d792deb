/*
 * libqb's handle database, which allocates each object itself and counts references to it.
 *
 * Its header promises nothing about threads, and it has no lock around the search for a free
 * slot, so creates and destroys take turns here. Gets take no lock of ours, which is enough
 * because no workload looks an entry up while it is being removed.
 */
#include <pthread.h>
#include <qb/qbhdb.h>

#include "../system.h"
#include "no_sections.h"

struct database {
	struct qb_hdb hdb;
	char gap[CACHE_LINE]; /* so that the lock does not disturb readers */
	pthread_mutex_t writer;
};

OPERATION uint32_t read_by_reference(void *table, uint64_t handle)
{
	struct database *database = table;
	void *object = NULL;

	if (qb_hdb_handle_get(&database->hdb, handle, &object) != 0)
		return 0;
	uint32_t id = ((const struct object *)object)->id;

	qb_hdb_handle_put(&database->hdb, handle);
	return id;
}

OPERATION uint64_t walk(void *table)
{
	struct database *database = table;
	qb_handle_t handle = 0;
	void *object = NULL;
	uint64_t sum = 0;

	qb_hdb_iterator_reset(&database->hdb);
	while (qb_hdb_iterator_next(&database->hdb, &object, &handle) == 0) {
		sum += ((const struct object *)object)->id;
		qb_hdb_handle_put(&database->hdb, handle);
	}
	return sum;
}

OPERATION bool insert(void *table, struct object *object, enum lifetime lifetime, uint64_t *handle)
{
	struct database *database = table;
	void *copy = NULL;

	(void)lifetime;
	pthread_mutex_lock(&database->writer);
	int32_t error = qb_hdb_handle_create(&database->hdb, sizeof *object, handle);

	pthread_mutex_unlock(&database->writer);
	if (error || qb_hdb_handle_get(&database->hdb, *handle, &copy) != 0)
		return false;
	*(struct object *)copy = *object;
	return qb_hdb_handle_put(&database->hdb, *handle) == 0;
}

OPERATION bool erase(void *table, uint64_t handle, enum lifetime lifetime)
{
	struct database *database = table;

	(void)lifetime;
	pthread_mutex_lock(&database->writer);
	int32_t error = qb_hdb_handle_destroy(&database->hdb, handle);

	pthread_mutex_unlock(&database->writer);
	return !error;
}

static void count_object(void *object)
{
	object_count_destroyed(object);
}

static void *create(const struct table_spec *spec)
{
	struct database *database = allocate_lines(1, sizeof *database);

	qb_hdb_create(&database->hdb);
	if (spec->lifetime != LIFETIME_BORROWED)
		database->hdb.destructor = count_object;
	pthread_mutex_init(&database->writer, NULL);
	return database;
}

static void destroy(void *table, enum lifetime lifetime)
{
	struct database *database = table;

	(void)lifetime;
	qb_hdb_destroy(&database->hdb);
	free(database);
}

const struct contender contender_qb_hdb = {
	.name = "qb_hdb",
	/* It can hold 65,536, but a create searches from slot 0, so filling takes quadratic time.
	 */
	.most_entries = 4096,
	.most_rounds = 3,
	.embedded_bytes = sizeof(struct object),
	.create = create,
	.destroy = destroy,
	.loops = loops,
};
