/* Copies of the library that share a thread's way into sections wait for each other's readers. */
#include <dlfcn.h>
#include <unistd.h>

#include <hantab.h>

#include "../common/children.h"
#include "../common/reader.h"
#include "../common/require.h"

static hantab_status (*ask)(bool must_remove);

static void check_against_a_reader(void)
{
	struct reader reader;

	start_inline_reader(&reader);
	require(ask(true) == HANTAB_ETIMEDOUT);
	stop_reader(&reader);
	require(ask(false) == HANTAB_OK);
}

int main(void)
{
	void *plugin = dlopen("tests/hosts/.libs/second_copy.so", RTLD_NOW);
	pid_t child;

	require(plugin);
	ask = (hantab_status(*)(bool))dlsym(plugin, "plugin_remove_and_ask");
	require(ask);
	check_against_a_reader();

	/* Both copies' handlers run, and neither forgets the section that is open. */
	hantab_read_lock();
	child = fork();
	require(child >= 0 && ask(true) == HANTAB_ETIMEDOUT);
	hantab_read_unlock();
	require(ask(false) == HANTAB_OK);
	check_against_a_reader();
	if (child != 0)
		require_child_succeeds(child);
	return 0;
}
