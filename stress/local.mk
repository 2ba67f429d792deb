# make stress, stress-tsan, stress-asan, stress-yields or stress-crowd. STRESS_FLAGS passes options;
# try STRESS_FLAGS=--help.
EXTRA_PROGRAMS += stress/stress
stress_stress_SOURCES = stress/stress.h $(stress_parts)
stress_stress_LDADD = $(COMMON_ARCHIVE) $(CHECKED_LIBRARY)

stress_parts = \
	stress/audit.c \
	stress/batches.c \
	stress/chosen.c \
	stress/configurations.c \
	stress/entries.c \
	stress/handles.c \
	stress/handover.c \
	stress/hooks.c \
	stress/keys.c \
	stress/ledger.c \
	stress/locks.c \
	stress/main.c \
	stress/mix.c \
	stress/operations.c \
	stress/references.c \
	stress/round.c \
	stress/settings.c \
	stress/support.c \
	stress/tables.c \
	stress/values.c \
	stress/waits.c

stress_sanitized = stress/stress-tsan stress/stress-asan
stress_controls = stress/controls-tsan stress/controls-tsan-relaxed
stress_as_user = stress/stress-tsan-user stress/controls-tsan-user
CLEANFILES += stress/stress$(EXEEXT) $(stress_sanitized) $(stress_controls) $(stress_as_user)
CLEANFILES += stress/stress-msan-user stress/fork-churn-tsan
EXTRA_DIST += stress/controls/controls.c stress/controls/relaxed_release.h stress/controls/run.sh

# The sanitizers must see the library too, so these programs compile it in.
stress_tsan = -fsanitize=thread
stress_msan = -fsanitize=memory
stress_asan = -fsanitize=address,undefined -fno-sanitize-recover=all
stress_clang = $(MKDIR_P) stress && $(CLANG) $(AM_CFLAGS) -O1 -g -fno-omit-frame-pointer \
	$(LIBRARY_FLAGS) -o $@ $(LIBRARY_SOURCE)
stress_paths = $(addprefix $(top_srcdir)/,$(stress_parts)) $(COMMON_PATHS)
stress_control_paths = $(top_srcdir)/stress/controls/controls.c $(COMMON_PATHS)

$(stress_sanitized) $(stress_controls) $(stress_as_user) stress/stress-yields: $(COMMON_FILES)
$(stress_sanitized): $(stress_stress_SOURCES) $(LIBRARY_FILES) | stress-needs-clang
$(stress_controls): stress/controls/controls.c stress/controls/relaxed_release.h \
	$(LIBRARY_FILES) | stress-needs-clang

stress/stress-tsan:
	$(AM_V_CCLD)$(stress_clang) $(stress_tsan) $(stress_paths) $(LIBRARY_LINK)
stress/stress-asan:
	$(AM_V_CCLD)$(stress_clang) $(stress_asan) $(stress_paths) $(LIBRARY_LINK)
stress/controls-tsan:
	$(AM_V_CCLD)$(stress_clang) $(stress_tsan) $(stress_control_paths) $(LIBRARY_LINK)
stress/controls-tsan-relaxed:
	$(AM_V_CCLD)$(stress_clang) $(stress_tsan) $(stress_control_paths) $(LIBRARY_LINK) \
		-include $(top_srcdir)/stress/controls/relaxed_release.h
stress/fork-churn-tsan: tests/process/fork_churn.c $(COMMON_FILES) $(LIBRARY_FILES) \
		| stress-needs-clang
	$(AM_V_CCLD)$(stress_clang) $(stress_tsan) $(top_srcdir)/tests/process/fork_churn.c \
		$(COMMON_PATHS) $(LIBRARY_LINK)

# As users build theirs: the sanitizer sees the program, and the library is the ordinary one.
stress_user_clang = $(MKDIR_P) stress && $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=link $(CLANG) \
	$(AM_CPPFLAGS) $(AM_CFLAGS) -O1 -g $(LDFLAGS) -no-install -o $@

stress/stress-tsan-user: $(stress_stress_SOURCES) libhantab.la | stress-needs-clang
	$(AM_V_CCLD)$(stress_user_clang) $(stress_tsan) $(stress_paths) libhantab.la
stress/controls-tsan-user: stress/controls/controls.c libhantab.la | stress-needs-clang
	$(AM_V_CCLD)$(stress_user_clang) $(stress_tsan) $(stress_control_paths) libhantab.la
stress/stress-msan-user: $(stress_stress_SOURCES) $(COMMON_FILES) libhantab.la | stress-needs-clang
	$(AM_V_CCLD)$(stress_user_clang) $(stress_msan) $(stress_paths) libhantab.la

.PHONY: stress stress-tsan stress-tsan-user stress-msan-user stress-asan stress-needs-clang

stress-needs-clang:
	@command -v $(firstword $(CLANG) no-clang) >/dev/null || { \
		echo "clang is missing: install the Debian packages clang, libclang-rt-dev and llvm," \
			"then run configure again" >&2; \
		exit 1; }

stress: stress/stress$(EXEEXT)
	stress/stress$(EXEEXT) $(STRESS_FLAGS)

stress-tsan-user: $(stress_as_user)
	$(SHELL) $(top_srcdir)/stress/controls/run.sh stress/controls-tsan-user
	TSAN_OPTIONS=halt_on_error=1 stress/stress-tsan-user --duration 2

stress-msan-user: stress/stress-msan-user tests/hosts/msan-outputs
	tests/hosts/msan-outputs
	stress/stress-msan-user --duration 2 $(STRESS_FLAGS)

# Without die_after_fork=0, ThreadSanitizer ends a child once a remove starts the library's thread.
stress-tsan: stress-tsan-user stress/stress-tsan $(stress_controls) stress/fork-churn-tsan
	TSAN_OPTIONS="halt_on_error=1 die_after_fork=0 $$TSAN_OPTIONS" stress/fork-churn-tsan
	$(SHELL) $(top_srcdir)/stress/controls/run.sh $(stress_controls)
	TSAN_OPTIONS="halt_on_error=1 $$TSAN_OPTIONS" stress/stress-tsan $(STRESS_FLAGS)

stress-asan: stress/stress-asan
	UBSAN_OPTIONS="print_stacktrace=1 $$UBSAN_OPTIONS" stress/stress-asan $(STRESS_FLAGS)

CLEANFILES += stress/stress-yields
EXTRA_DIST += stress/yields.c stress/yields.h
stress_yields_compile = -include $(top_srcdir)/stress/yields.h
stress_yields_link = $(top_srcdir)/stress/yields.c -Wl,--wrap=parse_settings

stress/stress-yields: $(stress_stress_SOURCES) stress/yields.c stress/yields.h $(LIBRARY_FILES) \
		| stress-needs-clang
	$(AM_V_CCLD)$(stress_clang) $(stress_yields_compile) $(stress_paths) $(stress_yields_link) \
		$(LIBRARY_LINK)

.PHONY: stress-yields stress-crowd

stress-yields: stress/stress-yields
	stress/stress-yields --duration 4 $(STRESS_FLAGS)

# 32 threads for each processor, up to what the program accepts.
stress-crowd: stress/stress$(EXEEXT)
	threads=$$((32 * $$(nproc))); stress/stress$(EXEEXT) --duration 4 \
		--threads $$((threads < 4096 ? threads : 4096)) $(STRESS_FLAGS)

include stress/soak/local.mk
