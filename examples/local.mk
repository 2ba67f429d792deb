check_PROGRAMS += examples/assets examples/echo examples/interner examples/mirror \
	examples/particles examples/swarm examples/workers examples/world
EXTRA_DIST += examples/README.md examples/logs.py

examples_assets_SOURCES = examples/assets.c examples/require.h
examples_assets_LDADD = libhantab.la
examples_assets_LDFLAGS = -no-install

examples_echo_SOURCES = examples/echo.c examples/require.h
examples_echo_LDADD = libhantab.la
examples_echo_LDFLAGS = -no-install

examples_interner_SOURCES = examples/interner.c examples/require.h
examples_interner_LDADD = libhantab.la
examples_interner_LDFLAGS = -no-install

if HAVE_CXX
check_PROGRAMS += examples/market
endif
examples_market_SOURCES = examples/market.cpp
examples_market_LDADD = libhantab.la
examples_market_LDFLAGS = -no-install

examples_mirror_SOURCES = examples/mirror.c examples/require.h
examples_mirror_LDADD = libhantab.la
examples_mirror_LDFLAGS = -no-install

examples_particles_SOURCES = examples/particles.c examples/require.h
examples_particles_LDADD = libhantab.la
examples_particles_LDFLAGS = -no-install

examples_swarm_SOURCES = examples/swarm.c examples/require.h
examples_swarm_LDADD = libhantab.la
examples_swarm_LDFLAGS = -no-install

examples_workers_SOURCES = examples/workers.c
examples_workers_LDADD = libhantab.la
examples_workers_LDFLAGS = -no-install

examples_world_SOURCES = examples/world.c examples/require.h
examples_world_LDADD = libhantab.la
examples_world_LDFLAGS = -no-install

# Without -rpath, libtool makes no shared object of what is never installed.
EXTRA_LTLIBRARIES = examples/logs.la
CLEANFILES += examples/logs.la
examples_logs_la_SOURCES = examples/logs.c
examples_logs_la_LIBADD = libhantab.la
examples_logs_la_LDFLAGS = -module -avoid-version -shared -rpath $(libdir)
