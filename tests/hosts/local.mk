# The library as a guest in unusual processes. `tests/hosts/hosts NAME` runs one case.
if !CROSS_COMPILING
check_PROGRAMS += tests/hosts/hosts tests/hosts/probed
TESTS += tests/hosts/hosts tests/hosts/probes.sh
if HAVE_SHARED_LIBRARY
check_LTLIBRARIES += tests/hosts/second_copy.la
check_PROGRAMS += tests/hosts/two-copies
TESTS += tests/hosts/two-copies tests/hosts/python_workers.sh
endif
if HAVE_SWAPCONTEXT
check_PROGRAMS += tests/hosts/fiber
TESTS += tests/hosts/fiber
endif
endif
TESTS += tests/hosts/inline_flags.sh tests/hosts/inline_targets.sh
EXTRA_DIST += tests/hosts/inline_flags.sh tests/hosts/inline_targets.sh tests/hosts/probes.sh
EXTRA_DIST += tests/hosts/python_workers.py tests/hosts/python_workers.sh

# scripts/install-test builds these against installed and vendored libraries.
EXTRA_DIST += \
	tests/hosts/early_constructor.c \
	tests/hosts/inline_sections.c \
	tests/hosts/late_destructor.c \
	tests/hosts/loader.c \
	tests/hosts/tls_filler.c

tests_hosts_hosts_SOURCES = \
	tests/hosts/cases.c tests/hosts/cases.h \
	tests/hosts/exiting.c \
	tests/hosts/fork_locks.c \
	tests/hosts/forking.c \
	tests/hosts/main_exit.c \
	tests/hosts/observe.c tests/hosts/observe.h \
	tests/hosts/reserve.c \
	tests/hosts/sandbox.c \
	tests/hosts/scheduling.c \
	tests/hosts/small_tables.c \
	tests/hosts/stack.c \
	tests/hosts/workers.c
tests_hosts_hosts_CFLAGS = $(AM_CFLAGS) $(URCU_CFLAGS)
tests_hosts_hosts_LDADD = $(COMMON_ARCHIVE) $(CHECKED_LIBRARY) $(URCU_LIBS)
tests_hosts_hosts_LDFLAGS = -no-install

tests_hosts_probed_SOURCES = tests/hosts/probed.c
tests_hosts_probed_LDADD = $(COMMON_ARCHIVE) $(CHECKED_LIBRARY)
tests_hosts_probed_LDFLAGS = -no-install

tests_hosts_two_copies_SOURCES = tests/hosts/two_copies.c
tests_hosts_two_copies_LDADD = $(COMMON_ARCHIVE) libhantab.la
tests_hosts_two_copies_LDFLAGS = -no-install

tests_hosts_second_copy_la_SOURCES = tests/hosts/second_copy.c
tests_hosts_second_copy_la_LIBADD = $(libhantab_la_OBJECTS) $(URCU_LIBS)
tests_hosts_second_copy_la_DEPENDENCIES = libhantab.la
tests_hosts_second_copy_la_LDFLAGS = -module -avoid-version -shared -rpath $(libdir) \
	-Wl,-Bsymbolic-functions

tests_hosts_fiber_SOURCES = tests/hosts/fiber.c
tests_hosts_fiber_CFLAGS = $(AM_CFLAGS) -O2 \
	$(if $(filter x86_64,$(host_cpu)),-mno-tls-direct-seg-refs)
tests_hosts_fiber_LDADD = $(COMMON_ARCHIVE) libhantab.la
tests_hosts_fiber_LDFLAGS = -no-install

# Part of make stress-msan-user.
EXTRA_DIST += tests/hosts/msan_outputs.c
CLEANFILES += tests/hosts/msan-outputs
tests/hosts/msan-outputs: tests/hosts/msan_outputs.c $(COMMON_FILES) libhantab.la \
		| stress-needs-clang
	$(AM_V_CCLD)$(MKDIR_P) tests/hosts && $(stress_user_clang) $(stress_msan) \
		$(top_srcdir)/tests/hosts/msan_outputs.c $(top_srcdir)/tests/common/fail.c libhantab.la
