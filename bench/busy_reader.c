#include "busy_reader.h"

#include <hantab.h>

#include "../tests/common/threads.h"
#include "system.h"

static void *keep_reading(void *argument)
{
	struct busy_reader *reader = argument;

	pin_to_cpu(reader->cpu);
	while (!atomic_load(&reader->must_stop)) {
		hantab_read_lock();
		uint64_t end = nanoseconds(CLOCK_MONOTONIC) + SECTION_MICROSECONDS * NS_PER_US;

		atomic_store(&reader->is_reading, true);
		while (nanoseconds(CLOCK_MONOTONIC) < end)
			continue;
		hantab_read_unlock();
	}
	return NULL;
}

void busy_reader_start(struct busy_reader *reader, const struct trial *trial)
{
	*reader = (struct busy_reader){ .cpu = (unsigned)trial->seed };
	reader->thread = start_thread(keep_reading, reader);
	wait_until(atomic_load(&reader->is_reading));
}

void busy_reader_stop(struct busy_reader *reader)
{
	atomic_store(&reader->must_stop, true);
	join_thread(reader->thread);
}
