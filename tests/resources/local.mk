if HAVE_CHECK
check_PROGRAMS += tests/resources/resources
TESTS += tests/resources/resources
endif

# The library is compiled in, because --wrap does not reach into a shared one.
tests_resources_resources_SOURCES = \
	src/hantab.c \
	tests/resources/allocator.c \
	tests/resources/grace_periods.c \
	tests/resources/heapless.c \
	tests/resources/library_thread.c \
	tests/resources/main.c \
	tests/resources/no_memory.c \
	tests/resources/own_thread.c \
	tests/resources/pace.c \
	tests/resources/suites.h \
	tests/resources/system.c \
	tests/resources/system.h
tests_resources_resources_CFLAGS = $(SUITE_CFLAGS) $(URCU_CFLAGS)
tests_resources_resources_LDADD = $(SUITE_ARCHIVES) $(URCU_LIBS) $(CHECK_LIBS)
tests_resources_resources_LDFLAGS = \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=posix_memalign \
	-Wl,--wrap=strdup,--wrap=mmap,--wrap=mmap64,--wrap=pthread_create,--wrap=pthread_join \
	-Wl,--wrap=clock_gettime,--wrap=syscall
