# The gdb script, on cores of programs that say what it should print.
if !CROSS_COMPILING
if HAVE_SHARED_LIBRARY
check_PROGRAMS += tests/gdb/tables
TESTS += tests/gdb/cores.sh
if HAVE_CXX
check_PROGRAMS += tests/gdb/classes
endif
endif
endif

EXTRA_DIST += tests/gdb/cores.sh

tests_gdb_tables_SOURCES = tests/gdb/tables.c
tests_gdb_tables_CFLAGS = $(AM_CFLAGS) -g
tests_gdb_tables_LDADD = $(COMMON_ARCHIVE) libhantab.la
tests_gdb_tables_LDFLAGS = -no-install

tests_gdb_classes_SOURCES = tests/gdb/classes.cpp
tests_gdb_classes_CXXFLAGS = $(AM_CXXFLAGS) -g
tests_gdb_classes_LDADD = libhantab.la
tests_gdb_classes_LDFLAGS = -no-install
