/* Each suite is the file of the same name. */
#ifndef TESTS_API_SUITES_H
#define TESTS_API_SUITES_H

#include "../support/fixture.h"

Suite *tables_suite(void);
Suite *entries_suite(void);
Suite *sections_suite(void);
Suite *references_suite(void);
Suite *capacity_suite(void);
Suite *destructors_suite(void);
Suite *callbacks_suite(void);
Suite *bad_input_suite(void);
Suite *trouble_suite(void);
Suite *closing_suite(void);
Suite *sharing_suite(void);
Suite *at_once_suite(void);
Suite *value_tables_suite(void);
Suite *batches_suite(void);
Suite *take_suite(void);
Suite *walks_suite(void);
Suite *ranges_suite(void);
Suite *layouts_suite(void);
Suite *determinism_suite(void);
Suite *keys_suite(void);
Suite *modify_suite(void);
Suite *prepare_suite(void);
Suite *replace_suite(void);
Suite *poll_suite(void);
Suite *options_suite(void);
Suite *descriptions_suite(void);
Suite *debug_suite(void);
Suite *defaults_suite(void);
Suite *old_values_suite(void);
Suite *kept_values_suite(void);
Suite *time_slice_suite(void);
Suite *shared_grace_periods_suite(void);
Suite *waiting_suite(void);
Suite *wait_statuses_suite(void);
Suite *holders_suite(void);
Suite *stalled_readers_suite(void);
Suite *collect_in_insert_suite(void);
Suite *chosen_handles_suite(void);
Suite *chosen_waits_suite(void);
Suite *modify_many_suite(void);

#endif
