lib_LTLIBRARIES = libhantab.la
c_headers = include/hantab.h include/hantab_inline.h include/hantab_typed.h
include_HEADERS = $(c_headers) include/hantab.hpp
cxx_partsdir = $(includedir)/hantab
cxx_parts_HEADERS = \
	include/hantab/basic_table.hpp \
	include/hantab/basics.hpp \
	include/hantab/errors.hpp \
	include/hantab/orphans.hpp \
	include/hantab/references.hpp \
	include/hantab/tables.hpp \
	include/hantab/walks.hpp
cxx_headers = include/hantab.hpp $(cxx_parts_HEADERS)

# Programs must reach the library's thread-local in the way that it was built for.
install-data-hook: install-tls-setting
.PHONY: install-tls-setting
install-tls-setting:
	sed -i 's/^\(.define HANTAB_STATIC_TLS_\) .*/\1 $(STATIC_TLS)/' \
		"$(DESTDIR)$(includedir)/hantab_inline.h"

# Turns on the library's own assertions. For tests only: libhantab.la never has them.
LIBRARY_CHECKS = -DHANTAB_CHECKED

# For tests that compile the library into themselves, as the sanitizer builds do.
LIBRARY_SOURCE = $(top_srcdir)/src/hantab.c
LIBRARY_FLAGS = $(AM_CPPFLAGS) $(LIBRARY_CHECKS) $(URCU_CFLAGS) $(CPPFLAGS)
LIBRARY_LINK = $(LDFLAGS) $(URCU_LIBS) $(LIBS) -pthread
LIBRARY_FILES = $(LIBRARY_SOURCE) $(library_parts) $(c_headers)

library_parts = \
	src/alloc/alloc.c src/alloc/alloc.h \
	src/alloc/free_list.c src/alloc/free_list.h \
	src/alloc/throttle.c src/alloc/throttle.h \
	src/api/api.h \
	src/api/capacity.c \
	src/api/chosen.c \
	src/api/create.c \
	src/api/debug.c src/api/debug.h \
	src/api/destroy.c \
	src/api/exit.c \
	src/api/fork.c \
	src/api/insert.c \
	src/api/inspect.c \
	src/api/lookup.c \
	src/api/modify.c \
	src/api/reference.c \
	src/api/remove.c \
	src/api/replace.c \
	src/api/wait.c \
	src/core/directory.c src/core/directory.h \
	src/core/entry.c src/core/entry.h \
	src/core/epilogue.c src/core/epilogue.h \
	src/core/invariants.c src/core/invariants.h \
	src/core/layout.c src/core/layout.h \
	src/core/page.c src/core/page.h \
	src/core/record.h \
	src/core/slot.h \
	src/core/slot_cache.h \
	src/core/stack.h \
	src/core/stripe.c src/core/stripe.h \
	src/core/table.h \
	src/core/wakeup.c src/core/wakeup.h \
	src/reclaim/dispose.h \
	src/reclaim/old_value.c src/reclaim/old_value.h \
	src/reclaim/reclaim.c src/reclaim/reclaim.h \
	src/reclaim/worker.c src/reclaim/worker.h \
	src/sys/atomics.h \
	src/sys/base.h \
	src/sys/grace.c src/sys/grace.h \
	src/sys/lock.c src/sys/lock.h \
	src/sys/memory.c src/sys/memory.h \
	src/sys/os.c src/sys/os.h \
	src/sys/rcu.c src/sys/rcu.h \
	src/sys/sanitizer.h \
	src/sys/service.c src/sys/service.h \
	src/sys/thread.c src/sys/thread.h

libhantab_la_SOURCES = src/hantab.c
libhantab_la_CFLAGS = $(AM_CFLAGS) $(URCU_CFLAGS) -fvisibility=hidden
# liburcu's pkg-config file also names a library of which nothing is used here.
libhantab_la_LIBADD = $(filter-out -lurcu-common,$(URCU_LIBS))
libhantab_la_LDFLAGS = -version-info 2:0:0 -no-undefined \
	-Wl,--version-script=$(top_srcdir)/src/hantab.map
libhantab_la_DEPENDENCIES = src/hantab.map
EXTRA_DIST += $(library_parts) src/hantab.map
