if HAVE_CXX
check_PROGRAMS += tests/cxx/no_exceptions
TESTS += tests/cxx/no_exceptions
if HAVE_CHECK
check_PROGRAMS += tests/cxx/cxx
TESTS += tests/cxx/cxx
endif
endif

tests_cxx_cxx_SOURCES = \
	tests/cxx/lifetimes.cpp \
	tests/cxx/main.cpp \
	tests/cxx/support.hpp \
	tests/cxx/tables.cpp \
	tests/cxx/values.cpp
tests_cxx_cxx_CXXFLAGS = $(AM_CXXFLAGS) $(CHECK_CFLAGS)
tests_cxx_cxx_LDADD = $(CHECKED_LIBRARY) $(CHECK_LIBS)
tests_cxx_cxx_LDFLAGS = -no-install

tests_cxx_no_exceptions_SOURCES = tests/cxx/no_exceptions.cpp
tests_cxx_no_exceptions_CXXFLAGS = $(AM_CXXFLAGS) -fno-exceptions -fno-rtti
tests_cxx_no_exceptions_LDADD = libhantab.la
tests_cxx_no_exceptions_LDFLAGS = -no-install

TESTS += tests/cxx/compile.sh
EXTRA_DIST += tests/cxx/compile.sh tests/cxx/uses.cpp

# The same suites under clang's sanitizers, with the library compiled in.
cxx_sanitized = tests/cxx/cxx-asan tests/cxx/cxx-tsan
CLEANFILES += $(cxx_sanitized)
cxx_paths = $(addprefix $(top_srcdir)/,$(filter %.cpp,$(tests_cxx_cxx_SOURCES)))

$(cxx_sanitized): tests/cxx/cxx-%: $(tests_cxx_cxx_SOURCES) include/hantab.hpp $(LIBRARY_FILES) \
		| stress-needs-clang
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && \
	$(CLANG) $(stress_$*) -g $(AM_CFLAGS) $(LIBRARY_FLAGS) -c -o $@.o $(LIBRARY_SOURCE) && \
	$(CLANG) --driver-mode=g++ $(stress_$*) -g $(AM_CPPFLAGS) $(tests_cxx_cxx_CXXFLAGS) -o $@ \
		$(cxx_paths) $@.o $(CHECK_LIBS) $(LIBRARY_LINK)

.PHONY: check-cxx-sanitizers
check-cxx-sanitizers: $(cxx_sanitized)
	tests/cxx/cxx-asan
	TSAN_OPTIONS="halt_on_error=1 $$TSAN_OPTIONS" tests/cxx/cxx-tsan
