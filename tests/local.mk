if HAVE_CHECK
check_PROGRAMS += tests/interface tests/resources
TESTS += tests/interface tests/resources

# The harness counts programs; Check's own totals count the tests in them.
check-local: check-TESTS
	@grep -s 'Checks: ' $(TEST_LOGS) /dev/null | sed 's/\.log:/: /'
else
check-local:
	@echo 'make check needs Check: install the Debian package check, then configure again' >&2
	@exit 1
endif

test_support = tests/insides.h tests/invariants.c tests/invariants.h tests/suites.h \
	tests/support.c tests/support.h

tests_interface_SOURCES = \
	$(test_support) \
	tests/bad_input.c \
	tests/batches.c \
	tests/borrowing.c \
	tests/callbacks.c \
	tests/capacity.c \
	tests/debug.c \
	tests/descriptions.c \
	tests/destructors.c \
	tests/determinism.c \
	tests/entries.c \
	tests/interface.c \
	tests/keys.c \
	tests/layouts.c \
	tests/modify.c \
	tests/options.c \
	tests/poll.c \
	tests/prepare.c \
	tests/rare_states.c \
	tests/references.c \
	tests/replace.c \
	tests/reports.c \
	tests/reports.h \
	tests/sections.c \
	tests/tables.c \
	tests/take.c \
	tests/value_tables.c \
	tests/walks.c
tests_interface_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_interface_LDADD = libhantab.la $(CHECK_LIBS)
# Exported, so that debug reports can name the functions in it.
tests_interface_LDFLAGS = -no-install -export-dynamic

# The library is compiled in, because --wrap does not reach into a shared one.
tests_resources_SOURCES = \
	$(test_support) \
	src/hantab.c \
	tests/allocator.c \
	tests/grace_periods.c \
	tests/heapless.c \
	tests/library_thread.c \
	tests/no_memory.c \
	tests/resources.c \
	tests/system.c \
	tests/system.h
tests_resources_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS) $(URCU_CFLAGS)
tests_resources_LDADD = $(URCU_LIBS) $(CHECK_LIBS)
tests_resources_LDFLAGS = \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=posix_memalign \
	-Wl,--wrap=strdup,--wrap=mmap,--wrap=mmap64,--wrap=pthread_create,--wrap=pthread_join \
	-Wl,--wrap=urcu_bp_synchronize_rcu

if HAVE_ASAN
check_PROGRAMS += tests/reclaimed_copy
TESTS += tests/reclaimed_copy.sh
endif
EXTRA_DIST += tests/reclaimed_copy.sh
tests_reclaimed_copy_CFLAGS = $(AM_CFLAGS) -fsanitize=address
tests_reclaimed_copy_LDADD = libhantab.la
tests_reclaimed_copy_LDFLAGS = -no-install

EXTRA_DIST += .clang-tidy scripts/demo scripts/lint scripts/setup.sh scripts/targets scripts/test

include tests/coverage.mk
