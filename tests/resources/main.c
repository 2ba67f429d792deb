/* The suites that watch, and refuse, what the library asks of the system: see system.h. */
#include "suites.h"

int main(void)
{
	return run_suites((Suite *const[]){
		no_memory_suite(), library_thread_suite(), heapless_suite(), allocator_suite(),
		grace_periods_suite(), own_thread_suite(), pace_suite(), NULL });
}
