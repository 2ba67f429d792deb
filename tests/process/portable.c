/* The suites that also run under an emulator. */
#include "process.h"

int main(void)
{
	return run_suites((Suite *const[]){
		frozen_writer_suite(), signal_handler_suite(), cancellation_suite(),
		thread_exit_suite(), urcu_bp_host_suite(), urcu_memb_host_suite(),
		interrupted_waits_suite(), stall_reports_suite(), cached_slots_suite(), NULL });
}
