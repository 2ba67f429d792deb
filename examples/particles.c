/*
 * A particle pool in static memory: the table never calls malloc and starts no thread. The emitter
 * keeps each particle's key, so it alone can change or remove one. Everything else gets a 32-bit
 * ID, which is good for reading until the particle has gone.
 */
#include <stdio.h>

#include <hantab.h>

#include "require.h"

enum {
	CAPACITY = 64,
	FRAMES = 1000,
	LAUNCHES_PER_FRAME = 3
};

struct particle {
	int height, speed;
	int serial;
};

HANTAB_TYPED_VALUES(particle, struct particle);

static char memory[HANTAB_MEMORY_SIZE(CAPACITY, sizeof(struct particle), 0)];
static particle_table pool;

static particle_key keys[CAPACITY]; /* the emitter's, by index; zero where there is no particle */
static int launched, landed, dropped;

/* Returns the ID, or 0 if the pool is full. */
static uint32_t launch(int speed)
{
	struct particle particle = { .speed = speed, .serial = launched };
	particle_handle handle;
	hantab_status status = particle_insert(pool, &particle, &handle);

	if (status == HANTAB_EAGAIN) { /* the slots of landed particles are still to be freed */
		check(particle_collect(pool));
		status = particle_insert(pool, &particle, &handle);
	}
	if (status == HANTAB_EFULL) {
		dropped++;
		return 0;
	}
	check(status);
	check(particle_own(pool, handle, &keys[particle_index(pool, handle)]));
	launched++;
	return (uint32_t)handle.raw;
}

static void fall(struct particle *particle, void *unused)
{
	(void)unused;
	particle->height += particle->speed--;
}

static void move_particles(void)
{
	for (particle_key *key = keys; key < keys + CAPACITY; key++) {
		if (!key->value)
			continue;
		check(particle_key_modify(key, fall, NULL));
		if (key->value->height <= 0) {
			check(particle_key_remove(key));
			landed++;
		}
	}
}

/* A camera that has only the ID. Is the particle still in the air? */
static bool follow(uint32_t id, int serial)
{
	particle_handle handle = { id };
	struct particle seen;

	if (particle_copy_out(pool, handle, &seen) != HANTAB_OK)
		return false;
	require(seen.serial == serial, "the ID led to another particle");
	require(particle_remove(pool, handle) == HANTAB_EOWNED, "the camera removed a particle");
	return true;
}

int main(void)
{
	hantab_options options = {
		.memory = memory,
		.memory_size = sizeof memory,
		.max_capacity = CAPACITY,
		.index_bits = 6,
		.generation_bits = 26,
		.reuse = HANTAB_REUSE_WRAP, /* so that the pool never wears out */
	};
	int frames_followed = 0;

	check(particle_create(&options, &pool));

	uint32_t first = launch(10); /* ten frames up, and ten more in the air */

	for (int frame = 0; frame < FRAMES; frame++) {
		for (int i = 0; i < LAUNCHES_PER_FRAME; i++)
			launch(1 + (frame + i) % 24);
		move_particles();
		frames_followed += follow(first, 0);
	}
	require(frames_followed == 20, "the ID did not last as long as its particle");
	require(launched > 10 * CAPACITY, "slots were not reused");
	require(particle_count(pool) == (uint64_t)(launched - landed), "a particle was lost");

	check(particle_destroy(pool));
	printf("%d particles launched in %zu bytes; %d dropped while the pool was full\n", launched,
	       sizeof memory, dropped);
	return EXIT_SUCCESS;
}
