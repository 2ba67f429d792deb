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
Suite *destructors_suite(void);
Suite *callbacks_suite(void);
Suite *bad_input_suite(void);

/* In tests/resources. */
Suite *no_memory_suite(void);
Suite *library_thread_suite(void);

#endif
