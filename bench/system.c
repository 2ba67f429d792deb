#include "system.h"

#include <sched.h>
#include <unistd.h>

/* Those of the main thread, which is never pinned. */
static cpu_set_t allowed_cpus(void)
{
	cpu_set_t cpus;

	if (sched_getaffinity(getpid(), sizeof cpus, &cpus) != 0)
		fail("cannot list the CPUs: %m");
	return cpus;
}

unsigned cpu_count(void)
{
	cpu_set_t cpus = allowed_cpus();

	return (unsigned)CPU_COUNT(&cpus);
}

void pin_to_cpu(unsigned nth)
{
	cpu_set_t cpus = allowed_cpus();
	unsigned skip = nth % (unsigned)CPU_COUNT(&cpus);
	int cpu = 0;

	while (!CPU_ISSET(cpu, &cpus) || skip-- > 0)
		cpu++;
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof cpus, &cpus) != 0)
		fail("cannot pin a thread to CPU %d: %m", cpu);
}
