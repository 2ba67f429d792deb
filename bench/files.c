#include "measures.h"

#include <errno.h>
#include <fcntl.h>
#include <hantab.h>
#include <sys/resource.h>
#include <unistd.h>

#include "busy_reader.h"
#include "system.h"

enum {
	DESCRIPTORS = 1024,
	FILES_PER_MILLISECOND = 80,
	/* A table could also avoid EMFILE by slowing its inserts, so the run has a deadline. */
	SPARE_MILLISECONDS = 50
};

/* Returns the old limit. */
static rlim_t limit_descriptors(rlim_t most)
{
	struct rlimit old;

	if (getrlimit(RLIMIT_NOFILE, &old) != 0 ||
	    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ most, old.rlim_max }) != 0)
		fail("cannot set the limit on descriptors: %m");
	return old.rlim_cur;
}

static void close_file(void *descriptor, hantab_handle handle, void *closed)
{
	(void)handle;
	*(uint64_t *)closed += close((int)(intptr_t)descriptor) == 0;
}

/* False on EMFILE. */
static bool use_one_file(const struct trial *trial, hantab *table)
{
	intptr_t descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
	hantab_handle handle;

	if (descriptor < 0 && errno != EMFILE)
		fail("cannot open /dev/null: %m");
	if (descriptor < 0)
		return false;
	trial_expect(trial, "insert", hantab_insert(table, (void *)descriptor, &handle), HANTAB_OK);
	trial_expect(trial, "remove", hantab_remove(table, handle), HANTAB_OK);
	return true;
}

/* Each millisecond it opens that millisecond's share, and sleeps. Returns how many it opened. */
static uint64_t use_files(const struct trial *trial, hantab *table, bool *ran_out)
{
	uint64_t start = nanoseconds(CLOCK_MONOTONIC);
	uint64_t deadline =
		start + (trial->entries / FILES_PER_MILLISECOND + SPARE_MILLISECONDS) * NS_PER_MS;
	uint64_t opened = 0;

	for (size_t i = 0; i < trial->entries; i++) {
		uint64_t due = start + i / FILES_PER_MILLISECOND * NS_PER_MS;
		uint64_t now = nanoseconds(CLOCK_MONOTONIC);

		if (now > deadline)
			break;
		if (now < due)
			sleep_nanoseconds(due - now);
		if (use_one_file(trial, table))
			opened++;
		else
			*ran_out = true;
	}
	return opened;
}

struct sample measure_lost_files(const struct trial *trial)
{
	rlim_t old_limit = limit_descriptors(DESCRIPTORS);
	uint64_t closed = 0;
	hantab_options options = { .destructor = close_file, .context = &closed };
	struct busy_reader reader;
	hantab *table;
	bool ran_out = false;

	/* The kernel stalls for milliseconds to grow its table of descriptors, so do that first. */
	close(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, DESCRIPTORS - 1));
	trial_expect(trial, "create", hantab_create(&options, &table), HANTAB_OK);
	busy_reader_start(&reader, trial);
	uint64_t opened = use_files(trial, table, &ran_out);

	busy_reader_stop(&reader);
	trial_expect(trial, "destroy", hantab_destroy(table), HANTAB_OK);
	trial_expect(trial, "files closed", closed, opened);
	limit_descriptors(old_limit);
	return (struct sample){ .value = (double)(trial->entries - opened), .ran_out = ran_out };
}
