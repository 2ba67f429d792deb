#include "threads.h"

#include <dirent.h>
#include <string.h>

#include "require.h"

enum {
	SMALL_STACK_BYTES = 256 * 1024
};

static pthread_t start_with(const pthread_attr_t *attributes, void *(*run)(void *), void *arg)
{
	pthread_t thread;
	int error = pthread_create(&thread, attributes, run, arg);

	if (error)
		fail("cannot start a thread: %s", strerror(error));
	return thread;
}

pthread_t start_thread(void *(*run)(void *), void *arg)
{
	return start_with(NULL, run, arg);
}

pthread_t start_small_thread(void *(*run)(void *), void *arg)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES);
	thread = start_with(&attributes, run, arg);
	pthread_attr_destroy(&attributes);
	return thread;
}

void *join_thread(pthread_t thread)
{
	void *result;

	require(pthread_join(thread, &result) == 0);
	return result;
}

unsigned count_threads(void)
{
	DIR *tasks = opendir("/proc/self/task");
	unsigned count = 0;

	require(tasks);
	for (const struct dirent *task; (task = readdir(tasks));)
		count += task->d_name[0] != '.';
	closedir(tasks);
	return count;
}
