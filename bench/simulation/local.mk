# make simulate. SIMULATE_FLAGS=NAME runs the workloads whose names start so, and lists the code
# behind their counts.
simulation_dir = $(top_srcdir)/bench/simulation
simulation_out = bench/simulation/build
simulation_program = $(simulation_out)/simulate
simulation_plain = $(addprefix $(simulation_out)/,caches.o main.o system.o)
simulation_common = $(addprefix $(simulation_out)/,children.o fail.o)
simulation_objects = $(simulation_plain) $(simulation_common) \
	$(simulation_out)/workloads.o $(simulation_out)/library.o

EXTRA_DIST += bench/simulation/backoff.h bench/simulation/caches.c bench/simulation/machine.h \
	bench/simulation/main.c bench/simulation/modelled.txt bench/simulation/system.c \
	bench/simulation/workloads.c bench/simulation/workloads.h

# Fixed addresses suit addr2line. Fortified longjmp refuses to switch fibers.
simulation_cc = $(MKDIR_P) $(@D) && $(CC) -std=gnu11 -O2 -g -fno-pie -U_FORTIFY_SOURCE \
	-D_GNU_SOURCE -Wall -Wextra -I$(top_srcdir)/include -c -o $@

# The compiler reports each access as it would to ThreadSanitizer, which is not linked.
simulation_instrument = -fsanitize=thread -fno-builtin -fno-optimize-sibling-calls $< && \
	$(OBJCOPY) --redefine-syms=$(simulation_dir)/modelled.txt $@

$(simulation_objects): $(wildcard $(top_srcdir)/include/*.h) $(filter %.h,$(COMMON_FILES)) \
	$(addprefix $(simulation_dir)/,backoff.h local.mk machine.h modelled.txt workloads.h)

$(simulation_plain): $(simulation_out)/%.o: $(simulation_dir)/%.c
	$(AM_V_CC)$(simulation_cc) $<
$(simulation_common): $(simulation_out)/%.o: $(top_srcdir)/tests/common/%.c
	$(AM_V_CC)$(simulation_cc) $<
$(simulation_out)/workloads.o: $(simulation_dir)/workloads.c
	$(AM_V_CC)$(simulation_cc) $(simulation_instrument)
$(simulation_out)/library.o: $(addprefix $(top_srcdir)/,src/hantab.c $(library_parts))
	$(AM_V_CC)$(simulation_cc) $(URCU_CFLAGS) $(CPPFLAGS) -w \
		-include $(simulation_dir)/backoff.h $(simulation_instrument)

$(simulation_program): $(simulation_objects)
	$(AM_V_CCLD)$(CC) -no-pie -o $@ $^ $(LDFLAGS) $(LIBS) -pthread

.PHONY: simulate simulate-clean

simulate: $(simulation_program)
	$(AM_V_at)$(simulation_program) $(SIMULATE_FLAGS)

clean-local: simulate-clean
simulate-clean:
	rm -rf $(simulation_out)
