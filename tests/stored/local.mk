if HAVE_CHECK
check_PROGRAMS += tests/stored/load
TESTS += tests/stored/load
endif
EXTRA_DIST += tests/stored/1.1.0 tests/stored/README.md tests/stored/record.c

tests_stored_load_SOURCES = tests/stored/load.c
tests_stored_load_CFLAGS = $(SUITE_CFLAGS)
tests_stored_load_LDADD = $(SUITE_LIBS)
tests_stored_load_LDFLAGS = -no-install
