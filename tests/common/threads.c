#include "threads.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

enum run_state run_state_of(pid_t id)
{
	char path[64];
	char line[128]; /* the start of "ID (NAME) STATE NUMBERS..." */

	snprintf(path, sizeof path, "/proc/self/task/%d/stat", id);
	FILE *file = fopen(path, "re");

	if (!file) {
		require(errno == ENOENT || errno == ESRCH);
		return THREAD_ENDED;
	}
	const char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;

	fclose(file);
	if (!name_end)
		return THREAD_ENDED;
	return name_end[2] == 'S' ? THREAD_ASLEEP : THREAD_AWAKE;
}

static unsigned count_threads_that(bool (*match)(pid_t id))
{
	DIR *tasks = opendir("/proc/self/task");
	unsigned count = 0;

	require(tasks);
	for (const struct dirent *task; (task = readdir(tasks));)
		count += task->d_name[0] != '.' && match((pid_t)strtol(task->d_name, NULL, 10));
	closedir(tasks);
	return count;
}

static bool is_another_and_awake(pid_t id)
{
	return id != gettid() && run_state_of(id) == THREAD_AWAKE;
}

bool other_threads_are_asleep(void)
{
	return count_threads_that(is_another_and_awake) == 0;
}

static bool has_not_ended(pid_t id)
{
	return run_state_of(id) != THREAD_ENDED;
}

unsigned count_threads(void)
{
	return count_threads_that(has_not_ended);
}

uint64_t status_number(pid_t id, const char *label)
{
	char line[256];
	FILE *file;

	snprintf(line, sizeof line, "/proc/self/task/%d/status", id);
	file = fopen(line, "re");
	require(file);
	do
		require(fgets(line, sizeof line, file));
	while (strncmp(line, label, strlen(label)) != 0);
	fclose(file);
	return strtoull(line + strlen(label), NULL, 10);
}

unsigned long count_sleeps_of(pid_t id)
{
	return (unsigned long)status_number(id, "voluntary_ctxt_switches:");
}
