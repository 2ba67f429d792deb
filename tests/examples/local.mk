# These check themselves, and need no argument.
TESTS += examples/assets examples/interner examples/mirror examples/particles examples/swarm

example_scripts = tests/examples/echo.sh tests/examples/logs.sh tests/examples/workers.sh \
	tests/examples/world.sh
TESTS += $(example_scripts)
EXTRA_DIST += $(example_scripts)

check_PROGRAMS += tests/examples/echo_clients tests/examples/slow_echo
tests_examples_echo_clients_SOURCES = tests/examples/echo_clients.c examples/require.h
tests_examples_echo_clients_LDADD = $(COMMON_ARCHIVE)
tests_examples_slow_echo_SOURCES = $(examples_echo_SOURCES) tests/examples/slow_send.c
tests_examples_slow_echo_LDADD = libhantab.la
tests_examples_slow_echo_LDFLAGS = -no-install -Wl,--wrap=send

if HAVE_SHARED_LIBRARY
if !CROSS_COMPILING
check_DATA = examples/logs.la
endif
endif

check_PROGRAMS += tests/examples/readme
TESTS += tests/examples/readme
nodist_tests_examples_readme_SOURCES = tests/examples/readme.c
tests_examples_readme_CFLAGS = $(AM_CFLAGS) -Werror=implicit-function-declaration \
	-Werror=incompatible-pointer-types -Werror=int-conversion
tests_examples_readme_LDADD = libhantab.la
tests_examples_readme_LDFLAGS = -no-install

if HAVE_CXX
check_PROGRAMS += tests/examples/readme_cxx
TESTS += examples/market tests/examples/readme_cxx
endif
nodist_tests_examples_readme_cxx_SOURCES = tests/examples/readme_cxx.cpp
tests_examples_readme_cxx_LDADD = libhantab.la
tests_examples_readme_cxx_LDFLAGS = -no-install

EXTRA_DIST += tests/examples/readme_frame.c tests/examples/readme_frame.cpp
CLEANFILES += tests/examples/readme.c tests/examples/readme_cxx.cpp

# Puts the README's first block in the target's language into the frame.
frame_readme = $(MKDIR_P) $(@D) && \
	sed -n '/^```$(subst .,,$(suffix $@))$$/,/^```$$/ { /^```$$/q; /^```/!p; }' $(srcdir)/README.md | \
	sed '/The README.s first .* block goes here/r /dev/stdin' $< >$@.tmp && mv $@.tmp $@

tests/examples/readme.c: tests/examples/readme_frame.c README.md
	$(AM_V_GEN)$(frame_readme)
tests/examples/readme_cxx.cpp: tests/examples/readme_frame.cpp README.md
	$(AM_V_GEN)$(frame_readme)
