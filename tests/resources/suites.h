/* Each suite is the file of the same name. */
#ifndef TESTS_RESOURCES_SUITES_H
#define TESTS_RESOURCES_SUITES_H

#include "../support/fixture.h"

Suite *no_memory_suite(void);
Suite *library_thread_suite(void);
Suite *heapless_suite(void);
Suite *allocator_suite(void);
Suite *grace_periods_suite(void);
Suite *own_thread_suite(void);
Suite *pace_suite(void);

#endif
