/* Ending a program with a message. Not for Check suites: check.h has a fail of its own. */
#ifndef COMMON_FAIL_H
#define COMMON_FAIL_H

/* Runs no exit handler, because other threads may still be at work. */
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);

#endif
