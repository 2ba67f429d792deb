/* Copies of the library that share a thread's way into sections wait for each other's readers. */
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hantab.h>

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
	int status;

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
	require(child == 0 || (waitpid(child, &status, 0) == child && status == 0));
	return 0;
}
