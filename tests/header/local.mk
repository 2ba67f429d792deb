check_PROGRAMS += tests/header/version
TESTS += tests/header/version tests/header/includes.sh tests/header/silent.sh
EXTRA_DIST += tests/header/includes.sh tests/header/silent.sh tests/header/uses.c

tests_header_version_LDADD = libhantab.la
tests_header_version_LDFLAGS = -no-install
