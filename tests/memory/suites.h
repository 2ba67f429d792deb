/* Each suite is the file of the same name. */
#ifndef TESTS_MEMORY_SUITES_H
#define TESTS_MEMORY_SUITES_H

#include "../support/fixture.h"

Suite *shrink_suite(void);
Suite *generations_suite(void);
Suite *backlog_suite(void);
Suite *allocation_failures_suite(void);
Suite *chosen_pages_suite(void);
Suite *backpressure_suite(void);

#endif
