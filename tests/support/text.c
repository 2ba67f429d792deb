#include "text.h"

#include <string.h>

#include "fixture.h"

enum {
	LONGEST_TEXT = 256,
	UNTOUCHED = '#'
};

size_t count_lines(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += *text == '\n';
	return count;
}

/* A duration in the text may grow between calls, so this compares lengths only. */
void assert_cuts_as_snprintf(int (*describe)(char *buffer, size_t size))
{
	char whole[LONGEST_TEXT], cut[LONGEST_TEXT];
	int length = describe(whole, sizeof whole);

	ck_assert_int_gt(length, 0);
	ck_assert_uint_eq(length, strlen(whole));
	ck_assert_int_ge(describe(NULL, 0), length);
	ck_assert_int_ge(describe(NULL, sizeof cut), length);
	for (size_t size = 0; size <= (size_t)length + 1; size++) {
		memset(cut, UNTOUCHED, sizeof cut);
		ck_assert_int_ge(describe(cut, size), length);
		ck_assert(is_filled(cut + size, sizeof cut - size, UNTOUCHED));
		ck_assert(size == 0 || strnlen(cut, size) == size - 1);
	}
}
