# make mutants, or mutants-quick. MUTANTS_FLAGS passes options and names; try MUTANTS_FLAGS=--help.
EXTRA_DIST += tests/mutants/run.py tests/mutants/source.py tests/mutants/table.py

mutants_out = tests/mutants/build
mutants_run = MAKE='$(MAKE)' python3 -B $(top_srcdir)/tests/mutants/run.py $(MUTANTS_FLAGS)

.PHONY: mutants mutants-quick mutants-clean

mutants: races-program $(tests_api_api_OBJECTS) $(tests_internals_internals_OBJECTS) \
		$(SUITE_ARCHIVES)
	$(mutants_run)

mutants-quick: races-program
	$(mutants_run) --quick

# The Check suites, on a copy of the library. Not optimised, because each runs only once.
mutants_link = $(CC) -std=gnu11 -w -I$(@D)/include $(LIBRARY_FLAGS) -rdynamic -o $@ $^ \
	$(CHECK_LIBS) $(LIBRARY_LINK)

$(mutants_out)/%/api: $(mutants_out)/%/src/hantab.c $(tests_api_api_OBJECTS) $(SUITE_ARCHIVES)
	$(AM_V_CCLD)$(mutants_link)
$(mutants_out)/%/internals: $(mutants_out)/%/src/hantab.c $(tests_internals_internals_OBJECTS) \
		$(SUITE_ARCHIVES)
	$(AM_V_CCLD)$(mutants_link)

clean-local: mutants-clean
mutants-clean:
	rm -rf $(mutants_out)
