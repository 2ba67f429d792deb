/* The suites that reach into a table through the library's private headers. */
#include "suites.h"

int main(void)
{
	return run_suites((Suite *const[]){ stealing_suite(), owners_suite(), rare_states_suite(),
					    untouched_suite(), NULL });
}
