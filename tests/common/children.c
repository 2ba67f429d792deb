#include "children.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "require.h"

int wait_for_child(pid_t child)
{
	int status;

	require(child > 0 && waitpid(child, &status, 0) == child);
	return status;
}

static void require_success(int status)
{
	if (WIFSIGNALED(status))
		fail("a child died of signal %d", WTERMSIG(status));
	if (status != 0)
		fail("a child exited with %d", WEXITSTATUS(status));
}

void require_child_succeeds(pid_t child)
{
	require_success(wait_for_child(child));
}

int status_of_child(void (*run)(void))
{
	pid_t child = fork();

	if (child == 0) {
		run();
		_exit(EXIT_SUCCESS);
	}
	return wait_for_child(child);
}

void run_in_child(void (*run)(void))
{
	require_success(status_of_child(run));
}
