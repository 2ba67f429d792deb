#include "checkers.h"

int main(void)
{
	return run_suites(
		(Suite *const[]){ corruption_suite(), histories_suite(), recorded_suite(), NULL });
}
