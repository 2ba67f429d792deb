# Helpers for the tests, the stress and soak programs and the benchmark. They do not need Check.
COMMON_ARCHIVE = tests/common/libcommon.a
check_LIBRARIES += tests/common/libcommon.a

tests_common_libcommon_a_SOURCES = \
	tests/common/callbacks.c tests/common/callbacks.h \
	tests/common/children.c tests/common/children.h \
	tests/common/clock.c tests/common/clock.h \
	tests/common/fail.c tests/common/fail.h \
	tests/common/length.h \
	tests/common/memory.c tests/common/memory.h \
	tests/common/parse.h \
	tests/common/random.h \
	tests/common/reader.c tests/common/reader.h \
	tests/common/require.h \
	tests/common/seccomp.h \
	tests/common/threads.c tests/common/threads.h

# For programs that compile the helpers into themselves, as the sanitizer builds do.
COMMON_FILES = $(tests_common_libcommon_a_SOURCES)
COMMON_PATHS = $(addprefix $(top_srcdir)/,$(filter %.c,$(COMMON_FILES)))

EXTRA_DIST += tests/common/mistakes.sh
