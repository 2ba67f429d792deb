/* The suites that use the library as it is installed. */
#include "suites.h"

int main(void)
{
	return run_suites((Suite *const[]){ tables_suite(), entries_suite(), sections_suite(),
					    references_suite(), capacity_suite(),
					    destructors_suite(), callbacks_suite(),
					    bad_input_suite(), NULL });
}
