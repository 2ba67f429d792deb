if HAVE_CHECK
check_PROGRAMS += tests/api/api
TESTS += tests/api/api
endif

tests_api_api_SOURCES = \
	tests/api/bad_input.c \
	tests/api/batches.c \
	tests/api/callbacks.c \
	tests/api/capacity.c \
	tests/api/chosen_handles.c \
	tests/api/chosen_waits.c \
	tests/api/collect_in_insert.c \
	tests/api/debug.c \
	tests/api/defaults.c \
	tests/api/descriptions.c \
	tests/api/destructors.c \
	tests/api/determinism.c \
	tests/api/entries.c \
	tests/api/holders.c \
	tests/api/kept_values.c \
	tests/api/keys.c \
	tests/api/layouts.c \
	tests/api/main.c \
	tests/api/modify.c \
	tests/api/modify_many.c \
	tests/api/old_values.c \
	tests/api/options.c \
	tests/api/poll.c \
	tests/api/prepare.c \
	tests/api/ranges.c \
	tests/api/references.c \
	tests/api/replace.c \
	tests/api/sections.c \
	tests/api/shared_grace_periods.c \
	tests/api/stalled_readers.c \
	tests/api/suites.h \
	tests/api/tables.c \
	tests/api/take.c \
	tests/api/time_slice.c \
	tests/api/trouble.c \
	tests/api/at_once.c \
	tests/api/closing.c \
	tests/api/sharing.c \
	tests/api/value_tables.c \
	tests/api/wait_statuses.c \
	tests/api/waiting.c \
	tests/api/walks.c
tests_api_api_CFLAGS = $(SUITE_CFLAGS)
tests_api_api_LDADD = $(SUITE_LIBS)
# Exported, so that debug reports can name the functions in it.
tests_api_api_LDFLAGS = -no-install -export-dynamic
