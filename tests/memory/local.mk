if HAVE_CHECK
check_PROGRAMS += tests/memory/memory
TESTS += tests/memory/memory
endif

tests_memory_memory_SOURCES = \
	tests/memory/allocation_failures.c \
	tests/memory/backlog.c \
	tests/memory/backpressure.c \
	tests/memory/chosen_pages.c \
	tests/memory/generations.c \
	tests/memory/main.c \
	tests/memory/meter.c tests/memory/meter.h \
	tests/memory/numbers.c tests/memory/numbers.h \
	tests/memory/pauses.c tests/memory/pauses.h \
	tests/memory/shrink.c \
	tests/memory/suites.h
tests_memory_memory_CFLAGS = $(SUITE_CFLAGS)
tests_memory_memory_LDADD = $(SUITE_LIBS)
tests_memory_memory_LDFLAGS = -no-install

if HAVE_ASAN
check_PROGRAMS += tests/memory/reclaimed_copy
TESTS += tests/memory/reclaimed_copy.sh
endif
EXTRA_DIST += tests/memory/reclaimed_copy.sh
tests_memory_reclaimed_copy_CFLAGS = $(AM_CFLAGS) -fsanitize=address
tests_memory_reclaimed_copy_LDADD = $(COMMON_ARCHIVE) libhantab.la
tests_memory_reclaimed_copy_LDFLAGS = -no-install
