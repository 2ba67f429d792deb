if HAVE_CHECK
check_PROGRAMS += tests/internals/internals
TESTS += tests/internals/internals
endif

tests_internals_internals_SOURCES = \
	tests/internals/main.c \
	tests/internals/owners.c \
	tests/internals/rare_states.c \
	tests/internals/stealing.c \
	tests/internals/suites.h \
	tests/internals/untouched.c
tests_internals_internals_CFLAGS = $(SUITE_CFLAGS)
tests_internals_internals_LDADD = $(SUITE_LIBS)
tests_internals_internals_LDFLAGS = -no-install
