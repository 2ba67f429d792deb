if HAVE_CHECK
# The harness counts programs; Check's own totals count the tests in them.
check-local: check-TESTS
	@grep -s 'Checks: ' $(TEST_LOGS) /dev/null | sed 's/\.log:/: /'
else
check-local:
	@echo 'make check needs Check: install the Debian package check, then configure again' >&2
	@exit 1
endif

EXTRA_DIST += .clang-tidy scripts/demo scripts/lint scripts/setup.sh scripts/targets scripts/test

include tests/coverage.mk
