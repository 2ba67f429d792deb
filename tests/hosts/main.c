#include "cases.h"

int main(int argc, char **argv)
{
	static const struct host_case *const lists[] = { main_exit_cases,  scheduling_cases,
							 stack_cases,	   workers_cases,
							 reserve_cases,	   small_tables_cases,
							 exiting_cases,	   forking_cases,
							 fork_locks_cases, NULL };

	(void)argc;
	return run_cases(argv, lists);
}
