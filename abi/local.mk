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
