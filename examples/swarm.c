/*
 * A parallel update of all entities. In each frame the threads split the table's indexes among
 * themselves, and each moves the bees in its range. Between frames some die, and others hatch.
 */
#include <pthread.h>
#include <stdio.h>

#include <hantab.h>

#include "require.h"

enum {
	THREADS = 4,
	FRAMES = 50,
	HATCHED_PER_FRAME = 1000
};

struct bee {
	int distance, speed;
	int first_frame, last_frame;
};

HANTAB_TYPED_VALUES(bee, struct bee);

static bee_table swarm;
static pthread_barrier_t barrier;
static uint64_t index_limit; /* read once a frame, so that all the threads split the same number */

/* No bee is in two ranges, and nothing else reads one meanwhile, so the writes need no lock. */
static void move_share(unsigned thread)
{
	bee_scan scan = bee_scan_range(index_limit * thread / THREADS,
				       index_limit * (thread + 1) / THREADS);

	hantab_read_lock();
	while (bee_scan_next(swarm, &scan))
		scan.value->distance += scan.value->speed;
	hantab_read_unlock();
}

/* Every thread calls this once a frame. It returns when all the bees have moved. */
static void move_all(unsigned thread)
{
	pthread_barrier_wait(&barrier);
	move_share(thread);
	pthread_barrier_wait(&barrier);
}

static void *help(void *thread)
{
	for (int frame = 0; frame < FRAMES; frame++)
		move_all(*(const unsigned *)thread);
	return NULL;
}

static void hatch(int frame)
{
	for (int i = 0; i < HATCHED_PER_FRAME; i++) {
		struct bee bee = { 0, 1 + i % 7, frame, frame + i % 40 };
		bee_handle handle;

		check(bee_insert(swarm, &bee, &handle));
	}
}

static void check_and_bury(int frame)
{
	hantab_read_lock();
	for (bee_scan scan = { 0 }; bee_scan_next(swarm, &scan);) {
		const struct bee *bee = scan.value;

		require(bee->distance == bee->speed * (frame + 1 - bee->first_frame),
			"a bee was left out, or moved twice");
		if (bee->last_frame == frame)
			check(bee_remove(swarm, scan.handle));
	}
	hantab_read_unlock();
}

int main(void)
{
	pthread_t helpers[THREADS];
	unsigned numbers[THREADS];

	check(bee_create(NULL, &swarm));
	require(pthread_barrier_init(&barrier, NULL, THREADS) == 0, "cannot make a barrier");
	for (unsigned i = 1; i < THREADS; i++) {
		numbers[i] = i;
		require(pthread_create(&helpers[i], NULL, help, &numbers[i]) == 0,
			"cannot start a thread");
	}
	for (int frame = 0; frame < FRAMES; frame++) {
		hatch(frame);
		index_limit = bee_stat(swarm, HANTAB_STAT_INDEX_LIMIT);
		move_all(0);
		check_and_bury(frame);
	}
	for (unsigned i = 1; i < THREADS; i++)
		pthread_join(helpers[i], NULL);
	pthread_barrier_destroy(&barrier);

	printf("%d threads moved the swarm for %d frames; %d bees are left\n", THREADS, FRAMES,
	       (int)bee_count(swarm));
	check(bee_destroy(swarm));
	return EXIT_SUCCESS;
}
