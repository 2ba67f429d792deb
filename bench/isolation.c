#include "isolation.h"

#include <sys/wait.h>
#include <unistd.h>

#include "system.h"

struct sample measure_in_child(const struct trial *trial)
{
	struct sample sample = { 0 };
	int ends[2];

	if (pipe(ends) != 0)
		fail("cannot make a pipe: %m");
	pid_t child = fork();

	if (child < 0)
		fail("cannot fork: %m");
	if (child == 0) {
		sample = trial->workload->measure(trial);
		_exit(write(ends[1], &sample, sizeof sample) != sizeof sample);
	}
	close(ends[1]);
	if (read(ends[0], &sample, sizeof sample) != sizeof sample)
		fail("%s did not finish %s", trial->contender->name, trial->workload->name);
	close(ends[0]);
	waitpid(child, NULL, 0);
	return sample;
}
