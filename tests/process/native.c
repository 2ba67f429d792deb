/* The suites that need the kernel's own fork, exec and signal delivery, which qemu-user lacks. */
#include "process.h"

int main(void)
{
	return run_suites((Suite *const[]){ fork_suite(), exit_suite(), host_signals_suite(),
					    addr2line_suite(), fork_reclaiming_suite(),
					    fork_stripes_suite(), sleeps_suite(),
					    denied_calls_suite(), NULL });
}
