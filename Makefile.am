ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -DHANTAB_STATIC_TLS_=$(STATIC_TLS) -I$(top_srcdir)/include
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra
AM_CXXFLAGS = -std=c++17 -pthread -Wall -Wextra
# Automake's default has a flag that ar warns about.
ARFLAGS = cr

# Each directory's local.mk adds to these.
check_LIBRARIES =
check_LTLIBRARIES =
check_PROGRAMS =
noinst_PROGRAMS =
EXTRA_PROGRAMS =
TESTS =
CLEANFILES =
EXTRA_DIST = .clang-format CMakeLists.txt LICENSE NEWS.md README.md scripts/install-test

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = hantab.pc

include src/local.mk
include abi/local.mk
include cmake/local.mk
include examples/local.mk
include gdb/local.mk
include tests/local.mk
include tests/api/local.mk
include tests/common/local.mk
include tests/cxx/local.mk
include tests/examples/local.mk
include tests/gdb/local.mk
include tests/header/local.mk
include tests/hosts/local.mk
include tests/internals/local.mk
include tests/long.mk
include tests/memory/local.mk
include tests/model/local.mk
include tests/mutants/local.mk
include tests/process/local.mk
include tests/races/local.mk
include tests/resources/local.mk
include tests/stored/local.mk
include tests/support/local.mk
include tests/typed/local.mk
include stress/local.mk
include bench/local.mk
include bench/simulation/local.mk
include docs/local.mk
include man/local.mk
