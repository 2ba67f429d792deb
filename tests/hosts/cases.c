#include "cases.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/length.h"

enum {
	MOST_CASES = 64,
	SKIPPED = 77,
	TIMEOUT_SECONDS = 60
};

void skip_case(const char *reason)
{
	fprintf(stderr, "skipped: %s\n", reason);
	_exit(SKIPPED);
}

void skip_without_glibc(const char *reason)
{
	if (!HAS_GLIBC)
		skip_case(reason);
}

/* In a process group of its own, so that a timeout ends its children too. */
static pid_t start_case(const char *program, const char *name)
{
	pid_t child = fork();

	require(child >= 0);
	if (child == 0) {
		setpgid(0, 0);
		execl("/proc/self/exe", program, name, (char *)NULL);
		fail("cannot execute itself");
	}
	return child;
}

static bool finish_case(pid_t child, const char *name, double deadline)
{
	int status;

	while (waitpid(child, &status, WNOHANG) != child) {
		if (seconds_on(CLOCK_MONOTONIC) > deadline)
			kill(-child, SIGKILL);
		sleep_nanoseconds(NS_PER_MS);
	}
	if (WIFSIGNALED(status)) {
		printf("FAIL: %s: %s\n", name,
		       WTERMSIG(status) == SIGKILL ? "timed out" : strsignal(WTERMSIG(status)));
		return false;
	}
	if (WEXITSTATUS(status) == SKIPPED) {
		printf("SKIP: %s\n", name);
		return true;
	}
	printf("%s: %s\n", status == 0 ? "PASS" : "FAIL", name);
	return status == 0;
}

static int run_all(const char *program, const struct host_case *cases, size_t count)
{
	double deadline = seconds_on(CLOCK_MONOTONIC) + TIMEOUT_SECONDS;
	pid_t children[MOST_CASES];
	bool passed = true;

	for (size_t i = 0; i < count; i++)
		children[i] = start_case(program, cases[i].name);
	for (size_t i = 0; i < count; i++)
		passed &= finish_case(children[i], cases[i].name, deadline);
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Runs the case that the argument names, or else all at once. */
int main(int argc, char **argv)
{
	static const struct host_case *const lists[] = { main_exit_cases,  scheduling_cases,
							 stack_cases,	   workers_cases,
							 reserve_cases,	   small_tables_cases,
							 exiting_cases,	   forking_cases,
							 fork_locks_cases, sandbox_cases };
	struct host_case cases[MOST_CASES];
	size_t count = 0;

	for (size_t i = 0; i < LENGTH(lists); i++) {
		for (const struct host_case *next = lists[i]; next->name; next++) {
			require(count < MOST_CASES);
			cases[count++] = *next;
		}
	}
	if (argc < 2)
		return run_all(argv[0], cases, count);
	for (size_t i = 0; i < count; i++) {
		if (strcmp(cases[i].name, argv[1]) == 0) {
			cases[i].run();
			return EXIT_SUCCESS;
		}
	}
	fail("no case is named %s", argv[1]);
}
