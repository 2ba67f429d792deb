lib_LTLIBRARIES = libhantab.la
include_HEADERS = include/hantab.h include/hantab_inline.h

# For programs that compile the library into themselves, as the sanitizer builds do.
LIBRARY_SOURCE = $(top_srcdir)/src/hantab.c
LIBRARY_FLAGS = $(AM_CPPFLAGS) -I$(top_builddir) $(URCU_CFLAGS) $(CPPFLAGS)
LIBRARY_LINK = $(LDFLAGS) $(URCU_LIBS) -pthread
LIBRARY_FILES = $(LIBRARY_SOURCE) $(library_parts) $(include_HEADERS) config.h

library_parts =

libhantab_la_SOURCES = src/hantab.c
libhantab_la_CFLAGS = $(AM_CFLAGS) $(URCU_CFLAGS) -fvisibility=hidden
libhantab_la_LIBADD = $(URCU_LIBS)
# nodelete: threads that outlive a dlclose still run our exit hook and liburcu's.
libhantab_la_LDFLAGS = -version-info 1:0:0 -no-undefined -Wl,-z,nodelete
EXTRA_DIST += $(library_parts)
