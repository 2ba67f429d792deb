# The library with its assertions on. It has no version script, so that tests can call more than the
# public functions. Without -rpath, libtool makes no shared object of what is never installed.
CHECKED_LIBRARY = tests/libhantab-checked.la
check_LTLIBRARIES += tests/libhantab-checked.la
tests_libhantab_checked_la_SOURCES = src/hantab.c
tests_libhantab_checked_la_CFLAGS = $(AM_CFLAGS) $(LIBRARY_CHECKS) $(URCU_CFLAGS)
tests_libhantab_checked_la_LIBADD = $(URCU_LIBS)
tests_libhantab_checked_la_LDFLAGS = -avoid-version -no-undefined -rpath $(libdir)
if HAVE_SHARED_LIBRARY
# Or it would be compiled a second time, for an archive that nothing uses.
tests_libhantab_checked_la_LIBTOOLFLAGS = --tag=disable-static
endif

if HAVE_CHECK
# The harness counts programs; Check's own totals count the tests in them.
check-local: check-TESTS
	@grep -s 'Checks: ' $(TEST_LOGS) /dev/null | sed 's/\.log:/: /'
else
check-local:
	@echo 'make check needs Check: install the Debian package check, then configure again' >&2
	@exit 1
endif

EXTRA_DIST += .clang-tidy scripts/check-layers scripts/demo scripts/lint \
	scripts/setup.sh scripts/targets scripts/test

include tests/coverage.mk
