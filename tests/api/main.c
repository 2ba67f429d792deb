/* The suites that use only the public header. */
#include "suites.h"

int main(void)
{
	return run_suites((Suite *const[]){ tables_suite(),
					    entries_suite(),
					    sections_suite(),
					    references_suite(),
					    capacity_suite(),
					    destructors_suite(),
					    callbacks_suite(),
					    bad_input_suite(),
					    value_tables_suite(),
					    batches_suite(),
					    take_suite(),
					    walks_suite(),
					    layouts_suite(),
					    determinism_suite(),
					    keys_suite(),
					    modify_suite(),
					    prepare_suite(),
					    replace_suite(),
					    poll_suite(),
					    options_suite(),
					    descriptions_suite(),
					    debug_suite(),
					    old_values_suite(),
					    keep_one_value_suite(),
					    time_slice_suite(),
					    shared_grace_periods_suite(),
					    waiting_suite(),
					    wait_statuses_suite(),
					    holders_suite(),
					    stalled_readers_suite(),
					    collect_in_insert_suite(),
					    scans_suite(),
					    NULL });
}
