#include "support.hpp"

#include <vector>

#include "../support/runner.h"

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
	std::vector<Suite *> list(suites);

	list.push_back(nullptr);
	return run_suites(list.data());
}
