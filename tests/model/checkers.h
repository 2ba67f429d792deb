/* The suites of tests/model/checkers. Each is the file of the same name. */
#ifndef TESTS_CHECKERS_H
#define TESTS_CHECKERS_H

#include "../support/fixture.h"

Suite *corruption_suite(void);
Suite *histories_suite(void);
Suite *recorded_suite(void);

#endif
