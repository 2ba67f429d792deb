# Built only by "make bench". BENCH_FLAGS=--help lists the options.
EXTRA_PROGRAMS += bench/hantab-bench
CLEANFILES += bench/hantab-bench$(EXEEXT) bench/results.csv

bench_hantab_bench_SOURCES = \
	bench/contender.h \
	bench/contenders.c bench/contenders.h \
	bench/contenders/hantab.c \
	bench/contenders/hantab_values.c \
	bench/contenders/library.h \
	bench/contenders/loops.h \
	bench/contenders/mutex.c \
	bench/contenders/rwlock.c \
	bench/contenders/slot_map.h \
	bench/contenders/unsynchronised.c \
	bench/delay.c bench/delay.h \
	bench/footprint.c bench/footprint.h \
	bench/lane.c bench/lane.h \
	bench/main.c \
	bench/options.c bench/options.h \
	bench/population.c bench/population.h \
	bench/report.c bench/report.h \
	bench/results.c bench/results.h \
	bench/system.c bench/system.h \
	bench/targets.c bench/targets.h \
	bench/timing.c bench/timing.h \
	bench/workloads.c bench/workloads.h
bench_hantab_bench_CFLAGS = $(AM_CFLAGS) $(RCULFHASH_CFLAGS)
bench_hantab_bench_LDADD = libhantab.la $(RCULFHASH_LIBS)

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

.PHONY: bench
bench: bench/hantab-bench$(EXEEXT)
	$(AM_V_at)bench/hantab-bench$(EXEEXT) --csv=bench/results.csv $(BENCH_FLAGS)
