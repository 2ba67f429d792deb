if HAVE_CXX
check_PROGRAMS += tests/cxx/no_exceptions
TESTS += tests/cxx/no_exceptions
if !CROSS_COMPILING
check_PROGRAMS += tests/cxx/statics
TESTS += tests/cxx/statics
endif
if HAVE_CHECK
check_PROGRAMS += tests/cxx/cxx
TESTS += tests/cxx/cxx
if HAVE_SHARED_LIBRARY
check_LTLIBRARIES += tests/cxx/libcopy.la tests/cxx/hidden_carrier.la tests/cxx/sharer.la \
	tests/cxx/visible_carrier.la
check_PROGRAMS += tests/cxx/plugin-host
TESTS += tests/cxx/plugin-host
endif
endif
endif

tests_cxx_cxx_SOURCES = \
	tests/cxx/endings.cpp \
	tests/cxx/kinds.cpp \
	tests/cxx/lifetimes.cpp \
	tests/cxx/main.cpp \
	tests/cxx/support.cpp tests/cxx/support.hpp \
	tests/cxx/tables.cpp \
	tests/cxx/values.cpp \
	tests/support/runner.h
tests_cxx_cxx_CXXFLAGS = $(AM_CXXFLAGS) $(CHECK_CFLAGS)
tests_cxx_cxx_LDADD = $(CHECKED_LIBRARY) $(CHECK_LIBS)
cxx_wraps = -Wl,--wrap=hantab_count
tests_cxx_cxx_LDFLAGS = -no-install $(cxx_wraps)

tests_cxx_no_exceptions_SOURCES = tests/cxx/no_exceptions.cpp
tests_cxx_no_exceptions_CXXFLAGS = $(AM_CXXFLAGS) -fno-exceptions -fno-rtti
tests_cxx_no_exceptions_LDADD = libhantab.la
tests_cxx_no_exceptions_LDFLAGS = -no-install

tests_cxx_statics_SOURCES = tests/cxx/statics.cpp
tests_cxx_statics_LDADD = libhantab.la
tests_cxx_statics_LDFLAGS = -no-install

tests_cxx_plugin_host_SOURCES = tests/cxx/plugin_host.cpp tests/cxx/plugin.hpp \
	tests/cxx/support.cpp tests/cxx/support.hpp
tests_cxx_plugin_host_CXXFLAGS = $(AM_CXXFLAGS) $(CHECK_CFLAGS) -fvisibility=hidden
tests_cxx_plugin_host_LDADD = libhantab.la $(CHECK_LIBS)
tests_cxx_plugin_host_LDFLAGS = -no-install -export-dynamic

# Without -rpath, libtool makes no shared object of what is never installed. --exclude-libs keeps a
# carrier's copy of the library private.
cxx_plugin_link = -module -avoid-version -shared -rpath $(libdir) -Wl,--exclude-libs,ALL

tests_cxx_libcopy_la_SOURCES =
EXTRA_tests_cxx_libcopy_la_DEPENDENCIES = $(libhantab_la_OBJECTS)
tests_cxx_libcopy_la_LIBADD = $(libhantab_la_OBJECTS) $(URCU_LIBS)

tests_cxx_sharer_la_SOURCES = tests/cxx/plugin.cpp
tests_cxx_sharer_la_CXXFLAGS = $(AM_CXXFLAGS) -fvisibility=hidden
tests_cxx_sharer_la_LIBADD = libhantab.la
tests_cxx_sharer_la_LDFLAGS = $(cxx_plugin_link)

tests_cxx_hidden_carrier_la_SOURCES = tests/cxx/plugin.cpp
tests_cxx_hidden_carrier_la_CXXFLAGS = $(AM_CXXFLAGS) -fvisibility=hidden
tests_cxx_hidden_carrier_la_LIBADD = tests/cxx/libcopy.la
tests_cxx_hidden_carrier_la_LDFLAGS = $(cxx_plugin_link)

tests_cxx_visible_carrier_la_SOURCES = tests/cxx/plugin.cpp
# Without inlining, the loader may bind any visible function to the host's.
tests_cxx_visible_carrier_la_CXXFLAGS = $(AM_CXXFLAGS) -fno-inline
tests_cxx_visible_carrier_la_LIBADD = tests/cxx/libcopy.la
tests_cxx_visible_carrier_la_LDFLAGS = $(cxx_plugin_link)

TESTS += tests/cxx/compile.sh
EXTRA_DIST += tests/cxx/compile.sh tests/cxx/uses.cpp

# The same suites under clang's sanitizers, with the library compiled in.
cxx_sanitized = tests/cxx/cxx-asan tests/cxx/cxx-tsan
CLEANFILES += $(cxx_sanitized)
cxx_paths = $(addprefix $(top_srcdir)/,$(filter %.cpp,$(tests_cxx_cxx_SOURCES)))

$(cxx_sanitized): tests/cxx/cxx-%: $(tests_cxx_cxx_SOURCES) $(cxx_headers) $(LIBRARY_FILES) \
		| stress-needs-clang
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && \
	$(CLANG) $(stress_$*) -g $(AM_CFLAGS) $(LIBRARY_FLAGS) -c -o $@.o $(LIBRARY_SOURCE) && \
	$(CLANG) --driver-mode=g++ $(stress_$*) -g $(AM_CPPFLAGS) $(tests_cxx_cxx_CXXFLAGS) -o $@ \
		$(cxx_paths) $@.o $(cxx_wraps) $(CHECK_LIBS) $(LIBRARY_LINK)

.PHONY: check-cxx-sanitizers
check-cxx-sanitizers: $(cxx_sanitized)
	tests/cxx/cxx-asan
	TSAN_OPTIONS="halt_on_error=1 $$TSAN_OPTIONS" tests/cxx/cxx-tsan
