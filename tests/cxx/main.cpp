#include "support.hpp"

int main()
{
	return run_suites({ values_suite(), tables_suite(), kinds_suite(), lifetimes_suite(),
			    endings_suite() });
}
