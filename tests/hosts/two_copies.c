/* Copies of the library that share a thread's way into sections wait for each other's readers. */
#include <dlfcn.h>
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

int main(void)
{
	void *plugin = dlopen("tests/hosts/.libs/second_copy.so", RTLD_NOW);
	pthread_t reader = start_thread(stay_in_section, NULL);

	require(plugin);

	hantab_status (*ask)(void) = (hantab_status(*)(void))dlsym(plugin, "plugin_remove_and_ask");

	wait_until(is_inside);
	require(ask && ask() == HANTAB_ETIMEDOUT);
	may_leave = true;
	join_thread(reader);
	require(ask() == HANTAB_OK);
	return 0;
}
