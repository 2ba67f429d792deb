/*
 * A saved game. Creatures hold each other's handles, and some hold the handle of one that has died.
 * "world save FILE" plays for a while and saves. "world load FILE" goes on in another process,
 * where every stored handle must mean what it meant before.
 */
#include <stdio.h>
#include <string.h>

#include <hantab.h>

#include "require.h"

enum {
	MOST_CREATURES = 1000,
	BIRTHS = 600,
	PURSE = 100
};

struct creature {
	hantab_handle rival;
	int serial, rival_serial;
	int gold;
	bool rival_has_died; /* only for checking the load */
};

HANTAB_TYPED_VALUES(creature, struct creature);

/* The file is a header, and then a record for each index. Both are in this machine's layout. */
struct header {
	uint64_t first_generation, index_limit;
};

struct record {
	creature_handle latest;
	uint32_t is_alive;
	struct creature creature;
};

static creature_table world;

/* ---- Saving and loading ---- */

/* No other thread may write to the table meanwhile. */
static void save(FILE *file)
{
	struct header header = { creature_stat(world, HANTAB_STAT_FIRST_GENERATION),
				 creature_stat(world, HANTAB_STAT_INDEX_LIMIT) };

	require(fwrite(&header, sizeof header, 1, file) == 1, "cannot write the file");
	for (uint64_t index = 0; index < header.index_limit; index++) {
		struct record record = { .latest = creature_latest(world, index) };

		record.is_alive =
			creature_copy_out(world, record.latest, &record.creature) == HANTAB_OK;
		require(fwrite(&record, sizeof record, 1, file) == 1, "cannot write the file");
	}
}

static void load(FILE *file)
{
	hantab_options options = { .flags = HANTAB_CHOSEN_HANDLES, .max_capacity = MOST_CREATURES };
	struct header header;

	require(fread(&header, sizeof header, 1, file) == 1, "the file is too short");
	options.first_generation = header.first_generation;
	check(creature_create(&options, &world));
	for (uint64_t index = 0; index < header.index_limit; index++) {
		struct record record;

		require(fread(&record, sizeof record, 1, file) == 1, "the file is too short");
		if (record.is_alive)
			check(creature_insert_at(world, record.latest, &record.creature, 0));
		else if (record.latest.raw != HANTAB_NONE) /* so that it is never issued again */
			check(creature_set_latest(world, record.latest, 0));
	}
	check(creature_start_issuing(world));
	check(creature_shrink(world));
}

/* ---- The game ---- */

static void rob(struct creature *const *pair, void *unused)
{
	int loot = pair[1]->gold / 2;

	(void)unused;
	pair[0]->gold += loot;
	pair[1]->gold -= loot;
}

static void note_death(struct creature *creature, void *unused)
{
	(void)unused;
	creature->rival_has_died = true;
}

/* Each newborn robs the one before it, and every third time that one dies. */
static void play(int first_serial)
{
	creature_handle pair[2] = { 0 }; /* the newborn and its rival */

	for (int serial = first_serial; serial < first_serial + BIRTHS; serial++) {
		struct creature newborn = { pair[1].raw, serial, serial - 1, PURSE, false };

		check(creature_insert(world, &newborn, &pair[0]));
		if (creature_modify_many(world, pair, 2, rob, NULL) == HANTAB_OK &&
		    serial % 3 == 0) {
			check(creature_remove(world, pair[1]));
			check(creature_modify(world, pair[0], note_death, NULL));
			check(creature_collect(world));
		}
		pair[1] = pair[0];
	}
}

static void check_rivals(void)
{
	int living = 0, dead = 0;

	hantab_read_lock();
	for (creature_scan scan = { 0 }; creature_scan_next(world, &scan);) {
		const struct creature *rival =
			creature_get(world, (creature_handle){ scan.value->rival });

		if (scan.value->rival == HANTAB_NONE)
			continue;
		require(!rival == scan.value->rival_has_died, "a rival died, or came back to life");
		require(!rival || rival->serial == scan.value->rival_serial, "a handle led astray");
		living += rival != NULL;
		dead += rival == NULL;
	}
	hantab_read_unlock();
	require(living > 0 && dead > 0, "the world is too empty");
	printf("%d rivals are alive, and %d are dead\n", living, dead);
}

int main(int argc, char **argv)
{
	bool saves = argc == 3 && strcmp(argv[1], "save") == 0;

	require(saves || (argc == 3 && strcmp(argv[1], "load") == 0),
		"usage: world save|load FILE");

	FILE *file = fopen(argv[2], saves ? "wbe" : "rbe");

	if (!file)
		err(EXIT_FAILURE, "%s", argv[2]);
	if (saves) {
		check(creature_create(&(hantab_options){ .max_capacity = MOST_CREATURES }, &world));
		play(0);
		save(file);
	} else {
		load(file);
		check_rivals();
		play(BIRTHS); /* takes the slots of the dead, under new handles */
	}
	check_rivals();
	check_call(fclose(file), argv[2]);
	check(creature_destroy(world));
	return EXIT_SUCCESS;
}
