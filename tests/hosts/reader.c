#include "reader.h"

#include <stdatomic.h>

#include <hantab.h>

#include "../common/clock.h"
#include "../common/require.h"
#include "../common/threads.h"

static atomic_bool is_inside, may_leave;

static void *stay_in_section(void *unused)
{
	hantab_read_lock();
	is_inside = true;
	wait_until(may_leave);
	hantab_read_unlock();
	return unused;
}

pthread_t stall_reader(void)
{
	pthread_t reader;

	is_inside = may_leave = false;
	reader = start_thread(stay_in_section, NULL);
	wait_until(is_inside);
	return reader;
}

void let_reader_leave(void)
{
	may_leave = true;
}

void end_stalled_reader(pthread_t reader)
{
	let_reader_leave();
	join_thread(reader);
}
