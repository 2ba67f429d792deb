# make soak takes about a quarter of an hour, and soak-quick seconds. SOAK_FLAGS=flood picks scenarios.
EXTRA_PROGRAMS += stress/soak/soak
CLEANFILES += stress/soak/soak$(EXEEXT)

stress_soak_soak_SOURCES = \
	stress/soak/flood.c \
	stress/soak/flood.h \
	stress/soak/footprint.c \
	stress/soak/locks.c \
	stress/soak/main.c \
	stress/soak/removes.c \
	stress/soak/replaces.c \
	stress/soak/shrink.c \
	stress/soak/soak.h \
	stress/soak/support.c \
	stress/soak/threads.c \
	stress/soak/waiters.c
stress_soak_soak_LDADD = $(COMMON_ARCHIVE) $(CHECKED_LIBRARY)

.PHONY: soak soak-quick
soak: stress/soak/soak$(EXEEXT)
	stress/soak/soak$(EXEEXT) $(SOAK_FLAGS)

soak-quick: stress/soak/soak$(EXEEXT)
	stress/soak/soak$(EXEEXT) --quick $(SOAK_FLAGS)
