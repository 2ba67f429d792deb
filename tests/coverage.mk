# make coverage: links the test programs again, with a library that counts its branches.
#
# Counters are atomic, and live in a mapped file, so that threads and forked children lose none.
coverage_cc = $(MKDIR_P) coverage && $(CLANG) $(AM_CFLAGS) -O1 $(LIBRARY_FLAGS) -c -o $@ \
	-fprofile-instr-generate -fcoverage-mapping -fprofile-update=atomic \
	-mllvm -runtime-counter-relocation $(LIBRARY_SOURCE)
coverage_link = $(CLANG) $(AM_CFLAGS) $(LIBRARY_FLAGS) -fprofile-instr-generate -o $@ \
	$(filter %.o,$^) $(filter %.a,$^) $(coverage_flags) $(CHECK_LIBS) $(LIBRARY_LINK)

coverage_suites = $(addprefix coverage/,memory api internals resources checkers property \
	wrappers portable native no-malloc hosts)
coverage_stresses = coverage/stress coverage/stress-yields coverage/stress-tsan coverage/stress-asan

coverage/library.o: $(LIBRARY_FILES) | stress-needs-clang
	$(AM_V_CC)$(coverage_cc)
coverage/library-yields.o: $(LIBRARY_FILES) stress/yields.h | stress-needs-clang
	$(AM_V_CC)$(coverage_cc) $(stress_yields_compile)

$(coverage_suites) $(coverage_stresses):
	$(AM_V_CCLD)$(coverage_link)
$(coverage_suites) $(filter-out %-yields,$(coverage_stresses)): coverage/library.o
$(coverage_suites): $(SUITE_ARCHIVES)

coverage/api: $(tests_api_api_OBJECTS)
coverage/api: coverage_flags = -rdynamic
coverage/internals: $(tests_internals_internals_OBJECTS)
coverage/resources: $(filter-out src/%,$(tests_resources_resources_OBJECTS))
coverage/resources: coverage_flags = $(tests_resources_resources_LDFLAGS)
coverage/memory: $(tests_memory_memory_OBJECTS)
coverage/checkers: $(tests_model_checkers_OBJECTS)
coverage/property: $(tests_model_property_OBJECTS)
coverage/wrappers: $(tests_typed_wrappers_OBJECTS)
coverage/portable: $(tests_process_portable_OBJECTS)
coverage/portable: coverage_flags = -lurcu-memb
coverage/native: $(tests_process_native_OBJECTS)
coverage/hosts: $(tests_hosts_hosts_OBJECTS)
coverage/no-malloc: $(tests_process_no_malloc_OBJECTS)

$(filter-out %-tsan,$(coverage_stresses)): $(stress_stress_OBJECTS) $(COMMON_ARCHIVE)
coverage/stress-yields: coverage/library-yields.o stress/yields.c
coverage/stress-yields: coverage_flags = $(stress_yields_link)
# The library behaves differently when it finds a sanitizer in the program.
coverage/stress-asan: coverage_flags = -fsanitize=address
coverage/stress-tsan: $(stress_stress_SOURCES) $(COMMON_FILES)
coverage/stress-tsan: coverage_flags = -fsanitize=thread $(stress_paths)

.PHONY: coverage coverage-clean

coverage: $(coverage_suites) $(coverage_stresses)
	$(top_srcdir)/scripts/coverage $(coverage_suites) $(coverage_stresses)

mostlyclean-local: coverage-clean
coverage-clean:
	rm -rf coverage

EXTRA_DIST += scripts/coverage
