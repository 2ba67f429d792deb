/* Inline, for the programs that cannot link the fixture: those in C++, and the host of dlopen. */
#ifndef TESTS_RUNNER_H
#define TESTS_RUNNER_H

#include <check.h>
#include <stdlib.h>

/* Runs a list that ends with NULL, and returns the program's exit status. */
static inline int run_suites(Suite *const *suites)
{
	SRunner *runner = srunner_create(NULL);

	for (; *suites; suites++)
		srunner_add_suite(runner, *suites);
	srunner_run_all(runner, CK_ENV);

	int failed = srunner_ntests_failed(runner);

	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

#endif
