# What compiled programs rely on while the soname stays. scripts/abi checks the rest.
check_PROGRAMS += abi/frozen
TESTS += abi/frozen abi/exports.sh
EXTRA_DIST += abi/exports.sh abi/libhantab.abi scripts/abi

abi_frozen_SOURCES = abi/layout.c abi/slot_encoding.c
abi_frozen_LDADD = libhantab.la
abi_frozen_LDFLAGS = -no-install
