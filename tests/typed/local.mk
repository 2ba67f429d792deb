if HAVE_CHECK
check_PROGRAMS += tests/typed/wrappers
TESTS += tests/typed/wrappers
endif

tests_typed_wrappers_SOURCES = tests/typed/wrappers.c
tests_typed_wrappers_CFLAGS = $(SUITE_CFLAGS)
tests_typed_wrappers_LDADD = $(SUITE_LIBS)
tests_typed_wrappers_LDFLAGS = -no-install

TESTS += tests/typed/compile.sh tests/typed/diagnostics.sh
EXTRA_DIST += \
	tests/typed/compile.sh \
	tests/typed/diagnostics.sh \
	tests/typed/mistakes.h \
	tests/typed/wrong_handles.c \
	tests/typed/wrong_pointers.c
