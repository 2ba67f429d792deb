/*
 * Workers resolve handles to jobs without a lock, while writers replace the jobs under them and
 * grow the table. A handle that has gone stale is refused; it never leads to freed memory.
 *
 * Usage: workers [seconds]
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <hantab.h>

enum {
	WORKERS = 2,
	WRITERS = 2,
	BOARD_SIZE = 1 << 16,
	BATCH = 1024,
	REPORTS = 10
};

struct job {
	uint32_t place; /* where on the board its handle is posted */
};

static hantab *jobs;

/* How the threads share handles. Only the first board_used places are in use. */
static _Atomic hantab_handle board[BOARD_SIZE];
static atomic_uint board_used = BOARD_SIZE >> (REPORTS - 1);

static atomic_bool stop;
static _Atomic uint64_t lookups, refused, wrong, created, destroyed;

static void require(bool ok, const char *problem)
{
	if (!ok) {
		fprintf(stderr, "workers: %s\n", problem);
		exit(EXIT_FAILURE);
	}
}

static void check(hantab_status status)
{
	require(status == HANTAB_OK, hantab_strerror(status));
}

static void pause_for(double seconds)
{
	struct timespec time = { .tv_sec = (time_t)seconds };

	time.tv_nsec = (long)((seconds - (double)time.tv_sec) * 1e9);
	nanosleep(&time, NULL);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static uint32_t random_below(uint32_t limit, uint64_t *state)
{
	*state = *state * UINT64_C(6364136223846793005) + 1;
	return (uint32_t)((*state >> 32) * limit >> 32);
}

/* The library calls this once no worker can still be looking at the job. */
static void destroy_job(void *job, hantab_handle handle, void *context)
{
	(void)handle;
	(void)context;
	free(job);
	destroyed++;
}

static void *run_worker(void *seed)
{
	uint64_t random = (uintptr_t)seed;

	while (!stop) {
		uint32_t used = board_used;
		uint64_t tried = 0;
		uint64_t stale = 0;

		hantab_read_lock();
		for (int i = 0; i < BATCH; i++) {
			uint32_t place = random_below(used, &random);
			hantab_handle handle = board[place];

			if (handle == HANTAB_NONE)
				continue;

			const struct job *job = hantab_get(jobs, handle);

			tried++;
			if (!job)
				stale++;
			else if (job->place != place) /* safe to read until the unlock */
				wrong++;
		}
		hantab_read_unlock();
		lookups += tried;
		refused += stale;
	}
	return NULL;
}

static void post_job(uint32_t place)
{
	struct job *job = malloc(sizeof *job);
	hantab_handle handle;

	require(job, "out of memory");
	job->place = place;
	check(hantab_insert(jobs, job, &handle));
	created++;
	/* Whatever was here before may be gone already: removing it again is harmless. */
	hantab_remove(jobs, atomic_exchange(&board[place], handle));
}

static void *run_writer(void *seed)
{
	uint64_t random = (uintptr_t)seed;

	while (!stop) {
		for (int i = 0; i < BATCH / 8; i++)
			post_job(random_below(board_used, &random));
		/* Cancel some jobs, and leave their handles on the board to go stale. */
		for (int i = 0; i < BATCH / 128; i++)
			hantab_remove(jobs, board[random_below(board_used, &random)]);
		pause_for(0.001);
	}
	return NULL;
}

/* Prints a line at each interval, and doubles the part of the board in use. */
static void watch(double seconds)
{
	double start = now();
	double before = start;
	uint64_t lookups_before = 0;

	printf("%7s %13s %14s %10s %10s\n", "time", "lookups/s", "stale refused", "live jobs",
	       "capacity");
	for (int i = 0; i < REPORTS; i++) {
		pause_for(seconds / REPORTS);

		double time = now();
		uint64_t total = lookups;

		printf("%5.1f s %11.1f M %14" PRIu64 " %10" PRIu64 " %10" PRIu64 "\n", time - start,
		       (double)(total - lookups_before) / (time - before) / 1e6, (uint64_t)refused,
		       hantab_count(jobs), hantab_stat(jobs, HANTAB_STAT_CAPACITY));
		fflush(stdout);
		before = time;
		lookups_before = total;
		if (board_used < BOARD_SIZE)
			board_used = 2 * board_used;
	}
}

int main(int argc, char **argv)
{
	char *rest = "";
	double seconds = argc > 1 ? strtod(argv[1], &rest) : 4;
	pthread_t threads[WORKERS + WRITERS];

	require(argc <= 2 && !*rest && seconds > 0 && seconds <= 86400,
		"usage: workers [seconds, up to a day]");
	check(hantab_create(&(hantab_options){ .name = "jobs", .destructor = destroy_job }, &jobs));
	printf("libhantab %s: %d workers resolve handles while %d writers insert and remove\n\n",
	       hantab_version(), WORKERS, WRITERS);

	for (uintptr_t i = 0; i < WORKERS + WRITERS; i++)
		require(!pthread_create(&threads[i], NULL, i < WORKERS ? run_worker : run_writer,
					(void *)i),
			"cannot start a thread");
	watch(seconds);
	stop = true;
	for (int i = 0; i < WORKERS + WRITERS; i++)
		pthread_join(threads[i], NULL);
	check(hantab_destroy(jobs));

	printf("\n%" PRIu64 " lookups: %" PRIu64 " stale handles refused, %" PRIu64
	       " wrong values\n",
	       (uint64_t)lookups, (uint64_t)refused, (uint64_t)wrong);
	printf("%" PRIu64 " values created %s %" PRIu64 " values destroyed\n", (uint64_t)created,
	       created == destroyed ? "=" : "!=", (uint64_t)destroyed);
	return created == destroyed && !wrong ? EXIT_SUCCESS : EXIT_FAILURE;
}
