/* Keeps what a debug table reports. */
#ifndef TESTS_REPORTS_H
#define TESTS_REPORTS_H

#include <string.h>

extern char reports[8][2048];
extern size_t report_count;

void keep_report(const char *message, void *context);

#define assert_contains(text, part) \
	ck_assert_msg(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)

#endif
