/* For the calls that describe something in several lines. */
#ifndef TESTS_TEXT_H
#define TESTS_TEXT_H

#include <stddef.h>

size_t count_lines(const char *text);

/* Tries every size of buffer. The text must be short, and may not shrink meanwhile. */
void assert_cuts_as_snprintf(int (*describe)(char *buffer, size_t size));

#endif
