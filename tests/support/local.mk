# What a program of Check suites is built with. Private headers must be as the library saw them.
SUITE_CFLAGS = $(AM_CFLAGS) $(LIBRARY_CHECKS) $(CHECK_CFLAGS)
SUITE_ARCHIVES = tests/support/libsupport.a $(COMMON_ARCHIVE)
SUITE_LIBS = $(SUITE_ARCHIVES) $(CHECKED_LIBRARY) $(CHECK_LIBS)

if HAVE_CHECK
check_LIBRARIES += tests/support/libsupport.a
endif

tests_support_libsupport_a_SOURCES = \
	tests/support/background.c tests/support/background.h \
	tests/support/chosen.h \
	tests/support/fixture.c tests/support/fixture.h \
	tests/support/gate.c tests/support/gate.h \
	tests/support/insides.h \
	tests/support/ready_values.c tests/support/ready_values.h \
	tests/support/reports.c tests/support/reports.h \
	tests/support/runner.h \
	tests/support/text.c tests/support/text.h \
	tests/support/wait_cases.c tests/support/wait_cases.h \
	tests/support/waits.c tests/support/waits.h
tests_support_libsupport_a_CFLAGS = $(SUITE_CFLAGS)
