# Built only by "make bench" and "make bench-smoke". BENCH_FLAGS=--help lists the options.
EXTRA_PROGRAMS += bench/hantab-bench
CLEANFILES += bench/hantab-bench$(EXEEXT) bench/results.csv bench/results.svg \
	bench/smoke.csv bench/smoke.svg
EXTRA_DIST += bench/chart.py

bench_hantab_bench_SOURCES = \
	bench/busy_reader.c bench/busy_reader.h \
	bench/closing.c \
	bench/contender.h \
	bench/contenders.c bench/contenders.h \
	bench/contenders/hantab.c \
	bench/contenders/hantab_chosen.c \
	bench/contenders/hantab_values.c \
	bench/contenders/keys.h \
	bench/contenders/library.h \
	bench/contenders/loops.h \
	bench/contenders/mutex.c \
	bench/contenders/no_sections.h \
	bench/contenders/rwlock.c \
	bench/contenders/slot_map.h \
	bench/contenders/tally.c bench/contenders/tally.h \
	bench/contenders/unsynchronised.c \
	bench/crew.c bench/crew.h \
	bench/delay.c \
	bench/files.c \
	bench/fill.c \
	bench/footprint.c \
	bench/forks.c \
	bench/grace_periods.c bench/grace_periods.h \
	bench/handoff.c \
	bench/histogram.c bench/histogram.h \
	bench/isolation.c bench/isolation.h \
	bench/lane.c bench/lane.h \
	bench/latency.c \
	bench/losses.c bench/losses.h \
	bench/main.c \
	bench/measures.h \
	bench/options.c bench/options.h \
	bench/plan.c bench/plan.h \
	bench/population.c bench/population.h \
	bench/report.c bench/report.h \
	bench/results.c bench/results.h \
	bench/slowdown.c \
	bench/stopwatch.h \
	bench/system.c bench/system.h \
	bench/targets.c bench/targets.h \
	bench/timing.c \
	bench/waits.c \
	bench/walk.c \
	bench/workloads.c bench/workloads.h
bench_hantab_bench_CFLAGS = $(AM_CFLAGS) $(RCULFHASH_CFLAGS)
bench_hantab_bench_CXXFLAGS = -std=gnu++17 -pthread -Wall -Wextra
bench_hantab_bench_LDADD = $(COMMON_ARCHIVE) libhantab.la $(RCULFHASH_LIBS)

# Automake would link with the C++ compiler even when there is none.
bench_hantab_bench_LINK = $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=link \
	$(CCLD) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@

if HAVE_CXX
bench_hantab_bench_SOURCES += \
	bench/contenders/hantab_counted.cc \
	bench/contenders/hantab_cxx.cc \
	bench/contenders/owned_object.hpp \
	bench/contenders/shared_ptr_map.cc
bench_hantab_bench_LDADD += bench/libatomic_shared_ptr.a -lstdc++

# An archive, so that it alone is compiled as C++20. Without that, it is empty.
EXTRA_LIBRARIES = bench/libatomic_shared_ptr.a
CLEANFILES += bench/libatomic_shared_ptr.a
bench_libatomic_shared_ptr_a_SOURCES = bench/contenders/atomic_shared_ptr.cc
bench_libatomic_shared_ptr_a_CXXFLAGS = $(AM_CXXFLAGS) $(ATOMIC_SHARED_PTR_CXXFLAGS)
endif

if HAVE_RCULFHASH
bench_hantab_bench_SOURCES += bench/contenders/rculfhash.c
endif

sharded_slab_crate = \
	bench/sharded-slab/.cargo/config.toml \
	bench/sharded-slab/Cargo.toml \
	bench/sharded-slab/src/harness.rs \
	bench/sharded-slab/src/lib.rs \
	bench/sharded-slab/src/values.rs
EXTRA_DIST += $(sharded_slab_crate)

if HAVE_SHARDED_SLAB
bench_hantab_bench_SOURCES += bench/contenders/sharded_slab.c
bench_hantab_bench_LDADD += bench/libsharded_slab_loops.a -ldl
CLEANFILES += bench/libsharded_slab_loops.a

# Built from a copy, because cargo writes its lock file beside the manifest.
bench/libsharded_slab_loops.a: $(sharded_slab_crate)
	$(AM_V_GEN)rm -rf bench/crate && $(MKDIR_P) bench/crate && \
	(cd $(srcdir)/bench/sharded-slab && tar cf - .cargo Cargo.toml src) | \
		(cd bench/crate && tar xf - && chmod -R u+w . && \
		 MAKEFLAGS= RUSTC='$(RUSTC)' $(CARGO) build --quiet --release --target-dir target) && \
	mv bench/crate/target/release/$(@F) $@ && rm -rf bench/crate
endif

bench/%.svg: bench/%.csv bench/chart.py
	@test -n '$(CHART_PYTHON)' || { echo 'The chart needs matplotlib: install the Debian' \
		'package python3-matplotlib, configure again, then make $@' >&2; exit 1; }
	$(AM_V_GEN)$(CHART_PYTHON) $(srcdir)/bench/chart.py $< $@

.PHONY: bench bench-smoke
# With BENCH_FLAGS=--help there may be no samples to draw.
bench: bench/hantab-bench$(EXEEXT)
	$(AM_V_at)bench/hantab-bench$(EXEEXT) --csv=bench/results.csv $(BENCH_FLAGS)
	$(AM_V_at)test ! -s bench/results.csv || $(MAKE) --no-print-directory bench/results.svg

# Every workload on every contender, small and brief: it checks results, and judges no speed.
bench-smoke: bench/hantab-bench$(EXEEXT)
	$(AM_V_at)bench/hantab-bench$(EXEEXT) --verify-only --threads=1,2 --rounds=1 \
		--milliseconds=1 --entries=300 --csv=bench/smoke.csv
	$(AM_V_at)$(MAKE) --no-print-directory bench/smoke.svg
