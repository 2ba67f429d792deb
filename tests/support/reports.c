#include "reports.h"

#include <stdio.h>

#include "fixture.h"

char reports[8][2048];
size_t report_count;

void keep_report(const char *message, void *context)
{
	(void)context;
	expect(!strchr(message, '\n'));
	snprintf(reports[report_count++ % LENGTH(reports)], sizeof reports[0], "%s", message);
}
