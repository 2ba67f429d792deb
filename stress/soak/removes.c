/* Floods of inserts and removes. */
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#include "flood.h"

enum {
	DESTRUCTORS_TO_WATCH = 20000,
	STEPS_PER_SECTION = 100
};

static void *new_object(const struct variant *variant)
{
	void *object = variant->holds_big_objects ? malloc(BIG_OBJECT_SIZE) : NULL;

	return object ? memset(object, 1, BIG_OBJECT_SIZE) : NULL;
}

static void insert_and_remove(struct flooder *flooder)
{
	static const char bytes[COPY_SIZE];
	size_t size = flooder->flood->variant->options.value_size;
	hantab *table = flooder->flood->table;
	hantab_handle handle;

	require(size <= sizeof bytes);
	require_ok(size ? hantab_insert_copy(table, bytes, size, &handle)
			: hantab_insert(table, new_object(flooder->flood->variant), &handle));
	require_ok(hantab_remove(table, handle));
}

void soak_removes(const struct sizes *sizes, const struct variant *variant)
{
	struct flood flood;

	flood_init(&flood, variant);
	flood_start(&flood, insert_and_remove);
	flood_finish(&flood, sizes);
}

static void insert_and_remove_in_a_section(struct flooder *flooder)
{
	hantab_read_lock();
	for (unsigned i = 0; i < STEPS_PER_SECTION; i++)
		insert_and_remove(flooder);
	hantab_read_unlock();
	flooder->steps += STEPS_PER_SECTION - 1;
}

void soak_removes_in_sections(const struct sizes *sizes, const struct variant *variant)
{
	struct flood flood;

	flood_init(&flood, variant);
	flood_start(&flood, insert_and_remove_in_a_section);
	flood_finish(&flood, sizes);
}

static void block(void *value, hantab_handle handle, void *semaphore)
{
	(void)value;
	(void)handle;
	sem_wait(semaphore);
}

void soak_removes_beside_blocked_table(const struct sizes *sizes, const struct variant *variant)
{
	sem_t may_return;

	require(sem_init(&may_return, 0, 0) == 0);
	hantab *blocked =
		create_table(&(hantab_options){ .destructor = block, .context = &may_return });

	use_briefly(blocked);
	soak_removes(sizes, variant);
	sem_post(&may_return);
	require_ok(hantab_destroy(blocked));
}

/* The backlog starts far over its limit. Inserts must still keep pace with the destructors. */
void soak_removes_after_clear(const struct sizes *sizes, const struct variant *variant)
{
	struct flood flood;

	flood_init(&flood, variant);
	for (; flood.other_values < CLEARED_ENTRIES; flood.other_values++)
		insert_number(flood.table, 0);
	require(hantab_clear(flood.table) == CLEARED_ENTRIES);
	flood_start(&flood, insert_and_remove);
	wait_until(values_destroyed >= DESTRUCTORS_TO_WATCH);
	double destroyed = (double)values_destroyed;

	show_at_most("destructors for each insert, at first",
		     destroyed / (double)flood_steps(&flood), 3);
	flood_finish(&flood, sizes);
}
