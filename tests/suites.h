/* Each suite is the file of the same name. */
#ifndef TESTS_SUITES_H
#define TESTS_SUITES_H

#include "support.h"

/* In tests/interface. */
Suite *tables_suite(void);
Suite *entries_suite(void);
Suite *sections_suite(void);
Suite *references_suite(void);
Suite *capacity_suite(void);
Suite *borrowing_suite(void);
Suite *destructors_suite(void);
Suite *callbacks_suite(void);
Suite *bad_input_suite(void);
Suite *value_tables_suite(void);
Suite *batches_suite(void);
Suite *take_suite(void);
Suite *walks_suite(void);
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
Suite *rare_states_suite(void);

/* In tests/resources. */
Suite *no_memory_suite(void);
Suite *library_thread_suite(void);
Suite *heapless_suite(void);
Suite *allocator_suite(void);
Suite *grace_periods_suite(void);

#endif
