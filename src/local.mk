lib_LTLIBRARIES = libhantab.la
include_HEADERS = include/hantab.h include/hantab_inline.h include/hantab_typed.h

# Turns on the library's own assertions. For tests only: libhantab.la never has them.
LIBRARY_CHECKS = -DHANTAB_CHECKED

# For tests that compile the library into themselves, as the sanitizer builds do.
LIBRARY_SOURCE = $(top_srcdir)/src/hantab.c
LIBRARY_FLAGS = $(AM_CPPFLAGS) $(LIBRARY_CHECKS) -I$(top_builddir) $(URCU_CFLAGS) $(CPPFLAGS)
LIBRARY_LINK = $(LDFLAGS) $(URCU_LIBS) $(LIBS) -pthread
LIBRARY_FILES = $(LIBRARY_SOURCE) $(library_parts) $(include_HEADERS) config.h

library_parts = \
	src/ages.c src/ages.h \
	src/atomics.h \
	src/claim.c src/claim.h \
	src/collect.c \
	src/create.c src/create.h \
	src/dead_queue.c src/dead_queue.h \
	src/debug.c src/debug.h \
	src/describe.c \
	src/destroy.c \
	src/directory.c src/directory.h \
	src/dispose.h \
	src/drain.c src/drain.h \
	src/entry.c src/entry.h \
	src/express.h \
	src/fork.c src/fork.h \
	src/free_list.c src/free_list.h \
	src/grow.c src/grow.h \
	src/hold.h \
	src/insert.c \
	src/inspect.c \
	src/internal.h \
	src/layout.c src/layout.h \
	src/linking.h \
	src/list.h \
	src/lookup.c \
	src/lull.c src/lull.h \
	src/memory.c src/memory.h \
	src/modify.c \
	src/old_value.c src/old_value.h \
	src/options.c src/options.h \
	src/os.c src/os.h \
	src/own.c \
	src/page_format.c src/page_format.h \
	src/prepare.c \
	src/rcu.c src/rcu.h \
	src/reclaim.c src/reclaim.h \
	src/reclaimer.c src/reclaimer.h \
	src/reference.c \
	src/remove.c src/remove.h \
	src/replace.c \
	src/reserve.c \
	src/row.h \
	src/sanitizer.h \
	src/shrink.c \
	src/slot.h \
	src/stack.h \
	src/storage.h \
	src/strays.c src/strays.h \
	src/stripe.c src/stripe.h \
	src/table.h \
	src/thread.c src/thread.h \
	src/throttle.c src/throttle.h

libhantab_la_SOURCES = src/hantab.c
libhantab_la_CFLAGS = $(AM_CFLAGS) $(URCU_CFLAGS) -fvisibility=hidden
# liburcu's pkg-config file also names a library of which nothing is used here.
libhantab_la_LIBADD = $(filter-out -lurcu-common,$(URCU_LIBS))
# nodelete: threads that outlive a dlclose still run our exit hook and liburcu's.
libhantab_la_LDFLAGS = -version-info 1:0:0 -no-undefined -Wl,-z,nodelete \
	-Wl,--version-script=$(top_srcdir)/src/hantab.map
libhantab_la_DEPENDENCIES = src/hantab.map
EXTRA_DIST += $(library_parts) src/hantab.map
