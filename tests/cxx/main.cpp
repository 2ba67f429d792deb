#include <cstdlib>

#include "support.hpp"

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

int main()
{
	SRunner *runner = srunner_create(values_suite());

	srunner_add_suite(runner, tables_suite());
	srunner_add_suite(runner, lifetimes_suite());
	srunner_run_all(runner, CK_ENV);

	int failed = srunner_ntests_failed(runner);

	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
