noinst_PROGRAMS += examples/workers

examples_workers_SOURCES = examples/workers.c
examples_workers_LDADD = libhantab.la
