# make races, or races-long. RACES_FLAGS passes options and names; try RACES_FLAGS=--help.
#
# RACES_TREE=DIR explores DIR/src and DIR/include instead, such as a copy with a fault put in. Only
# what depends on them is built again, in DIR/races-build.
races_dir = $(top_srcdir)/tests/races
races_common = tests/races/build
races_tree = $(or $(RACES_TREE),$(top_srcdir))
races_out = $(if $(RACES_TREE),$(RACES_TREE)/races-build,$(races_common))
races_program = $(races_out)/races

races_engine = accesses endings explore history main memory run states system threads trace urcu
races_groups = allocation at_once caches chosen close collectors controls grace lookup modify \
	prepare reclaim references replace resize runs share stripes teardown waits
races_headers = $(addprefix $(races_dir)/,hooks.h calls.h checker.h endings.h explore.h history.h \
	inside.h memory.h run.h scenario.h scenarios/steps.h states.h system.h threads.h trace.h \
	urcu.h ../common/parse.h ../model/linearize.h ../model/model.h)

EXTRA_DIST += tests/races/calls.c tests/races/checker.cc tests/races/inside.c \
	tests/races/modelled.txt \
	$(races_engine:%=tests/races/%.c) $(races_groups:%=tests/races/scenarios/%.c) \
	$(filter-out tests/races/../%,$(races_headers:$(top_srcdir)/%=%))

# Pages of two slots, which are put to use one at a time.
races_sizes = -DLARGEST_PAGE_SHIFT=1U -DLARGEST_RUN_SHIFT=2U -DLEAST_ROOM=1U \
	-DSMALLEST_BATCH=1U -DSHORTEST_ROTATION=2U \
	-DSPINS_BEFORE_SLEEP=1 -DSPIN_FOR_READERS=0 -DSTEAL_BACKOFF=1U \
	-DCACHE_CELLS=2U -DPUSHES_BEFORE_REOPENING=1U \
	-DDESTRUCTORS_PER_TURN=1U -DCOPIES_PER_TURN=1U -DINSERTS_PER_GATHER=1U -DINSERTS_PER_LOOK=1U \
	-DMAY_FORK=false -DSORTER_CELLS=1U -DLONGEST_SPIN=0 -DREADERS_PER_CHUNK=8 -D'STATE_COUNT=UINT64_C(7)'

# Fixed addresses make a schedule repeat. Fortified longjmp refuses to switch fibers.
races_flags = -g -fno-pie -U_FORTIFY_SOURCE -D_GNU_SOURCE -Wall -Wextra
races_cc = $(MKDIR_P) $(@D) && $(CC) -std=gnu11 $(races_flags) -c -o $@

# The compiler reports each access as it would to ThreadSanitizer, which is not linked. Then calls
# into the C library go to their models, and the variables to a section that can be reset.
races_instrument = -O1 -fsanitize=thread -fno-builtin -fno-common -fno-optimize-sibling-calls $< && \
	$(OBJCOPY) --redefine-syms=$(races_dir)/modelled.txt --rename-section .data=statics \
		--rename-section .bss=statics,alloc,load,contents,data $@

races_plain = $(races_engine:%=$(races_common)/%.o)
races_model = $(races_common)/linearize.o $(races_common)/model.o
races_scenarios = $(races_groups:%=$(races_common)/scenarios/%.o)
races_subject = $(races_out)/library.o $(races_out)/calls.o

$(races_plain) $(races_model) $(races_scenarios) $(races_subject): $(races_headers) \
	$(races_dir)/local.mk $(races_dir)/modelled.txt
$(races_subject): $(wildcard $(races_tree)/include/*.h)
$(races_plain) $(races_model) $(races_scenarios): $(wildcard $(top_srcdir)/include/*.h)

$(races_plain): $(races_common)/%.o: $(races_dir)/%.c
	$(AM_V_CC)$(races_cc) -I$(top_srcdir)/include -O2 $<
$(races_model): $(races_common)/%.o: $(top_srcdir)/tests/model/%.c
	$(AM_V_CC)$(races_cc) -I$(top_srcdir)/include -O2 $<
$(races_scenarios): $(races_common)/%.o: $(races_dir)/%.c
	$(AM_V_CC)$(races_cc) -I$(top_srcdir)/include $(races_instrument)
$(races_out)/calls.o: $(races_dir)/calls.c
	$(AM_V_CC)$(races_cc) -I$(races_tree)/include $(races_instrument)
$(races_out)/library.o: $(races_dir)/inside.c \
		$(addprefix $(races_tree)/,src/hantab.c $(library_parts))
	$(AM_V_CC)$(races_cc) -I$(races_tree)/include $(URCU_CFLAGS) $(CPPFLAGS) \
		-w $(races_sizes) -include $(races_dir)/hooks.h \
		-include $(races_tree)/src/hantab.c $(races_instrument)

$(races_common)/checker.o: $(races_dir)/checker.cc $(races_dir)/checker.h
	@test $(have_relacy) = yes || { \
		echo "Relacy is missing: install the Debian packages g++ and relacy-dev," \
			"then run configure again" >&2; \
		exit 1; }
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(CXX) -std=gnu++17 $(races_flags) -g0 -O2 $(CPPFLAGS) -c -o $@ $<

$(races_program): $(races_common)/checker.o $(races_subject) $(races_scenarios) $(races_plain) \
		$(races_model)
	$(AM_V_CCLD)$(CXX) -no-pie -o $@ $^ $(LDFLAGS) $(LIBS) -pthread

.PHONY: races races-long races-program races-clean

races-program: $(races_program)

races: $(races_program)
	$(races_program) $(RACES_FLAGS)

races-long: $(races_program)
	$(races_program) --long $(RACES_FLAGS)

clean-local: races-clean
races-clean:
	rm -rf $(races_common)
