# What programs compiled against an earlier release rely on. scripts/abi checks the rest.
check_PROGRAMS += abi/frozen
TESTS += abi/frozen abi/exports.sh
EXTRA_DIST += abi/exports.sh abi/libhantab.abi scripts/abi

abi_frozen_SOURCES = abi/layout.c abi/slot_encoding.c
abi_frozen_LDADD = libhantab.la
abi_frozen_LDFLAGS = -no-install

# ---- Release 1.0.0 ----

release_1_0_headers = \
	abi/1.0/include/hantab.h \
	abi/1.0/include/hantab_inline.h \
	abi/1.0/include/hantab_typed.h
EXTRA_DIST += $(release_1_0_headers)

check_PROGRAMS += abi/1.0/same_handles
TESTS += abi/1.0/same_handles
EXTRA_DIST += abi/1.0/handles.txt

abi_1_0_same_handles_SOURCES = abi/1.0/histories.c abi/1.0/histories.h abi/1.0/same_handles.c
abi_1_0_same_handles_LDADD = libhantab.la
abi_1_0_same_handles_LDFLAGS = -no-install

# ---- make check-compat: programs built with the headers of 1.0.0, on today's libhantab.la ----
#
# Only the files that are named here take part, so a new one is free to use later calls.

compat_examples = assets echo interner particles workers
compat_api_suites = bad_input batches callbacks capacity debug descriptions destructors \
	determinism entries keys layouts modify options poll prepare references replace sections \
	tables take value_tables walks
compat_memory_suites = allocation_failures backlog generations shrink
compat_process_suites = addr2line cancellation exit fork frozen_writer host_signals \
	signal_handler thread_exit urcu_bp_host urcu_memb_host

# It mirrors the build tree, so that the tests find each other at their usual relative paths.
compat_out = abi/compat
# Usage: $(call compat_objects,DIRECTORY,NAMES)
compat_objects = $(patsubst %,$(compat_out)/$1/%.o,$2)
compat_common = $(call compat_objects,tests/common,callbacks clock fail memory threads)
compat_fixture = $(call compat_objects,tests/support,fixture reports waits) \
	$(call compat_objects,abi,fixture_adapter) $(compat_common)

compat_suite_programs = tests/api/suites tests/memory/suites tests/process/suites \
	tests/process/no_malloc tests/typed/wrappers
compat_tests = $(compat_suite_programs) tests/process/unload \
	examples/assets examples/interner examples/particles \
	tests/examples/echo.sh tests/examples/logs.sh tests/examples/workers.sh

EXTRA_DIST += abi/1.0/SHA256SUMS abi/compat.sh abi/fixture_adapter.c

compat_step = $(SHELL) $(abs_top_srcdir)/abi/compat.sh
# Without AM_CPPFLAGS, which has today's headers.
compat_compile = $(CC) -D_GNU_SOURCE -I$(top_srcdir)/abi/1.0/include -I$(top_srcdir) $(CPPFLAGS) \
	$(AM_CFLAGS) $(CHECK_CFLAGS) $(URCU_CFLAGS) $(CFLAGS) $(compat_cflags) \
	-Werror=implicit-function-declaration -MD -MP -MT $@ -MF $@.d -c -o $@ $<
compat_check_headers = $(compat_step) require_old_headers $@ $@.d
compat_link = $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=link $(CCLD) $(AM_CFLAGS) $(CFLAGS) \
	$(LDFLAGS) -o $@ $(filter %.o %.lo,$^) $(filter libhantab.la,$^) $(compat_ldflags) $(LIBS)

-include $(wildcard $(compat_out)/*/*.d $(compat_out)/*/*/*.d)

$(compat_out)/%.o: %.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(compat_compile) && $(compat_check_headers)

$(compat_out)/%.lo: %.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && \
	$(LIBTOOL) $(AM_V_lt) --tag=CC --tag=disable-static --mode=compile $(compat_compile) && \
	$(compat_check_headers)

# The suites' own main.c will name later suites too, so this one is made from the lists above.
compat_mains = $(patsubst %,$(compat_out)/tests/%/suites.c,api memory process)
$(compat_mains): $(compat_out)/tests/%/suites.c: abi/compat.sh Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(compat_step) print_main $(compat_$*_suites) >$@

$(compat_mains:.c=.o): %.o: %.c
	$(AM_V_CC)$(compat_compile) && $(compat_check_headers)

compat_suite_paths = $(addprefix $(compat_out)/,$(compat_suite_programs))
compat_example_paths = $(addprefix $(compat_out)/examples/,$(compat_examples))
compat_other_paths = $(addprefix $(compat_out)/tests/,examples/echo_clients examples/slow_echo \
	process/unload)
compat_modules = $(compat_out)/examples/logs.la $(compat_out)/tests/process/plugin.la

$(compat_suite_paths) $(compat_example_paths) $(compat_other_paths):
	$(AM_V_CCLD)$(compat_link) -no-install

# Without -rpath, libtool makes no shared object of what is never installed.
$(compat_modules): %.la: %.lo libhantab.la
	$(AM_V_CCLD)$(compat_link) -module -avoid-version -shared -rpath $(libdir)

$(compat_suite_paths) $(compat_example_paths): %: %.o libhantab.la
$(compat_suite_paths): $(compat_fixture)
# Exported, so that debug reports can name the functions in them.
$(compat_suite_paths): private compat_ldflags = -export-dynamic -Wl,--wrap=suite_of $(CHECK_LIBS)

$(compat_out)/tests/api/suites: $(call compat_objects,tests/api,$(compat_api_suites))
$(compat_out)/tests/memory/suites: \
	$(call compat_objects,tests/memory,$(compat_memory_suites) meter numbers)
$(compat_out)/tests/process/suites: \
	$(call compat_objects,tests/process,$(compat_process_suites) child workload)
$(compat_out)/tests/process/suites: private compat_ldflags += $(URCU_LIBS) -lurcu-memb
$(compat_out)/tests/process/no_malloc.o: compat_cflags = -fno-builtin
$(compat_out)/tests/process/unload: $(compat_out)/tests/process/unload.o $(compat_common)
$(compat_out)/tests/process/unload: private compat_ldflags = $(CHECK_LIBS)
$(compat_out)/tests/examples/echo_clients: $(compat_out)/tests/examples/echo_clients.o \
	$(compat_common)
$(compat_out)/tests/examples/slow_echo: $(compat_out)/examples/echo.o \
	$(compat_out)/tests/examples/slow_send.o libhantab.la
$(compat_out)/tests/examples/slow_echo: private compat_ldflags = -Wl,--wrap=send

# A target for each test, so that make -j runs them side by side.
compat_runs = $(addprefix compat-run/,$(compat_tests))
.PHONY: check-compat compat-clean compat-handles $(compat_runs)

$(compat_runs): compat-run/%: $(compat_suite_paths) $(compat_example_paths) \
		$(compat_other_paths) $(compat_modules)
	@cd $(compat_out) && srcdir=$(abs_top_srcdir) $(compat_step) run_test $* \
		$(if $(filter %.sh,$*),$(abs_top_srcdir),.)/$*

# The sums catch a search and replace that strays into the frozen files.
compat-handles: abi/1.0/same_handles$(EXEEXT)
	@cd $(srcdir)/abi/1.0 && sha256sum --check --quiet SHA256SUMS
	@srcdir=$(srcdir) abi/1.0/same_handles$(EXEEXT)

compat_is_possible =
if HAVE_CHECK
if HAVE_SHARED_LIBRARY
compat_is_possible += yes
endif
endif

check-compat: $(if $(compat_is_possible),compat-handles $(compat_runs))
	@test -n '$(compat_is_possible)' || { echo 'make check-compat needs the shared library,' \
		'and Check: install the Debian package check, then configure again' >&2; exit 1; }

clean-local: compat-clean
compat-clean:
	rm -rf $(compat_out)
