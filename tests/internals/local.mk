if HAVE_CHECK
check_PROGRAMS += tests/internals/internals
TESTS += tests/internals/internals
endif

tests_internals_internals_SOURCES = \
	$(test_support) \
	tests/internals/borrowing.c \
	tests/internals/main.c \
	tests/internals/rare_states.c \
	tests/internals/suites.h
tests_internals_internals_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_internals_internals_LDADD = libhantab.la $(CHECK_LIBS)
tests_internals_internals_LDFLAGS = -no-install
