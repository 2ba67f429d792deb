model_sources = \
	tests/model/linearize.c tests/model/linearize.h \
	tests/model/model.c tests/model/model.h \
	tests/model/perform.c tests/model/perform.h

if HAVE_CHECK
check_PROGRAMS += tests/model/property
TESTS += tests/model/property
endif

tests_model_property_SOURCES = \
	$(model_sources) \
	$(test_support) \
	tests/model/generate.c \
	tests/model/generate.h \
	tests/model/property.c
tests_model_property_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_model_property_LDADD = libhantab.la $(CHECK_LIBS)
tests_model_property_LDFLAGS = -no-install
