#include "support.hpp"

#include <cstdlib>

Suite *make_suite(const char *name, std::initializer_list<const TTest *> tests)
{
	Suite *suite = suite_create(name);
	TCase *all = tcase_create(name);

	tcase_set_timeout(all, 60);
	for (const TTest *test : tests)
		tcase_add_test(all, test);
	suite_add_tcase(suite, all);
	return suite;
}

int run_suites(std::initializer_list<Suite *> suites)
{
	SRunner *runner = srunner_create(nullptr);

	for (Suite *suite : suites)
		srunner_add_suite(runner, suite);
	srunner_run_all(runner, CK_ENV);

	int failed = srunner_ntests_failed(runner);

	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
