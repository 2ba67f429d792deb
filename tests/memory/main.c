/* Memory follows load. What needs millions of entries, or minutes, is in stress/soak. */
#include "suites.h"

int main(void)
{
	return run_suites((Suite *const[]){ shrink_suite(), generations_suite(), backlog_suite(),
					    allocation_failures_suite(), backpressure_suite(),
					    chosen_pages_suite(), NULL });
}
