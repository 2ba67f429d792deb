/* Each suite is the file of the same name. */
#ifndef TESTS_INTERNALS_SUITES_H
#define TESTS_INTERNALS_SUITES_H

#include "../support/fixture.h"

Suite *stealing_suite(void);
Suite *owners_suite(void);
Suite *rare_states_suite(void);
Suite *untouched_suite(void);

#endif
