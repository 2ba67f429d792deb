# The long form of every check, one after another. docs/testing.md says what each is.
.PHONY: check-long
check-long:
	$(MAKE) check
	$(MAKE) check-cxx-sanitizers
	for target in stress-tsan stress-asan stress-msan-user stress-yields stress-crowd; do \
		$(MAKE) $$target STRESS_FLAGS='--duration 60' || exit; \
	done
	$(MAKE) soak
	$(MAKE) races-long
	$(MAKE) mutants
	$(MAKE) coverage
	$(top_srcdir)/scripts/targets
