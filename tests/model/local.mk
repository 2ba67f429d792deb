model_sources = \
	tests/model/generate.c tests/model/generate.h \
	tests/model/linearize.c tests/model/linearize.h \
	tests/model/model.c tests/model/model.h \
	tests/model/perform.c tests/model/perform.h \
	tests/model/setting.h

if HAVE_CHECK
check_PROGRAMS += tests/model/checkers tests/model/property tests/model/save_and_load
TESTS += tests/model/checkers tests/model/property tests/model/save_and_load
endif

tests_model_property_SOURCES = \
	$(model_sources) \
	tests/model/property.c
tests_model_property_CFLAGS = $(SUITE_CFLAGS)
tests_model_property_LDADD = $(SUITE_LIBS)
tests_model_property_LDFLAGS = -no-install

tests_model_save_and_load_SOURCES = tests/model/save_and_load.c tests/model/setting.h
tests_model_save_and_load_CFLAGS = $(SUITE_CFLAGS)
tests_model_save_and_load_LDADD = $(SUITE_LIBS)
tests_model_save_and_load_LDFLAGS = -no-install

tests_model_checkers_SOURCES = \
	$(model_sources) \
	tests/model/checkers.c \
	tests/model/checkers.h \
	tests/model/corruption.c \
	tests/model/histories.c \
	tests/model/recorded.c
tests_model_checkers_CFLAGS = $(SUITE_CFLAGS)
tests_model_checkers_LDADD = $(SUITE_LIBS)
tests_model_checkers_LDFLAGS = -no-install
