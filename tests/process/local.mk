# The library as part of a process: signals, threads, fork, exit, dlopen and leaks.
if HAVE_CHECK
check_PROGRAMS += tests/process/portable
TESTS += tests/process/portable
if CROSS_COMPILING
TESTS += tests/process/cross.sh
else
check_PROGRAMS += tests/process/native tests/process/tidy
TESTS += tests/process/native tests/process/valgrind.sh tests/process/lsan.sh
check_PROGRAMS += tests/process/double-remove tests/process/no-malloc
TESTS += tests/process/setuid.sh tests/process/no-malloc
check_PROGRAMS += tests/process/fork-churn tests/process/fork-storm
TESTS += tests/process/fork-churn tests/process/fork-storm
if HAVE_LSAN
check_PROGRAMS += tests/process/tidy-lsan
endif
if HAVE_SHARED_LIBRARY
check_LTLIBRARIES += tests/process/plugin.la
check_PROGRAMS += tests/process/unload
TESTS += tests/process/unload
endif
endif
endif

EXTRA_DIST += \
	tests/process/cross.sh \
	tests/process/leak_check.sh \
	tests/process/lsan.sh \
	tests/process/setuid.sh \
	tests/process/valgrind.sh

process_support = tests/process/process.h tests/process/workload.c

tests_process_portable_SOURCES = \
	$(process_support) \
	tests/process/cached_slots.c \
	tests/process/cancellation.c \
	tests/process/frozen_writer.c \
	tests/process/interrupted_waits.c \
	tests/process/portable.c \
	tests/process/signal_handler.c \
	tests/process/stall_reports.c \
	tests/process/thread_exit.c \
	tests/process/urcu_bp_host.c \
	tests/process/urcu_memb_host.c
tests_process_portable_CFLAGS = $(SUITE_CFLAGS) $(URCU_CFLAGS)
tests_process_portable_LDADD = $(SUITE_LIBS) $(URCU_LIBS) -lurcu-memb
tests_process_portable_LDFLAGS = -no-install

tests_process_native_SOURCES = \
	$(process_support) \
	tests/process/addr2line.c \
	tests/process/denied_calls.c \
	tests/process/exit.c \
	tests/process/fork.c \
	tests/process/fork_reclaiming.c \
	tests/process/fork_stripes.c \
	tests/process/host_signals.c \
	tests/process/native.c \
	tests/process/sleeps.c
tests_process_native_CFLAGS = $(SUITE_CFLAGS)
tests_process_native_LDADD = $(SUITE_LIBS)
tests_process_native_LDFLAGS = -no-install

# make stress-tsan runs it too.
tests_process_fork_churn_SOURCES = tests/process/fork_churn.c
tests_process_fork_churn_LDADD = $(COMMON_ARCHIVE) $(CHECKED_LIBRARY)
tests_process_fork_churn_LDFLAGS = -no-install

tests_process_fork_storm_SOURCES = tests/process/fork_storm.c
tests_process_fork_storm_LDADD = $(COMMON_ARCHIVE) $(CHECKED_LIBRARY)
tests_process_fork_storm_LDFLAGS = -no-install

tests_process_no_malloc_SOURCES = tests/process/no_malloc.c
tests_process_no_malloc_CFLAGS = $(SUITE_CFLAGS) -fno-builtin
tests_process_no_malloc_LDADD = $(SUITE_LIBS)
tests_process_no_malloc_LDFLAGS = -no-install

# Static, because another user may not be able to reach the build directory.
tests_process_double_remove_SOURCES = tests/process/double_remove.c
tests_process_double_remove_LDADD = libhantab.la
tests_process_double_remove_LDFLAGS = -no-install -static

tests_process_unload_SOURCES = tests/process/unload.c
tests_process_unload_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_process_unload_LDADD = $(COMMON_ARCHIVE) $(CHECK_LIBS)

# Without -rpath, libtool makes no shared object of what is never installed.
tests_process_plugin_la_SOURCES = tests/process/plugin.c
tests_process_plugin_la_LIBADD = libhantab.la
tests_process_plugin_la_LDFLAGS = -module -avoid-version -shared -rpath $(libdir)

tests_process_tidy_SOURCES = tests/process/tidy.c
tests_process_tidy_LDADD = $(COMMON_ARCHIVE) $(CHECKED_LIBRARY)
tests_process_tidy_LDFLAGS = -no-install

tests_process_tidy_lsan_SOURCES = tests/process/tidy.c
tests_process_tidy_lsan_LDADD = $(COMMON_ARCHIVE) $(CHECKED_LIBRARY)
tests_process_tidy_lsan_LDFLAGS = -no-install -fsanitize=leak
